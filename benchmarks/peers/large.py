"""Large inputs. None is held in this process, since a child starts with its parent's peak memory."""

from __future__ import annotations

import sys
from pathlib import Path

from benchmarks.peers.measure import Job, environment, once, write
from benchmarks.peers.suites import HIVE_TEST, ours

_PARQUET = """
import numpy, pyarrow, pyarrow.parquet
random, ids = numpy.random.default_rng(0), numpy.arange(1_000_000)
columns = {"id": ids}
columns |= {f"n{n}": random.integers(0, 10**6, len(ids)) for n in range(3)}
columns |= {f"x{n}": random.random(len(ids)) for n in range(3)}
numbers = random.integers(0, 10**5, (3, len(ids))).astype(str)
columns |= {f"s{n}": numpy.char.add("text", numbers[n]) for n in range(3)}
pyarrow.parquet.write_table(pyarrow.table(columns), "left.parquet")
columns["n1"] = columns["n1"] + (ids % 10_000 == 0)
pyarrow.parquet.write_table(pyarrow.table(columns), "right.parquet")
"""
_DATACOMPY = """
import time, datacompy, pandas
left, right = pandas.read_parquet("left.parquet"), pandas.read_parquet("right.parquet")
started = time.perf_counter()
differing = len(left) - datacompy.PandasCompare(left, right, join_columns="id").count_matching_rows()
print(differing, "differ", time.perf_counter() - started)
"""
_PARSE = """
import sys, time
from datetime import datetime
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, TaskGroup
from airflow.serialization.serialized_objects import DagSerialization
from airflow_hive_testing import hive_test_group

started = time.perf_counter()
with DAG("suite", start_date=datetime(2024, 1, 1)) as dag:
    if sys.argv[1] == "ours":
        hive_test_group(sys.argv[2])
    else:
        with TaskGroup("hive_tests"):
            [EmptyOperator(task_id=f"c{n}") for n in range(1000)] >> EmptyOperator(task_id="gate")
dag.validate()
dag.resolve_template_files()
dag.check_cycle()
built = time.perf_counter() - started
DagSerialization.to_dict(dag)
print(len(dag.tasks), "tasks", built, time.perf_counter() - started)
"""


def parquet_diffs(folder: Path) -> tuple[Job, Job]:
    """Ours and datacompy's, which prints the time of its comparison last."""
    once(Job([sys.executable, "-c", _PARQUET], write(folder, {"compare.py": _DATACOMPY}), ""))
    command = [HIVE_TEST, "diff", "file", "left.parquet", "file", "right.parquet", "--key", "id"]
    python = environment("datacompy", "datacompy==1.1.*") / "python"
    return Job(command, folder, "match: 100 changed.", status=1), Job(
        [python, "compare.py"], folder, "100 differ"
    )


def large_case(folder: Path, rows: int) -> Job:
    case = """
hql: SELECT id, artist, seconds * 2 AS doubled FROM plays
given: {plays: {columns: {id: bigint, artist: string, seconds: int}, file: plays.csv}}
expect: {result: expected.csv}
"""
    write(folder, {"case.yaml": case})
    for name, last, factor in (("plays", "seconds", 1), ("expected", "doubled", 2)):
        with (folder / f"{name}.csv").open("w") as file:
            file.write(f"id,artist,{last}\n")
            file.writelines(f"{n},artist {n % 1000},{n % 600 * factor}\n" for n in range(rows))
    return Job([HIVE_TEST, "run"], folder, "\n1 passed")


def dag_parses(folder: Path) -> tuple[Job, Job]:
    """Ours and that of EmptyOperators. Each prints its time to build the DAG, and to serialise it too."""
    cases = ours(folder / "cases", 1000).folder
    command = ["env", f"AIRFLOW_HOME={folder / 'home'}", sys.executable, "parse.py"]
    write(folder, {"parse.py": _PARSE})
    return Job([*command, "ours", cases], folder, "1001 tasks"), Job(
        [*command, "empty"], folder, "1001 tasks"
    )
