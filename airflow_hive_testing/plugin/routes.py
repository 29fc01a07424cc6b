"""The plugin's routes. Airflow asks for no login on them by itself, so each names the right that it needs."""

from __future__ import annotations

from pathlib import Path

from airflow.api_fastapi.auth.managers.models.resource_details import DagAccessEntity
from airflow.api_fastapi.core_api.security import requires_access_connection, requires_access_dag
from fastapi import Depends, FastAPI
from fastapi.responses import Response

from airflow_hive_testing.config import load_settings
from airflow_hive_testing.operators.compat import conf
from airflow_hive_testing.plugin.run_entries import run_entries
from airflow_hive_testing.provider import SECTION
from airflow_hive_testing.reports.results_page import results_page
from airflow_hive_testing.schema.sources import Sources
from airflow_hive_testing.web.responses import bare_app, html
from airflow_hive_testing.web.schemas import schema_routes


def plugin_app() -> FastAPI:
    app = bare_app()

    # A report shows what the tasks' logs do. The guard finds the DAG by the parameter's name, `dag_id`.
    @app.get("/report", dependencies=[Depends(requires_access_dag("GET", DagAccessEntity.TASK_LOGS))])
    def report(dag_id: str, run_id: str) -> Response:
        entries = run_entries(dag_id, run_id)
        return html(results_page(entries or [], f"Hive tests: {dag_id}"), 404 if entries is None else 200)

    # This page belongs to no DAG, and reads clusters with Airflow's connections.
    app.include_router(
        schema_routes(_sources), prefix="/schemas", dependencies=[Depends(requires_access_connection("GET"))]
    )
    return app


def _sources() -> Sources:
    folder = conf.get(SECTION, "settings_folder", fallback="") or conf.get("core", "dags_folder")
    return Sources(load_settings(Path(str(folder)).resolve()))
