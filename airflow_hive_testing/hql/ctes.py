"""The named queries of a statement's WITH clauses, and a query for the rows of each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from airflow_hive_testing.hql.lexer import Token, line_at, partners, tokenize
from airflow_hive_testing.hql.script import Statement


@dataclass(frozen=True)
class Cte:
    """`line` is that of its name within the statement, and `query` gives its rows."""

    name: str
    line: int
    query: Statement


@dataclass(frozen=True)
class _Clause:
    start: int
    entries: list[tuple[Token, int]]
    """Each name, and the offset at which its query has ended."""
    scope_end: int


def ctes_of(statement: Statement) -> Iterator[Cte]:
    clauses = list(_clauses(tokenize(statement.text), len(statement.text)))
    for clause in clauses:
        for name, end in clause.entries:
            query = _part(statement, clause.start, end, f"SELECT * FROM {name.text}")
            # A WITH inside brackets also sees the finished entries of those around it.
            for outer in reversed(clauses):
                ends = [own for _, own in outer.entries if own <= clause.start < outer.scope_end]
                if ends:
                    head = _part(statement, outer.start, ends[-1], "SELECT * FROM (")
                    query = Statement(f"{head.text}\n{query.text}) hive_test_cte", head.lines + query.lines)
            yield Cte(name.identifier, line_at(statement.text, name.start), query)


def _part(statement: Statement, start: int, end: int, ending: str) -> Statement:
    lines = statement.lines[line_at(statement.text, start) - 1 : line_at(statement.text, end)]
    return Statement(f"{statement.text[start:end]} {ending}", lines)


def _clauses(tokens: Sequence[Token], length: int) -> Iterator[_Clause]:
    closing = partners(tokens)
    keys = [token.key for token in tokens] + [""] * 4
    for first in (n for n, key in enumerate(keys) if key == "WITH"):
        entries, at = [], first
        while at == first or keys[at] == ",":
            word = closing.get(at + 2, at) + 1 if keys[at + 2] == "(" else at + 2
            if keys[word : word + 2] != ["AS", "("] or word + 1 not in closing:
                break
            entries.append((tokens[at + 1], tokens[closing[word + 1]].end))
            at = closing[word + 1] + 1
        around = [end for start, end in closing.items() if start < first < end]
        if entries:
            yield _Clause(tokens[first].start, entries, tokens[min(around)].start if around else length)
