import pytest

from airflow_hive_testing import discover, run_case
from airflow_hive_testing.runner import CaseRun

GIVEN = "given: {t: {columns: {k: int, v: string}, rows: [[1, a], [1, b], [2, c]]}}"
RANKED = "SELECT v FROM (SELECT v, row_number() OVER (PARTITION BY k ORDER BY {}) n FROM t) r WHERE n = 1"


def shuffled(write, hql, rows, engine="embedded", seed=0):
    [case] = discover(write("case.yaml", f"hql: {hql}\n{GIVEN}\nexpect: {{result: {rows}}}"))
    assert run_case(case, engine).passed
    return CaseRun(case, engine, shuffle=seed).run()


def test_a_limit_with_no_order_passes_by_luck(write, any_engine):
    result = shuffled(write, "SELECT v FROM t LIMIT 1", "[[a]]", any_engine)
    assert result.status == "failed" and "by luck. With its given rows reversed" in result.message
    assert result.diffs[0].extra == (("'c'",),)


@pytest.mark.parametrize(
    ("hql", "rows", "status"),
    [
        (RANKED.format("k"), "[[a], [c]]", "failed"),
        ("SELECT v FROM t ORDER BY k LIMIT 1", "[[a]]", "failed"),
        ("SELECT k FROM t GROUP BY k LIMIT 1", "[[1]]", "failed"),
        ("SELECT collect_list(v) FROM t", "[[[a, b, c]]]", "failed"),
        (RANKED.format("v"), "[[a], [c]]", "passed"),
        ("SELECT k, v FROM t ORDER BY k", "[[1, a], [1, b], [2, c]]", "passed"),
        ("SELECT sort_array(collect_list(v)) FROM t", "[[[a, b, c]]]", "passed"),
    ],
)
def test_only_a_result_that_depends_on_the_order_fails(write, hql, rows, status):
    assert shuffled(write, hql, rows).status == status


def test_a_seed_gives_the_same_orders_each_time(write):
    """The middle row stays in place when the rows are reversed."""
    messages = [
        shuffled(write, "SELECT collect_list(v)[1] FROM t", "[[b]]", seed=7).message for _ in range(2)
    ]
    assert messages[0] == messages[1] and "of seed 7" in messages[0]


def test_the_command(write, hive_test):
    write("a/case.yaml", f"hql: SELECT v FROM t LIMIT 1\n{GIVEN}\nexpect: {{result: [[a]]}}")
    assert [hive_test("run", *more).returncode for more in ([], ["--shuffle"], ["--seed", "1"])] == [0, 1, 2]
