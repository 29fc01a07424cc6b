"""The FROM clause: tables, views, subqueries, lateral views and joins."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from airflow_hive_testing.engines.embedded.faults import at_line, unsupported, without_stand_in
from airflow_hive_testing.engines.embedded.functions import FUNCTIONS
from airflow_hive_testing.engines.embedded.functions.comparisons import joined
from airflow_hive_testing.engines.embedded.live import LiveScan, check_columns
from airflow_hive_testing.engines.embedded.older.files import check_readable
from airflow_hive_testing.engines.embedded.planner import Feature, note
from airflow_hive_testing.engines.embedded.program import Expr, Program
from airflow_hive_testing.engines.embedded.queries.anti_joins import doubted
from airflow_hive_testing.engines.embedded.queries.context import CommonTable, Context
from airflow_hive_testing.engines.embedded.queries.expressions import Compiler, function_kind
from airflow_hive_testing.engines.embedded.queries.scope import Field, Relation, Scope
from airflow_hive_testing.engines.embedded.queries.strictness import (
    check_not_cartesian,
    check_partition_filter,
    columns_in,
    conjuncts,
)
from airflow_hive_testing.engines.embedded.syntax import parse_query
from airflow_hive_testing.engines.embedded.warehouse.catalog import StoredTable, View
from airflow_hive_testing.engines.embedded.warehouse.contents import read_table
from airflow_hive_testing.errors import HiveError, StatementError
from airflow_hive_testing.hql.formats import LAZY_SIMPLE
from airflow_hive_testing.hql.lexer import tokenize
from airflow_hive_testing.hql.names import TableName


def generated(
    program: Program, rows: str, function: Expr, names: Sequence[str], *, outer: bool = False
) -> Relation:
    """Each row, repeated for every row that a table function makes of it. The fields are the new ones."""
    made = function.type.items[0]
    if names and len(names) != len(made.items):
        raise HiveError(
            "The number of aliases supplied in the AS clause does not match the number of columns output "
            f"by the UDTF: expected {len(made.items)} aliases but got {len(names)}"
        )
    if len(set(names)) < len(names):
        raise HiveError("Column alias already exists")
    many, one = program.name(), program.name()
    fields = [
        Field(name, program.column(Expr("", type_)))
        for name, type_ in zip(names or made.names, made.items, strict=True)
    ]
    listed = ", ".join(f"{one}.f{index} AS {field.column.sql}" for index, field in enumerate(fields))
    items = f"CASE WHEN len({many}) > 0 THEN {many} ELSE [NULL] END" if outer else many
    called = f"SELECT *, {function.sql} AS {many} FROM ({rows})"
    spread = f"SELECT * EXCLUDE ({many}), unnest({items}) AS {one} FROM ({called})"
    return Relation(f"SELECT *, {listed} FROM ({spread})", tuple(fields))


def table_function(node: exp.Expr, compiler: Compiler) -> Expr:
    name = node.this if isinstance(node, exp.Anonymous) else ""
    if name in compiler.context.session.functions or (name and name not in FUNCTIONS):
        raise without_stand_in(name)
    if function_kind(node) != "table":
        raise HiveError(f"Generic UDTF not found: {name}")
    return compiler.apply(name, list(map(compiler, node.expressions)))


def _hopeless(join: exp.Expr, left: Relation, compiler: Compiler) -> list[str]:
    """Conditions under which a row of the left side can match nothing."""
    own = {column.sql for column in left.columns}
    found = []
    for part in conjuncts([join.args.get("on")]):
        if columns_in(part, compiler) <= own:
            found.append(f"{compiler.condition(part).sql} IS NOT TRUE")
        elif isinstance(part, exp.Anonymous) and part.this != "<=>":
            sides = (side for side in part.expressions if columns_in(side, compiler) <= own)
            found += (f"{compiler(side).sql} IS NULL" for side in sides)
    return found


class FromClause:
    def __init__(self, context: Context, select: exp.Expr) -> None:
        self.context = replace(context, outer=None, is_nested=True)
        self.is_outermost = not context.is_nested
        self.where = conjuncts([select.args.get("where") and select.args["where"].this])
        self.partitioned: list[tuple[str, set[str]]] = []
        self.joins: list[tuple[exp.Expr, Relation]] = []
        self.seen: list[Field] = []
        self.scans: dict[str, tuple[LiveScan, int]] = {}
        source = select.args.get("from_")
        parts: list[exp.Expr] = source.this.expressions if source else []
        first, joins = next(iter(parts), None), parts[1:]
        if joins and any(isinstance(part, exp.Lateral) for part in (first, *(join.this for join in joins))):
            raise HiveError("JOIN with a LATERAL VIEW is not supported", line=joins[0].meta["line"])
        self.relation = self._source(first) if first else Relation("SELECT 1", ())
        self.starred = list(self.relation.fields)
        for join in joins:
            with at_line(join.meta["line"]):
                self._join(join)

    def check_strictly(self, compiler: Compiler) -> None:
        settings = self.context.session.settings
        own = compiler
        compiler = replace(compiler, scope=replace(compiler.scope, fields=self.seen))
        if settings.is_strict("no.partition.filter"):
            inner = [join.args.get("on") for join, _ in self.joins if not join.args.get("side")]
            filters = self.where + conjuncts(inner)
            for table, keys in self.partitioned:
                check_partition_filter(
                    table, keys, filters, own, is_alone=self.is_outermost and not self.joins
                )
        if settings.is_strict("cartesian.product"):
            for join, right in self.joins:
                if not (join.args.get("on") or join.args.get("using") or self.where) and self.is_outermost:
                    raise HiveError("Cartesian products are disabled for safety reasons.")
                if not join.args.get("using"):
                    check_not_cartesian(right, conjuncts([join.args.get("on")]) or self.where, compiler)

    def _source(self, node: exp.Expr) -> Relation:
        alias = node.args["alias"]
        names = alias.args.get("columns") or ()
        with at_line(node.meta["line"]):
            if isinstance(node, exp.Lateral):
                return self._lateral(node, alias.this, names)
            relation = (
                self._table(node)
                if isinstance(node, exp.Table)
                else self.context.compile(self.context, node.this)
            )
            if names and len(names) != len(relation.fields):
                raise HiveError(f"{alias.this} has {len(relation.fields)} columns, but {len(names)} names")
            return self._aliased(relation, alias.this, names)

    def _aliased(self, relation: Relation, alias: str, names: Sequence[str] = ()) -> Relation:
        if any(field.table == alias for field in self.seen):
            raise HiveError(f"Ambiguous table alias '{alias}'")
        relation = relation.named(alias, names)
        self.seen += relation.fields
        return relation

    def _lateral(self, node: exp.Expr, alias: str, names: Sequence[str]) -> Relation:
        source = self._source(node.args["view"])
        items = [
            item for array in node.this.expressions if array.name == "array" for item in array.expressions
        ]
        if node.this.name == "inline" and any(item.name != "struct" for item in items):
            raise unsupported("inline of an array of anything but struct() calls in a LATERAL VIEW")
        if node.this.name == "inline" and self.context.program.version.major == 3:
            raise self.context.program.version.unsupported("inline in a LATERAL VIEW")
        if node.args["outer"]:
            note(self.context.program, Feature.OUTER_VIEW)
        function = table_function(node.this, Compiler(self.context, Scope(source.fields)))
        made = generated(self.context.program, source.sql, function, names, outer=node.args["outer"])
        if not node.args["outer"]:
            self.context.program.lineage.add_view(
                *([one.sql for one in side.columns] for side in (source, made))
            )
        return Relation(made.sql, source.fields + self._aliased(made, alias).fields)

    def _table(self, node: exp.Table) -> Relation:
        context, program = self.context, self.context.program
        if not node.args.get("db") and node.this in context.common_tables:
            shared = self._common_table(node.this, context.common_tables[node.this])
            return shared.projected(program, shared.fields)
        table = context.session.table(TableName(node.args.get("db") or context.database, node.this))
        if table.is_temporary and context.views:
            raise HiveError(f"View definition references temporary table {table.name}")
        if table.view:
            return self._view(table, table.view)
        is_lazy = table.storage.serde == LAZY_SIMPLE
        fields = tuple(
            Field(column.name, program.column(Expr("", column.type, is_lazy=is_lazy)), origin=column.name)
            for column in table.all_columns
        )
        if live := context.session.live_table(table):
            return self._live(LiveScan(live), fields)
        if table.keys:
            self.partitioned.append(
                (table.name.table, {field.column.sql for field in fields[len(table.columns) :]})
            )

        def rows() -> list[tuple[object, ...]]:
            check_readable(program.version, context.session.warehouse.files, table)
            return read_table(context.session.warehouse.files, table)

        return Relation(program.table([field.column for field in fields], rows), fields, rows)

    def _live(self, scan: LiveScan, fields: tuple[Field, ...]) -> Relation:
        check_columns(scan.table)
        program, columns = self.context.program, [field.column for field in fields]
        self.scans |= {column.sql: (scan, index) for index, column in enumerate(columns)}

        def rows() -> list[tuple[object, ...]]:
            return scan.rows([index for index, column in enumerate(columns) if program.reads(column)])

        return Relation(program.table(columns, rows), fields)

    def _common_table(self, name: str, entry: CommonTable) -> Relation:
        if entry.is_compiling:
            raise HiveError(f"Recursive cte {name} detected")
        if entry.compiled is None:
            entry.is_compiling = True
            context = replace(entry.context or self.context, outer=None, is_nested=True)
            relation = context.compile(context, entry.node.this)
            names = entry.node.args["alias"].args.get("columns") or ()
            if len(names) > len(relation.fields) or len(set(names)) < len(names):
                raise HiveError(f"WITH {name} has more column names than columns, or one twice")
            shared = context.program.name()
            context.program.shared[shared] = relation.sql
            entry.compiled = Relation(f"SELECT * FROM {shared}", relation.named(name, names).fields)
            entry.is_compiling = False
        return entry.compiled

    def _view(self, table: StoredTable, view: View) -> Relation:
        if str(table.name) in self.context.views:
            raise HiveError(f"Recursive view {table.name} detected")
        views = (*self.context.views, str(table.name))
        context = replace(self.context, database=view.database, common_tables={}, views=views)
        try:
            relation = context.compile(
                context, parse_query(view.text, tokenize(view.text), context.program.version)
            )
        except StatementError as error:
            raise type(error)(f"In the view {table.name}: {error.message}") from None
        # A `*` keeps the columns that it stood for when the view was made.
        fields = list(relation.fields)
        if [field.name for field in fields] != list(view.source_names):
            fields = [field for name in view.source_names for field in fields if field.name == name]
        if [field.column.type for field in fields] != [column.type for column in table.columns]:
            raise unsupported(f"the view {table.name}, whose tables have changed their columns")
        return Relation(relation.sql, tuple(fields)).named("", [column.name for column in table.columns])

    def _join(self, join: exp.Expr) -> None:
        left, right = self.relation.settled(), self._source(join.this).settled()
        self.joins.append((join, right))
        compiler = Compiler(self.context, Scope(left.fields + right.fields))
        pairs = [self._shared(name, left, right) for name in join.args.get("using") or ()]
        self.context.program.is_joining = True
        if pairs:
            condition = joined("AND", [compiler.apply("=", [a.column, b.column]) for a, b in pairs]).sql
        else:
            condition = compiler.condition(join.args["on"]).sql if join.args.get("on") else "true"
        self.context.program.is_joining = False
        is_semi = join.args.get("kind") == "SEMI"
        if is_semi and not (join.args.get("on") or pairs):
            raise unsupported("LEFT SEMI JOIN without a condition")
        kind = "SEMI" if is_semi else join.args.get("side") or "INNER"
        if kind in ("LEFT", "RIGHT", "FULL"):
            note(self.context.program, Feature.OUTER_JOIN)
        added = () if is_semi else right.fields
        self.relation = Relation(
            f"SELECT * FROM ({left.sql}) {kind} JOIN ({right.sql}) ON {condition}", left.fields + added
        )
        if kind in ("LEFT", "FULL"):
            hopeless = [f"{pair[0].column.sql} IS NULL" for pair in pairs] + _hopeless(join, left, compiler)
            added = tuple(doubted(self.relation, added, condition, hopeless))
            self.relation = replace(self.relation, fields=left.fields + added)
        keys = [field.column for pair in pairs for field in pair]
        others = [field for field in (*self.starred, *added) if field.column not in keys]
        self.starred = [pair[0] for pair in pairs] + others
        if pairs and (len(self.joins) > 1 or kind not in ("INNER", "LEFT")):
            self.starred = []

    def _shared(self, name: str, left: Relation, right: Relation) -> tuple[Field, Field]:
        if sum(field.name == name for field in left.fields) > 1:
            raise unsupported(f"USING ({name}) where several tables before it have that column")
        first, second = (Scope(side.fields).find(name) for side in (left, right))
        if first is None or second is None:
            raise HiveError(f"Invalid column reference '{name}' in USING")
        return first, second
