import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.endless import ENDLESS, wait_for


@pytest.mark.parametrize(
    ("jobs", "whom", "number", "status"),
    [
        (1, "group", signal.SIGINT, 130),
        (1, "parent", signal.SIGTERM, 143),
        (2, "group", signal.SIGINT, 130),
        (2, "parent", signal.SIGTERM, 143),
        (2, "worker", signal.SIGKILL, 2),
    ],
)
def test_a_signal_during_embedded_queries_ends_the_run_once_it_has_cleaned_up(
    write, tmp_path, jobs, whom, number, status
):
    for name in "abc":
        write(
            f"{name}/case.yaml", f"hql: SELECT count(*) FROM (SELECT 1) t {ENDLESS}\nexpect: {{result: []}}"
        )
    # A process that is started in the background inherits a SIGINT that is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = subprocess.Popen(
        [Path(sys.executable).with_name("hive-test"), "run", "--jobs", str(jobs)],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    signal.signal(signal.SIGINT, before)
    try:
        wait_for(lambda: len(list(tmp_path.glob("*.lock"))) == jobs, "the sandboxes", 60)
        workers = psutil.Process(run.pid).children() or [psutil.Process(run.pid)]
        started = {own: own.cpu_times().user for own in workers}
        wait_for(lambda: all(own.cpu_times().user > started[own] + 1 for own in workers), "the queries", 60)
        os.kill({"group": -run.pid, "parent": run.pid, "worker": workers[0].pid}[whom], number)
        output = run.communicate(timeout=60)[0]
    finally:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
    assert (run.returncode, "Traceback" in output) == (status, False), output
    assert not any(worker.is_running() for worker in workers)
    assert len(list(tmp_path.glob("*.lock"))) == (whom == "worker")
