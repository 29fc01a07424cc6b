"""What a case task and a gate leave in XCom: counts, a few short lines, and the scripts' hashes."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import TypedDict

from airflow_hive_testing.cases.case import Case
from airflow_hive_testing.operators.compat import Context

CASE_KEY = "hive_test_result"
GATE_KEY = "hive_test_gate"
MAX_PROBLEMS = 10
MAX_PROBLEM_LENGTH = 300


class CaseRecord(TypedDict):
    passed: bool
    cases: int
    selection: str
    """The `fingerprint` of the cases that the task set out to run."""
    overridden: bool
    report: str
    """The token of its result in the `ReportStore`."""
    problems: list[str]
    scripts: list[list[str]]
    """Name and SHA-256. Pairs, not a mapping: a batch may have seen two versions of one file."""


class GateRecord(TypedDict):
    passed: bool
    cases: int
    problems: list[str]
    scripts: dict[str, str]


def push(context: Context, key: str, record: CaseRecord | GateRecord) -> None:
    """Not a return value, which a failing task lacks and `do_xcom_push=False` would drop."""
    context["ti"].xcom_push(key=key, value=record)


def case_record(context: Context, task_id: str) -> CaseRecord | None:
    record: CaseRecord | None = context["ti"].xcom_pull(task_ids=task_id, key=CASE_KEY, map_indexes=-1)
    return record


def gate_record(context: Context, task_id: str) -> GateRecord | None:
    record: GateRecord | None = context["ti"].xcom_pull(task_ids=task_id, key=GATE_KEY, map_indexes=-1)
    return record


def fingerprint(cases: Iterable[Case]) -> str:
    return hashlib.sha256(json.dumps(sorted(case.id for case in cases)).encode()).hexdigest()


def abridged(problems: Sequence[str]) -> list[str]:
    """The start of the first few problems, and a count of the rest."""
    lines = [problem.partition("\n")[0][:MAX_PROBLEM_LENGTH] for problem in problems[:MAX_PROBLEMS]]
    if len(problems) > MAX_PROBLEMS:
        lines.append(f"and {len(problems) - MAX_PROBLEMS} more")
    return lines
