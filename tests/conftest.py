import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

from airflow_hive_testing.engines.local import LocalHive, missing_tools
from tests.databases import program, served

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

NEEDS_HIVE = "needs real Hive"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "local_hive" in item.fixturenames:
            item.add_marker(pytest.mark.hive)
        # Some tests look at all that the server holds or runs, so no two may use it at once.
        item.add_marker(pytest.mark.xdist_group("hive" if item.get_closest_marker("hive") else "rest"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("hive") and (missing := missing_tools()):
        reason = f"{NEEDS_HIVE}; missing: {', '.join(missing)}"
        if os.environ.get("CI"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    files = [report.nodeid.split("::")[0] for report in skipped if NEEDS_HIVE in str(report.longrepr)]
    if files:
        terminalreporter.section("left out: these tests need a JDK and Maven", yellow=True)
        for name in sorted(set(files)):
            terminalreporter.write_line(f"{files.count(name):4} in {name}")


@pytest.fixture(scope="session")
def started():
    """A function that gives the instance `test` of a version. One that was already running is left so."""
    own = []

    def start(version):
        server = LocalHive("test", version)
        own.extend([] if server.status() else [server])
        return server.start()

    yield start
    for server in own:
        server.stop()


@pytest.fixture(scope="session")
def local_hive(started):
    """The instance `local:test`."""
    return started("4.1")


@pytest.fixture(
    scope="session", params=[pytest.param(version, marks=pytest.mark.slow) for version in ("2.3", "3.1")]
)
def older_hive(request, started):
    """The instance `test` of each older Hive in turn. Starting one takes JAVA8_HOME."""
    return started(request.param)


@pytest.fixture(scope="session")
def real_hive(local_hive):
    """The engine name of real Hive."""
    return "local:test"


@pytest.fixture(scope="session", params=["embedded", pytest.param("local:test", marks=pytest.mark.hive)])
def any_engine(request):
    """The name of each engine in turn."""
    return request.param if request.param == "embedded" else request.getfixturevalue("real_hive")


@pytest.fixture(scope="session")
def new_database():
    """A function that makes an empty database of `postgresql`, `mariadb` or `sqlite`."""
    with ExitStack() as stack:

        @cache
        def server(family):
            needed = {"postgresql": "initdb", "mariadb": "mariadbd"}.get(family)
            if needed and not program(needed):
                (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {family}; missing: {needed}")
            return stack.enter_context(served(family))

        yield lambda family: server(family).fresh()


@pytest.fixture
def write(tmp_path):
    """Write indented text to a file below `tmp_path`, which counts as a repository."""
    (tmp_path / ".git").mkdir(exist_ok=True)

    def write(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return file

    return write


@pytest.fixture
def hive_test(tmp_path):
    """Run the command in `tmp_path`."""

    def hive_test(*arguments):
        command = [Path(sys.executable).with_name("hive-test"), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert "Traceback" not in done.stdout + done.stderr
        return done

    return hive_test


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs `chromium` on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    """A page that must raise no error, and ask for nothing but files and loopback."""
    context = browser.new_context(viewport={"width": 1280, "height": 860})
    page, errors, requests = context.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and errors.append(message.text)
    )
    page.on("request", lambda request: requests.append(request.url))
    yield page
    context.close()
    assert errors == []
    assert [url for url in requests if not url.startswith(("http://127.0.0.1:", "file:", "data:"))] == []
