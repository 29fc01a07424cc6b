"""Two Parquet files give the same diff a column at a time as they do row by row."""

from datetime import date, datetime
from decimal import Decimal
from unittest.mock import patch

import pyarrow
import pyarrow.parquet
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_hive_testing.config import Settings
from airflow_hive_testing.models.table_diff import DiffRequest, Selection
from airflow_hive_testing.reconcile import columnar
from airflow_hive_testing.reconcile.run import DiffRun

COLUMNS = {
    "Id": (pyarrow.int32(), [1, 2, 3, 4, 5, 6]),
    "name": (pyarrow.dictionary(pyarrow.int8(), pyarrow.string()), ["a", "A", ""]),
    "x": (pyarrow.float64(), [0.0, -0.0, 0.3, 0.1 + 0.2, float("nan")]),
    "n": (pyarrow.decimal128(4, 2), [Decimal("1.50"), Decimal(0)]),
    "day": (pyarrow.date32(), [date(2024, 3, 1), date(1, 1, 1)]),
    "at": (pyarrow.timestamp("ns"), [datetime(2024, 3, 1), 1]),
    "ok": (pyarrow.bool_(), [True, False]),
}
CELLS = {name: st.sampled_from([*values, None]) for name, (_, values) in COLUMNS.items()}
ROWS = st.lists(st.fixed_dictionaries(CELLS), min_size=1, max_size=6)


def saved(file, rows):
    arrays = {name: pyarrow.array([row[name] for row in rows], type_) for name, (type_, _) in COLUMNS.items()}
    pyarrow.parquet.write_table(pyarrow.table(arrays), file, row_group_size=3)
    return Selection("file", str(file))


@settings(max_examples=150)
@given(ROWS, st.sampled_from(["id", "id,name", "name,ok,at"]), st.data())
def test_both_ways_agree(tmp_path_factory, left, key, data):
    if data.draw(st.booleans()):
        left = [row | {"Id": n} for n, row in enumerate(left)]
    right = [row | data.draw(st.fixed_dictionaries({}, optional=CELLS) | st.just({})) for row in left]
    right = data.draw(st.just(right) | st.permutations(right + data.draw(st.just([]) | ROWS)))
    folder = tmp_path_factory.mktemp("files")
    request = DiffRequest(
        saved(folder / "l.parquet", left), saved(folder / "r.parquet", right), key, samples=50
    )

    with patch.object(DiffRun, "_fetched", side_effect=AssertionError("it was streamed")):
        quick = DiffRun(request, Settings()).run()
    with patch.object(columnar, "MAX_ROWS", 0):
        assert quick == DiffRun(request, Settings()).run()


def test_files_that_differ_widely_are_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(columnar, "MAX_SUSPECT_CELLS", 3)
    left, right = ([dict.fromkeys(COLUMNS) | {"Id": n, "x": x} for n in range(5)] for x in (1.0, 2.0))
    request = DiffRequest(saved(tmp_path / "l.parquet", left), saved(tmp_path / "r.parquet", right), "id")
    found = DiffRun(request, Settings()).run()
    assert (found.tally.changed, found.tally.rows, found.fetched_rows) == (5, [5, 5], 10)
