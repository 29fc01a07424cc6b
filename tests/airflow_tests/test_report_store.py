import pytest

from airflow_hive_testing.reports.entries import Entry

ENTRY = Entry("case", "a", "passed", listings=[], facts=[], warnings=[])


@pytest.fixture(params=["file://{}", "{}", "memory://{}"])
def store(request, tmp_path, monkeypatch):
    from airflow_hive_testing.operators.report_store import ReportStore

    monkeypatch.setenv("AIRFLOW__HIVE_TESTING__REPORT_PATH", request.param.format(tmp_path / "reports"))
    return lambda run_id: ReportStore("dag", run_id)


def test_a_result_counts_only_for_the_try_that_wrote_it(store):
    assert store("run").saved(["t"]) == set()
    store("run").save("t", "first", [ENTRY])
    assert store("run").saved(["t", "u"]) == {"t"}
    assert [store("run").load(*asked) for asked in (("t", "first"), ("t", "second"), ("u", "first"))] == [
        [ENTRY],
        None,
        None,
    ]


def test_no_run_id_leads_out_of_the_folder_or_into_another_runs(store):
    folders = [store(run_id).folder for run_id in ("..", "../x", "a/b", "a_b", "a?b", "é" * 250)]
    assert len(set(map(str, folders))) == 6
    assert {folder.parent.name for folder in folders} == {"dag"} and ".." not in [own.name for own in folders]
