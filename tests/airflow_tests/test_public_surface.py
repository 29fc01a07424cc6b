"""What programs may rely on. A line of public_surface.txt is never changed or removed, only added."""

import inspect
from pathlib import Path

import typer

import airflow_hive_testing as package
from airflow_hive_testing.cli.main import app
from airflow_hive_testing.connection import Connection, Result

METHODS = {
    package.Script: "from_file from_text dump",
    Connection: "execute each_row load cancel close",
    Result: "to_pandas",
}


def parameters(label, function):
    """A place counts where it can be passed by place, and so does a default."""
    yield label
    for place, own in enumerate(inspect.signature(function).parameters.values()):
        if not own.name.startswith("_") and own.name not in ("self", "kwargs"):
            at = "" if own.kind is own.KEYWORD_ONLY else f" at {place}"
            default = "" if own.default is own.empty else f" = {own.default!r}"
            yield f"{label}: {own.name}{at}{default}"


def commands(label, command):
    yield label
    for own in command.params:
        if own.param_type_name == "option":
            yield from (f"{label} {name}" for name in (*own.opts, *own.secondary_opts))
    for name, child in getattr(command, "commands", {}).items():
        yield from commands(f"{label} {name}", child)


def surface():
    for name in package.__all__:
        export = getattr(package, name)
        if name.endswith("Operator"):
            yield from parameters(name, export.__init__)
        else:
            yield from [name] if inspect.isclass(export) else parameters(name, export)
    for owner, names in METHODS.items():
        for name in names.split():
            yield from parameters(f"{owner.__name__}.{name}", getattr(owner, name))
    yield from commands("hive-test", typer.main.get_command(app))


def test_the_surface_is_as_recorded():
    recorded = (Path(__file__).parents[1] / "public_surface.txt").read_text().splitlines()
    assert set(surface()) == set(recorded)
