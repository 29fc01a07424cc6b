"""A DAG run's results as they stand now."""

from __future__ import annotations

from dataclasses import replace

from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

import airflow_hive_testing
from airflow_hive_testing.hql.secrets import mask_secrets
from airflow_hive_testing.operators.report_store import NO_DETAILS, ReportStore, task_label
from airflow_hive_testing.reports.entries import Entry, Verdict, failure


def run_entries(dag_id: str, run_id: str) -> list[Entry] | None:
    """None if there is no such run. A task that is not in state `success` never shows as passed."""
    ti = TaskInstance
    query = select(ti.id, ti.task_id, ti.map_index, ti.state, ti.operator).where(
        ti.dag_id == dag_id, ti.run_id == run_id
    )
    with create_session() as session:
        tasks = session.execute(query.order_by(ti.task_id, ti.map_index)).all()
    if not tasks:
        return None
    entries: list[Entry] = []
    try:
        store = ReportStore(dag_id, run_id)
        saved = store.saved([task_label(own.task_id, own.map_index) for own in tasks])
        for token, task_id, map_index, state, operator in tasks:
            task = task_label(task_id, map_index)
            if task in saved or operator in airflow_hive_testing.__all__:
                entries += _as_it_stands(task, state, store.load(task, str(token)) if task in saved else None)
    except Exception as error:  # each kind of storage has errors of its own
        return [failure("task", "reports", f"The results cannot be read: {mask_secrets(repr(error))}")]
    # The cases tell why a gate is shut.
    return sorted(entries, key=lambda entry: entry.kind in ("gate", "task"))


def _as_it_stands(task: str, state: str | None, entries: list[Entry] | None) -> list[Entry]:
    told = f"The task is in state {state or 'none'}"
    status: Verdict = "error" if state == "failed" else "no result"
    if not entries:
        warnings = [NO_DETAILS] * (state in ("success", "failed"))
        return [Entry("task", task, status, f"{told}, and has left no result.", warnings=warnings, task=task)]
    if state != "success" and all(entry.status == "passed" for entry in entries):
        return [
            replace(entry, status=status, message=f"{told}, although this had passed.") for entry in entries
        ]
    return entries
