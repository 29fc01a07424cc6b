"""How a script reads its inputs: which columns, under which conditions, and joined on what."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import sqlglot
from sqlglot import exp

from airflow_hive_testing.authoring.bodies import bodies
from airflow_hive_testing.authoring.drafts.relations import (
    Frames,
    Relation,
    Source,
    Term,
    parts,
    table_relation,
    terms_of,
    traced,
    united,
)
from airflow_hive_testing.authoring.drafts.shape import Shape
from airflow_hive_testing.hql.names import TableName
from airflow_hive_testing.hql.outline import Outline
from airflow_hive_testing.hql.outline.usage import tables_named

MAX_SOURCES = 500
Columns = Mapping[TableName, tuple[Sequence[str], Sequence[str]]]
"""The names of each known table's own columns, and of its partition columns."""
Named = Mapping[TableName, Callable[[], Relation]]
"""CTEs, which have no database, views, and what the script has written so far."""


class Join(NamedTuple):
    """It is `required` if a row with no partner is lost."""

    left: Term
    right: Term
    required: bool


class _NotUnderstood(Exception):
    pass


class Lineage:
    def __init__(self, shape: Shape, columns: Columns) -> None:
        self.columns = columns
        self.sources: list[Source] = []
        self.joins: list[Join] = []
        self.written: dict[TableName | None, list[str]] = {}
        """The names in the query that fills each table or, under None, gives the result."""
        self.functions: set[str] = set()
        self.in_negation = False
        self._named: dict[TableName, Callable[[], Relation]] = {}
        for name, query in shape.views.items():
            self._named[name] = partial(self._view, name, query)
        for entry, database in shape.statements:
            outline, keys = entry.outline, [token.key for token in entry.outline.tokens]
            if outline.function or "MACRO" in keys[:3]:
                self.functions.update(
                    call.table.identifier for call in [*outline.calls[:1], outline.function] if call
                )
            elif outline.has_query:
                try:
                    self._statement(entry.statement.text, outline, database)
                except (sqlglot.errors.SqlglotError, _NotUnderstood, RecursionError):
                    self._by_words(entry.statement.text, outline, database)
        self.sources = [source for source in self.sources if source.name in shape.inputs]
        missed = set(shape.inputs) - {source.name for source in self.sources}
        for name in sorted(missed):
            table_relation(self._source(name, is_understood=False), self._names(name)).use_all()

    def used(self, name: TableName) -> list[str]:
        """In the table's order. Partition columns always count, since a row must be in some partition."""
        used = {column: None for source in self.sources if source.name == name for column in source.used}
        own, partitions = self.columns.get(name, (list(used), ()))
        return [column for column in own if column in used] + list(partitions) or list(own[:1])

    def _names(self, name: TableName) -> list[str]:
        return [column for part in self.columns.get(name, ()) for column in part]

    def _source(self, name: TableName, *, is_understood: bool = True) -> Source:
        self.sources.append(Source(name, self.columns.get(name, ((), ()))[1], is_understood=is_understood))
        self.sources[-1].is_optional = self.in_negation
        return self.sources[-1]

    def _by_words(self, sql: str, outline: Outline, database: str) -> None:
        words = {token.identifier for token in outline.tokens}
        for name, _ in tables_named([sql], database):
            used = (column for column in self._names(name) if column in words or "*" in words)
            self._source(name, is_understood=False).used.update(dict.fromkeys(used))

    def _statement(self, sql: str, outline: Outline, database: str) -> None:
        tokens, named = outline.tokens, dict(self._named)

        def text(part: range) -> str:
            return sql[tokens[part[0]].start : tokens[part[-1]].end] if part else ""

        shared, queries = bodies(tokens)
        begin = 0
        for part in queries:
            query = sqlglot.parse_one(f"{text(shared)}\n{text(part)}", dialect="hive")
            relation = self.query(query, named, database, ())
            relation.use_all()
            end = tokens[part[0]].start
            refs = [
                ref for ref in outline.tables if ref.role in ("write", "create") and begin <= ref.start < end
            ]
            target, begin = refs[0].resolve(database) if refs else None, end
            self.written[target] = [] if relation.others else [name for name, _ in relation.columns]
            if target:
                names = self._names(target) if refs[0].role == "write" else []
                self._named[target] = partial(self._renamed, query, named, database, names)

    def _view(self, name: TableName, query: str) -> Relation:
        return self._renamed(
            sqlglot.parse_one(query, dialect="hive"), self._named, name.database, self._names(name)
        )

    def _renamed(self, query: exp.Expr, named: Named, database: str, names: Sequence[str]) -> Relation:
        relation = self.query(query, named, database, ())
        return relation.renamed(names) if names else relation

    def query(self, node: exp.Expr, named: Named, database: str, outer: Frames) -> Relation:
        if len(self.sources) > MAX_SOURCES:
            raise _NotUnderstood
        for cte in node.ctes if isinstance(node, exp.Query) else ():
            names = [name.lower() for name in cte.alias_column_names]
            entry = partial(self._renamed, cte.this, named, database, names)
            named = {**named, TableName("", cte.alias.lower()): entry}
        if isinstance(node, exp.Subquery):
            return self.query(node.this, named, database, outer)
        if isinstance(node, exp.SetOperation):
            left, right = (self.query(side, named, database, outer) for side in (node.left, node.right))
            if node.args.get("distinct") or left.others:
                right.use_all()
                left.use_all()
            return united(left, right)
        if isinstance(node, exp.Values):
            return Relation()
        if not isinstance(node, exp.Select):
            raise _NotUnderstood
        return _Select(self, node, named, database, outer).relation()

    def table(self, node: exp.Table, named: Named, database: str) -> Relation:
        own_database, _, table = ".".join(filter(None, (node.db, node.name))).lower().rpartition(".")
        name = TableName(own_database or database, table)
        entry = named.get(TableName(own_database, table)) or named.get(name)
        return entry() if entry else table_relation(self._source(name), self._names(name))


class _Select:
    def __init__(
        self, lineage: Lineage, node: exp.Select, named: Named, database: str, outer: Frames
    ) -> None:
        self.lineage, self.node, self.named, self.database = lineage, node, named, database
        self.frame: dict[str, Relation] = {}
        self.frames = [self.frame, *outer]
        self.has_outer_join = False

    def relation(self) -> Relation:
        node = self.node
        if start := node.args.get("from_"):
            self._add(start.this)
        self._add_attached(node)
        if where := node.args.get("where"):
            self._condition(where.this, required=not self.lineage.in_negation)
        result = Relation()
        for item in node.expressions:
            if item.is_star and isinstance(item, exp.Star | exp.Column):
                alias = item.table.lower() if isinstance(item, exp.Column) else ""
                for own in (own for name, own in self.frame.items() if alias in ("", name)):
                    result.columns += own.columns
                    result.others += own.others
            else:
                terms = self._terms(item.this if isinstance(item, exp.Alias | exp.Aliases) else item)
                names = (
                    [own.name for own in item.aliases]
                    if isinstance(item, exp.Aliases)
                    else [item.output_name]
                )
                result.columns += ((name.lower(), terms.copy) for name in names)
        if node.args.get("distinct"):
            result.use_all()
        for key in ("group", "having", "qualify", "order", "sort", "cluster", "distribute", "windows"):
            # After GROUP BY, a name may be one that the query itself gives.
            self.frames = [self.frame] if key == "group" else [{"": Relation(result.columns)}, self.frame]
            clause = node.args.get(key) or []
            for own in clause if isinstance(clause, list) else [clause]:
                self._terms(own)
        return result

    def _add(self, node: exp.Expr) -> Relation:
        if isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table):  # joins in brackets
            return self._add(node.this)
        if isinstance(node, exp.Table):
            relation = self.lineage.table(node, self.named, self.database)
        elif isinstance(node, exp.Lateral):
            self._terms(node.this)
            relation = Relation().renamed([name.lower() for name in node.alias_column_names])
        else:
            relation = self.lineage.query(node, self.named, self.database, ())
        self.frame[node.alias_or_name.lower().rpartition(".")[2]] = relation
        self._add_attached(node)
        return relation

    def _add_attached(self, node: exp.Expr) -> None:
        for lateral in node.args.get("laterals") or ():
            self._add(lateral)
        for join in node.args.get("joins") or ():
            before = dict(self.frame)
            count = len(self.lineage.sources)
            added = self._add(join.this)
            for source in self.lineage.sources[count:]:
                source.is_optional |= join.side == "LEFT" and join.kind != "SEMI"
            required = join.kind == "SEMI" or not join.side
            self.has_outer_join |= not required
            for name in join.args.get("using") or ():
                self._link(
                    *(traced(exp.column(name.name), [own]) for own in (before, {"": added})),
                    required=required,
                )
            if join.args.get("on"):
                self._condition(join.args["on"], required=required)

    def _terms(self, node: exp.Expr) -> list[Term]:
        for own in (own for own in parts(node) if isinstance(own, exp.Query)):
            self._subquery(own)
        return terms_of(node, self.frames, self.lineage.functions)

    def _subquery(self, node: exp.Expr) -> Relation:
        lineage, before = self.lineage, self.lineage.in_negation
        lineage.in_negation = before or node.find_ancestor(exp.Not) is not None
        relation = lineage.query(node, self.named, self.database, self.frames)
        lineage.in_negation = before
        if not isinstance(node.parent, exp.Exists):
            relation.use_all()
        return relation

    def _link(self, left: list[Term], right: list[Term], *, required: bool) -> None:
        self.lineage.joins += (
            Join(one, other, required) for one in left for other in right if one.source != other.source
        )

    def _condition(self, node: exp.Expr, *, required: bool) -> None:
        for part in _conjuncts(node):
            test = part.this.unnest() if isinstance(part, exp.Not) else part
            if isinstance(test, exp.In) and test.args.get("query"):
                listed = [
                    term for _, trace in self._subquery(test.args["query"]).columns[:1] for term in trace()
                ]
                self._link(self._terms(test.this), listed, required=required and test is part)
                continue
            self._terms(part)
            if isinstance(part, exp.EQ | exp.NullSafeEQ):
                sides = (
                    terms_of(side, self.frames, self.lineage.functions) for side in (part.left, part.right)
                )
                self._link(*sides, required=required)
            # After an outer join, `b.id IS NULL` asks for rows that have no partner, not for NULL ids.
            if not (self.has_outer_join and test is part and part.find(exp.Is)):
                for source, sql in self._implied(part, lambda term: True).items():
                    source.filters.append(sql)
                for source, sql in self._implied(part, _is_on_partitions).items():
                    source.partition_filters.append(sql)

    def _implied(self, node: exp.Expr, takes: Callable[[Term], bool]) -> dict[Source, exp.Expr]:
        """For each source, what its row must meet for the whole condition to hold."""
        node = node.unnest()
        if not isinstance(node, exp.And | exp.Or):
            return {
                own.source: own.sql
                for own in terms_of(node, self.frames, self.lineage.functions)
                if takes(own)
            }
        left, right = self._implied(node.left, takes), self._implied(node.right, takes)
        combine = exp.and_ if isinstance(node, exp.And) else exp.or_
        both: dict[Source, exp.Expr] = {
            source: combine(sql, right[source]) for source, sql in left.items() if source in right
        }
        return left | right | both if isinstance(node, exp.And) else both


def _conjuncts(node: exp.Expr) -> Iterator[exp.Expr]:
    node = node.unnest()
    if isinstance(node, exp.And):
        yield from (own for side in node.flatten() for own in _conjuncts(side))
    else:
        yield node


def _is_on_partitions(term: Term) -> bool:
    return all(column.name in term.source.partition_columns for column in term.sql.find_all(exp.Column))
