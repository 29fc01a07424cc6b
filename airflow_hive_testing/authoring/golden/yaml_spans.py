"""Where a list and its items stand in a YAML file's text, and the comments among them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import yaml

from airflow_hive_testing.errors import InputError
from airflow_hive_testing.files.yaml_tree import YamlList

COMMENT = re.compile(r"[ \t]*#[^\r\n]*")


@dataclass
class Span:
    """`kind` is `list`, `map` or `text`. A mapping's children are its keys and values in turn."""

    kind: str
    start: int
    end: int
    place: tuple[int, int]
    in_flow: bool
    is_flow: bool = False
    value: str = ""
    children: list[Span] = field(default_factory=list)

    def descendants(self) -> Iterator[Span]:
        yield self
        for child in self.children:
            yield from child.descendants()

    def comments(self, text: str) -> list[str]:
        """Outside scalars, a `#` can only start one."""
        edges = [(own.start, own.end) for own in self.descendants() if own.kind == "text"]
        gaps = pairwise([(0, self.start), *edges, (self.end, 0)])
        return [found.strip() for (_, start), (end, _) in gaps for found in COMMENT.findall(text, start, end)]


def span_of(rows: YamlList, text: str) -> Span:
    # The loader in C counts offsets in its own way.
    events = yaml.parse(text, Loader=yaml.BaseLoader)
    documents = [_span(event, events, text, False) for event in events if isinstance(event, yaml.NodeEvent)]
    for span in (span for document in documents for span in document.descendants()):
        if span.kind == "list" and span.place == (rows.location.line, rows.column):
            return span
    raise InputError("The file has changed since the case ran.", rows.location)


def _span(event: Any, events: Iterator[Any], text: str, in_flow: bool) -> Span:
    mark = event.start_mark
    span = Span("text", mark.index, event.end_mark.index, (mark.line + 1, mark.column), in_flow)
    if isinstance(event, yaml.CollectionStartEvent):
        span.kind = "list" if isinstance(event, yaml.SequenceStartEvent) else "map"
        span.is_flow = bool(event.flow_style)
        child: Any = next(events)
        while type(child) not in (yaml.SequenceEndEvent, yaml.MappingEndEvent):
            span.children.append(_span(child, events, text, span.is_flow))
            child = next(events)
        # In `[a: 1]`, the mapping has no brackets of its own.
        has_closer = child.end_mark.index > child.start_mark.index and span.is_flow
        span.end = child.end_mark.index if has_closer else span.children[-1].end
    else:
        span.value = getattr(event, "value", "")
        span.end = span.start + len(text[span.start : span.end].rstrip("\r\n "))
    return span
