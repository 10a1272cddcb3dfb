"""The words by which people and programs name the columns of a graph's tables."""

import re

from egan_core.data.dataset import TEST, TRAIN, UNUSED, VALIDATION
from egan_core.data.importing.table import word

# The two ends of an edge, the most usual first. Each may be followed by "node" or "id".
_ENDS = (
    ("source", "target"),
    ("from", "to"),
    ("src", "(dst|dest|tgt|trg|target)"),
    ("start", "end"),
    ("(origin|source)", "(dest|destination)"),
    ("(node|id|vertex)(id)?[1a]", "(node|id|vertex)(id)?[2b]"),
    ("u", "v"),
    ("head", "tail"),
    ("citing", "cited"),
    ("sender", "(receiver|recipient)"),
)
_END = r"(node|id|nodeid)?{}(node|vertex)?(id)?"
_NEO4J_ID = re.compile(r".*:(id|start_id|end_id)(?:\((.*)\))?(\{.*\})?")

IDS = {"id", "nodeid", "node", "vertex", "vertexid", "nid"}
GRAPHS = {"graph", "graphid", "graphidx", "graphindex", "graphindicator", "graphname", "gid"}
CLASSES = {"class", "label", "labels", "y", "target", "classlabel", "classname", "graphlabel"}
MAYBE_CLASSES = {"category", "group", "community", "cluster", "club", "subject", "modularityclass"}
SPLITS = {
    **dict.fromkeys(("train", "training"), TRAIN),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), VALIDATION),
    **dict.fromkeys(("test", "testing"), TEST),
    **dict.fromkeys(("none", "unused", "unlabeled", "unlabelled", "predict", "na"), UNUSED),
}
MASKS = {"trainmask": TRAIN, "valmask": VALIDATION, "validmask": VALIDATION, "testmask": TEST}
MISSING = {"na", "n/a", "#n/a", "nan", "null", "none", "<na>", "?", "-", "–", "—", "\\n", "."}


def ends(columns: list[str]) -> tuple[str, str] | None:
    """The columns whose names say that they are the source and the target."""
    words = {word(m[1] if (m := _NEO4J_ID.fullmatch(c)) else c): c for c in columns[:500]}
    for pair in _ENDS:
        source, target = (
            [column for each, column in words.items() if re.fullmatch(_END.format(end), each)]
            for end in pair
        )
        if len(source) == len(target) == 1:
            return source[0], target[0]
    return None


def is_id(column: str) -> bool:
    return word(column) in IDS or bool((match := _NEO4J_ID.fullmatch(column)) and match[1] == "id")


def id_space(column: str) -> str | None:
    """Person, for Neo4j's `:ID(Person)`. Ids need only be unique within their space."""
    return match[2] if (match := _NEO4J_ID.fullmatch(column)) else None


def is_row_number(column: str) -> bool:
    """Whether this is the index that pandas and R write in front of a table."""
    return bool(re.fullmatch(r"column 1|unnamed: \d+|index|#", column))


def is_name(column: str) -> bool:
    """Whether the header suggests something that identifies a node."""
    endings = r"(^|[\W_])(id|key|uuid|idx|no|number|code|label|email|phone|url)$|name$"
    return is_id(column) or bool(re.search(rf"{endings}|^unnamed: |^index$", column))


def is_known(column: str) -> bool:
    return is_id(column) or word(column) in GRAPHS | CLASSES | MAYBE_CLASSES | {"name", "weight"}
