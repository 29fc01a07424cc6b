"""The parts of a statement's tokens that compute rows, without the words that say where rows go."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from airflow_hive_testing.hql.lexer import Token, partners

_OPENINGS = ("SELECT", "FROM", "WITH", "VALUES")


def outermost(tokens: Sequence[Token], closing: dict[int, int], start: int = 0) -> Iterator[int]:
    """The indexes from `start` to the end of its brackets. A bracketed group counts as its first token."""
    while start < len(tokens) and tokens[start].key not in (")", "]", "END"):
        yield start
        start = closing.get(start, start) + 1


def bodies(tokens: Sequence[Token]) -> tuple[range, list[range]]:
    """What comes before the first INSERT, which all share, and the query after each."""
    keys = [token.key for token in tokens] + [""]
    outer = list(outermost(tokens, partners(tokens)))

    def query_after(start: int) -> int:
        words = ((n, keys[n + (keys[n] == "(")]) for n in outer if n >= start)
        return next(
            (n for n, key in words if key in _OPENINGS and keys[n + 1] != "SERDEPROPERTIES"), len(tokens)
        )

    inserts = [n for n in outer if keys[n] == "INSERT" and keys[n - 1] != "THEN"]
    if not inserts:
        return range(0), [range(query_after(0) if keys[0] in ("CREATE", "ALTER") else 0, len(tokens))]
    ends = [*inserts[1:], len(tokens)]
    return range(inserts[0]), [
        range(query_after(start), end) for start, end in zip(inserts, ends, strict=True)
    ]
