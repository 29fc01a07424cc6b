import pytest

from airflow_hive_testing import discover
from airflow_hive_testing.authoring.update import update
from airflow_hive_testing.runner import CaseRun


@pytest.fixture
def updated(tmp_path):
    """Update every case in `tmp_path`. Gives what was done, and each case's status afterwards."""

    def updated(folder=tmp_path, engine="embedded"):
        cases = discover(folder)
        updates = update(CaseRun(case, engine) for case in cases)
        return updates, [CaseRun(case, engine).run().status for case in cases]

    return updated
