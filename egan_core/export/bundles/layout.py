"""What a bundle holds, and how large it may be."""

import re
from typing import Literal

from pydantic import BaseModel

from egan_core.spec.findings import Entry
from egan_core.spec.runs import Run
from egan_core.spec.trials import TrialRecord

MAX_BYTES = 4_000_000_000  # Of all its files, unpacked.
MAX_DOCUMENT_BYTES = 500_000_000
MAX_FILES = 1000

MANIFEST, STEPS = "run.json", "steps.json"
MEMBER = re.compile(
    r"(run|steps)\.json|data/(facts|names|encoding)\.json|data/[a-z_]{1,20}(\.[a-z]{1,9})?\.npy"
    r"|weights/[a-z0-9-]{1,40}(\.outputs)?\.safetensors"
)


class Manifest(BaseModel):
    """`run` has the options, seed and split, and each of the `trials` its own seed.

    `versions` are those that were installed when the bundle was written.
    """

    format: Literal[1]
    versions: dict[str, str]
    command: str
    run: Run
    trials: list[TrialRecord]
    entries: list[Entry]
