"""Checks that compare rows with each other. Each is a query for the offending keys, and their `rows`."""

from __future__ import annotations

from collections.abc import Sequence

from airflow_hive_testing.checks.columns import Part, described, plain_part
from airflow_hive_testing.models import checks as spec
from airflow_hive_testing.models.table import Table
from airflow_hive_testing.session import Session


def offending_keys(
    check: spec.Check, table: Table, where: str | None, session: Session
) -> tuple[str, Sequence[str]] | None:
    """The query and the names of its keys. Its last column, `n`, counts the rows."""
    rule = check.rule
    if not isinstance(rule, spec.Unique | spec.References):
        return None
    parts = [plain_part(table, name) for name in rule.columns]
    keys = ", ".join(f"k{n}" for n in range(len(parts)))
    source = _source(table, where, parts if check.allow_null else ())
    if isinstance(rule, spec.Unique):
        rows = f"SELECT {_numbered([part.sql for part in parts])} {source}"
        return (
            f"SELECT {keys}, count(*) AS n FROM ({rows}) u GROUP BY {keys} HAVING count(*) > 1",
            rule.columns,
        )
    other = described(session, rule.table)
    targets = [plain_part(other, name) for name in rule.to]
    own, theirs = zip(*map(_of_one_type, parts, targets), strict=True)
    # Not a join: Hive 4 turns one into an anti-join, which loses the rows whose key is NULL.
    rows = (
        f"SELECT {_numbered(own)}, 0 AS hit {source} "
        f"UNION ALL SELECT {_numbered(theirs)}, 1 AS hit {_source(other, rule.where, targets)}"
    )
    return f"SELECT {keys}, count(*) AS n FROM ({rows}) u GROUP BY {keys} HAVING max(hit) = 0", rule.columns


def _source(table: Table, where: str | None, not_null: Sequence[Part]) -> str:
    terms = [*([f"({where})"] if where else []), *(f"{part.sql} IS NOT NULL" for part in not_null)]
    return f"FROM {table.name.quoted}" + (f" WHERE {' AND '.join(terms)}" if terms else "")


def _numbered(expressions: Sequence[str]) -> str:
    return ", ".join(f"{sql} AS k{n}" for n, sql in enumerate(expressions))


def _of_one_type(own: Part, other: Part) -> tuple[str, str]:
    """Hive would compare a number and a text as doubles, in which two long ids are equal."""
    is_exact = all(part.type.is_integer or part.type.kind == "decimal" for part in (own, other))
    return (own.sql, other.sql) if is_exact or own.type == other.type else (own.as_text, other.as_text)
