"""What every operator here shares: it leaves its result for the reports, and links to it."""

from __future__ import annotations

import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from airflow_hive_testing.operators.compat import (
    AIRFLOW_V_3_0_PLUS,
    BaseOperator,
    BaseOperatorLink,
    Context,
    conf,
)
from airflow_hive_testing.operators.report_store import ReportStore, task_label
from airflow_hive_testing.provider import URL_PREFIX

if TYPE_CHECKING:
    from airflow_hive_testing.reports.entries import Entry


class ResultLink(BaseOperatorLink):
    name = "Hive test result"

    def get_link(self, operator: Any, *, ti_key: Any) -> str:
        root = (conf.get("api", "base_url", fallback="") or "").rstrip("/")
        run = urlencode({"dag_id": ti_key.dag_id, "run_id": ti_key.run_id})
        task = urlencode({"task": task_label(ti_key.task_id, ti_key.map_index)})
        return f"{root}{URL_PREFIX}/report?{run}#{task}"


class ReportingOperator(BaseOperator):
    """`execute` adds to `entries`. If it ends in a way that they do not tell, its verdict becomes one."""

    operator_extra_links = (ResultLink(),) if AIRFLOW_V_3_0_PLUS else ()
    _kind = "task"
    _writes_reports = False

    def begin_report(self, context: Context) -> None:
        self.entries: list[Entry] = []
        self._started = time.perf_counter()
        # Airflow 3 gives each try an id of its own, which the UI can look up.
        self.report_token = str(getattr(context.get("ti"), "id", None) or uuid.uuid4())

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._started

    def end_report(self, context: Context, verdict: str, *, passed: bool) -> None:
        """A report that cannot be written changes no verdict."""
        from airflow_hive_testing.hql.secrets import mask_secrets
        from airflow_hive_testing.reports.entries import Entry, Verdict

        try:
            ti: Any = context["ti"]
            task = task_label(ti.task_id, ti.map_index)
            if not self.entries or (not passed and all(entry.status == "passed" for entry in self.entries)):
                status: Verdict = "passed" if passed else "error"
                self.entries.append(Entry(self._kind, task, status, mask_secrets(verdict), self.seconds))
            entries = [replace(entry, task=task) for entry in self.entries]
            store = ReportStore(ti.dag_id, ti.run_id)
            store.save(task, self.report_token, entries)
            if self._writes_reports:
                self.log.info(
                    "Reports: %s",
                    ", ".join(store.write_reports(task, [*self.earlier_entries(store), *entries])),
                )
        except Exception as error:
            self.log.warning("The report could not be written: %s", mask_secrets(repr(error)))

    def earlier_entries(self, store: ReportStore) -> Sequence[Entry]:
        """Those of other tasks that belong in this one's reports."""
        return ()
