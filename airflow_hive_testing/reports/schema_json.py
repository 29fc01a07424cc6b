"""A schema diff as JSON."""

from __future__ import annotations

from typing import Any

from airflow_hive_testing.errors import display_path
from airflow_hive_testing.models.schema import Change, SchemaDiff


def diff_data(diff: SchemaDiff) -> dict[str, Any]:
    return {
        "old": diff.old,
        "new": diff.new,
        "changes": list(map(_change, diff.changes)),
        "unreadable": [
            {"side": own.side, "table": own.table, "reason": own.reason} for own in diff.unreadable
        ],
        "warnings": list(diff.warnings),
    }


def _change(change: Change) -> dict[str, Any]:
    return {
        "table": change.table,
        "column": change.column,
        "kind": change.kind,
        "breaking": change.breaking,
        "old": change.old,
        "new": change.new,
        "reason": change.reason,
        "uses": [
            {
                "file": display_path(use.location.path),
                "line": use.location.line,
                "certain": use.certain,
                "through": use.through,
            }
            for use in change.uses
        ],
    }
