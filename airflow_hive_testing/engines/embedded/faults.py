"""The embedded engine's way to say that it cannot tell what Hive would do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from airflow_hive_testing.errors import StatementError, UnsupportedError
from airflow_hive_testing.errors import unsupported as unsupported

VECTORISATION = "hive.vectorized.execution.enabled"


def only_unvectorised(what: str) -> UnsupportedError:
    return unsupported(f"{what}, which Hive 4.1 gets wrong in a job unless {VECTORISATION} is false")


def without_stand_in(name: str) -> UnsupportedError:
    return unsupported(f"the function `{name}`, which has no stand-in in `functions`")


@contextmanager
def at_line(line: int | None) -> Iterator[None]:
    try:
        yield
    except StatementError as error:
        error.line = error.line or line
        raise
