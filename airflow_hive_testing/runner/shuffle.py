"""Other orders of a case's given rows. Hive promises none, so a result must not depend on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any

SHUFFLES = 5
Reorder = Callable[[list[Any]], object]


def other_orders(seed: int) -> Iterator[tuple[str, Reorder]]:
    """Reversing comes first: it swaps every pair of rows, which no few shuffles are sure to do."""
    yield "reversed", list.reverse
    for number in range(1, SHUFFLES + 1):
        yield f"in shuffle {number} of seed {seed}", partial(_shuffle, f"{seed}:{number}")


def _shuffle(seed: str, rows: list[Any]) -> None:
    Random(f"{seed}:{len(rows)}").shuffle(rows)
