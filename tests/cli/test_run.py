import json

import pytest

PASSING = "hql: SELECT ${n} n\nvars: {n: 1}\nexpect: {result: [{n: 1}]}\n"


def test_one_bad_case_does_not_stop_the_rest(hive_test, write, any_engine, tmp_path):
    write("a_malformed/case.yaml", "hql: SELECT 1\nexpct: {}")
    write("b_wrong/case.yaml", "hql: SELECT '' s\nexpect: {result: [{s: null}]}")
    write("c_right/case.yaml", PASSING)

    done = hive_test("run", "--engine", any_engine, "--json", "out/report.json")

    assert done.returncode == 1
    assert "a_malformed/case.yaml:2" in done.stdout
    assert "NULL" in done.stdout and "''" in done.stdout
    assert "[3/3] PASSED c_right" in done.stdout
    assert "1 passed, 1 failed, 1 error" in done.stdout
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["format"] == 1
    assert [(case["id"], case["status"]) for case in report["cases"]] == [
        ("a_malformed", "error"),
        ("b_wrong", "failed"),
        ("c_right", "passed"),
    ]
    assert report["cases"][2]["engine"] == any_engine


def test_selecting_and_overriding(hive_test, write, any_engine):
    write("one/case.yaml", PASSING + "tags: [daily]")
    write("two/case.yaml", PASSING.replace("{n: 1}]", "{n: 2}]"))
    run = ("run", "--engine", any_engine)
    assert hive_test(*run, "--tag", "daily").returncode == 0
    assert hive_test(*run, "-k", "TWO").returncode == 1
    assert hive_test(*run, "-k", "two", "--var", "n=2").returncode == 0


def test_nothing_found_is_no_pass(hive_test, write):
    assert hive_test("run").returncode == 5
    write("one/case.yaml", PASSING)
    assert hive_test("run", "-k", "other").returncode == 5


@pytest.mark.parametrize(
    "arguments", [["absent"], ["--engine", "locl"], ["--fallback", "locl"], ["--var", "n"], ["--nope"]]
)
def test_a_mistake_in_the_command_is_status_2(hive_test, write, arguments):
    write("one/case.yaml", PASSING)
    done = hive_test("run", *arguments)
    assert done.returncode == 2
    assert arguments[-1] in done.stderr


def test_query_prints_rows_in_each_format(hive_test, write, any_engine):
    write("q.hql", "SELECT '${s}' s, CAST(NULL AS int) n, array(1.50) a")
    query = ("query", "q.hql", "--engine", any_engine, "--var", "s=a,b")
    assert hive_test(*query).stdout.splitlines()[-1].split() == ["'a,b'", "NULL", "[1.5]"]
    assert hive_test(*query, "--format", "csv").stdout == 's,n,a\n"a,b",\\N,[1.5]\n'
    assert json.loads(hive_test(*query, "--format", "jsonl").stdout) == {"s": "a,b", "n": None, "a": [1.5]}


def test_query_reports_hives_refusal(hive_test, write, any_engine):
    write("q.hql", "SELECT 1;\nSELECT nope")
    done = hive_test("query", "q.hql", "--engine", any_engine)
    assert (done.returncode, done.stdout) == (1, "")
    assert "q.hql:2" in done.stderr


def test_the_default_engine_is_embedded_and_a_fallback_is_named(hive_test, write, real_hive, tmp_path):
    write("easy/case.yaml", PASSING)
    write("hard/case.yaml", "hql: SELECT xpath_int('<a>1</a>', 'a') n\nexpect: {result: [{n: 1}]}")
    assert hive_test("run").returncode == 1
    done = hive_test("run", "--fallback", real_hive, "--json", "report.json")
    assert done.returncode == 0
    assert real_hive in done.stdout
    cases = json.loads((tmp_path / "report.json").read_text())["cases"]
    assert [case["engine"] for case in cases] == ["embedded", real_hive]


@pytest.mark.parametrize("arguments", [("-k", "nothing"), ("--engine", "misspelt")])
def test_a_run_that_did_not_start_leaves_no_list_of_cases(hive_test, write, tmp_path, arguments):
    write("a/case.yaml", PASSING)
    assert hive_test("run", "--json", "report.json").returncode == 0

    assert hive_test("run", "--json", "report.json", *arguments).returncode
    assert json.loads((tmp_path / "report.json").read_text()).keys() == {"format", "error"}
