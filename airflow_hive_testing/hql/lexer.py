"""Tokens of one statement, by the rules of Hive's lexer, with their exact places in the text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from airflow_hive_testing.errors import InputError

MAX_NESTING = 200
STRING = r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*\""""
QUOTED_NAME = r"`[^`]*(?:``[^`]*)*`"

Kind = Literal["word", "name", "string", "number", "symbol", "end"]
_TOKEN = re.compile(
    rf"""(?P<skip>[ \t\r\n]+|--[^\r\n]*)
    |(?P<comment>/\*)
    |(?P<string>{STRING})
    |(?P<name>{QUOTED_NAME})
    |(?P<number>\d+(?:\.\d*)?(?:e[+-]?\d+)?(?:bd|[lsydf])?(?!\w))
    |(?P<word>\w+)
    |(?P<symbol><=>|<>|!=|<=|>=|==|\|\||.)""",
    re.VERBOSE | re.DOTALL | re.ASCII | re.IGNORECASE,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int
    key: str
    """What to compare with a keyword or symbol: upper case, and empty for quoted text."""

    @property
    def is_identifier(self) -> bool:
        return self.kind in ("word", "name")

    @property
    def identifier(self) -> str:
        """The name that the token spells, in lower case."""
        return (self.text[1:-1].replace("``", "`") if self.kind == "name" else self.text).lower()


def tokenize(sql: str) -> list[Token]:
    """All tokens but comments and hints."""
    tokens: list[Token] = []
    position = depth = 0
    while match := _TOKEN.match(sql, position):
        kind, text, position = match.lastgroup, match[0], match.end()
        if kind == "comment":
            position = comment_end(sql, match.start())
        elif kind != "skip":
            key = "" if kind in ("string", "name") else text.upper()
            if kind == "word" and tokens and tokens[-1].key == ".":
                key = ""  # after a dot, a keyword is just a name
            depth += (key == "(") - (key == ")")
            if depth > MAX_NESTING:
                raise InputError(f"Brackets are nested deeper than the limit of {MAX_NESTING}.")
            tokens.append(Token(cast(Kind, kind), text, match.start(), position, key))
    return tokens


def partners(tokens: Sequence[Token]) -> dict[int, int]:
    """For the index of each `(`, `[` and CASE, that of the token which closes it."""
    closers = {"(": ")", "[": "]", "CASE": "END"}
    found, waiting = {}, []
    for index, token in enumerate(tokens):
        if token.key in closers:
            waiting.append(index)
        elif waiting and token.key == closers[tokens[waiting[-1]].key]:
            found[waiting.pop()] = index
    return found


def comment_end(text: str, start: int) -> int:
    """The offset just past the block comment that opens at `start`. Block comments nest."""
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    raise InputError("A /* comment is never closed.")


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1
