"""Windows, and the keys by which they and whole queries are sorted."""

from __future__ import annotations

import math
from dataclasses import replace

from sqlglot import exp

from airflow_hive_testing.engines.embedded.faults import unsupported
from airflow_hive_testing.engines.embedded.functions import Call
from airflow_hive_testing.engines.embedded.functions.analytics import FRAMELESS
from airflow_hive_testing.engines.embedded.older.calls import called
from airflow_hive_testing.engines.embedded.program import Expr, constant, native
from airflow_hive_testing.engines.embedded.queries.context import Context
from airflow_hive_testing.engines.embedded.queries.expressions import Compiler, function_kind
from airflow_hive_testing.engines.embedded.queries.grouping import aggregate_call
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hive_types import HiveType
from airflow_hive_testing.hive_types.types import BIGINT, holds

_BY_POSITION = ("row_number", "ntile", "lag", "lead")
_BUFFERED = ("sum", "avg", "min", "max", "count", "last_value", "lag", "lead")
_VECTORISED_WINDOWS = "hive.vectorized.execution.ptf.enabled"


def sort_term(context: Context, ordered: exp.Expr, key: Expr) -> str:
    if holds(key.type, "map"):
        raise unsupported("sorting by a map")
    if key.type.is_nested and not context.session.settings.flag("hive.default.nulls.last"):
        raise unsupported("sorting by a nested value where NULL comes first")
    descending = bool(ordered.args.get("desc"))
    nulls_last = context.session.settings.flag("hive.default.nulls.last") != descending
    nulls = ordered.args.get("nulls_first") or ("LAST" if nulls_last else "FIRST")
    return f"{key.sql} {'DESC' if descending else 'ASC'} NULLS {nulls}"


def _offset(bound: str) -> float:
    """From the current row; negative before it."""
    amount, side = bound.split()
    size = 0 if amount == "CURRENT" else math.inf if amount == "UNBOUNDED" else int(amount)
    return -size if side == "PRECEDING" else size


def _is_batched(type_: HiveType) -> bool:
    return type_.is_numeric or type_.kind in ("date", "boolean")


def _is_buffered(name: str, type_: HiveType, frame: object) -> bool:
    """Whether Hive vectorises the call, and cannot give each result as its row goes by."""
    if name not in _BUFFERED or not (name == "count" or _is_batched(type_)):
        return False
    if not isinstance(frame, exp.Expr):
        return True
    start, end = _offset(frame.args["start"]), _offset(frame.args["end"])
    if frame.args["kind"] == "RANGE":
        return end == 0
    return end == math.inf or (end == 0 and start > -math.inf and name in ("sum", "avg", "min", "max"))


def _skips_nulls(call: Call) -> bool:
    return len(call.arguments) > 1 and bool(call.arguments[1].value)


def _ignores_start(call: Call, frame: object) -> bool:
    """Whether Hive vectorises first_value over a frame that moves, and takes the partition's first row."""
    if call.name != "first_value" or not _is_batched(call.arguments[0].type) or _skips_nulls(call):
        return False
    if not isinstance(frame, exp.Expr) or _offset(frame.args["start"]) == -math.inf:
        return False
    return _offset(frame.args["end"]) == (0 if frame.args["kind"] == "RANGE" else math.inf)


def _keeps_traces(call: Call, result: HiveType, frame: exp.Expr) -> bool:
    """Whether values that have left the frame can make Hive give NaN, zero or an old value for NULL."""
    start, end = _offset(frame.args["start"]), _offset(frame.args["end"])
    if frame.args["kind"] != "ROWS" or start == -math.inf:
        return False
    if call.name in ("sum", "avg") and call.program.version.is_older:
        return True
    if call.name in ("first_value", "last_value"):
        return _skips_nulls(call) and 0 < end < math.inf
    if end == math.inf:
        return call.name in ("sum", "avg") and result.kind == "decimal"
    return call.name == "avg" and result.is_floating


class Windows:
    """Collects the window functions of one select."""

    def __init__(self, context: Context, select: exp.Expr) -> None:
        self.context = context
        self.named = {entry.args["alias"]: entry.this for entry in select.args.get("windows") or ()}
        self.computed: dict[exp.Expr, tuple[Expr, Expr]] = {}
        self.arrival = context.program.name()

    def __call__(self, node: exp.Window, outer: Compiler) -> Expr:
        if node not in self.computed:
            compiler = replace(outer, window=None, subqueries=False, aliases={})
            if not function_kind(node.this):
                raise unsupported(f"the function `{node.this.name}` over a window")
            if function_kind(node.this) not in ("aggregate", "window"):
                raise HiveError(f"Invalid function {node.this.name}: it cannot be used over a window")
            call = aggregate_call(node.this, compiler)
            if call.distinct and function_kind(node.this) == "window":
                raise unsupported(f"{call.name}(DISTINCT)")
            call = replace(call, over=self._over(node, call.name, compiler))
            value = self._unless_emptied(node, call, called(call))
            self._check_vectorised(node, call, compiler)
            self.computed[node] = self.context.program.column(value), value
            self.context.program.lineage.forget(self.computed[node][0].sql)
        return self.computed[node][0]

    def _unless_emptied(self, node: exp.Window, call: Call, value: Expr) -> Expr:
        """Unsupported in the rows whose frame has lost its last value, if Hive keeps a trace of it."""
        frame = self._clause(node, "spec")
        if not isinstance(frame, exp.Expr) or not _keeps_traces(call, value.type, frame):
            return value
        start, end = frame.args["start"], frame.args["end"]
        so_far = call.over.replace(f"BETWEEN {start} AND {end})", f"BETWEEN UNBOUNDED PRECEDING AND {end})")
        emptied = f"{value.sql} IS NULL AND count({call.arguments[0].sql}){so_far} > 0"
        reason = unsupported(f"{call.name} of a frame with no value left in it, which Hive gets wrong")
        return call.program.unless(emptied, reason, value)

    def _check_vectorised(self, node: exp.Window, call: Call, compiler: Compiler) -> None:
        """Where it buffers a sorted partition, Hive finds an argument only if that is a plain column."""
        partition, order, frame = (self._clause(node, name) for name in ("partition_by", "order", "spec"))
        is_on = self.context.program.is_vectorised and self.context.session.settings.is_on(
            _VECTORISED_WINDOWS
        )
        value = call.arguments[0] if call.arguments else constant(1, BIGINT)
        if is_on and _ignores_start(call, frame):
            raise unsupported(
                f"first_value over this frame, whose start Hive 4.1 overlooks "
                f"unless {_VECTORISED_WINDOWS} is false"
            )
        if not (is_on and isinstance(order, exp.Expr) and _is_buffered(call.name, value.type, frame)):
            return
        by_range = call.name not in _BY_POSITION and (
            not isinstance(frame, exp.Expr) or frame.args["kind"] == "RANGE"
        )
        if by_range and any(compiler(item.this).type.is_floating for item in order.expressions):
            raise unsupported(
                f"{call.name} over a window sorted by a float, whose ties Hive 4.1 misses "
                f"unless {_VECTORISED_WINDOWS} is false"
            )
        keys = [compiler(key).sql for key in (partition if isinstance(partition, list) else ())]
        if value.is_computed or value.sql in keys or not (value.is_column or value.constant):
            raise unsupported(
                f"{call.name} of an expression or a partition key over a sorted window, which Hive 4.1 gets "
                f"wrong unless {_VECTORISED_WINDOWS} is false"
            )

    def _clause(
        self, node: exp.Expr, name: str, seen: tuple[str, ...] = ()
    ) -> exp.Expr | list[exp.Expr] | None:
        base = node.args.get("alias")
        if base and (base.name not in self.named or base.name in seen):
            raise HiveError(f"Window Spec refers to an unknown source: {base.name}")
        inherited = self._clause(self.named[base.name], name, (*seen, base.name)) if base else None
        return node.args.get(name) or inherited

    def _over(self, node: exp.Window, function: str, compiler: Compiler) -> str:
        partition, order, frame = (self._clause(node, name) for name in ("partition_by", "order", "spec"))
        keys = list(map(compiler, partition if isinstance(partition, list) else ()))
        if any(holds(key.type, "map") for key in keys):
            raise unsupported("partitioning by a map")
        sorting = [
            (item, compiler(item.this)) for item in (order.expressions if isinstance(order, exp.Expr) else ())
        ]
        extent, by_rows = "", function in _BY_POSITION
        if isinstance(frame, exp.Expr) and (bounds := self._bounds(frame, function)):
            by_rows = frame.args["kind"] == "ROWS"
            if not by_rows and any(0 < abs(bound) < math.inf for bound in bounds):
                sorting = [self._ranged(sorting, bounds)]
            extent = f" {frame.args['kind']} BETWEEN {frame.args['start']} AND {frame.args['end']}"
        # Rows that tie keep the order in which they came, as they do in Hive when there are few.
        terms = [sort_term(self.context, item, key) for item, key in sorting] + [self.arrival] * by_rows
        within = f"PARTITION BY {', '.join(key.sql for key in keys)}" if keys else ""
        return f" OVER ({within}{' ORDER BY ' * bool(terms)}{', '.join(terms)}{extent})"

    def _bounds(self, frame: exp.Expr, function: str) -> tuple[float, float] | None:
        start, end = _offset(frame.args["start"]), _offset(frame.args["end"])
        if start > end or start == math.inf or end == -math.inf:
            raise HiveError("Window range invalid: its start boundary is after its end boundary")
        if function not in FRAMELESS:
            return start, end
        if (start, end) != (-math.inf, math.inf):
            raise HiveError(
                f"Expecting left and right window frame boundaries for {function} to be unbounded"
            )
        return None

    def _ranged(
        self, sorting: list[tuple[exp.Expr, Expr]], bounds: tuple[float, float]
    ) -> tuple[exp.Expr, Expr]:
        if len(sorting) != 1:
            raise HiveError("Range value based Window Frame can have only 1 Sort Key")
        item, key = sorting[0]
        if not (key.type.is_integer or key.type.kind == "date") or not bounds[0] <= 0 <= bounds[1]:
            raise unsupported(f"this RANGE over a {key.type}")
        if bounds[1] == 0 and "ASC NULLS LAST" in sort_term(self.context, item, key):
            return item, native("CAST({} AS HUGEINT)", [key], BIGINT)
        fault = self.context.program.failure(unsupported("this RANGE over a key that is NULL"), BIGINT)
        return item, native("CAST(coalesce({}, {}) AS HUGEINT)", [key, fault], BIGINT)

    def over(self, rows: str) -> str:
        if not self.computed:
            return rows
        listed = ", ".join(f"{value.sql} AS {column.sql}" for column, value in self.computed.values())
        return f"SELECT *, {listed} FROM (SELECT *, row_number() OVER () AS {self.arrival} FROM ({rows}))"
