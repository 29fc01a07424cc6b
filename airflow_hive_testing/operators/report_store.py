"""Where tasks leave their results for the gate and the UI: a folder for each run, in any object storage."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_hive_testing.operators.compat import conf, redact
from airflow_hive_testing.provider import SECTION

if TYPE_CHECKING:
    from airflow_hive_testing.reports.entries import Entry

FORMAT = 1
NO_DETAILS = f"See the task's log. For details here, every machine must reach `[{SECTION}] report_path`."


class ReportStore:
    """A result counts only with the `token` of the try that wrote it, so none outlives a rerun."""

    def __init__(self, dag_id: str, run_id: str) -> None:
        from airflow.providers.common.compat.sdk import ObjectStoragePath

        root = conf.get(SECTION, "report_path", fallback="")
        root = root or str(Path(conf.get("logging", "base_log_folder") or "", "hive-test-reports"))
        self.title = f"Hive tests: {dag_id}"
        self.folder = ObjectStoragePath(root) / _file_name(dag_id) / _file_name(run_id)

    def save(self, task: str, token: str, entries: Sequence[Entry]) -> None:
        data = {"format": FORMAT, "token": token, "entries": list(map(_redacted, entries))}
        self._write(task, "json", json.dumps(data))

    def saved(self, tasks: Sequence[str]) -> set[str]:
        """Those that have a result, of any try."""
        names = {file.name for file in self.folder.iterdir()} if self.folder.exists() else set()
        return {task for task in tasks if f"{_file_name(task)}.json" in names}

    def load(self, task: str, token: str | None) -> list[Entry] | None:
        from airflow_hive_testing.reports.entries import entry_from

        try:
            data = json.loads((self.folder / f"{_file_name(task)}.json").read_bytes())
        except (FileNotFoundError, ValueError):  # it may be half written
            return None
        return list(map(entry_from, data["entries"])) if data["token"] == token else None

    def write_reports(self, task: str, entries: Sequence[Entry]) -> list[str]:
        from airflow_hive_testing.reports.entries import entry_from
        from airflow_hive_testing.reports.junit import junit_report
        from airflow_hive_testing.reports.results_page import results_page

        shown = [entry_from(_redacted(entry)) for entry in entries]
        return [
            self._write(task, "html", results_page(shown, self.title)),
            self._write(task, "xml", junit_report(shown)),
        ]

    def _write(self, task: str, suffix: str, text: str) -> str:
        path = self.folder / f"{_file_name(task)}.{suffix}"
        if self.folder.protocol in ("", "file", "local"):  # a bucket has no folders to make
            self.folder.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return str(path)


def task_label(task_id: str, map_index: int | None) -> str:
    return task_id if map_index is None or map_index < 0 else f"{task_id}[{map_index}]"


def _file_name(name: str) -> str:
    """Whoever triggers a run chooses its id. A name that had to change gets a hash, so no two meet."""
    plain = re.sub(r"[^\w.:+-]|^\.", "_", name, flags=re.ASCII)[:200]
    return plain if plain == name else f"{plain}_{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def _redacted(entry: Entry) -> dict[str, Any]:
    """What Airflow keeps out of its logs stays out of reports."""
    from airflow_hive_testing.reports.entries import entry_data

    return entry_data(entry, lambda text: str(redact(text)))
