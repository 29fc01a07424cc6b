"""What every served page shares."""

from __future__ import annotations

import json
from typing import Any

from fastapi import FastAPI
from fastapi.responses import Response

_HEADERS = {
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "SAMEORIGIN",
    "Referrer-Policy": "no-referrer",
}


def bare_app() -> FastAPI:
    """FastAPI's own documentation pages need no login, and load scripts from the network."""
    return FastAPI(openapi_url=None, docs_url=None, redoc_url=None)


def html(text: str, status: int = 200) -> Response:
    return Response(text, status, _HEADERS, "text/html")


def data(value: Any, status: int = 200) -> Response:
    return Response(json.dumps(value), status, _HEADERS, "application/json")
