"""The task that runs a production script: behind a gate, only the very text that was tested."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_hive_testing.operators import records
from airflow_hive_testing.operators.arguments import (
    find,
    jinja_names,
    portable_name,
    real_engine,
    templatable,
)
from airflow_hive_testing.operators.compat import (
    AirflowFailException,
    Context,
    task_states,
)
from airflow_hive_testing.operators.gate import HiveTestGateOperator
from airflow_hive_testing.operators.stoppable import StoppableOperator
from airflow_hive_testing.operators.verdict import ends_on_verdict

if TYPE_CHECKING:
    from airflow_hive_testing.hql.script import Script


class HiveScriptOperator(StoppableOperator):
    """Run a script, not sandboxed, through the preprocessing that the cases use.

    Whatever its trigger rule, it refuses unless every gate upstream has passed in this run.

    :param script: the path of the script. Its text is rendered with the task's context.
    :param engine: where to run. This or `conn_id` is required.
    :param conn_id: a HiveServer2 connection, in place of `engine`.
    :param vars: Hive variables (templated).
    :param database: where unqualified names live (templated).
    :param jinja: False if the script is not a template.
    :param strict_vars: False leaves an unset `${x}` as it stands, as Hive does.
    :param require_tested: False runs a script that no case tested. The gates must still have passed.
    """

    # No `template_ext`: Airflow would swap a variable that ends in `.hql` for that file's content.
    template_fields: Sequence[str] = ("vars", "database")
    ui_color = "#f0e4ec"
    _fails_behind_a_shut_gate = True

    def __init__(
        self,
        *,
        script: str | Path,
        engine: str | None = None,
        conn_id: str | None = None,
        vars: Mapping[str, Any] | None = None,
        database: str | None = None,
        jinja: bool = True,
        strict_vars: bool = True,
        require_tested: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.engine = real_engine(self.task_id, engine, conn_id)
        self.script = script
        self.vars = templatable(vars)
        self.database = database
        self.jinja = jinja
        self.strict_vars = strict_vars
        self.require_tested = require_tested

    @ends_on_verdict
    def execute(self, context: Context) -> str:
        from airflow_hive_testing.connection import connect

        tested = self._passed_gates(context)
        path = find(self.script, context["dag"])
        # Read once: the statements that run come from the bytes whose hashes are checked.
        script = self._read(path, context)
        if not tested:
            self.log.warning("No gate is upstream of this task, so the script runs unchecked.")
        elif self.require_tested:
            self._require_tested(script, tested, context)

        with (
            connect(self.engine, database=self.database, near=path.parent) as hive,
            self.stopped_by(hive.cancel),
        ):
            hive.execute(script, _on_statement=self.log_statement)
        return f"Ran {self.script}. Statements: {len(script.statements)}."

    def _passed_gates(self, context: Context) -> dict[str, dict[str, str]]:
        """The scripts that each gate upstream vouches for. Refuses unless every such gate has passed."""
        # The task that Airflow is running, which is not `self` if this operator is called from another.
        task = context["dag"].get_task(context["ti"].task_id)
        gates = [each for each in task.get_flat_relatives(True) if isinstance(each, HiveTestGateOperator)]
        states = task_states(context) if gates else {}
        tested = {}
        for gate in sorted(gates, key=lambda each: each.task_id):
            record = records.gate_record(context, gate.task_id)
            if not (record and record["passed"] and states.get(gate.task_id) == "success"):
                raise self._refusal(f"the gate {gate.task_id} has not passed in this run.")
            # A case can be run again, and fail, without its gate being cleared.
            if problems := gate.review(context, states).problems:
                raise self._refusal(
                    f"the gate {gate.task_id} would not open now. " + "\n".join(records.abridged(problems))
                )
            tested[gate.task_id] = record["scripts"]
        return tested

    def _read(self, path: Path, context: Context) -> Script:
        from airflow_hive_testing.hql.script import Script

        return Script.from_file(
            path,
            vars=self.vars,
            context=jinja_names(context),
            jinja=self.jinja,
            strict_vars=self.strict_vars,
        )

    def _require_tested(self, script: Script, tested: dict[str, dict[str, str]], context: Context) -> None:
        for path, digest in script.digests.items():
            name = portable_name(path, context["dag"])
            seen = {gate: scripts[name] for gate, scripts in tested.items() if name in scripts}
            if not seen:
                raise self._refusal(
                    f"no case before {', '.join(tested)} tested {name}. "
                    "Add one, or pass `require_tested=False`."
                )
            for gate, tested_digest in seen.items():
                if tested_digest != digest:
                    raise self._refusal(f"{name} changed after the gate {gate} passed. Run the cases again.")

    def _refusal(self, reason: str) -> AirflowFailException:
        return AirflowFailException(f"Refusing to run {self.script}: {reason}")
