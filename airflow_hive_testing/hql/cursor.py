"""A place in a statement's tokens, for the small parsers that read DDL and commands."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from airflow_hive_testing.errors import StatementError
from airflow_hive_testing.hql.lexer import Token, line_at, tokenize
from airflow_hive_testing.hql.names import unquote_string

T = TypeVar("T")


@lru_cache(maxsize=1024)
def _choices(phrase: str) -> tuple[tuple[int, frozenset[str]], ...]:
    return tuple(enumerate(frozenset(word.split("|")) for word in phrase.split()))


def is_at(peek: Callable[[int], Token], phrase: str) -> bool:
    for ahead, keys in _choices(phrase):  # noqa: SIM110 - parsers ask all the time, and `all` is slower
        if peek(ahead).key not in keys:
            return False
    return True


class SyntaxProblem(StatementError):
    """The tokens are not a form that the parser knows. Callers decide what that means."""


class Cursor:
    def __init__(self, sql: str) -> None:
        self.sql = sql
        self.tokens = tokenize(sql)
        self.index = 0
        self._end = Token("end", "", len(sql), len(sql), "")

    @property
    def done(self) -> bool:
        return self.index >= len(self.tokens)

    def peek(self, ahead: int = 0) -> Token:
        index = self.index + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else self._end

    def take(self) -> Token:
        if self.done:
            raise self.problem()
        self.index += 1
        return self.tokens[self.index - 1]

    def at(self, phrase: str) -> bool:
        """Whether these keywords or symbols come next. `A|B` is either."""
        return is_at(self.peek, phrase)

    def accept(self, phrase: str) -> bool:
        found = self.at(phrase)
        if found:
            self.index += len(phrase.split())
        return found

    def expect(self, phrase: str) -> None:
        if not self.accept(phrase):
            raise self.problem(phrase)

    def expect_end(self) -> None:
        if not self.done:
            raise self.problem("the end of the statement")

    def identifier(self) -> Token:
        if not self.peek().is_identifier:
            raise self.problem("a name")
        return self.take()

    def string(self) -> str:
        """The value of a literal. Adjacent literals join."""
        if self.peek().kind != "string":
            raise self.problem("quoted text")
        parts = []
        while self.peek().kind == "string":
            parts.append(unquote_string(self.take().text))
        return "".join(parts)

    def properties(self) -> dict[str, str]:
        """`('key'='value', ...)`"""
        self.expect("(")
        found: dict[str, str] = {}
        while not found or self.accept(","):
            key = self.string()
            found[key] = self.string() if self.accept("=") else ""
        self.expect(")")
        return found

    def listed(self, rule: Callable[[], T]) -> list[T]:
        items = [rule()]
        while self.accept(","):
            items.append(rule())
        return items

    def bracketed(self, rule: Callable[[], T]) -> list[T]:
        self.expect("(")
        items = self.listed(rule)
        self.expect(")")
        return items

    def type_text(self) -> str:
        first = self.identifier()
        depth = 0
        self.accept("PRECISION") or self.accept("WITH LOCAL TIME ZONE")
        while depth or self.at("(|<"):
            key = self.take().key
            depth += (key in ("(", "<")) - (key in (")", ">"))
        return self.text_since(first)

    def comment(self) -> str:
        return self.string() if self.accept("COMMENT") else ""

    def skip_brackets(self) -> None:
        self.expect("(")
        depth = 1
        while depth:
            key = self.take().key
            depth += (key == "(") - (key == ")")

    def text_since(self, first: Token) -> str:
        return self.sql[first.start : self.peek(-1).end]

    def line(self, token: Token | None = None) -> int:
        return line_at(self.sql, (token or self.peek()).start)

    def problem(self, expected: str = "") -> SyntaxProblem:
        found = "the statement ends" if self.done else f"found `{self.peek().text[:40]}`"
        message = (
            f"expected {expected.replace('|', ' or ')}, but {found}" if expected else f"{found} too early"
        )
        return SyntaxProblem(message, line=self.line())
