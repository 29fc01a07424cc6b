"""The task that succeeds only if every case before it has passed."""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from airflow_hive_testing.operators import records
from airflow_hive_testing.operators.arguments import from_portable_name
from airflow_hive_testing.operators.bypass import bypasses
from airflow_hive_testing.operators.case import HiveTestCaseOperator
from airflow_hive_testing.operators.compat import AirflowFailException, BaseOperator, Context, task_states
from airflow_hive_testing.operators.report_store import NO_DETAILS, ReportStore
from airflow_hive_testing.operators.reporting import ReportingOperator
from airflow_hive_testing.operators.suite import Suite
from airflow_hive_testing.operators.verdict import ends_on_verdict

if TYPE_CHECKING:
    from airflow_hive_testing.reports.entries import Entry

States = Mapping[str, str | None]


@dataclass
class Review:
    """What the cases of a gate have shown in this run. With no problem, they have all passed."""

    problems: list[str] = field(default_factory=list)
    cases: int = 0
    scripts: set[tuple[str, str]] = field(default_factory=set)
    by_task: dict[str, records.CaseRecord] = field(default_factory=dict)


class HiveTestGateOperator(ReportingOperator):
    """Succeed only if there are cases upstream, and each both passed and is in state `success`.

    Either alone can lie: a state can be set by hand, and a result outlives the clearing of its task.

    :param allow_overrides: open even if the trigger form overrode the cases' variables.
    """

    ui_color = "#f5c842"
    _fails_behind_a_shut_gate = True
    _kind = "gate"
    _writes_reports = True
    _records: Mapping[str, records.CaseRecord] = {}

    def __init__(self, *, allow_overrides: bool = False, _suite: Suite | None = None, **kwargs: Any) -> None:
        # Under any other rule a skipped case would skip the gate, and leave the run green.
        super().__init__(trigger_rule="all_done", **kwargs)
        self.allow_overrides = allow_overrides
        self._suite = _suite

    def prepare_template(self) -> None:
        # The one call that an operator gets at parse time once its DAG is complete.
        for message in bypasses(self):
            warnings.warn_explicit(message, UserWarning, self.dag.fileloc, lineno=0)

    @ends_on_verdict
    def execute(self, context: Context) -> str:
        from airflow_hive_testing.reports.entries import Entry

        review = self.review(context, task_states(context))
        self._records = review.by_task
        problems = [*review.problems, *self._edited(review.scripts)]
        record: records.GateRecord = {
            "passed": not problems,
            "cases": review.cases,
            "problems": records.abridged(problems),
            "scripts": {} if problems else dict(sorted(review.scripts)),
        }
        records.push(context, records.GATE_KEY, record)
        for problem in problems:
            self.log.error("%s", problem)
        if problems:
            self.entries.append(
                Entry("gate", self.task_id, "failed", "\n".join(["The gate stays shut.", *problems]))
            )
            raise AirflowFailException("The gate stays shut. " + "\n".join(record["problems"]))
        for name, digest in record["scripts"].items():
            self.log.info("Tested: %s (SHA-256 %s)", name, digest)
        return f"The gate is open. Cases passed: {review.cases}."

    def earlier_entries(self, store: ReportStore) -> list[Entry]:
        """A worker that cannot reach the others' files still has their summaries."""
        from airflow_hive_testing.reports.entries import Entry, Verdict

        entries = []
        for task_id, record in self._records.items():
            status: Verdict = "passed" if record["passed"] else "failed"
            summary = Entry(
                "case", task_id, status, "\n".join(record["problems"]), warnings=[NO_DETAILS], task=task_id
            )
            entries += store.load(task_id, record.get("report")) or [summary]
        return entries

    def review(self, context: Context, states: States) -> Review:
        """Judge the cases as they stand now."""
        review = Review()
        tasks = self._case_tasks()
        if not tasks:
            review.problems.append(
                f"There is no case in {self._suite}." if self._suite else "No case is upstream of the gate."
            )
        covered: set[str] = set()
        for task_id, task in sorted(tasks.items()):
            if not isinstance(task, HiveTestCaseOperator):
                review.problems.append(f"{task_id} is mapped, so the gate cannot tell which cases to expect.")
                continue
            cases = task.cases()
            covered.update(case.id for case in cases)
            record = records.case_record(context, task_id)
            review.by_task |= {task_id: record} if record else {}
            if problem := self._objection(record, states.get(task_id), records.fingerprint(cases)):
                review.problems.append(f"{task_id} {problem}")
            elif record:
                review.cases += record["cases"]
                review.scripts.update((name, digest) for name, digest in record["scripts"])
        review.problems += self._other_failures(set(tasks), states)
        if self._suite:
            review.problems += [
                f"The case {case.id} was added after the DAG was parsed, and has not run."
                for case in self._suite.cases(self.dag)
                if case.id not in covered
            ]
        return review

    def _case_tasks(self) -> dict[str, Any]:
        """The case tasks upstream, however far, but for those that are behind another gate."""
        seen: dict[str, Any] = {}
        waiting = list(self.upstream_list)
        while waiting:
            task = waiting.pop()
            if task.task_id not in seen and not is_a(task, HiveTestGateOperator):
                seen[task.task_id] = task
                waiting += task.upstream_list
        return {task_id: task for task_id, task in seen.items() if is_a(task, HiveTestCaseOperator)}

    def _objection(self, record: records.CaseRecord | None, state: str | None, selection: str) -> str | None:
        if record and not record["passed"]:
            marked = ", although its task is marked success" if state == "success" else ""
            return f"did not pass{marked}: {'; '.join(record['problems'])}"
        if state != "success":
            return _not_successful(state)
        if not record:
            return "is marked success, but has no result in this run."
        if record["selection"] != selection:
            return "ran other cases than are on disk now. Run it again."
        if record["overridden"] and not self.allow_overrides:
            return "ran with overridden variables, and `allow_overrides` is off."
        return None

    def _other_failures(self, case_task_ids: set[str], states: States) -> Iterator[str]:
        # `all_done` must not swallow the failure of another task that was put before the gate.
        for task_id in sorted(self.upstream_task_ids - case_task_ids):
            if states.get(task_id) != "success":
                yield f"{task_id} {_not_successful(states.get(task_id))}"
        # A worker parses the DAG afresh, so a case deleted after it failed is known only to the run.
        if self._suite:
            prefix = self.task_id.rpartition(".")[0] + "."
            for task_id, state in states.items():
                gone = task_id.startswith(prefix) and not self.dag.has_task(task_id)
                if gone and state not in ("success", "removed"):
                    yield f"{task_id} is gone from the DAG, and did not succeed in this run. Start a new run."

    def _edited(self, scripts: set[tuple[str, str]]) -> Iterator[str]:
        """Holding every case's hash against the disk also finds an edit made between two cases."""
        edited = set()
        for name, digest in scripts:
            path = from_portable_name(name, self.dag)
            if not path.is_file() or hashlib.sha256(path.read_bytes()).hexdigest() != digest:
                edited.add(name)
        for name in sorted(edited):
            yield f"{name} changed after a case had tested it. Run the cases again."


def is_a(task: Any, kind: type[BaseOperator]) -> bool:
    """As `isinstance`, but true of a mapped task too."""
    return isinstance(task.operator_class, type) and issubclass(task.operator_class, kind)


def _not_successful(state: str | None) -> str:
    return f"is in state {state}, not success." if state else "has not run."
