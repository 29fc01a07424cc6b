"""The task that runs a case, or a batch of them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_hive_testing.cases.case import Case
from airflow_hive_testing.errors import InputError
from airflow_hive_testing.hql.secrets import mask_secrets
from airflow_hive_testing.operators import records
from airflow_hive_testing.operators.arguments import engine_name, portable_name
from airflow_hive_testing.operators.compat import (
    AirflowException,
    AirflowFailException,
    Context,
)
from airflow_hive_testing.operators.form import TriggerForm
from airflow_hive_testing.operators.stoppable import StoppableOperator
from airflow_hive_testing.operators.suite import Suite
from airflow_hive_testing.operators.verdict import ends_on_verdict

if TYPE_CHECKING:
    from airflow_hive_testing.hql.script import Statement
    from airflow_hive_testing.models.result import CaseResult


class HiveTestCaseOperator(StoppableOperator):
    """Run a case in a sandbox of its own. It fails unless the case passes.

    Nothing here is a template field: a case brings its own dates and params, never the DAG's.

    :param case: a case from `discover`, or a path, which stands for every case at or below it.
    :param engine: where to run. With neither this nor `conn_id`, as the settings say.
    :param conn_id: a HiveServer2 connection, in place of `engine`.
    """

    ui_color = "#fdf3c4"

    def __init__(
        self,
        *,
        case: Case | Suite | str | Path,
        engine: str | None = None,
        conn_id: str | None = None,
        _form: TriggerForm | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.case = case if isinstance(case, Case | Suite) else Suite(case)
        self.engine = engine_name(engine, conn_id)
        self._form = _form

    def cases(self) -> list[Case]:
        """The cases that this task would run now."""
        return [self.case] if isinstance(self.case, Case) else self.case.cases(self.dag)

    @ends_on_verdict
    def execute(self, context: Context) -> str:
        from airflow_hive_testing.reports.case_text import summary

        engine = self._form.engine(context["params"]) if self._form else self.engine
        overrides = self._form.overrides(context["params"]) if self._form else {}
        if overrides:
            self.log.warning("This run overrides the variables %s.", ", ".join(sorted(overrides)))
        cases = self.cases()
        if not cases:
            raise InputError(f"There is no case in {self.case}.")

        results = [self._run(case, engine, overrides) for case in cases]
        records.push(context, records.CASE_KEY, self._record(cases, results, overridden=bool(overrides)))

        failures = [result for result in results if not result.passed]
        counts = [summary(results)] if len(results) > 1 else []
        if not failures:
            return counts[0] if counts else f"The case {cases[0].id} passed."
        message = "\n".join([*counts, *records.abridged(_problems(results))])
        if all(result.retryable for result in failures):
            raise AirflowException(message)
        raise AirflowFailException(message)

    def _run(self, case: Case, engine: str | None, overrides: dict[str, str]) -> CaseResult:
        from airflow_hive_testing.reports.case_entry import case_entry
        from airflow_hive_testing.reports.case_text import describe
        from airflow_hive_testing.runner import CaseRun

        self.log.info("Running the case %s", case.id)
        run = CaseRun(case, engine, vars=overrides, on_statement=self._log_statement)
        with self.stopped_by(run.cancel):
            self.stop_if_killed()
            result = run.run()
        self.entries.append(case_entry(result))
        (self.log.info if result.passed else self.log.error)("%s", describe(result))
        self.stop_if_killed()
        return result

    def _log_statement(self, statement: Statement) -> None:
        """It must not raise: a cancelled case ends by itself, with a result."""
        self.log.info("%s\n%s", statement.location, mask_secrets(statement.text))

    def _record(
        self, cases: Sequence[Case], results: Sequence[CaseResult], *, overridden: bool
    ) -> records.CaseRecord:
        scripts = {pair for result in results for pair in result.scripts.items()}
        return {
            "passed": all(result.passed for result in results),
            "cases": len(results),
            "selection": records.fingerprint(cases),
            "overridden": overridden,
            "report": self.report_token,
            "problems": records.abridged(_problems(results)),
            "scripts": sorted([portable_name(path, self.dag), digest] for path, digest in scripts),
        }


def _problems(results: Sequence[CaseResult]) -> list[str]:
    return [f"{result.id}: {result.status}: {result.message}" for result in results if not result.passed]
