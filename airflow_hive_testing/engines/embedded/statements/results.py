"""Queries whose rows go to the client."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from sqlglot import exp

from airflow_hive_testing.engines.embedded.faults import unsupported
from airflow_hive_testing.engines.embedded.queries.expressions import function_kind
from airflow_hive_testing.engines.embedded.queries.query import compile_query
from airflow_hive_testing.engines.embedded.statements.columns import columns_of
from airflow_hive_testing.engines.embedded.statements.reader import Reader
from airflow_hive_testing.engines.embedded.syntax import parse_query
from airflow_hive_testing.engines.embedded.values.public import converted_rows, outward
from airflow_hive_testing.hql.names import TableName
from airflow_hive_testing.models.table import Row, RowStream


def query(reader: Reader) -> RowStream:
    tree = parse_query(reader.sql, reader.rest(), reader.program.version)
    if isinstance(tree, exp.Values):
        reader.since(4, "VALUES as a query")
    needs_job = not _needs_no_job(reader, tree)
    reader.program.is_vectorised &= needs_job
    relation = compile_query(reader.context, tree)
    rows = relation.read(reader.program)
    if needs_job and any(type_.is_nested for type_ in relation.types):
        rows = _unambiguous(rows)
    return RowStream(
        columns_of(relation, reader.program.version), converted_rows(rows, list(map(outward, relation.types)))
    )


def _needs_no_job(reader: Reader, tree: exp.Expr) -> bool:
    """Whether HiveServer2 is sure to work out the rows itself."""
    clauses = {name for name, clause in tree.args.items() if clause}
    is_off = reader.session.settings.values.get("hive.fetch.task.conversion", "more").lower() != "more"
    if (
        is_off
        or not isinstance(tree, exp.Select)
        or not clauses <= {"expressions", "from_", "where", "limit"}
    ):
        return False
    for node in tree.walk():
        if isinstance(node, exp.Table):
            table = reader.session.find(TableName(node.args.get("db") or reader.session.database, node.this))
            if table and table.view:
                return False
        is_plain = not isinstance(node, exp.Subquery | exp.Join | exp.Lateral | exp.Window)
        if not is_plain or function_kind(node) not in ("", "scalar"):
            return False
    return True


def _unambiguous(rows: Iterable[Row]) -> Iterator[Row]:
    for row in rows:
        if any(map(_is_ambiguous, row)):
            raise unsupported(
                "an array or struct of one NULL or empty item in a result, which a Hive job alters"
            )
        yield row


def _is_ambiguous(value: Any) -> bool:
    """A job leaves its result as delimited text, in which `[NULL]` is NULL and `['']` is `[]`."""
    if isinstance(value, dict):
        return any(map(_is_ambiguous, value.values()))
    if not isinstance(value, list | tuple):
        return False
    lost: tuple[Any, ...] = (None, "", b"", [], {}, ("",)) if isinstance(value, list) else (None,)
    return (len(value) == 1 and value[0] in lost) or any(map(_is_ambiguous, value))
