"""Pair up rows that differ only in numbers which need to be close."""

from __future__ import annotations

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Sequence

from airflow_hive_testing.compare.equality import Numbers, close, sort_key

# The search for other pairings is quadratic. Past this many comparisons, rows stay unpaired.
SEARCH_BUDGET = 2_000_000


class Unclaimed:
    """Expected rows that each let one row out of a flood be kept, for `unpaired` to consider."""

    def __init__(self, expected: Iterable[Numbers]) -> None:
        self.rows = sorted(expected, key=sort_key)

    def claim(self, actual: Numbers) -> bool:
        """Whether a row is close to either of the two that it sorts between. That one is then used up."""
        after = bisect_left(self.rows, sort_key(actual), key=sort_key)
        for index in (after, after - 1):
            if 0 <= index < len(self.rows) and close(self.rows[index], actual):
                del self.rows[index]
                return True
        return False


def unpaired(expected: Sequence[Numbers], actual: Sequence[Numbers]) -> tuple[list[int], list[int]]:
    """The indexes left over on each side, after making as many pairs as possible."""
    partner = pair_in_order(expected, actual)
    budget = 0 if all(map(_sorts_exactly, expected)) else SEARCH_BUDGET
    for start in sorted(set(range(len(expected))) - set(partner.values())):
        if len(partner) == len(actual) or budget <= 0:
            break
        budget -= _make_room(start, expected, actual, partner, budget)
    paired = set(partner.values())
    return (
        [index for index in range(len(expected)) if index not in paired],
        [index for index in range(len(actual)) if index not in partner],
    )


def _sorts_exactly(numbers: Numbers) -> bool:
    """Whether a greater expected row always accepts greater actual rows, so that no search can do better."""
    tolerance = numbers[0][1]
    return len(numbers) == 1 and not (tolerance and tolerance.relative and tolerance.amount > 1)


def pair_in_order(expected: Sequence[Numbers], actual: Sequence[Numbers]) -> dict[int, int]:
    """Maps actual to expected."""
    left, right = (
        deque(sorted((sort_key(numbers), index) for index, numbers in enumerate(side)))
        for side in (expected, actual)
    )
    partner = {}
    while left and right:
        if close(expected[left[0][1]], actual[right[0][1]]):
            partner[right.popleft()[1]] = left.popleft()[1]
        elif left[0] < right[0]:
            left.popleft()
        else:
            right.popleft()
    return partner


def _make_room(
    start: int, expected: Sequence[Numbers], actual: Sequence[Numbers], partner: dict[int, int], budget: int
) -> int:
    """Pair `start`, moving other pairs along if that frees a row. Returns the comparisons spent."""
    reached_from: dict[int, tuple[int, int | None]] = {}
    queue: deque[tuple[int, int | None]] = deque([(start, None)])
    spent = 0
    while queue and spent < budget:
        row, vacated = queue.popleft()
        spent += len(actual)
        for candidate, numbers in enumerate(actual):
            if candidate in reached_from or not close(expected[row], numbers):
                continue
            reached_from[candidate] = row, vacated
            if candidate in partner:
                queue.append((partner[candidate], candidate))
                continue
            step: int | None = candidate
            while step is not None:
                partner[step], step = reached_from[step]
            return spent
    return spent
