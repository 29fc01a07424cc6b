"""Give an expression its Hive type and its DuckDB form."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from sqlglot import exp

from airflow_hive_testing.engines.embedded import doubts
from airflow_hive_testing.engines.embedded.casts import written_cast
from airflow_hive_testing.engines.embedded.faults import at_line, unsupported, without_stand_in
from airflow_hive_testing.engines.embedded.functions import FUNCTIONS
from airflow_hive_testing.engines.embedded.functions.collections import field_of
from airflow_hive_testing.engines.embedded.functions.comparisons import filtering, truth
from airflow_hive_testing.engines.embedded.functions.intervals import interval
from airflow_hive_testing.engines.embedded.functions.job_faults import guarded
from airflow_hive_testing.engines.embedded.functions.null_tests import with_null_tests
from airflow_hive_testing.engines.embedded.older.calls import called
from airflow_hive_testing.engines.embedded.program import Expr, constant
from airflow_hive_testing.engines.embedded.queries.context import Context
from airflow_hive_testing.engines.embedded.queries.literals import (
    moment_literal,
    number_literal,
    string_literal,
)
from airflow_hive_testing.engines.embedded.queries.scope import Field, Scope
from airflow_hive_testing.engines.embedded.queries.subqueries import subquery_value
from airflow_hive_testing.engines.embedded.warehouse.catalog import column_type
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hive_types import types

_SYNONYMS = {"==": "=", "!=": "<>"}
_PUSH_DOWN, _PUSHED_ONLY = "hive.optimize.ppd", "hive.ppd.remove.duplicatefilters"
CAST_FUNCTIONS = (
    "tinyint",
    "smallint",
    "int",
    "bigint",
    "float",
    "double",
    "string",
    "boolean",
    "binary",
    "date",
    "timestamp",
)


class Groups(Protocol):
    def lookup(self, node: exp.Expr, compiler: Compiler) -> Expr | None:
        """The key or aggregate that the node is, if it is one."""


def function_kind(node: exp.Expr) -> str:
    function = FUNCTIONS.get(node.this) if isinstance(node, exp.Anonymous) else None
    return function.kind if function else ""


def _sorts_a_shared_array(node: exp.Anonymous) -> bool:
    made = [one for one in node.expressions if isinstance(one, exp.Anonymous) and one.this == "array"]
    return bool(made) and any(
        one in made and one.parent != node for one in node.root().find_all(exp.Anonymous)
    )


@dataclass(frozen=True)
class Compiler:
    """For the expressions of one clause. What the clause does not allow is left None or False."""

    context: Context
    scope: Scope
    groups: Groups | None = None
    window: Callable[[exp.Window, Compiler], Expr] | None = None
    subqueries: bool = False
    aliases: Mapping[str, Sequence[Expr]] = field(default_factory=dict)
    """Names from the select list, which hide those of the scope."""

    def __call__(self, node: exp.Expr) -> Expr:
        program, outer_line = self.context.program, self.context.program.line
        program.line = node.meta.get("line", outer_line) if not self.context.views else outer_line
        with at_line(program.line):
            compiled = (
                self._aliased(node) or (self.groups and self.groups.lookup(node, self)) or self._compile(node)
            )
        program.line = outer_line
        return compiled

    def condition(self, node: exp.Expr) -> Expr:
        value = self(node)
        if value.type.is_nested:
            raise unsupported(f"a condition of the type {value.type}")
        if value.type != types.BOOLEAN and self.context.program.version.is_older:
            raise self.context.program.version.unsupported(f"a condition of the type {value.type}")
        self._check_kept(value)
        return filtering(truth(self.context.call("where"), value))

    def _check_kept(self, condition: Expr) -> None:
        name, parts = condition.call
        if name == "and":
            for part in parts:
                self._check_kept(part)
        elif self.context.program.lineage.needs_both_sides(condition.sql) and all(
            map(self.context.session.settings.is_on, (_PUSH_DOWN, _PUSHED_ONLY))
        ):
            raise unsupported(
                "a condition on both the columns that a LATERAL VIEW makes and those before it, "
                f"which Hive 4.1 leaves out unless {_PUSHED_ONLY} is false"
            )

    def column(self, node: exp.Expr) -> Expr | None:
        """The column that the node names, if it has the form of a name."""
        if isinstance(node, exp.Column):
            return self.scope.resolve(node.name)
        if (
            isinstance(node, exp.Dot)
            and isinstance(node.this, exp.Column)
            and self.scope.has_table(node.this.name)
        ):
            version = self.context.program.version
            if version.is_older and sum(one.name == node.this.name for one in self.scope.fields) > 1:
                raise version.unsupported(
                    f"the alias `{node.this.name}`, which is also the name of two columns,"
                )
            return self.scope.resolve(node.name, node.this.name)
        return None

    def _aliased(self, node: exp.Expr) -> Expr | None:
        found = self.aliases.get(node.name) if isinstance(node, exp.Column) else None
        if found and len({value.sql for value in found}) > 1:
            raise unsupported(f"a reference to `{node.name}`, which the select list gives twice")
        return found[0] if found else None

    def _compile(self, node: exp.Expr) -> Expr:
        if column := self.column(node):
            return column
        if isinstance(node, exp.Literal):
            return replace((string_literal if node.is_string else number_literal)(node.this), is_literal=True)
        if isinstance(node, exp.Null | exp.Boolean):
            return constant(node.this, types.VOID if node.this is None else types.BOOLEAN)
        if isinstance(node, exp.Anonymous):
            return self._call(node)
        if isinstance(node, exp.And | exp.Or):
            return self.apply(node.key, list(map(self, node.flatten(unnest=False))))
        if isinstance(node, exp.Dot):
            owner = self(node.this)
            if owner.call[0] == "struct" and self.context.program.version.major == 2:
                raise self.context.program.version.unsupported("a field of a call of struct()")
            return field_of(owner, node.name)
        if isinstance(node, exp.Cast):
            return self._cast(self(node.this), node.args["to"].this)
        if isinstance(node, exp.Interval):
            return interval(self.context.call("interval"), self(node.this), node.args["unit"].this.lower())
        if isinstance(node, exp.Window):
            if self.window is None and self.context.program.version.is_older:
                raise self.context.program.version.unsupported("a window function in this place")
            if self.window is None:
                raise HiveError("A window function is allowed only in SELECT, QUALIFY and ORDER BY")
            return self.window(node, self)
        if isinstance(node, exp.Subquery | exp.Exists | exp.In):
            if not self.subqueries:
                raise HiveError("Unsupported SubQuery Expression: only in SELECT, WHERE and HAVING")
            tested = self(node.this) if isinstance(node, exp.In) else None
            return subquery_value(self.context, self.scope, node, tested, is_grouped=self.groups is not None)
        if isinstance(node, exp.Star):
            raise unsupported("`*` as an argument")
        if isinstance(node, exp.Distinct):
            raise HiveError("Distinct without an aggregation.")
        raise unsupported(node.key.upper())

    def _cast(self, value: Expr, type_name: str) -> Expr:
        result = written_cast(self.context.program, value, column_type(type_name))
        typed = replace(result, planned=None, is_unsure=False, has_integer_term=False)
        return typed if result is value else replace(typed, is_literal=False, is_cast=True)

    def _call(self, node: exp.Anonymous) -> Expr:
        name, session = _SYNONYMS.get(node.this, node.this), self.context.session
        if name in session.functions or (name not in FUNCTIONS and not self._is_special(name)):
            raise without_stand_in(name)
        if name not in session.macros and function_kind(node) in ("aggregate", "window"):
            raise HiveError(f"Not yet supported place for UDAF '{name}'")
        if function_kind(node) == "table":
            raise HiveError("UDTF's are not supported outside the SELECT clause, nor nested in expressions")
        arguments = list(map(self, node.expressions))
        if name in session.macros:
            return self._macro(name, arguments)
        if name == "sort_array" and _sorts_a_shared_array(node):
            raise unsupported(
                "sort_array of an array(...) that is also used unsorted, as Hive sorts it in place"
            )
        if name.endswith(" literal"):
            return moment_literal(name.split()[0], arguments[0].value, self.context.program.version)
        if name in CAST_FUNCTIONS and len(arguments) == 1:
            return self._cast(arguments[0], name)
        if name == "current_database" and not arguments:
            return constant(session.database, types.STRING)
        if name not in FUNCTIONS:
            raise self.context.call(name, arguments).mismatch()
        return self.apply(name, arguments)

    def _is_special(self, name: str) -> bool:
        special = ("date literal", "timestamp literal", "current_database", *CAST_FUNCTIONS)
        return name in special or name in self.context.session.macros

    def apply(self, name: str, arguments: Sequence[Expr]) -> Expr:
        call = self.context.call(name, arguments)
        result = replace(with_null_tests(call, guarded(call, called(call))), call=(name, arguments))
        for argument in arguments[: -1 if name == "coalesce" else None] if name in doubts.TEST_NULL else ():
            doubts.use(argument.hidden_nulls)
        if name in doubts.PASS_NULL_ON:
            places = (place for value in (result, *arguments) for place in value.hidden_nulls)
            return replace(result, hidden_nulls=tuple(dict.fromkeys(places)))
        return result

    def _macro(self, name: str, arguments: Sequence[Expr]) -> Expr:
        macro, call = self.context.session.macros[name], self.context.call(name, arguments)
        if len(arguments) != len(macro.parameters):
            raise HiveError(f"The macro {name} accepts exactly {len(macro.parameters)} arguments.")
        # Inside a macro a parameter is a column, whatever the argument is.
        fields = [
            Field(
                parameter.name, Expr(call.cast(argument, parameter.type).sql, parameter.type, is_column=True)
            )
            for parameter, argument in zip(macro.parameters, arguments, strict=True)
        ]
        body = Compiler(replace(self.context, views=(*self.context.views, name)), Scope(fields))(macro.body)
        return replace(body, is_column=False)
