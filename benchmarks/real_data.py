"""Time checks, and measure diffs of Hive against PostgreSQL. Run it as `python -m benchmarks.real_data`."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from airflow_hive_testing import connect
from airflow_hive_testing.cases.checks import read_checks
from airflow_hive_testing.checks.run import run_checks
from airflow_hive_testing.config import Settings
from airflow_hive_testing.engines.local import LocalHive
from airflow_hive_testing.hql.script import ScriptReader, Statement
from airflow_hive_testing.session import open_session
from benchmarks.schemas import medians
from tests.databases import Server, served

SMALL, LARGE = 500_000, 5_000_000
CHECKS = r"""
- not_null: id
- not_null: artist
- not_null: amount
- not_null: share
- not_null: seen
- not_null: [paid, country]
- range: {column: id, min: 0}
- range: {column: amount, min: 0, max: 1000}
- range: {column: share, min: 0, max: 1}
- range: {column: seen, min: 2024-01-01}
- range: {column: plays, min: 0, max: 1000}
- accepted_values: {column: country, values: [PL, SE, NO]}
- accepted_values: {column: paid, values: [true, false]}
- matches: {column: artist, regex: '^żubr \d+$'}
- matches: {column: country, regex: '^[A-Z]{2}$'}
- expression: plays <= id
- expression: amount >= 0 OR NOT paid
- expression: length(artist) > 5
- expression: share * plays < 1000
- expression: year(seen) = 2024
""".strip().splitlines()
# Each column in Hive's SQL and in PostgreSQL's.
COLUMNS = {
    "id": ("CAST(n AS bigint)", "n::bigint"),
    "artist": ("concat('żubr ', n % 50021)", "'żubr ' || n % 50021"),
    "country": ("array('PL', 'SE', 'NO')[n % 3]", "(ARRAY['PL', 'SE', 'NO'])[n % 3 + 1]"),
    "plays": ("n % 997", "n % 997"),
    "amount": ("CAST(n % 99991 * 0.01 AS decimal(10,2))", "(n % 99991 * 0.01)::numeric(10,2)"),
    "share": ("n % 1009 / 1009D", "n % 1009 / 1009::float8"),
    "paid": ("n % 2 = 0", "n % 2 = 0"),
    "seen": (
        "CAST(from_unixtime(1704067200 + n) AS timestamp)",
        "timestamp '2024-01-01' + n * interval '1 s'",
    ),
}
# The command, in a process that then tells its peak memory.
MEASURED = """
import atexit, re
from airflow_hive_testing.cli.main import main
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
main()
"""


def fill(url: str, server: Server, rows: int) -> dict[str, set[int]]:
    """Gives the ids of the differences that it plants in PostgreSQL's table."""
    in_hive, in_postgresql = (
        ", ".join(f"{own[n]} AS {name}" for name, own in COLUMNS.items()) for n in (0, 1)
    )
    numbers = f"""SELECT a * 1000 + b AS n FROM (SELECT 1) one
        LATERAL VIEW posexplode(split(space({rows // 1000 - 1}), ' ')) x AS a, blank
        LATERAL VIEW posexplode(split(space(999), ' ')) y AS b, blank"""
    with connect(url) as hive:
        hive.execute(f"CREATE TABLE t{rows} STORED AS ORC AS SELECT {in_hive} FROM ({numbers}) s")
    spread = range(7, rows, rows // 67 + 1)
    planted = {"missing": {*spread[1::2]}, "extra": {*range(rows, rows + 33)}, "changed": {*spread[::2]}}
    server.run(
        f"CREATE TABLE t{rows} AS SELECT {in_postgresql} FROM generate_series(0, {rows + 32}) n",
        f"DELETE FROM t{rows} WHERE id IN {tuple(planted['missing'])}",
        f"UPDATE t{rows} SET amount = amount + 0.01 WHERE id IN {tuple(planted['changed'])}",
        f"VACUUM ANALYZE t{rows}",
    )
    return planted


def time_checks(url: str, folder: Path) -> None:
    def run(checks: list[str]) -> None:
        file = folder / "checks.yaml"
        file.write_text("\n".join([f"table: t{LARGE}", "checks:", *checks]))
        sent: list[Statement] = []
        with closing(open_session(url, Settings())) as session:
            suite = read_checks(file, ScriptReader({}, None, jinja=False, strict_vars=True))
            result = run_checks(suite, session, sent.append)
        assert (result.passed, result.rows, len(result.checks), len(sent)) == (True, LARGE, len(checks), 1)

    singles = [CHECKS[0], CHECKS[7], CHECKS[13]]
    plain = [own for own in CHECKS if "matches" not in own]
    plain += ["- range: {column: artist, min: a}", "- range: {column: country, max: ZZ}"]
    suites = [*([own] for own in singles), CHECKS, plain]
    *ones, twenty, without = medians(*(lambda own=own: run(own) for own in suites))
    print(f"20 checks in one query: {twenty:.1f} s; with ranges in place of the regexes: {without:.1f} s")
    for check, one in zip(singles, ones, strict=True):
        print(f"  {check}: {one:.1f} s alone, ratios {twenty / one:.1f} and {without / one:.1f}")


def measure_diff(url: str, server: Server, tables: tuple[str, str], folder: Path) -> dict:
    report, started = folder / "report.json", time.perf_counter()
    options = ["--key", "id", "--samples", "100", "--json", report]
    command = [sys.executable, "-c", MEASURED, "diff", url, tables[0], server.url, tables[1], *options]
    peak = int(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout.split()[-1]) / 1024
    seconds, found = time.perf_counter() - started, json.loads(report.read_text())
    share = found["fetched_rows"] / (found["left"]["rows"] + found["right"]["rows"])
    print(
        f"{' against '.join(tables)}: {found['missing'] + found['extra'] + found['changed']:,} differences, "
        f"{found['fetched_rows']:,} rows fetched ({share:.2%}), {peak:.0f} MB, {seconds:.0f} s"
    )
    return found


def main() -> None:
    hive = LocalHive("data-benchmark")
    with tempfile.TemporaryDirectory() as name, served("postgresql") as server:
        folder = Path(name)
        try:
            url = hive.start(print).hive_url
            planted = {rows: fill(url, server, rows) for rows in (SMALL, LARGE)}
            time_checks(url, folder)
            for rows, wanted in planted.items():
                samples = measure_diff(url, server, (f"t{rows}", f"t{rows}"), folder)["samples"]
                found = sorted((own["kind"], int(own["key"]["id"])) for own in samples)
                assert found == sorted((kind, id_) for kind, ids in wanted.items() for id_ in ids)
            for rows in planted:
                server.run(f"UPDATE t{rows} SET plays = -1", f"ALTER TABLE t{rows} RENAME TO unlike{rows}")
                assert (
                    measure_diff(url, server, (f"t{rows}", f"unlike{rows}"), folder)["changed"] == rows - 33
                )
        finally:
            hive.stop()
            shutil.rmtree(hive.folder, ignore_errors=True)


if __name__ == "__main__":
    main()
