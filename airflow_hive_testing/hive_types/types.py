"""A Hive type as plain data, and the parser for its spelling."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache

from airflow_hive_testing.errors import InputError, UnsupportedError, suggestion

MAX_NESTING = 64
MAX_PRECISION = 38
INTEGER_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
INTEGER_DIGITS = {"tinyint": 3, "smallint": 5, "int": 10, "bigint": 19}


@dataclass(frozen=True)
class HiveType:
    """`kind` is Hive's lower-case name. `items` holds an array's element, a map's key and value, or
    the members of a struct (whose field names are `names`) or of a union."""

    kind: str
    precision: int = 0
    scale: int = 0
    length: int = 0
    items: tuple[HiveType, ...] = ()
    names: tuple[str, ...] = ()

    @property
    def is_integer(self) -> bool:
        return self.kind in INTEGER_BITS

    @property
    def is_floating(self) -> bool:
        return self.kind in ("float", "double")

    @property
    def is_numeric(self) -> bool:
        return self.is_integer or self.is_floating or self.kind == "decimal"

    @property
    def is_text(self) -> bool:
        return self.kind in ("string", "varchar", "char")

    @property
    def is_nested(self) -> bool:
        return self.kind in ("array", "map", "struct", "uniontype")

    @property
    def fields(self) -> dict[str, HiveType]:
        return dict(zip(self.names, self.items, strict=True))

    def __str__(self) -> str:
        return self._spell("{}")

    @property
    def ddl(self) -> str:
        """The spelling for a statement: field names are quoted, since they may be reserved words."""
        return self._spell("`{}`")

    def _spell(self, field: str) -> str:
        if self.kind == "decimal":
            return f"decimal({self.precision},{self.scale})"
        if self.kind in ("char", "varchar"):
            return f"{self.kind}({self.length})"
        parts = [item._spell(field) for item in self.items]
        if self.kind == "struct":
            parts = [f"{field.format(name)}:{part}" for name, part in zip(self.names, parts, strict=True)]
        return f"{self.kind}<{','.join(parts)}>" if self.is_nested else self.kind


VOID = HiveType("void")
BOOLEAN = HiveType("boolean")
TINYINT = HiveType("tinyint")
SMALLINT = HiveType("smallint")
INT = HiveType("int")
BIGINT = HiveType("bigint")
FLOAT = HiveType("float")
DOUBLE = HiveType("double")
STRING = HiveType("string")
BINARY = HiveType("binary")
DATE = HiveType("date")
TIMESTAMP = HiveType("timestamp")
TIMESTAMP_LOCAL = HiveType("timestamp with local time zone")
YEAR_MONTH = HiveType("interval_year_month")
DAY_TIME = HiveType("interval_day_time")


def decimal(precision: int, scale: int) -> HiveType:
    return HiveType("decimal", precision=precision, scale=scale)


def holds(type_: HiveType, *kinds: str) -> bool:
    return type_.kind in kinds or any(holds(item, *kinds) for item in type_.items)


def array_of(element: HiveType) -> HiveType:
    return HiveType("array", items=(element,))


def map_of(key: HiveType, value: HiveType) -> HiveType:
    return HiveType("map", items=(key, value))


def struct_of(fields: dict[str, HiveType]) -> HiveType:
    return HiveType("struct", items=tuple(fields.values()), names=tuple(name.lower() for name in fields))


_PLAIN = {
    **{t.kind: t for t in (VOID, BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, FLOAT, DOUBLE, STRING, BINARY)},
    **{t.kind: t for t in (DATE, TIMESTAMP, YEAR_MONTH, DAY_TIME)},
    "integer": INT,
    "real": FLOAT,
    "timestamplocaltz": TIMESTAMP_LOCAL,
}
MAX_LENGTH = {"char": 255, "varchar": 65535}
# A quote that is never closed takes the rest, or each later one would be scanned to the end again.
_TOKEN = re.compile(r"""`(?:[^`]|``)*`|'(?:[^'\\]|\\.)*'?|"(?:[^"\\]|\\.)*"?|[\w$]+|\S""", re.DOTALL)
_QUOTED = re.compile(r"""(['"]).*\1""", re.DOTALL)
_FIELD_NAME = re.compile(r"(?<=[<,])([^<>,:()`]+):")


@lru_cache(maxsize=4096)
def parse_type(text: str) -> HiveType:
    """Read a type as DDL or the metastore spells it. `INTEGER` and `int` give equal results."""
    parser = _TypeParser(text)
    result = parser.read(0)
    if parser.tokens:
        raise parser.error(f"unexpected `{parser.tokens[-1]}`")
    return result


def reported_type(text: str) -> HiveType:
    """A type as Hive prints it: field names have no quotes, even if they hold a space or a dot."""
    try:
        return parse_type(_FIELD_NAME.sub(r"`\1`:", text))
    except InputError as error:
        raise UnsupportedError(error.message) from None


class _TypeParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text.lower())[::-1]

    def error(self, problem: str, hint: str = "") -> InputError:
        return InputError(f"`{self.text[:80]}` is not a Hive type: {problem}.{hint}")

    def take(self) -> str:
        if not self.tokens:
            raise self.error("it ends too early")
        return self.tokens.pop()

    def accept(self, token: str) -> bool:
        return bool(self.tokens) and self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, *tokens: str) -> None:
        for token in tokens:
            if not self.accept(token):
                raise self.error(f"expected `{token}`")

    def number(self, low: int, high: int) -> int:
        token = self.take()
        if not re.fullmatch(r"[0-9]{1,9}", token) or not low <= int(token) <= high:
            raise self.error(f"`{token[:20]}` is not a number from {low} to {high}")
        return int(token)

    def read(self, depth: int) -> HiveType:
        if depth > MAX_NESTING:
            raise self.error(f"it is nested more than {MAX_NESTING} deep")
        word = self.take()
        if word == "double":
            self.accept("precision")
        if word == "timestamp" and self.accept("with"):
            self.expect("local", "time", "zone")
            return TIMESTAMP_LOCAL
        if word in _PLAIN:
            return _PLAIN[word]
        if word in ("decimal", "dec", "numeric"):
            return self.decimal()
        if word in MAX_LENGTH:
            self.expect("(")
            length = self.number(1, MAX_LENGTH[word])
            self.expect(")")
            return HiveType(word, length=length)
        if word in ("array", "map", "struct", "uniontype"):
            return self.nested(word, depth + 1)
        raise self.error(f"`{word[:40]}` is unknown", suggestion(word, [*_PLAIN, *MAX_LENGTH, "decimal"]))

    def decimal(self) -> HiveType:
        if not self.accept("("):
            return decimal(10, 0)
        precision = self.number(1, MAX_PRECISION)
        scale = self.number(0, precision) if self.accept(",") else 0
        self.expect(")")
        return decimal(precision, scale)

    def nested(self, kind: str, depth: int) -> HiveType:
        self.expect("<")
        items: list[HiveType] = []
        names: list[str] = []
        while not items or self.accept(","):
            if kind == "struct":
                name = self.take()
                if not re.fullmatch(r"`[^`]+`|[\w$]+", name):
                    raise self.error(f"`{name[:40]}` is not a field name")
                if name.strip("`") in names:
                    raise self.error(f"the field `{name.strip('`')[:40]}` appears twice")
                names.append(name.strip("`"))
                self.expect(":")
            items.append(self.read(depth))
            if kind == "struct" and self.accept("comment") and not _QUOTED.fullmatch(self.take()):
                raise self.error("a comment needs quotes")
        self.expect(">")
        if len(items) != {"array": 1, "map": 2}.get(kind, len(items)):
            raise self.error(f"{kind} cannot have {len(items)} type(s) inside")
        if kind == "map" and items[0].is_nested:
            raise self.error("a map's key must be a primitive type")
        return HiveType(kind, items=tuple(items), names=tuple(names))
