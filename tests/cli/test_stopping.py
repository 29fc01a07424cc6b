import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.endless import ENDLESS, wait_for


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_during_an_embedded_query_ends_the_run(write, tmp_path, number):
    for name in "ab":
        write(
            f"{name}/case.yaml", f"hql: SELECT count(*) FROM (SELECT 1) t {ENDLESS}\nexpect: {{result: []}}"
        )
    # A process that is started in the background inherits a SIGINT that is ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    run = subprocess.Popen(
        [Path(sys.executable).with_name("hive-test"), "run"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    signal.signal(signal.SIGINT, before)
    try:
        wait_for(lambda: list(tmp_path.glob("*.lock")), "the sandbox", 60)
        process = psutil.Process(run.pid)
        started = process.cpu_times().user
        wait_for(lambda: process.cpu_times().user > started + 1, "the query", 60)
        run.send_signal(number)
        output = run.communicate(timeout=60)[0]
    finally:
        run.kill()
    assert (run.returncode, output.strip(), list(tmp_path.glob("*.lock"))) == (128 + number, "", [])
