"""Statements that add, drop, move and find partitions."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable
from dataclasses import replace

from airflow_hive_testing.engines.embedded.faults import unsupported
from airflow_hive_testing.engines.embedded.statements.reader import Reader
from airflow_hive_testing.engines.embedded.warehouse.catalog import Spec, StoredTable
from airflow_hive_testing.engines.embedded.warehouse.files import folder_named
from airflow_hive_testing.engines.embedded.warehouse.partitions import (
    default_partition,
    partition_path,
    partition_text,
    partition_value,
)
from airflow_hive_testing.errors import HiveError
from airflow_hive_testing.hql.names import DEFAULT_PARTITION

_COMPARISONS = {"=": operator.eq, "==": operator.eq, "<>": operator.ne, "!=": operator.ne, "<": operator.lt}
_COMPARISONS |= {"<=": operator.le, ">": operator.gt, ">=": operator.ge}


def existing(table: StoredTable, spec: Spec) -> Spec:
    if spec not in table.partitions:
        raise HiveError(f"Partition not found {partition_path(table, spec)}")
    return spec


def _absent(table: StoredTable, spec: Spec) -> Spec:
    if spec in table.partitions:
        raise HiveError(f"Partition already exists {partition_path(table, spec)}")
    return spec


def add(reader: Reader, table: StoredTable) -> None:
    if_absent = reader.accept("IF NOT EXISTS")
    added: list[Spec] = []
    while not added or not reader.done:
        reader.expect("PARTITION")
        spec = reader.whole_partition(table)
        if spec in added or DEFAULT_PARTITION in spec:
            raise unsupported("adding the default partition, or one partition twice")
        added.append(spec if if_absent else _absent(table, spec))
        part = table.new_partition(folder_named(reader.string())) if reader.accept("LOCATION") else None
        reader.warehouse.files.add(
            table.partitions.setdefault(spec, part or default_partition(table, spec)).storage.location
        )


def drop(reader: Reader, table: StoredTable) -> None:
    def condition() -> Callable[[Spec], bool]:
        name = reader.name()
        reader.expect("|".join(_COMPARISONS))
        compare = _COMPARISONS[reader.peek(-1).key]
        text = reader.partition_constant(table, name)
        index, type_ = next((index, key.type) for index, key in enumerate(table.keys) if key.name == name)

        def holds(spec: Spec) -> bool:
            if compare is operator.eq:
                return spec[index] == text
            if DEFAULT_PARTITION in (text, spec[index]):
                raise unsupported("dropping a range of partitions beside the default partition")
            return bool(compare(partition_value(spec[index], type_), partition_value(text, type_)))

        return holds

    def matches() -> list[Spec]:
        reader.expect("PARTITION")
        conditions = reader.bracketed(condition)
        found = [spec for spec in table.partitions if all(holds(spec) for holds in conditions)]
        if not (found or if_there or reader.session.settings.flag("hive.exec.drop.ignorenonexistent")):
            raise HiveError("Partition not found")
        return found

    if_there = reader.accept("IF EXISTS")
    specs = {spec for found in reader.listed(matches) for spec in found}
    reader.accept("PURGE")
    reader.expect_end()
    for spec in specs:
        part = table.partitions.pop(spec)
        if table.owns_files:
            reader.warehouse.files.remove(part.storage.location)


def rename(reader: Reader, table: StoredTable, spec: Spec) -> None:
    new = _absent(table, reader.whole_partition(table))
    reader.expect_end()
    if not table.is_external:
        _move(reader, table, spec, table, new)
    else:
        table.partitions[new] = table.partitions.pop(spec)


def exchange(reader: Reader, table: StoredTable) -> None:
    spec = _absent(table, reader.whole_partition(table))
    reader.expect("WITH TABLE")
    source = reader.table()
    reader.expect_end()
    if (source.columns, source.keys) != (table.columns, table.keys):
        raise HiveError("Tables have incompatible schemas and their partitions cannot be exchanged.")
    _move(reader, source, existing(source, spec), table, spec)


def _move(reader: Reader, source: StoredTable, old: Spec, target: StoredTable, new: Spec) -> None:
    part, location = source.partitions[old], default_partition(target, new).storage.location
    if part.storage.location != default_partition(
        source, old
    ).storage.location or reader.warehouse.files.below(location):
        raise unsupported("moving a partition from a LOCATION of its own, or to a folder that exists")
    reader.warehouse.files.move(source.partitions.pop(old).storage.location, location)
    target.partitions[new] = replace(part, storage=replace(part.storage, location=location))


def repair(reader: Reader) -> None:
    repairs = reader.accept("REPAIR")
    reader.expect("TABLE")
    table = reader.table()
    reader.accept("ADD PARTITIONS")
    if not reader.done:
        raise unsupported("MSCK with DROP, SYNC or a filter")
    root = table.storage.location
    form = re.compile("".join(f"/{re.escape(key.name)}=([^/%]+)" for key in table.keys) + "(?:/.*)?")
    known = [f"{part.storage.location}/" for part in table.partitions.values()]
    for folder in reader.warehouse.files.below(root) if repairs and table.keys else ():
        if folder == root or f"{folder}/".startswith(tuple(known)) or re.search("/[_.]", folder[len(root) :]):
            continue
        match = form.fullmatch(folder[len(root) :])
        spec = match.groups() if match else ()
        spelt = tuple(
            partition_text(partition_value(text, key.type), key.type)
            for text, key in zip(spec, table.keys, strict=False)
        )
        if not match or spec != spelt:
            raise unsupported(f"MSCK where the folder {folder} is not a plainly named partition")
        table.partitions.setdefault(spec, default_partition(table, spec))
