"""An architecture's DAG as an SVG file, for papers and slides."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import networkx as nx

from egan_core.figures import theme
from egan_core.figures.dag import dag
from egan_core.spec.models import Model
from egan_core.spec.names import label

_GAP, _LANE, _LINE = 28, 14, 16  # Pixels between steps, between skips, and between lines of text.
_LEFT, _WIDTH = 130, 150  # Of a box.


def dag_svg(architecture: Model, pools_graphs: bool = False) -> str:
    graph = dag(architecture, pools_graphs)
    half, y, bottom = {}, {}, 0
    for slot in nx.topological_sort(graph):
        half[slot] = 15 + _LINE * len(graph.nodes[slot]["details"]) // 2
        y[slot] = bottom + _GAP // 2 + half[slot]
        bottom = y[slot] + half[slot] + _GAP // 2
    skips = sorted((e for e in graph.edges if graph.edges[e]["skip"]), key=lambda e: -y[e[0]])
    middle, right = _LEFT + _WIDTH // 2, _LEFT + _WIDTH
    width = right + _LANE * (len(skips) + 3)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(svg, width=width, height=bottom, viewBox=f"0 0 {width} {bottom}", text_anchor="middle")
    _set(svg, font_family="Helvetica, Arial, sans-serif", font_size=13)
    _add(svg, "title").text = str(architecture)
    head = _add(_add(svg, "defs"), "marker", id="head", orient="auto", refX=6, refY=3)
    _add(_set(head, markerWidth=6, markerHeight=6), "path", d="M0 0L6 3L0 6z", fill=theme.GREY)
    for start, end in graph.edges:
        if (start, end) in skips:
            lane = right + _LANE * (skips.index((start, end)) + 2)
            route = f"M{right} {y[start]}H{lane}V{y[end]}H{right}"
        else:
            route = f"M{middle} {y[start] + half[start]}V{y[end] - half[end]}"
        line = _add(svg, "path", d=route, fill="none", stroke=theme.GREY, stroke_width=1.5)
        _set(line, marker_end="url(#head)")
    for slot, step in graph.nodes(data=True):
        fill, top = theme.colour(step["choice"]), y[slot] - half[slot]
        _add(svg, "rect", x=_LEFT, y=top, width=_WIDTH, height=2 * half[slot], rx=5, fill=fill)
        for i, words in enumerate([label(step["choice"]), *step["details"]]):
            text = _add(svg, "text", x=middle, y=top + 20 + _LINE * i, fill=theme.ink(fill))
            _set(text, font_weight="normal" if i else "bold").text = words
        _add(
            svg, "text", x=_LEFT - 12, y=y[slot] + 5, text_anchor="end", fill="#555b64"
        ).text = slot
    return tostring(svg, "unicode")


def _set(element: Element, **attributes: Any) -> Element:
    element.attrib |= {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    return element


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return _set(SubElement(parent, tag), **attributes)
