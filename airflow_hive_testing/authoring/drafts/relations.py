"""Follow a query's columns back to the tables that they come from.

sqlglot's Hive dialect reads the query. It is lenient, which does no harm here: what is found only decides
which columns and rows a new case starts with.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from sqlglot import exp

from airflow_hive_testing.hql.names import TableName


@dataclass(eq=False)
class Source:
    """One place at which a table is read. Conditions are on its own columns, with no alias."""

    name: TableName
    partition_columns: Collection[str] = ()
    used: dict[str, None] = field(default_factory=dict)
    filters: list[exp.Expr] = field(default_factory=list)
    partition_filters: list[exp.Expr] = field(default_factory=list)
    is_understood: bool = True
    is_optional: bool = False
    """The script also wants those rows of other tables that have no partner in this one."""


class Term(NamedTuple):
    """A value that one row of a source decides."""

    source: Source
    sql: exp.Expr


Trace = Callable[[], list[Term]]
"""Notes a column as used, and gives a term for each branch of a union that it can be followed through."""


@dataclass
class Relation:
    """`others` trace any name, for tables whose columns are not known."""

    columns: list[tuple[str, Trace]] = field(default_factory=list)
    others: list[Callable[[str], list[Term]]] = field(default_factory=list)

    def use_all(self) -> None:
        for _, trace in self.columns:
            trace()

    def renamed(self, names: Sequence[str]) -> Relation:
        self.use_all()
        traces = [trace for _, trace in self.columns] * (not self.others) + [list] * len(names)
        return Relation(list(zip(names, traces, strict=False)))


Frames = Sequence[Mapping[str, Relation]]
"""The relations of each enclosing query by alias, from the innermost."""


def table_relation(source: Source, names: Sequence[str] | None) -> Relation:
    def use(name: str) -> list[Term]:
        source.used[name] = None
        return [Term(source, exp.column(name, quoted=True))]

    return Relation([(name, partial(use, name)) for name in names]) if names else Relation([], [use])


def united(left: Relation, right: Relation) -> Relation:
    def both(first: Trace, second: Trace) -> list[Term]:
        return first() + second()

    traces = [trace for _, trace in right.columns] + [list] * len(left.columns)
    columns: list[tuple[str, Trace]] = [
        (name, partial(both, own, other)) for (name, own), other in zip(left.columns, traces, strict=False)
    ]

    def by_name(name: str) -> list[Term]:
        return [term for other in left.others[:1] + right.others[:1] for term in other(name)]

    return Relation(columns, [by_name] if left.others else [])


def traced(column: exp.Column, frames: Frames) -> list[Term]:
    path = [part.name.lower() for part in column.parts]
    for frame in frames:
        if len(path) > 1 and path[0] in frame:
            frames, path = [{"": frame[path[0]]}], path[1:]
            break
    relations = [relation for frame in frames for relation in frame.values()]
    candidates: list[Trace] = [trace for own in relations for name, trace in own.columns if name == path[0]]
    candidates += (partial(other, path[0]) for own in relations for other in own.others)
    terms = candidates[0]() if candidates else []
    for name in path[1:]:  # a struct's fields
        terms = [
            Term(source, exp.Dot(this=sql, expression=exp.to_identifier(name, quoted=True)))
            for source, sql in terms
        ]
    return terms


def parts(node: exp.Expr) -> Iterator[exp.Expr]:
    """An expression's nodes, not going into its columns and subqueries."""
    return node.walk(bfs=False, prune=lambda own: isinstance(own, exp.Column | exp.Query))


def terms_of(node: exp.Expr, frames: Frames, unknown_functions: Collection[str]) -> list[Term]:
    nodes = list(parts(node))
    columns = {
        own.sql(): dict(traced(own, frames))
        for own in nodes
        if isinstance(own, exp.Column) and not own.is_star
    }
    if not columns or any(
        isinstance(own, exp.AggFunc | exp.Window | exp.Query | exp.Explode | exp.UDTF | exp.Star)
        or (isinstance(own, exp.Anonymous) and own.name.lower() in unknown_functions)
        for own in nodes
    ):
        return []

    def inlined(source: Source, own: exp.Expr) -> exp.Expr:
        if not isinstance(own, exp.Column):
            return own
        sql = columns[own.sql()][source].copy()
        return sql if isinstance(sql, exp.Column | exp.Dot) else exp.Paren(this=sql)

    sources = [
        source for source in next(iter(columns.values())) if all(source in own for own in columns.values())
    ]
    return [Term(source, node.transform(partial(inlined, source))) for source in sources]
