"""An architecture's DAG as an SVG file, for papers and slides."""

from typing import Any
from xml.etree.ElementTree import Element, SubElement, tostring

import networkx as nx

from egan_core.figures import theme
from egan_core.figures.dag import dag
from egan_core.spec.names import label
from egan_core.spec.space import Architecture

_ROW, _LANE = 58, 14  # Pixels from one step to the next, and from one skip to the next.
_LEFT, _WIDTH, _HEIGHT = 130, 150, 30  # Of a box.


def dag_svg(architecture: Architecture, pools_graphs: bool = False) -> str:
    graph = dag(architecture, pools_graphs)
    if architecture.input_skip:
        graph.add_edge("Input", "Layer aggregator", skip=True)
    y = {slot: _HEIGHT + _ROW * i for i, slot in enumerate(nx.topological_sort(graph))}
    skips = sorted((e for e in graph.edges if graph.edges[e]["skip"]), key=lambda e: -y[e[0]])
    extras = {"residual": architecture.residual, "norm": architecture.norm}
    captions = [f"Each layer's {name}: {kind}" for name, kind in extras.items() if kind != "none"]
    middle, right, bottom = _LEFT + _WIDTH // 2, _LEFT + _WIDTH, max(y.values()) + _HEIGHT
    width, height = right + _LANE * (len(skips) + 3), bottom + 20 * len(captions)

    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img")
    _set(svg, width=width, height=height, viewBox=f"0 0 {width} {height}")
    _set(svg, font_family="Helvetica, Arial, sans-serif", font_size=13)
    _add(svg, "title").text = str(architecture)
    head = _add(_add(svg, "defs"), "marker", id="head", orient="auto", refX=6, refY=3)
    _add(_set(head, markerWidth=6, markerHeight=6), "path", d="M0 0L6 3L0 6z", fill=theme.GREY)
    for start, end in graph.edges:
        if (start, end) in skips:
            lane = right + _LANE * (skips.index((start, end)) + 2)
            route = f"M{right} {y[start]}H{lane}V{y[end]}H{right}"
        else:
            route = f"M{middle} {y[start] + _HEIGHT // 2}V{y[end] - _HEIGHT // 2}"
        line = _add(svg, "path", d=route, fill="none", stroke=theme.GREY, stroke_width=1.5)
        _set(line, marker_end="url(#head)")
    for slot, choice in graph.nodes(data="choice"):
        fill, top, baseline = theme.colour(choice), y[slot] - _HEIGHT // 2, y[slot] + 5
        _add(svg, "rect", x=_LEFT, y=top, width=_WIDTH, height=_HEIGHT, rx=5, fill=fill)
        name = _add(svg, "text", x=middle, y=baseline, text_anchor="middle", font_weight="bold")
        _set(name, fill=theme.ink(fill)).text = label(choice)
        _add(svg, "text", x=_LEFT - 12, y=baseline, text_anchor="end", fill="#555b64").text = slot
    for i, caption in enumerate(captions):
        place = {"x": middle, "y": bottom + 10 + 20 * i, "text_anchor": "middle"}
        _add(svg, "text", **place, fill="#555b64").text = caption
    return tostring(svg, "unicode")


def _set(element: Element, **attributes: Any) -> Element:
    element.attrib |= {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    return element


def _add(parent: Element, tag: str, **attributes: Any) -> Element:
    return _set(SubElement(parent, tag), **attributes)
