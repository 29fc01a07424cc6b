"""Write rows as CSV or JSON lines that read back as the same rows."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any

from airflow_hive_testing.data.delimited import unique_names
from airflow_hive_testing.errors import InputError
from airflow_hive_testing.hive_types.display import scalar_text
from airflow_hive_testing.models.table import Row


def json_text(value: Any) -> str:
    """Unlike `json.dumps`, keeps every digit of a decimal."""
    if value is None:
        return "null"
    if isinstance(value, list):
        return f"[{', '.join(map(json_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json_key(key)}: {json_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, int | Decimal) or (isinstance(value, float) and math.isfinite(value)):
        return scalar_text(value)
    return json.dumps(scalar_text(value), ensure_ascii=False)


def _json_key(key: Any) -> str:
    if key is None:
        raise InputError("A map has the key NULL, which JSON cannot hold. Select its keys and values apart.")
    return json_text(scalar_text(key))


def json_lines(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    keys = unique_names(names)
    return (json_text(dict(zip(keys, row, strict=True))) for row in rows)


def csv_lines(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    yield ",".join(map(_csv_cell, names))
    for row in rows:
        yield ",".join(map(_csv_cell, row))


def _csv_cell(value: Any) -> str:
    if value is None:
        return "\\N"
    if value == "\\N":
        raise InputError(
            "A value is the text \\N, which CSV cannot tell from NULL. Write JSON lines instead."
        )
    return delimited_cell(cell_text(value), ",")


def cell_text(value: Any) -> str:
    return json_text(value) if isinstance(value, list | dict) else scalar_text(value)


def delimited_cell(text: str, delimiter: str, *, quoted: bool = False) -> str:
    # Quotes keep a row of empty strings from being taken for an empty row.
    quoted = quoted or not text.strip() or any(character in text for character in f'{delimiter}"\r\n')
    return '"' + text.replace('"', '""') + '"' if quoted else text
