"""What every JSON report shares. Within a format number, keys are only ever added."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

FORMAT = 1


def as_json(data: Mapping[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **data}, indent=2) + "\n"
