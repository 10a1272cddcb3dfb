"""A comparison's results as a table to read, and as a file to take away."""

import re

import pandas as pd

from egan_core.analysis.comparison import contender
from egan_core.analysis.paper import reported
from egan_core.spec.findings import Standing
from egan_core.spec.names import label
from egan_core.spec.runs import Run
from egan_core.spec.studies import STUDIES
from egan_core.spec.text import duration, percent, points

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"±": r"$\pm$", "–": "--", "<": "$<$", ">": "$>$", "|": "$|$"}


def ranked(run: Run) -> list[Standing]:
    """A comparison's rows by validation score, and an ablation's in their own order."""
    if run.kind == "ablate":
        is_depth = run.options["ablation"] == "depth"
        return sorted(run.results, key=lambda row: int(row.method[4:]) if is_depth else 0)
    return sorted(run.results, key=lambda row: -(row.validation or -1))


def _paper(run: Run, row: Standing) -> float | None:
    """The paper's figure, unless the run has changed what that is a figure of."""
    usual = {"space": "paper", "layers": 3, "strategy": "egan"}
    is_alike = usual.items() <= run.options.items() and run.options["split"] != "public"
    metric = "micro_f1" if run.dataset in ("PPI", "Reddit") else "accuracy"
    return reported(run.dataset, row.method) if is_alike and run.metric == metric else None


def _study_row(run: Run, row: Standing) -> dict[str, str]:
    if run.kind == "designs":
        facts = {"Value": row.title, "Mean rank": f"{row.rank:.2f}", "Setups": str(row.splits)}
        return {"Dimension": row.kind} | facts
    tau = "–" if row.tau is None else f"{row.tau:.2f}"
    if run.kind == "similarity":
        alike = {"Task": row.title, "Most like": row.like or "–", "Kendall's tau": tau}
        return alike | {"Best validation": percent(row.validation), "With": str(row.architecture)}
    return {
        "From": row.method,
        "Why": row.kind,
        "Kendall's tau": tau,
        "Validation": percent(row.validation),
        f"Test {label(run.metric)}, over seeds": percent(row.test, row.test_std),
        "Design": str(row.architecture),
    }


def leaderboard(run: Run) -> pd.DataFrame:
    """Every cell is text. Columns that would be empty are left out."""
    if run.kind in STUDIES:
        return pd.DataFrame(_study_row(run, row) for row in run.results)
    first, unit = contender(run.results), "Seeds" if run.over_seeds else "Splits"
    table = pd.DataFrame(
        {
            "Method": row.title,
            f"Test {label(run.metric)}": percent(row.test, row.test_std),
            "Validation": percent(row.validation),
            "The paper's test": percent(_paper(run, row)),
            f"Lead of {first.title if first else ''} (95% interval)": points(row.lead),
            "Parameters": f"{row.parameters:,}" if row.parameters else "–",
            "Search cost": duration(row.search_seconds) if row.search_seconds else "–",
            "Whole cost": duration(row.seconds) if row.seconds else "–",
            unit: str(row.splits),
            "Usual architecture": row.architecture or "–",
            "Problem": row.error or "–",
        }
        for row in ranked(run)
    )
    return table.loc[:, (table != "–").any()]


def _numbers(run: Run) -> pd.DataFrame:
    return (
        pd.DataFrame(
            row.model_dump(exclude={"lead", "title"})
            | {f"lead_{name}": getattr(row.lead, name, None) for name in ("mean", "low", "high")}
            | {"paper_test": _paper(run, row)}
            for row in ranked(run)
        )
        .astype({"parameters": "Int64"})
        .dropna(axis=1, how="all")
    )


def _latex(text: str) -> str:
    return re.sub(r"[\\~^±–<>|&%$#_{}]", lambda found: _LATEX.get(found[0], f"\\{found[0]}"), text)


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|]", r"\\\g<0>", text)


def markdown(table: pd.DataFrame) -> str:
    header, *lines = (f"| {' | '.join(row)} |" for row in [list(table), *table.to_numpy()])
    return "\n".join([header, "|" + "---|" * table.shape[1], *lines, ""])


def as_file(run: Run, suffix: str) -> str:
    """The table in one of the `TABLE_FORMATS`. CSV holds plain numbers, to compute with."""
    if suffix == ".csv":  # A task may be named as a formula starts.
        safe = _numbers(run).replace(r"^([=+@-])", r"'\1", regex=True)
        return safe.to_csv(index=False, lineterminator="\n")
    table = leaderboard(run)
    if suffix == ".md":
        return markdown(table.map(_escaped).rename(columns=_escaped))
    rows = [list(table), *table.to_numpy().tolist()]
    header, *lines = (" & ".join(map(_latex, row)) + r" \\" for row in rows)
    opening = rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}"
    return "\n".join(
        [opening, r"\hline", header, r"\hline", *lines, r"\hline", r"\end{tabular}", ""]
    )
