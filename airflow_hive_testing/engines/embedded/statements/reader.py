"""A place in a statement, with the phrases that many statements share."""

from __future__ import annotations

import re
from collections.abc import Sequence

from airflow_hive_testing.engines.embedded.casts import converter
from airflow_hive_testing.engines.embedded.faults import VECTORISATION, unsupported
from airflow_hive_testing.engines.embedded.older.files import check_properties
from airflow_hive_testing.engines.embedded.older.words import in_newest_words
from airflow_hive_testing.engines.embedded.program import Program
from airflow_hive_testing.engines.embedded.queries.context import Context
from airflow_hive_testing.engines.embedded.queries.expressions import Compiler
from airflow_hive_testing.engines.embedded.queries.query import compile_query, new_context
from airflow_hive_testing.engines.embedded.queries.scope import Relation, Scope
from airflow_hive_testing.engines.embedded.session import Session
from airflow_hive_testing.engines.embedded.syntax import parse_expression, parse_query
from airflow_hive_testing.engines.embedded.warehouse.catalog import Spec, StoredTable, column_type
from airflow_hive_testing.engines.embedded.warehouse.partitions import partition_text
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hive_types import HiveType
from airflow_hive_testing.hive_types.types import STRING
from airflow_hive_testing.hql.cursor import Cursor
from airflow_hive_testing.hql.keywords import RESERVED
from airflow_hive_testing.hql.lexer import Token
from airflow_hive_testing.hql.names import DEFAULT_PARTITION, TableName


class Reader(Cursor):
    def __init__(self, sql: str, session: Session, program: Program) -> None:
        super().__init__(in_newest_words(sql, session.settings.version))
        self.session = session
        self.program = program
        self.warehouse = session.warehouse
        program.version = session.settings.version
        program.is_vectorised = session.settings.is_on(VECTORISATION)

    @property
    def context(self) -> Context:
        return new_context(self.session, self.program)

    def query(self, tokens: Sequence[Token]) -> Relation:
        return compile_query(self.context, parse_query(self.sql, tokens, self.program.version))

    def since(self, major: int, what: str) -> None:
        """For a form that earlier releases lack, or carry out in another way."""
        if self.program.version.major < major:
            raise self.program.version.unsupported(what)

    def properties(self) -> dict[str, str]:
        properties = super().properties()
        check_properties(self.program.version, properties)
        return properties

    def rest(self) -> list[Token]:
        tokens, self.index = self.tokens[self.index :], len(self.tokens)
        return tokens

    def name(self) -> str:
        token = self.peek()
        if token.kind == "word" and (token.text.upper() in RESERVED or token.text[0] == "_"):
            raise self.problem("a name, in backticks if it is a reserved word,")
        return self.identifier().identifier

    def table_name(self) -> TableName:
        first = self.name()
        database, table = (first, self.name()) if self.accept(".") else first.rpartition(".")[::2]
        return TableName(database or self.session.database, table)

    def table(self) -> StoredTable:
        return self.session.table(self.table_name())

    def type_(self) -> HiveType:
        return column_type(self.type_text())

    def partition_constant(self, table: StoredTable, name: str) -> str:
        """The value that comes next, as the partition's folder would spell it."""
        key = next((key for key in table.keys if key.name == name), None)
        if key is None:
            raise HiveError(f"Column {name} is not a partition key of {table.name}")
        start = self.index
        if self.peek().kind != "number" and not self.at("TRUE|FALSE|CURRENT_DATE"):
            if self.at("NULL|CURRENT_TIMESTAMP|INTERVAL"):
                raise unsupported(f"{self.peek().key} as a partition's value")
            self.accept("DATE|TIMESTAMP")
            self.string()
        else:
            self.take()
        node = parse_expression(self.sql, self.tokens[start : self.index], self.program.version)
        value = Compiler(self.context, Scope(()))(node)
        text = value.value if value.type == STRING else partition_text(value.value, value.type)
        if not text:
            raise HiveError(f"The value of the partition column {name} is empty")
        if value.type.is_numeric and key.type.is_text and text != self.peek(-1).text:
            raise unsupported(
                f"the number {self.peek(-1).text} as the value of a text partition; put it in quotes"
            )
        if key.type == STRING or text == DEFAULT_PARTITION:
            return str(text)
        typed = converter(STRING, key.type)(text)
        if typed is None:
            self.since(4, f"{text!r} as the value of a {key.type} partition")
            raise HiveError(
                f"Cannot add partition column {name} as {text!r} cannot be converted to type {key.type}"
            )
        spelt = partition_text(typed, key.type)
        if spelt != text:
            self.since(4, f"{text!r} as the value of a {key.type} partition")
        if (spelt != text and not re.fullmatch(r"[0-9]+|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}", text)) or (
            key.type.is_text and spelt != text
        ):
            raise unsupported(f"{text!r} as the value of a {key.type} partition")
        return spelt

    def partition(self, table: StoredTable) -> dict[str, str | None]:
        """The list after PARTITION. A column without a value is None."""

        def entry() -> tuple[str, str | None]:
            name = self.name()
            if all(key.name != name for key in table.keys):
                raise HiveError(f"Partition spec contains the non-partition column {name} of {table.name}")
            return name, self.partition_constant(table, name) if self.accept("=|==") else None

        entries = self.bracketed(entry)
        if len(dict(entries)) < len(entries):
            raise unsupported("a partition column that is given twice")
        return dict(entries)

    def whole_partition(self, table: StoredTable) -> Spec:
        given = self.partition(table)
        spec = tuple(filter(None, (given.get(key.name) for key in table.keys)))
        if len(spec) < len(table.keys):
            raise HiveError(f"{table.name}: partition spec doesn't contain all partition columns")
        return spec


def matching(table: StoredTable, wanted: dict[str, str | None]) -> list[Spec]:
    values = [wanted.get(key.name) for key in table.keys]
    return [
        spec
        for spec in table.partitions
        if all(value in (None, own) for value, own in zip(values, spec, strict=True))
    ]
