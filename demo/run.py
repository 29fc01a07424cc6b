"""Run the example DAG with the right script, then with a broken one, and check what reached production.

Everything happens to a copy of the examples, in a scratch Airflow home. A file there plays production.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from decimal import Decimal
from pathlib import Path

from airflow_hive_testing import HiveTestError, Script, connect, discover, run_case
from airflow_hive_testing.reports.case_text import describe

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ROOT / "build" / "demo"
PRODUCTION = f"embedded:{SCRATCH / 'production.json'}"
DAY = "2024-03-01"
GATE = "hive_tests.gate"
PUBLISHED = [("Night Ferry", 2, Decimal("0.0080")), ("Paper Lanterns", 1, Decimal("0.0035"))]


def airflow(*arguments: str, may_fail: bool = False) -> str:
    # The user's own AIRFLOW_* variables could point at a real metadata database.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW")}
    environment |= {
        "AIRFLOW_HOME": str(SCRATCH),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "MUSIC_TEST_ENGINE": "embedded",
        "MUSIC_PRODUCTION_ENGINE": PRODUCTION,
    }
    command = [sys.executable, "-m", "airflow", *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    with (SCRATCH / "airflow.log").open("a") as log:
        log.write(f"$ airflow {' '.join(arguments)}\n{done.stdout}{done.stderr}\n")
    require(may_fail or done.returncode == 0, f"`airflow {' '.join(arguments)}` failed.")
    return done.stdout


def run_dag() -> dict[str, str]:
    """Run the DAG, and show and return the state of each task."""
    airflow("dags", "test", "daily_plays", DAY, may_fail=True)
    listing = airflow("tasks", "states-for-dag-run", "daily_plays", DAY, "--output", "json")
    states = {task["task_id"]: task["state"] for task in json.loads(listing.splitlines()[-1])}
    after_cases = [GATE, "publish", "export"]
    for task_id in [*sorted(states.keys() - set(after_cases)), *after_cases]:
        print(f"  {states[task_id]:16} {task_id}")
    return states


def fill_production() -> None:
    with connect(PRODUCTION) as hive:
        hive.execute(Script.from_file(ROOT / "dags/hql/tables.hql"))
        hive.execute(Script.from_file(ROOT / "demo/production.hql", vars={"dt": DAY}))


def show_production() -> list[tuple[object, ...]]:
    with connect(PRODUCTION) as hive:
        rows = sorted(hive.execute("SELECT artist, plays, royalty FROM mart.daily_plays").rows)
    print("\n  mart.daily_plays in production:")
    for artist, plays, royalty in rows:
        print(f"    {artist:16} plays {plays}  royalty {royalty}")
    return rows


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        sys.exit(f"\nThe demo went wrong: {otherwise} See {SCRATCH / 'airflow.log'}.")


def right_script() -> None:
    print("\n1. The right script\n")
    states = run_dag()
    require(set(states.values()) == {"success"}, "a task did not succeed.")
    require(show_production() == PUBLISHED, "production lacks the day's rows.")
    print("\n  The gate opened, and the day was published.")


def broken_script() -> None:
    print("\n2. The script with `seconds > 30` for `seconds >= 30`\n")
    script = SCRATCH / "dags/hql/daily_plays.hql"
    script.write_text(script.read_text().replace("seconds >= 30", "seconds > 30"))
    states = run_dag()
    require(states[GATE] == "failed", "the gate did not fail.")
    require(states["publish"] == "upstream_failed", "production was not held back.")

    # `airflow dags test` mixes every task's log into one stream, so the diff is shown from a second run.
    result = run_case(discover(SCRATCH / "test_cases/daily_plays/counts")[0])
    print("", *(f"  {line}" for line in describe(result).splitlines()), sep="\n")
    require(result.status == "failed", "the case did not find the wrong rows.")
    require(show_production() == PUBLISHED, "production changed.")
    print("\n  The gate stayed shut, and production is as it was.")


def main() -> None:
    shutil.rmtree(SCRATCH, ignore_errors=True)
    for folder in ("dags", "test_cases"):
        shutil.copytree(ROOT / folder, SCRATCH / folder)
    print(f"Setting up Airflow in {SCRATCH.relative_to(ROOT)}, and a production to publish to.")
    airflow("db", "migrate")
    fill_production()
    right_script()
    broken_script()
    print(f"\nAirflow's own output is in {SCRATCH.relative_to(ROOT)}/airflow.log.")


if __name__ == "__main__":
    try:
        main()
    except HiveTestError as error:
        sys.exit(f"The demo could not run: {error}")
