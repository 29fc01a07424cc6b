import json


def test_the_results_are_those_of_one_job_in_the_same_order(write, hive_test, any_engine, tmp_path):
    for n in range(5):
        write(f"c{n}/case.yaml", f"hql: CREATE TABLE t (n int); SELECT {n} < 4\nexpect: {{result: [[true]]}}")
    done = hive_test("run", "--jobs", "3", "--engine", any_engine, "--json", "r.json")
    cases = json.loads((tmp_path / "r.json").read_text())["cases"]
    assert [(case["id"], case["status"] == "passed") for case in cases] == [
        (f"c{n}", n < 4) for n in range(5)
    ]
    assert done.returncode == 1


def test_mutate_takes_jobs_too(write, hive_test):
    write("a/case.yaml", "hql: SELECT 5 >= 1 + 1\nexpect: {result: [[true]]}")
    assert "of 5 change(s)" in hive_test("mutate").stdout
    assert hive_test("mutate", "--jobs", "2").stdout == hive_test("mutate").stdout
