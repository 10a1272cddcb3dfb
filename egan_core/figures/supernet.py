"""What `assets/supernet.js` draws: a space as a chain of fans, and a search as frames."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

from egan_core.figures import theme
from egan_core.spec.models import parse_model
from egan_core.spec.names import label
from egan_core.spec.space import SETTINGS, SearchSpace
from egan_core.spec.trials import SearchTrial, Step, TrialRecord


def _layout(trial: SearchTrial) -> dict[str, Any]:
    slots, space = trial.space.slots, trial.space
    skips = [i for i, slot in enumerate(slots) if slot.name.lower().startswith(("skip", "input"))]
    others = [i for i, slot in enumerate(slots) if slot.name in SETTINGS]
    is_idle = {"Layer aggregator": ("none",), "Readout": ("sum",)}
    fans = [
        i
        for i, slot in enumerate(slots)
        if i not in (*skips, *others) and is_idle.get(slot.name) != slot.choices
    ]
    named = isinstance(space, SearchSpace)
    inner = (f"h{i}" if named and i <= space.layers else "" for i in range(1, len(fans)))
    starts = {i: int(slots[i].name[5:]) if slots[i].name[0] == "S" else 0 for i in skips}
    return {
        "slots": [
            {
                "name": slot.name,
                "labels": list(map(label, slot.choices)),
                "colours": list(map(theme.colour, slot.choices)),
            }
            for slot in slots
        ],
        "nodes": ["in", *inner, "out"],
        "fans": fans,
        "skips": [
            {"slot": i, "from": start, "to": space.layers}
            for i, start in sorted(starts.items(), key=lambda each: each[1])
            if "identity" in slots[i].choices
        ],
        "others": others,
    }


def picture(record: TrialRecord, steps: Sequence[Step], metric: str) -> dict[str, Any]:
    """A finished search gets a last frame in which only its derived architecture is left."""
    trial = record.trial
    assert isinstance(trial, SearchTrial)
    slots = trial.space.slots
    spans = list(pairwise(accumulate((len(slot.choices) for slot in slots), initial=0)))

    @cache
    def picks(text: str) -> list[int | None]:
        made = getattr(parse_model(text), "choices", {})
        return [
            s.choices.index(made[s.name]) if made.get(s.name) in s.choices else None for s in slots
        ]

    frames: list[dict[str, Any]] = [
        {
            "epoch": step.epoch,
            "alpha": [[round(share, 3) for share in step.alpha[a:b]] for a, b in spans],
            "sampled": step.sampled and picks(step.sampled),
            "temperature": step.temperature,
            "validation": round(step.validation, 4),
        }
        for step in steps
        if step.alpha
    ]
    if record.outcome:
        chosen = zip(slots, picks(record.outcome.architecture), strict=True)
        alpha = [[int(i == pick) for i in range(len(slot.choices))] for slot, pick in chosen]
        frames.append(frames[-1] | {"alpha": alpha, "sampled": None, "isDerived": True})
    facts = {"key": record.key, "isLive": record.outcome is None, "metric": label(metric)}
    return _layout(trial) | facts | {"frames": frames, "warmup": trial.options.warmup_epochs}
