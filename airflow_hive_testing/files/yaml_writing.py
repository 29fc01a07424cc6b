"""Values as YAML that `read_yaml` gives back as the same text."""

from __future__ import annotations

import re
from typing import Any

import yaml

from airflow_hive_testing.hive_types.display import scalar_text

_PLAIN = re.compile(r"(?!null$)-?[\w./](?:[\w ./@+-]*[\w./@+-])?", re.IGNORECASE)


def flow(value: Any) -> str:
    """On one line, and safe inside `[...]` and `{...}`."""
    if value is None:
        return "null"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(item)}" for key, item in value.items()) + "}"
    text = scalar_text(value)
    if _PLAIN.fullmatch(text):
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return yaml.dump(text, default_style='"', allow_unicode=True, width=2**30).rstrip("\n")
