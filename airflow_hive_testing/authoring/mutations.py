"""The small changes that can be made to one statement. Each is a mistake that someone could make."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from airflow_hive_testing.authoring.bodies import bodies, outermost
from airflow_hive_testing.hql.edits import Edit
from airflow_hive_testing.hql.keywords import RESERVED
from airflow_hive_testing.hql.lexer import partners, tokenize

_SWAPS = {
    "comparison": {
        ">=": ">",
        ">": ">=",
        "<=": "<",
        "<": "<=",
        "=": "<>",
        "==": "<>",
        "<>": "=",
        "!=": "=",
        "<=>": "=",
    },
    "arithmetic": {"+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "DIV": "*"},
    "constant": {"TRUE": "FALSE", "FALSE": "TRUE"},
}
_AGGREGATES = {
    "SUM": "max",
    "AVG": "max",
    "MIN": "max",
    "MAX": "min",
    "RANK": "dense_rank",
    "DENSE_RANK": "rank",
    "LAG": "lead",
    "LEAD": "lag",
    "FIRST_VALUE": "last_value",
    "LAST_VALUE": "first_value",
    "COLLECT_SET": "collect_list",
    "COLLECT_LIST": "collect_set",
}
_TESTS = ("IN", "LIKE", "RLIKE", "REGEXP", "BETWEEN", "EXISTS")
_FILTERS = ("WHERE", "HAVING", "QUALIFY")
_SIDES = ("LEFT", "RIGHT", "FULL")
_BOUNDARIES = frozenset(
    {
        *_FILTERS,
        *_SIDES,
        "INNER",
        "CROSS",
        "JOIN",
        "ON",
        "LATERAL",
        "WINDOW",
        "LIMIT",
        "ROWS",
        "RANGE",
        ",",
        "AS",
    }
    | {"SELECT", "FROM", "INSERT", "UNION", "INTERSECT", "EXCEPT", "MINUS", "WHEN", "THEN", "ELSE", "BY"}
)
_TYPES_WITH_ARGUMENTS = ("DECIMAL", "NUMERIC", "CHAR", "VARCHAR")


class Change(NamedTuple):
    kind: str
    edit: Edit


def changes_of(sql: str) -> list[Change]:
    return sorted(_Finder(sql).changes(), key=lambda change: change.edit[:2])


class _Finder:
    def __init__(self, sql: str) -> None:
        self.tokens = tokenize(sql)
        self.closing = partners(self.tokens)
        self.opening = {end: start for start, end in self.closing.items()}
        self.passed: set[int] = set()
        """Tokens that only look like something to change, such as the AND of a BETWEEN."""

    def changes(self) -> Iterator[Change]:
        shared, queries = bodies(self.tokens)
        rules: tuple[Callable[[int], Iterator[Change]], ...] = (
            self._swap,
            self._negation,
            self._logic,
            self._filter,
            self._join,
            self._aggregate,
            self._constant,
            self._duplicates,
            self._sort,
        )
        for at in (at for part in (shared, *queries) for at in part):
            self._look_ahead(at)
            if at not in self.passed:
                yield from (change for rule in rules for change in rule(at))
        for at in (at for at in range(len(self.tokens)) if self.key(at - 1) == "INSERT"):
            if self.key(at) == "OVERWRITE" and self.key(at + 1) == "TABLE":
                yield self.change("write mode", at, at, "INTO")
            elif self.key(at) == "INTO":
                yield self.change(
                    "write mode", at, at, "OVERWRITE" + " TABLE" * (self.key(at + 1) != "TABLE")
                )

    def key(self, at: int) -> str:
        return self.tokens[at].key if 0 <= at < len(self.tokens) else ""

    def change(self, kind: str, first: int, last: int, text: str) -> Change:
        return Change(
            kind, Edit(self.tokens[first].start, self.tokens[min(last, len(self.tokens) - 1)].end, text)
        )

    def _look_ahead(self, at: int) -> None:
        key, after = self.key(at), self.key(at + 1)
        if key == "BETWEEN":
            self.passed.add(next((n for n in self._from(at) if self.key(n) == "AND"), -1))
        elif key in _TYPES_WITH_ARGUMENTS and after == "(":
            self.passed.update(range(at, self.closing.get(at + 1, at)))
        elif key in ("ARRAY", "MAP", "STRUCT") and after == "<":
            self.passed.update(self._from(at))
        elif (key, after, self.key(at + 2)) == ("1", "=", "1"):  # WHERE 1 = 1
            self.passed.update(range(at, at + 3))
        elif key == "EXISTS" and self.key(at + 2) == "SELECT":
            self.passed.add(at + 3)

    def _from(self, at: int) -> Iterator[int]:
        return outermost(self.tokens, self.closing, at)

    def _is_boundary(self, at: int, also: tuple[str, ...]) -> bool:
        key = self.key(at)
        is_comparison = key == "FROM" and self.key(at - 1) == "DISTINCT"
        is_logic = key in also and at not in self.passed
        return is_logic or (key in _BOUNDARIES and not is_comparison) or self.key(at + 1) == "BY"

    def _last(self, first: int, also: tuple[str, ...] = ()) -> int:
        """The last token of the expression that starts at `first`."""
        last = first
        for at in self._from(first):
            self._look_ahead(at)
            if self._is_boundary(at, also):
                break
            last = self.closing.get(at, at)
        return last

    def _first(self, last: int, also: tuple[str, ...]) -> int:
        first = self.opening.get(last, last)
        while first and first - 1 not in self.closing and not self._is_boundary(first - 1, also):
            first = self.opening.get(first - 1, first - 1)
        return first

    def _ends_value(self, at: int) -> bool:
        token = self.tokens[at]
        is_value = token.kind in ("name", "number", "string") or token.key in (")", "]", "END")
        return is_value or (
            token.kind == "word" and (token.key not in RESERVED or token.key.startswith("CURRENT_"))
        )

    def _swap(self, at: int) -> Iterator[Change]:
        for kind, swaps in _SWAPS.items():
            if self.key(at) in swaps and (kind != "arithmetic" or self._ends_value(at - 1)):
                yield self.change(kind, at, at, swaps[self.key(at)])

    def _negation(self, at: int) -> Iterator[Change]:
        key, before = self.key(at), self.key(at - 1)
        if key == "NOT":
            yield self.change("comparison", at, at, "")
        elif key == "IS" and self.key(at + 1) != "NOT":
            yield self.change("comparison", at, at, "IS NOT")
        elif key in _TESTS and before not in ("NOT", "ROWS", "RANGE"):
            yield self.change("comparison", at, at, f"NOT {self.tokens[at].text}")

    def _logic(self, at: int) -> Iterator[Change]:
        key = self.key(at)
        if key in ("AND", "OR"):
            yield self.change("AND/OR", at, at, "OR" if key == "AND" else "AND")
            also = ("AND", "OR") if key == "AND" else ("OR",)
            first = self._first(at - 1, also)
            if self.key(first - 1) != key and first not in self.passed:
                yield self.change("dropped condition", first, at, "")
            yield self.change("dropped condition", at, self._last(at + 1, also), "")

    def _filter(self, at: int) -> Iterator[Change]:
        """A clause of several conditions loses each in turn. This is for a clause of one."""
        if self.key(at) in _FILTERS:
            last = self._last(at + 1)
            if last == self._last(at + 1, ("AND", "OR")) and last not in self.passed:
                yield self.change("dropped condition", at, last, "")

    def _join(self, at: int) -> Iterator[Change]:
        key = self.key(at)
        if key == "JOIN":
            first = at
            while self.key(first - 1) in (*_SIDES, "OUTER", "INNER", "CROSS", "SEMI", "ANTI"):
                first -= 1
            if self.key(first) in _SIDES:
                yield self.change("join kind", first, at, "JOIN")
            elif self.key(first) != "CROSS":
                yield self.change("join kind", first, at, "LEFT JOIN")
        elif key == "LATERAL" and self.key(at + 1) == "VIEW":
            is_outer = self.key(at + 2) == "OUTER"
            yield self.change("join kind", at, at + 1 + is_outer, "LATERAL VIEW" + " OUTER" * (not is_outer))

    def _aggregate(self, at: int) -> Iterator[Change]:
        key, last = self.key(at), self.closing.get(at + 1)
        if key in _AGGREGATES and last:
            yield self.change("aggregate", at, at, _AGGREGATES[key])
        elif key == "COUNT" and last and self.key(at + 2) != "DISTINCT":
            counts_rows = last == at + 3 and self.key(at + 2) in ("*", "1")
            self.passed.update([at + 2] * counts_rows)
            yield self.change("aggregate", at, last, "max(1)" if counts_rows else "count(*)")

    def _constant(self, at: int) -> Iterator[Change]:
        token = self.tokens[at]
        if token.kind == "string":
            day = re.fullmatch(r"(.\d{4}-\d\d-)(\d\d)(.*)", token.text)
            # A date must stay one, or the change would only make it NULL.
            other = day and f"{day[1]}{int(day[2]) + (1 if day[2] == '01' else -1):02}{day[3]}"
            is_number = re.fullmatch(r".\d{1,30}.", token.text)
            yield self.change(
                "constant", at, at, other or token.text[:-1] + ("1" if is_number else "_") + token.text[-1]
            )
        elif (
            number := re.fullmatch(r"(\d{1,20}(?:\.\d{0,7})?)([A-Za-z]*)", token.text)
        ) and token.kind == "number":
            yield self.change("constant", at, at, f"{Decimal(number[1]) + 1}{number[2]}")

    def _duplicates(self, at: int) -> Iterator[Change]:
        key, after = self.key(at), self.key(at + 1)
        if key == "UNION":
            last = at + (after in ("ALL", "DISTINCT"))
            yield self.change("UNION ALL", at, last, "UNION" + " ALL" * (after != "ALL"))
        elif key == "DISTINCT" and self.key(at - 1) in ("SELECT", "("):
            yield self.change("DISTINCT", at, at, "")

    def _sort(self, at: int) -> Iterator[Change]:
        word = self.key(at - 1) if self.key(at) == "BY" else ""
        while (
            word in ("ORDER", "SORT", "GROUP") and self.key(at) in ("BY", ",") and at + 1 < len(self.tokens)
        ):
            first, at = at + 1, self._last(at + 1) + 1
            last = at - 1 - 2 * (self.key(at - 2) == "NULLS")
            direction = self.key(last) if self.key(last) in ("ASC", "DESC") else ""
            self.passed.update([first] * (last - bool(direction) == first))  # a position is no constant
            if word != "GROUP":
                new = {"ASC": "DESC", "DESC": "ASC"}.get(direction, f"{self.tokens[last].text} DESC")
                yield self.change("sort direction", last, last, new)
