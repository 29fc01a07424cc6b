"""Finding the JDK and Maven, and saying plainly when one is missing."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from airflow_hive_testing.config import DEFAULT_HIVE_VERSION
from airflow_hive_testing.engines.local.releases import Release, find_release
from airflow_hive_testing.errors import EngineError


def missing_tools(version: str = DEFAULT_HIVE_VERSION) -> list[str]:
    """What must be installed before local Hive can start, such as `["JDK 17", "Maven"]`."""
    release = find_release(version)
    missing = []
    try:
        find_jdk(release)
    except EngineError:
        missing.append(_jdk_name(release))
    if not release.jars.exists() and not shutil.which("mvn"):
        missing.append("Maven")
    return missing


def find_jdk(release: Release) -> Path:
    """The first JDK named by JAVA8_HOME or its like, JAVA_HOME or PATH, if it suits the release."""
    needs = f"Local Hive {release.version} needs {_jdk_name(release)}"
    own_variable = f"JAVA{release.java_version}_HOME"
    variable = own_variable if os.environ.get(own_variable) else "JAVA_HOME"
    advice = f"Install it, and set {own_variable} or JAVA_HOME to its folder."
    java_home = os.environ.get(variable)
    java = shutil.which(Path(java_home, "bin", "java") if java_home else "java")
    if not java:
        place = f"{variable} ({java_home}) holds no bin/java" if java_home else "there is no `java` on PATH"
        raise EngineError(f"{needs}, but {place}. {advice}")

    # `java` is often a version manager's shim, so only running it tells where its home is.
    answer = subprocess.run(
        [java, "-XshowSettings:properties", "-version"], capture_output=True, text=True, errors="replace"
    )
    properties = dict(re.findall(r"^ +(java\.[\w.]+) = (.*)$", answer.stderr, re.MULTILINE))
    if answer.returncode or "java.home" not in properties:
        raise EngineError(f"{needs}, but {java} does not run: {answer.stderr.strip()[:300]}\n{advice}")
    major = int(properties["java.specification.version"].removeprefix("1."))
    if major != release.java_version:
        raise EngineError(f"{needs}, but {java} is Java {major}. {advice}")
    home = Path(properties["java.home"])
    # Java 8 calls the runtime inside the JDK its home.
    if home.name == "jre" and (home.parent / "bin" / "javac").exists():
        home = home.parent
    if not release.jars.exists() and not (home / "bin" / "javac").exists():
        raise EngineError(f"{needs}, but {home} is a runtime with no compiler. {advice}")
    return home


def find_maven() -> str:
    maven = shutil.which("mvn")
    if not maven:
        raise EngineError(
            "Local Hive needs Maven to fetch Hive's jars once, but there is no `mvn` on PATH. "
            "Install Maven 3.6.3 or later."
        )
    return maven


def _jdk_name(release: Release) -> str:
    return f"JDK {release.java_version}"
