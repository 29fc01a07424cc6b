"""The pages in Airflow 3's UI. Every Airflow process loads this, so the routes wait until asked for."""

from __future__ import annotations

from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from airflow.providers.common.compat.sdk import AirflowPlugin, conf

from airflow_hive_testing.provider import URL_PREFIX


class HiveTestingPlugin(AirflowPlugin):
    name = "hive_testing"

    @cached_property
    def fastapi_apps(self) -> list[dict[str, Any]]:  # type: ignore[override]
        from airflow_hive_testing.plugin.routes import plugin_app

        return [{"name": "Hive tests", "url_prefix": URL_PREFIX, "app": plugin_app()}]

    @cached_property
    def external_views(self) -> list[dict[str, str]]:  # type: ignore[override]
        root = urlsplit(conf.get("api", "base_url", fallback="") or "").path.rstrip("/") + URL_PREFIX
        return [
            {
                "name": "Hive tests",
                "destination": "dag_run",
                "url_route": "hive-tests",
                "href": f"{root}/report?dag_id={{DAG_ID}}&run_id={{RUN_ID}}",
            },
            {
                "name": "Hive schemas",
                "destination": "nav",
                "category": "browse",
                "url_route": "hive-schemas",
                "href": f"{root}/schemas/",
            },
        ]
