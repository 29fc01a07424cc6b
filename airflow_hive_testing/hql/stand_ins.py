"""SQL expressions that take the place of Java functions, expanded where a statement calls them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from airflow_hive_testing.errors import InputError
from airflow_hive_testing.hive_types import HiveType, parse_type
from airflow_hive_testing.hql.cursor import Cursor, SyntaxProblem
from airflow_hive_testing.hql.edits import Edit, apply_edits
from airflow_hive_testing.hql.lexer import Token, line_at, tokenize
from airflow_hive_testing.hql.outline import Outline, TableRef, outline_of
from airflow_hive_testing.hql.outline.model import read_name
from airflow_hive_testing.hql.script import Statement

MAX_EXPANSION = 1_000_000


@dataclass(frozen=True)
class StandIn:
    """With no `database`, it stands in for a function of this name in any."""

    database: str
    name: str
    parameters: Mapping[str, HiveType]
    body: Sequence[Token]

    def is_for(self, function: TableRef, current_database: str) -> bool:
        name = function.resolve(current_database)
        return name.table == self.name and self.database in ("", name.database)

    def expanded(self, arguments: Sequence[str]) -> str:
        values = {
            name: f"({text})" if type_.is_nested else f"CAST({text} AS {type_})"
            for (name, type_), text in zip(self.parameters.items(), arguments, strict=True)
        }
        keys = ["", *(token.key for token in self.body), ""]
        texts = [
            values.get(token.identifier, token.text)
            if token.is_identifier and keys[n] != "." and keys[n + 2] != "("
            else token.text
            for n, token in enumerate(self.body)
        ]
        # A lone call stays bare, so that OVER can follow it and LATERAL VIEW precede it.
        is_call = (
            self.body[0].is_identifier and keys[2] == "(" and _closing(self.body, 1) == len(self.body) - 1
        )
        return _line(self.body, texts) if is_call else f"({_line(self.body, texts)})"


def parse_stand_in(signature: str, body: str) -> StandIn:
    try:
        cursor = Cursor(signature)
        name = read_name(cursor, "create").resolve("")
        cursor.expect("(")
        parameters = dict(listed := list(_parameters(cursor)))
        cursor.expect_end()
    except SyntaxProblem:
        raise InputError(f"`{signature}` is not of the form `name(parameter TYPE, ...)`.") from None
    if len(parameters) < len(listed):
        raise InputError(f"`{signature}` names a parameter twice.")
    tokens = tokenize(body)
    depths = [0, *accumulate((token.key == "(") - (token.key == ")") for token in tokens)]
    if not tokens or min(depths) or depths[-1] or any(token.key == ";" for token in tokens):
        raise InputError(f"The stand-in for `{name.table}` must be one SQL expression.")
    return StandIn(name.database, name.table, parameters, tokens)


def _parameters(cursor: Cursor) -> Iterator[tuple[str, HiveType]]:
    while not cursor.accept(")"):
        yield cursor.identifier().identifier, parse_type(cursor.type_text())
        if not cursor.at(")"):
            cursor.expect(",")


def with_stand_ins(statement: Statement, stand_ins: Sequence[StandIn], database: str) -> Statement | None:
    """None for a statement that only declares or drops a function that has a stand-in."""
    try:
        outline = outline_of(statement.text)
    except SyntaxProblem:
        return statement  # the sandbox will say what is wrong with it
    if outline.function:
        return None if any(one.is_for(outline.function, database) for one in stand_ins) else statement
    edits = _Expansion(statement, outline, stand_ins, database).edits(0, len(outline.tokens))
    return replace(statement, text=apply_edits(statement.text, edits))


class _Expansion:
    def __init__(
        self, statement: Statement, outline: Outline, stand_ins: Sequence[StandIn], database: str
    ) -> None:
        self.statement = statement
        self.tokens = outline.tokens
        self.calls = {
            call.start: (call, fitting)
            for call in outline.calls
            if (fitting := [one for one in stand_ins if one.is_for(call, database)])
        }

    def edits(self, index: int, end: int) -> Iterator[Edit]:
        while index < end:
            start = self.tokens[index].start
            if start in self.calls:
                call, fitting = self.calls[start]
                opening = index + (3 if call.database else 1)
                index = _closing(self.tokens, opening)
                yield Edit(start, self.tokens[index].end, self._call(call, fitting, opening, index))
            index += 1

    def _call(self, call: TableRef, fitting: list[StandIn], opening: int, closing: int) -> str:
        commas, index = [opening], opening + 1
        while index < closing:
            commas += [index] * (self.tokens[index].key == ",")
            index = _closing(self.tokens, index) + 1 if self.tokens[index].key == "(" else index + 1
        spans = zip(commas, [*commas[1:], closing], strict=True) if closing > opening + 1 else ()
        arguments = [self._argument(first + 1, end) for first, end in spans]
        place = self.statement.locate(line_at(self.statement.text, call.start))
        fitting = [one for one in fitting if len(one.parameters) == len(arguments)]
        if not fitting:
            raise InputError(
                f"No stand-in for `{call.table.text}` takes {len(arguments)} argument(s).", place
            )
        text = max(fitting, key=lambda one: one.database).expanded(arguments)
        if len(text) > MAX_EXPANSION:
            raise InputError(
                f"A stand-in expands to more than the limit of {MAX_EXPANSION:,} characters.", place
            )
        return text

    def _argument(self, first: int, end: int) -> str:
        tokens, edits = self.tokens[first:end], list(self.edits(first, end))
        expanded = {edit.start: edit.text for edit in edits}
        kept = [one for one in tokens if not any(edit.start < one.start < edit.end for edit in edits)]
        return _line(kept, [expanded.get(token.start, token.text) for token in kept])


def _closing(tokens: Sequence[Token], opening: int) -> int:
    depth = 0
    for index in range(opening, len(tokens)):
        depth += (tokens[index].key == "(") - (tokens[index].key == ")")
        if not depth:
            return index
    raise InputError("A bracket is never closed.")


def _line(tokens: Sequence[Token], texts: Sequence[str]) -> str:
    """The texts, spaced as their tokens were but on one line, so that later lines keep their numbers."""
    ends = [token.end for token in tokens]
    gaps = ["", *(" " * (token.start > end) for token, end in zip(tokens[1:], ends, strict=False))]
    return "".join(gap + text for gap, text in zip(gaps, texts, strict=False))
