"""sqlglot's parser, reading the tokens of Hive's lexer."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from sqlglot import exp
from sqlglot.parser import Parser
from sqlglot.tokenizer_core import Token as GlotToken
from sqlglot.tokenizer_core import TokenType

from airflow_hive_testing.engines.embedded.faults import unsupported
from airflow_hive_testing.engines.embedded.versions import Version
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hql.cursor import is_at
from airflow_hive_testing.hql.keywords import RESERVED
from airflow_hive_testing.hql.lexer import Token

T = TypeVar("T")
Node = TypeVar("Node", bound=exp.Expr)

# The only keywords that sqlglot's own rules get to see.
_TYPES = {
    **{word: TokenType[word] for word in ("SELECT", "FROM", "WHERE", "HAVING", "QUALIFY", "WITH", "VALUES")},
    **{
        word: TokenType[word]
        for word in ("JOIN", "LEFT", "RIGHT", "FULL", "INNER", "OUTER", "CROSS", "ON", "USING")
    },
    **{word: TokenType[word] for word in ("UNION", "INTERSECT", "EXCEPT", "ALL", "DISTINCT", "AND", "OR")},
    "MINUS": TokenType.EXCEPT,
    "AS": TokenType.ALIAS,
    "(": TokenType.L_PAREN,
    ")": TokenType.R_PAREN,
    ",": TokenType.COMMA,
}
_END = Token("end", "", 0, 0, "")


def _type_of(token: Token, before: Token) -> TokenType:
    if token.key == "SEMI" and before.key == "LEFT":
        return TokenType.SEMI
    if token.kind == "string":
        return TokenType.STRING
    is_name = token.kind == "name" or (
        token.kind == "word" and token.text.upper() not in RESERVED and token.text[0] != "_"
    )
    return TokenType.IDENTIFIER if is_name else _TYPES.get(token.key, TokenType.UNKNOWN)


class TokenReader(Parser):
    """sqlglot's tokens and ours are side by side, so either can say what comes next."""

    def read(self, sql: str, tokens: Sequence[Token], version: Version, rule: Callable[[], T]) -> T:
        """The tokens may be any selection from `sql`. All must be used."""
        self.words, self.version = tokens, version
        self.line_ends = [index for index, character in enumerate(sql) if character == "\n"]
        # Their text is left out, because sqlglot recognises some of its extensions by text alone.
        self._tokens = [GlotToken(_type_of(token, self.word_at(n - 1)), "") for n, token in enumerate(tokens)]
        for glot, token in zip(self._tokens, tokens, strict=True):
            glot.text = token.key if glot.token_type not in (TokenType.IDENTIFIER, TokenType.UNKNOWN) else ""
        self._tokens_size, self._index = len(tokens), -1
        self._advance()
        result = rule()
        if self._index < len(tokens):
            self.raise_error("")
        return result

    def word_at(self, index: int) -> Token:
        return self.words[index] if 0 <= index < len(self.words) else _END

    def peek(self, ahead: int = 0) -> Token:
        return self.word_at(self._index + ahead)

    def take(self) -> Token:
        self._advance()
        return self.peek(-1)

    def at(self, phrase: str) -> bool:
        return is_at(self.peek, phrase)

    def accept(self, phrase: str) -> bool:
        found = self.at(phrase)
        if found:
            self._advance(len(phrase.split()))
        return found

    def expect(self, phrase: str) -> None:
        if not self.accept(phrase):
            self.raise_error("")

    @property
    def at_name(self) -> bool:
        return self._curr.token_type == TokenType.IDENTIFIER

    def name(self) -> str:
        if not self.at_name:
            self.raise_error("")
        return self.take().identifier

    def names(self) -> list[str]:
        """A list in brackets."""
        return self.bracketed(lambda: self._parse_csv(self.name))

    def bracketed(self, rule: Callable[[], T]) -> T:
        self.expect("(")
        inside = rule()
        self.expect(")")
        return inside

    @property
    def line(self) -> int:
        return bisect(self.line_ends, self.word_at(min(self._index, len(self.words) - 1)).start) + 1

    def placed(self, node: Node, line: int) -> Node:
        node.meta["line"] = line
        return node

    def raise_error(self, message: str, token: Any = None) -> NoReturn:
        near = " ".join(f"'{self.peek(n).text[:40] or '<EOF>'}'" for n in range(3))
        reserved = self.peek().kind == "word" and self.peek().text.upper() in RESERVED
        hint = f". If {self.peek().text} is a name, put it in backticks" if reserved else ""
        raise HiveError(f"ParseException cannot recognize input near {near}{hint}", line=self.line)

    def since(self, major: int, what: str) -> None:
        """For a form that earlier releases lack, or read in another way."""
        if self.version.major < major:
            error = self.version.unsupported(what)
            error.line = self.line
            raise error

    def give_up(self, what: str) -> NoReturn:
        error = unsupported(what)
        error.line = self.line
        raise error
