"""GROUP BY, grouping sets and aggregate calls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from sqlglot import exp

from airflow_hive_testing.engines.embedded.faults import unsupported, without_stand_in
from airflow_hive_testing.engines.embedded.functions import Call
from airflow_hive_testing.engines.embedded.older.calls import called
from airflow_hive_testing.engines.embedded.planner import Feature, note
from airflow_hive_testing.engines.embedded.program import Expr, constant
from airflow_hive_testing.engines.embedded.queries.expressions import Compiler, function_kind
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hive_types.types import BIGINT, BOOLEAN, INT, holds

MAX_CUBE_KEYS = 10
_REWRITE = "hive.optimize.distinct.rewrite"
_SPLIT = "hive.optimize.countdistinct"


def has_aggregate(nodes: Iterable[exp.Expr]) -> bool:
    inside = (part for node in nodes for part in node.walk(prune=lambda part: isinstance(part, exp.Subquery)))
    return any(
        function_kind(part) == "aggregate"
        and not (isinstance(part.parent, exp.Window) and part.arg_key == "this")
        for part in inside
    )


def aggregate_call(node: exp.Expr, compiler: Compiler) -> Call:
    nodes = node.expressions
    star, distinct = (bool(nodes) and isinstance(nodes[0], kind) for kind in (exp.Star, exp.Distinct))
    if node.this in compiler.context.session.functions:
        raise without_stand_in(node.this)
    arguments = [] if star else list(map(compiler, nodes[0].expressions if distinct else nodes))
    return replace(compiler.context.call(node.this, arguments), star=star, distinct=distinct)


class Grouping:
    """Collects the aggregates that the later clauses ask for. `inputs` compiles against the rows."""

    def __init__(self, inputs: Compiler, group: exp.Expr | None, items: Sequence[exp.Expr]) -> None:
        self.inputs = inputs
        self.program = inputs.context.program
        self.definitions: dict[str, str] = {}
        self.keys: dict[object, Expr] = {}
        self.aggregates: dict[exp.Expr, tuple[Expr, Expr]] = {}
        for node in group.expressions if group else ():
            self._add_key(self._by_position(node, items))
        self.sets = self._sets(group, items) if group else None
        if self.sets:
            note(self.program, Feature.GROUPING_SETS)
        self.set_number = Expr(
            self.program.name(), INT if self.program.version.major == 2 else BIGINT, is_column=True
        )

    def _by_position(self, node: exp.Expr, items: Sequence[exp.Expr]) -> exp.Expr:
        settings = self.inputs.context.session.settings
        if not (isinstance(node, exp.Literal) and node.this.isdigit()):
            return node
        if not (
            settings.flag("hive.groupby.position.alias")
            or settings.flag("hive.groupby.orderby.position.alias")
        ):
            return node
        if not 0 < int(node.this) <= len(items):
            raise HiveError(f"Invalid position alias in Group By: {node.this}")
        return items[int(node.this) - 1].unalias()

    def _identity(self, node: exp.Expr) -> object:
        """A column matches however it is qualified, but any other key only as it is written."""
        column = self.inputs.column(node)
        return column.sql if column else node

    def _add_key(self, node: exp.Expr) -> None:
        value = self.inputs(node)
        if holds(value.type, "map"):
            raise unsupported("grouping by a map")
        if self._identity(node) not in self.keys:
            key = self.keys[self._identity(node)] = self.program.column(value)
            self.definitions[key.sql] = value.sql

    def _sets(self, group: exp.Expr, items: Sequence[exp.Expr]) -> list[frozenset[str]] | None:
        names = list(self.definitions)
        if not any(map(group.args.get, ("rollup", "cube", "grouping_sets"))):
            return None
        if len(names) < len(group.expressions) or len(names) > (
            MAX_CUBE_KEYS if group.args.get("cube") else 62 if self.program.version.major > 2 else 30
        ):
            raise unsupported("grouping sets over repeated keys, or over this many")
        sets: Iterator[Iterable[str]]
        if group.args.get("rollup"):
            sets = (names[:size] for size in range(len(names) + 1))
        elif group.args.get("cube"):
            sets = (chosen for size in range(len(names) + 1) for chosen in combinations(names, size))
        else:
            listed = group.args["grouping_sets"]
            sets = (
                [self._key(self._by_position(node, items)).sql for node in one.expressions] for one in listed
            )
        unique = list(dict.fromkeys(map(frozenset, sets)))
        if not any(unique):
            raise HiveError("Empty grouping sets not allowed")
        return unique

    def _key(self, node: exp.Expr) -> Expr:
        if self._identity(node) not in self.keys:
            raise HiveError("Grouping sets expression is not in GROUP BY key")
        return self.keys[self._identity(node)]

    def lookup(self, node: exp.Expr, compiler: Compiler) -> Expr | None:
        if isinstance(node, exp.Column) and node.name == "grouping__id" and self.sets:
            return self.set_number
        if function_kind(node) == "aggregate":
            if node not in self.aggregates:
                call = aggregate_call(node, self.inputs)
                if (
                    call.distinct
                    and self.sets
                    and any(one.sql in self.definitions.values() for one in call.arguments)
                ):
                    raise unsupported(
                        "a DISTINCT aggregate of a key of the grouping sets, which Hive takes for NULL"
                    )
                value = called(call)
                self.aggregates[node] = self.program.column(value), value
                self.program.lineage.forget(self.aggregates[node][0].sql)
            return self.aggregates[node][0]
        if isinstance(node, exp.Anonymous) and node.this == "grouping" and node.expressions:
            return self._grouping_bits([self._key(argument).sql for argument in node.expressions])
        if isinstance(node, exp.Literal | exp.Null | exp.Boolean) and not (self.sets and node in self.keys):
            return None
        identity = self._identity(node)
        if isinstance(identity, str) and identity not in self.keys:
            raise HiveError(f"Expression not in GROUP BY key '{node.name}'")
        return self.keys.get(identity)

    def key_for(self, column: Expr, name: str) -> Expr:
        if column.sql not in self.keys:
            raise HiveError(f"Expression not in GROUP BY key '{name}'")
        return self.keys[column.sql]

    def _grouping_bits(self, keys: list[str]) -> Expr:
        if self.program.version.major == 2:
            raise self.program.version.unsupported("the function `grouping`")
        if not self.sets:
            return constant(0, BIGINT)
        places = list(self.definitions)[::-1]
        bits = (
            f"((({self.set_number.sql} >> {places.index(key)}) & 1) << {n})"
            for n, key in enumerate(keys[::-1])
        )
        return Expr(f"({' | '.join(bits)})", BIGINT)

    def _check_distinct(self) -> None:
        """Hive rewrites some groupings with DISTINCT aggregates, and then fails or counts NULLs."""
        lists = [node.expressions[0] for node in self.aggregates if node.expressions]
        widths = [len(one.expressions) for one in lists if isinstance(one, exp.Distinct)]
        is_rewritten = len(widths) == len(self.aggregates) and self.inputs.context.session.settings.is_on(
            _REWRITE
        )
        is_split = widths and not self.keys and self.inputs.context.session.settings.is_on(_SPLIT)
        if is_split and any(node.this.startswith(("collect_", "percentile")) for node in self.aggregates):
            raise unsupported(
                "a DISTINCT aggregate beside a collection or percentile, with no GROUP BY, "
                f"on which Hive 4.1 fails unless {_SPLIT} is false"
            )
        if is_rewritten and max(widths, default=0) > 1:
            raise unsupported(
                f"count(DISTINCT a, b) with no plain aggregate beside it, "
                f"which Hive 4.1 gets wrong unless {_REWRITE} is false"
            )

    def over(self, rows: str) -> str:
        """The query that gives the keys and aggregates of these rows."""
        self._check_distinct()
        defined = "".join(f", {sql} AS {name}" for name, sql in self.definitions.items())
        grouped = frozenset().union(*self.sets) if self.sets else frozenset(self.definitions)
        listed = [
            key if key in grouped else f"any_value({key}) FILTER (false) AS {key}" for key in self.definitions
        ]
        listed += (f"{value.sql} AS {column.sql}" for column, value in self.aggregates.values())
        keys = ", ".join(self.definitions) or "()"
        if self.sets:
            bits = (f"GROUPING({key})" if key in grouped else "1" for key in reversed(self.definitions))
            number = " + ".join(f"{bit} * {2**place}" for place, bit in enumerate(bits))
            listed.append(f"CAST({number} AS {self.set_number.type}) AS {self.set_number.sql}")
            keys = "GROUPING SETS ({})".format(", ".join(f"({', '.join(sorted(one))})" for one in self.sets))
            # Hive gives a grand total of no rows, unless its optimiser foresees that there are none.
            error = unsupported("the grand total of grouping sets over no rows")
            kept = self.program.unless("count(*) = 0", error, Expr("true", BOOLEAN))
            keys += f" HAVING {kept.sql}"
        source = f"SELECT *{defined} FROM ({rows})"
        return f"SELECT {', '.join(listed or ['count(*)'])} FROM ({source}) GROUP BY {keys}"
