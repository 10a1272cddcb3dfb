"""Numbers as people read them, the same on the pages and the command line."""

from egan_core.spec.findings import Difference
from egan_core.spec.options import Hyperparameters

TABLE_FORMATS = {".csv": "CSV", ".md": "Markdown", ".tex": "LaTeX"}


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def size(count: int) -> str:
    return f"{count / 1e6:.0f} MB" if count < 1e9 else f"{count / 1e9:.1f} GB"


def percent(score: float | None, spread: float | None = None) -> str:
    if score is None:
        return "–"
    return f"{score:.1%}" if spread is None else f"{100 * score:.1f} ± {spread:.1%}"


def points(difference: Difference | None) -> str:
    """A difference of scores in percentage points, with its interval."""
    if difference is None:
        return "–"
    if difference.low is None or difference.high is None:
        return f"{100 * difference.mean:+.1f}"
    low, high = 100 * difference.low, 100 * difference.high
    return f"{100 * difference.mean:+.1f} ({low:+.1f} to {high:+.1f})"


def settings(chosen: Hyperparameters, architecture: str | None) -> str:
    if str(architecture).startswith("design"):  # It sets the others itself.
        return f"a parameter budget of width {chosen.hidden}, L2 {chosen.weight_decay:g}"
    return (
        f"width {chosen.hidden}, learning rate {chosen.learning_rate:g}, "
        f"L2 {chosen.weight_decay:g}, dropout {chosen.dropout:g}, {chosen.activation.upper()}"
    ) + (f", feature dropout {chosen.feature_dropout:g}" if chosen.feature_dropout else "")
