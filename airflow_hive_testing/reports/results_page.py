"""The page that shows entries."""

from __future__ import annotations

from collections.abc import Sequence

from airflow_hive_testing.reports.entries import Entry, entry_data, failures_first
from airflow_hive_testing.reports.page import page


def results_page(entries: Sequence[Entry], title: str = "Hive tests") -> str:
    shown = [{**entry_data(entry), "text": ""} for entry in failures_first(entries)]
    return page(title, "results", {"entries": shown})
