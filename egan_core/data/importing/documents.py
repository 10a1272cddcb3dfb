"""GraphML, GEXF, GML and node-link JSON, as a table of nodes and a table of edges.

networkx reads these too, but it merges repeated nodes and invents missing ones without a word,
and it rejects old namespaces, repeated edges and accents that real files have.
"""

import html
import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import pandas as pd
from defusedxml import ElementTree

from egan_core.data.importing.encoding import key
from egan_core.data.importing.table import Table, from_frame, from_records
from egan_core.spec.errors import UserError

Record = dict[str, Any]

_GML_TOKEN = re.compile(r'"[^"]*"|#.*|[][]|[^][\s"]+|"')
_DRAWING = {"graphics", "LabelGraphics"}
_NESTED = ("data", "attributes", "properties")


def tables(name: str, nodes: list[Record], edges: list[Record], directed: bool) -> list[Table]:
    if not nodes or not edges:
        lacking = "edges" if nodes else "nodes"
        raise UserError(f"{name} has no {lacking}. Export the graph with its nodes and its edges.")
    return [
        from_records(nodes, name, "nodes"),
        from_records(edges, name, "edges", directed=directed),
    ]


def record(own: Record, attributes: Record) -> Record:
    """`own` holds the id or the ends. An attribute of the same name makes way."""
    clashing = {name for name in attributes if key(name) in own}
    return own | {
        f"{name} attribute" if name in clashing else str(name): value
        for name, value in attributes.items()
    }


def xml(name: str, content: str) -> list[Table]:
    root = ElementTree.fromstring(content.lstrip())
    kind = root.tag.rpartition("}")[2]
    if kind not in ("graphml", "gexf"):
        raise UserError(f"{name} is XML, but not GraphML or GEXF. Export the graph as one of them.")
    if len(root.findall("{*}graph")) > 1:
        raise UserError(f"{name} holds several graphs. Import tables with a graph id column.")
    records = _graphml if kind == "graphml" else _gexf
    nodes, edges = (
        [record({end: each.get(end) for end in own}, found) for each, found in records(root, tag)]
        for tag, own in [("node", ["id"]), ("edge", ["source", "target"])]
    )
    defaults = (
        (graph.get("edgedefault"), graph.get("defaultedgetype"))
        for graph in root.findall("{*}graph")
    )
    return tables(name, nodes, edges, any("directed" in each for each in defaults))


def _declared(elements: list[Element], title: str) -> tuple[dict[Any, str], Record]:
    """The name of each attribute by its id, and the default values by name."""
    names = {each.get("id"): each.get(title) or each.get("id", "") for each in elements}
    defaults = {names[each.get("id")]: each.findtext("{*}default") for each in elements}
    return names, {name: value for name, value in defaults.items() if value is not None}


def _graphml(root: Element, tag: str) -> Iterator[tuple[Element, Record]]:
    declared = [each for each in root.findall("{*}key") if each.get("for", "all") in (tag, "all")]
    names, defaults = _declared(declared, "attr.name")
    for element in root.iterfind(f".//{{*}}{tag}"):
        values = {
            names.get(data.get("key"), data.get("key", "")): data.text
            for data in element.iterfind("{*}data")
            if not len(data)  # yEd keeps its drawing in elements of its own.
        }
        neo4j = {"labels": element.get("labels")} if "labels" in element.attrib else {}
        yield element, defaults | neo4j | values


def _gexf(root: Element, tag: str) -> Iterator[tuple[Element, Record]]:
    declared = root.findall(f".//{{*}}attributes[@class='{tag}']/{{*}}attribute")
    names, defaults = _declared(declared, "title")
    for element in root.iterfind(f".//{{*}}{tag}"):
        values = {
            names.get(which := each.get("for") or each.get("id", ""), which): each.get("value")
            for each in element.iterfind("{*}attvalues/{*}attvalue")
        }
        own = {name: element.get(name) for name in ("label", "weight") if name in element.attrib}
        if "label" in map(key, values):
            own.pop("label", None)
        yield element, own | defaults | values


def gml(name: str, content: str) -> list[Table]:
    tokens = (token for token in _GML_TOKEN.findall(content) if not token.startswith("#"))
    graph = dict(_gml_pairs(tokens, nested=False)).get("graph")
    if not isinstance(graph, list):
        raise UserError(f"{name} has no graph [ ... ] block. Export it again as GML.")
    nodes, edges = (
        [_gml_record(value) for tag, value in graph if tag == wanted] for wanted in ("node", "edge")
    )
    return tables(name, nodes, edges, ("directed", "1") in graph)


def _gml_pairs(tokens: Iterator[str], nested: bool = True) -> list[tuple[str, Any]]:
    pairs: list[tuple[str, Any]] = []
    for tag in tokens:
        if tag == "]" and nested:
            return pairs
        value = next(tokens, "]")
        if value in ("]", '"') or not re.fullmatch(r"\w[\w.-]*", tag):
            raise ValueError(f"expected a name and its value, but found {tag} {value}")
        pairs.append((tag, _gml_pairs(tokens) if value == "[" else html.unescape(value.strip('"'))))
    if nested:
        raise ValueError("it ends before the last [ is closed")
    return pairs


def _gml_record(pairs: list[tuple[str, Any]]) -> Record:
    """A name that is repeated holds a list."""
    values: dict[str, list[str]] = {}
    for tag, value in pairs:
        if tag not in _DRAWING:
            values.setdefault(tag, []).append(str(value))
    return {tag: ";".join(each) for tag, each in values.items()}


def node_link(name: str, content: str) -> list[Table]:
    """The JSON of networkx, D3, Cytoscape and graphology, or a plain list of rows."""
    document = json.loads(content)
    if isinstance(document, list):
        return [from_frame(pd.DataFrame(list(map(_flat, document)), dtype=object), name)]
    graph = next(
        (document[at] for at in ("elements", "graph") if "nodes" in document.get(at, ())), document
    )
    links = graph.get("links", graph.get("edges"))
    if not isinstance(graph.get("nodes"), list) or not isinstance(links, list):
        raise UserError(f'{name} lacks the lists "nodes" and "links". Save it as node-link JSON.')
    nodes, edges = list(map(_flat, graph["nodes"])), list(map(_flat, links))
    return tables(name, nodes, edges, document.get("directed") is True)


def _flat(item: Any) -> Record:
    if isinstance(item, list):
        return dict(zip(("source", "target", "weight"), item, strict=False))
    if not isinstance(item, dict):
        return {"id": item}
    flat = {name: value for name, value in item.items() if name not in _NESTED}
    for name in _NESTED:
        if name in item:
            flat = (item[name] if isinstance(item[name], dict) else {name: item[name]}) | flat
    return flat
