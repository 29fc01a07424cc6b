"""Comparisons and logic."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import reduce
from itertools import permutations

from airflow_hive_testing.engines.embedded.conversion import comparison_type, digits, is_lossy, is_moment
from airflow_hive_testing.engines.embedded.faults import only_unvectorised, unsupported
from airflow_hive_testing.engines.embedded.functions.parameters import ANY, PRIMITIVE, only
from airflow_hive_testing.engines.embedded.functions.table import Call, Family
from airflow_hive_testing.engines.embedded.program import Expr, Program, constant, derived, native
from airflow_hive_testing.engines.embedded.values.numbers import digits_of, parse_decimal, rounded, within
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hive_types import HiveType
from airflow_hive_testing.hive_types.types import (
    BOOLEAN,
    DOUBLE,
    INTEGER_BITS,
    MAX_PRECISION,
    STRING,
    VOID,
    holds,
)

family = Family("Operators")
_OPERATORS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
_OPERATORS |= {">=": operator.ge, "<=>": operator.eq}


@family.builder("= <> <=> < <= > >=", PRIMITIVE, PRIMITIVE, returns=BOOLEAN)
def compare(call: Call, left: Expr, right: Expr) -> Expr:
    if is_lossy(left.type, right.type) and call.settings.is_strict("type.safety"):
        raise HiveError(
            f"Unsafe compares between different types are disabled for safety reasons: {left.type} with "
            f"{right.type}. Cast one side, or set hive.strict.checks.type.safety to false."
        )
    left, right = _as_column(call, left, right) or left, _as_column(call, right, left) or right
    result = _compared(call, call.name, *comparable(call, [left, right]))
    if call.name in ("<", "<=", ">", ">=") and not result.constant:
        smaller, greater = (left, right) if call.name[0] == "<" else (right, left)
        return replace(result, order=(smaller.sql, call.name.replace(">", "<"), greater.sql))
    return result


@family.builder("= <> <=>", ANY, ANY, returns=BOOLEAN)
def compare_nested(call: Call, left: Expr, right: Expr) -> Expr:
    if left.type != right.type:
        raise call.mismatch()
    if holds(left.type, "map", "float", "double"):
        raise unsupported(f"comparing values of the type {left.type}")
    equal = call.name != "<>"
    return call.program.apply(
        lambda a, b: (a == b) == equal, [left, right], BOOLEAN, nulls=call.name == "<=>"
    )


def _as_column(call: Call, value: Expr, column: Expr) -> Expr | None:
    """Beside a bare column, a literal is read as the column's type. None if it cannot be."""
    source, target = value.type, column.type
    if not (column.is_column and value.is_literal) or source == target or value.value is None:
        return value
    if target.kind in ("char", "varchar") and source == STRING:
        text = value.value.rstrip(" ") if target.kind == "char" else value.value
        return constant(text, target) if len(text) <= target.length else None
    if not (target.is_numeric and (source.is_numeric or source.is_text)):
        return value
    text = call.cast(value, STRING).value
    if (
        source.is_text
        and not text.lstrip("+-").replace(".", "", 1).isdigit()
        and parse_decimal(text) is not None
    ):
        raise unsupported(f"comparing a numeric column with the text {text!r}")
    number = parse_decimal(text)
    if number is None or (target.is_integer and number != within(int(number), INTEGER_BITS[target.kind])):
        return None
    if target.kind == "decimal":
        return decimal_literal(number)
    return constant(int(number), target) if target.is_integer else call.cast(constant(text, STRING), target)


def decimal_literal(number: Decimal) -> Expr:
    precision, scale = digits_of(number)
    return constant(rounded(number, scale), HiveType("decimal", precision, scale))


def comparable(call: Call, values: Sequence[Expr]) -> list[Expr]:
    """The values in the type in which Hive compares them. Decimals stay as they are."""
    type_ = reduce(_meeting_type, (value.type for value in reversed(values)))
    if type_.kind == "decimal":
        return [call.cast(value, type_) if value.type == VOID else value for value in values]
    if type_.kind in ("char", "varchar"):
        type_ = STRING
    converted = [call.cast(value, type_) for value in values]
    if not type_.is_floating:
        return converted
    is_exact = [value.type.is_numeric and not value.type.is_floating for value in values]
    return [
        value if exact else without_nan(call.program, value)
        for value, exact in zip(converted, is_exact, strict=True)
    ]


def _meeting_type(left: HiveType, right: HiveType) -> HiveType:
    if type_ := comparison_type(left, right):
        return type_
    if BOOLEAN in (left, right) and all(
        side == BOOLEAN or side.is_numeric or side.is_text for side in (left, right)
    ):
        return DOUBLE
    if "timestamp" in (left.kind, right.kind) and (left.is_numeric or right.is_numeric):
        raise HiveError("Casting DATE/TIMESTAMP to NUMERIC is prohibited (hive.strict.timestamp.conversion)")
    raise unsupported(f"comparing {left} with {right}")


def without_nan(program: Program, value: Expr) -> Expr:
    is_older = program.version.is_older
    if not (program.is_vectorised or is_older) or (value.known and value.value == value.value):
        return value
    error = program.version.unsupported if is_older else only_unvectorised
    fault = program.failure(error("comparing NaN, or joining on -0.0"), value.type)
    doubt = "isnan({0}) OR ({0} = 0 AND signbit({0}))" if program.is_joining else "isnan({0})"
    return native(f"CASE WHEN {doubt} THEN {{1}} ELSE {{0}} END", [value, fault], value.type)


def _compared(call: Call, name: str, left: Expr, right: Expr) -> Expr:
    sql: str | None = f"{{}} {'IS NOT DISTINCT FROM' if name == '<=>' else name} {{}}"
    if exceeds_duckdb([left, right]):
        sql = None
    elif sql and left.type.is_floating:
        return native(sql, [left, right], BOOLEAN)  # for Python, NaN is not the greatest number
    return call.program.apply(_OPERATORS[name], [left, right], BOOLEAN, sql=sql, nulls=name == "<=>")


def exceeds_duckdb(values: Sequence[Expr]) -> bool:
    """Whether no one decimal type holds all these numbers."""
    if all(value.type.kind != "decimal" for value in values):
        return False
    sizes = [digits(value.type) for value in values]
    return max(size - scale for size, scale in sizes) + max(scale for _, scale in sizes) > MAX_PRECISION


@family.builder("between", PRIMITIVE, PRIMITIVE, PRIMITIVE, returns=BOOLEAN)
def between(call: Call, *arguments: Expr) -> Expr:
    value, low, high = comparable(call, arguments)
    halves = [_compared(call, ">=", value, low), _compared(call, "<=", value, high)]
    result = joined("AND", halves)
    return result if low.known and high.known else _unless_half_null(call, result, "AND", halves)


def _unless_half_null(call: Call, whole: Expr, word: str, halves: Sequence[Expr]) -> Expr:
    """Hive's BETWEEN is NULL if a bound is, unless the optimiser has made two comparisons of it."""
    first, second = (half.sql for half in halves)
    doubt = f"({first} {word} {second}) IS NOT NULL AND ({first} IS NULL OR {second} IS NULL)"
    error = unsupported("a range with one NULL bound, which Hive tests in two ways")
    as_filter = (whole.as_filter or whole.sql) if word == "AND" else None
    return replace(call.program.unless(doubt, error, whole), as_filter=as_filter)


@family.builder("in", PRIMITIVE, PRIMITIVE.many, returns=BOOLEAN)
def among(call: Call, value: Expr, *items: Expr) -> Expr:
    """A literal that the column's type cannot hold is dropped from the list."""
    by_type: dict[HiveType, list[Expr]] = defaultdict(list)
    for item in items:
        if kept := _as_column(call, item, value):
            by_type[kept.type].append(kept)
    tests = []
    for type_, group in by_type.items():
        if comparison_type(value.type, type_) is None and not (is_moment(value.type) or is_moment(type_)):
            raise HiveError(f"Type mismatch: {value.type} IN ({type_})")
        left, *right = comparable(call, [value, *group])
        if exceeds_duckdb([left, *right]):
            tests += [_compared(call, "=", left, item) for item in right]
        else:
            listed = ", ".join(item.sql for item in right)
            tests.append(derived(f"({left.sql} IN ({listed}))", BOOLEAN, [left, *right]))
    return joined("OR", tests) if tests else constant(False, BOOLEAN)


@family.builder("in", only("struct"), only("struct").many, returns=BOOLEAN)
def among_rows(call: Call, row: Expr, *items: Expr) -> Expr:
    def kinds(value: Expr) -> list[str]:
        return ["int" if item.is_integer else item.kind for item in value.type.items]

    if any(kinds(item) != kinds(row) for item in items) or not set(kinds(row)) <= {"int", "string", "date"}:
        raise unsupported("IN of rows whose types differ, or are not integers, strings and dates")

    def contains(own: tuple[object, ...], *others: tuple[object, ...]) -> bool:
        if any(None in cells for cells in (own, *others)):
            raise unsupported("IN of rows that hold a NULL")
        return own in others

    return call.program.apply(contains, [row, *items], BOOLEAN)


family.unproven("in", ANY, ANY.many)
family.unproven("between", ANY, ANY, ANY)


def joined(word: str, conditions: Sequence[Expr]) -> Expr:
    return derived(f"({f' {word} '.join(condition.sql for condition in conditions)})", BOOLEAN, conditions)


def truth(call: Call, value: Expr) -> Expr:
    return native("{} IS NOT NULL", [value], BOOLEAN) if value.type.is_nested else call.cast(value, BOOLEAN)


@family.builder("and or", ANY, ANY.many, returns=BOOLEAN)
def logic(call: Call, *operands: Expr) -> Expr:
    word, conditions = call.name.upper(), [truth(call, operand) for operand in operands]
    result = joined(word, conditions)
    if any(condition.as_filter for condition in conditions):
        result = replace(result, as_filter=joined(word, list(map(filtering, conditions))).sql)
    # The optimiser makes BETWEEN of `a <= x AND x <= b`, and NOT BETWEEN of `x < a OR b < x`.
    steps = [
        (one.order, one)
        for one in conditions
        if one.order and one.order[1] == ("<=" if word == "AND" else "<")
    ]
    for (below, first), (above, second) in permutations(steps, 2):
        if below[2] == above[0]:
            result = _unless_half_null(call, result, word, [first, second])
    return result


def filtering(condition: Expr) -> Expr:
    """For where only TRUE counts."""
    return replace(condition, sql=condition.as_filter, as_filter=None) if condition.as_filter else condition


@family.builder("not", ANY, returns=BOOLEAN)
def negation(call: Call, value: Expr) -> Expr:
    return call.program.apply(operator.not_, [truth(call, value)], BOOLEAN, sql="NOT {}")


@family.builder("isnull isnotnull", ANY, returns=BOOLEAN)
def is_null(call: Call, value: Expr) -> Expr:
    return native("{} IS NULL" if call.name == "isnull" else "{} IS NOT NULL", [value], BOOLEAN)


@family.builder("istrue isnottrue isfalse isnotfalse", only("boolean").or_null.to(BOOLEAN), returns=BOOLEAN)
def is_true(call: Call, value: Expr) -> Expr:
    test = "IS DISTINCT FROM" if "not" in call.name else "IS NOT DISTINCT FROM"
    return native(f"{{}} {test} {call.name.endswith('true')}", [value], BOOLEAN)


family.unproven("istrue isnottrue isfalse isnotfalse", ANY)
