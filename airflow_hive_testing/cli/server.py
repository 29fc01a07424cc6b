"""`hive-test server`: start, stop and look at a local Hive."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from airflow_hive_testing.cli.options import Exit, note

if TYPE_CHECKING:
    from airflow_hive_testing.engines.local import LocalHive, ServerInfo

app = typer.Typer(help="Run real Apache Hive on this machine.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Servers of different names run side by side.")]
Version = Annotated[str, typer.Option("--hive-version", help="The Hive release.")]


@app.command()
def start(name: Name = "default", version: Version = "4.1") -> None:
    """Start the server, unless it is running, and print its addresses."""
    _describe(_local_hive(name, version).start(note))


@app.command()
def stop(name: Name = "default", version: Version = "4.1") -> None:
    """Stop the server. Its tables are kept."""
    stopped = _local_hive(name, version).stop()
    typer.echo(f"Local Hive `{name}` {'has stopped' if stopped else 'is not running'}.")


@app.command()
def status(name: Name = "default", version: Version = "4.1") -> None:
    """Print the server's addresses, or exit with 1 if it is not running."""
    server = _local_hive(name, version).status()
    if not server:
        typer.echo(f"Local Hive `{name}` is not running.")
        raise typer.Exit(Exit.NOT_PASSED)
    _describe(server)


def _local_hive(name: str, version: str) -> LocalHive:
    # Imported here so that other commands do not pay for it.
    from airflow_hive_testing.engines.local import LocalHive

    return LocalHive(name, version)


def _describe(server: ServerInfo) -> None:
    typer.echo(f"Local Hive `{server.name}` is running: version {server.version}, process {server.pid}.")
    typer.echo(f"  HiveServer2  {server.hive_url}")
    typer.echo(f"  Metastore    {server.metastore_url}")
    typer.echo(f"  Folder       {server.folder}")
