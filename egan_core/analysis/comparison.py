"""The leaderboard of a comparison, its paired differences, and the verdict."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean, stdev, variance
from typing import TypeVar

import numpy as np
from scipy.special import stdtrit

from egan_core.spec.comparisons import AblateOptions, Method, PairedOptions
from egan_core.spec.findings import Difference, Entry, Standing

_Row = TypeVar("_Row", Method, Standing)


def spread(scores: Sequence[float]) -> float | None:
    """What follows every ±: the standard deviation, if there are two scores or more."""
    return stdev(scores) if len(scores) > 1 else None


def difference(
    pairs: Sequence[float], test_ratio: float, shared: float = 0, tested: float = math.inf
) -> Difference:
    """The mean of paired differences, with the 95% interval of Nadeau and Bengio (2003).

    Splits of one dataset overlap, so their scores agree more than independent ones would. The
    correction adds `test_ratio`, the tested items over the rest, to the usual 1 / n. Pairs that
    all have one test set add the variance that they share through it instead.

    Scores are counts, so a few pairs can tie by chance. But to lead by a share of the `tested`
    items, a method must disagree on at least that share, which sets a floor under the variance.
    """
    count, mean = len(pairs), fmean(pairs)
    if count < 2:
        return Difference(pairs=count, mean=mean)
    varies = max(variance(pairs), abs(mean) * (1 - abs(mean)) / tested)
    reach = stdtrit(count - 1, 0.975) * (varies * (1 / count + test_ratio) + shared) ** 0.5
    return Difference(pairs=count, mean=mean, low=mean - reach, high=mean + reach)


def _paired(
    ours: Sequence[Entry], theirs: Sequence[Entry], test_ratio: float, tested: float
) -> Difference | None:
    pairs = [(a, b) for a in ours for b in theirs if a.turn == b.turn]
    if not pairs:
        return None
    gaps = [(a.test or 0) - (b.test or 0) for a, b in pairs]
    if not pairs[0][0].jackknife:
        return difference(gaps, test_ratio, tested=tested)
    partial = np.mean([np.subtract(a.jackknife, b.jackknife) for a, b in pairs], 0)
    return difference(gaps, 0, (len(partial) - 1) * float(partial.var()))


def contender(rows: Sequence[_Row]) -> _Row | None:
    """The method that the others are set against. It is fixed before any result is in."""
    return next((row for row in rows if row.kind in ("search", "auto")), None)


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return fmean(known) if known else None


def standings(
    rows: Sequence[Method], entries: Sequence[Entry], test_ratio: float, tested: float = math.inf
) -> list[Standing]:
    """One for each row, in order. All `entries` must come from one run, and so from one dataset."""
    scored = {
        row.name: [e for e in entries if e.method == row.name and e.test is not None]
        for row in rows
    }
    first, found = contender(rows), []
    for row in rows:
        own, done = [entry for entry in entries if entry.method == row.name], scored[row.name]
        scores = [entry.test or 0 for entry in done]
        rival = scored[first.name] if first and first is not row else []
        best_first = sorted(done, key=lambda entry: -(entry.validation or 0))
        usual = Counter(entry.architecture for entry in best_first).most_common(1)
        errors = (entry.error for entry in own if entry.error)
        found.append(
            Standing(
                method=row.name,
                title=row.title,
                kind=row.kind,
                splits=len(done),
                architecture=usual[0][0] if usual else None,
                validation=_mean(entry.validation for entry in done),
                test=_mean(scores),
                test_std=spread(scores),
                parameters=round(_mean(entry.parameters for entry in done) or 0) or None,
                search_seconds=_mean(entry.search_seconds for entry in done),
                seconds=_mean(entry.seconds for entry in done),
                lead=_paired(rival, done, test_ratio, tested),
                error=f"Does not suit this dataset: {row.misfit}."
                if row.misfit
                else next(errors, None),
            )
        )
    return found


def preferred(rivals: Sequence[Standing]) -> Standing:
    """By validation. A rival with splits missing may owe its mean to the ones that it has."""
    return max(rivals, key=lambda each: (each.splits, each.validation or 0))


def verdict(results: Sequence[Standing], options: PairedOptions, unit: str) -> str | None:
    """One sentence on one contrast: the contender against the rival that validation prefers.

    `unit` says what the pairs are, splits or seeds. There is no verdict before the first pair.
    """
    first = contender(results)
    is_ablation = isinstance(options, AblateOptions)
    rivals = [
        each for each in results if each is not first and (is_ablation or each.kind == "baseline")
    ]
    if first is None or not rivals:
        return "There is no verdict: that takes a searcher and a baseline among the methods."
    if not (paired := [each for each in rivals if each.lead]):
        return f"There is no verdict: {first.title} failed." if first.error else None
    rival = preferred(paired)
    lead = rival.lead
    assert lead is not None
    ours, theirs = (f"“{each.title}”" if is_ablation else each.title for each in (first, rival))
    if len(rivals) > 1:
        theirs += f", the {'alternative' if is_ablation else 'baseline'} that validation prefers"
    points, is_ahead = f"{abs(100 * lead.mean):.1f} points", lead.mean >= 0
    stands = f"{ours} scores {points} {'above' if is_ahead else 'below'} {theirs}"
    if lead.low is None or lead.high is None:
        return f"No verdict from one {unit[:-1]}: {stands}."
    facts = (
        f"95% interval {100 * lead.low:+.1f} to {100 * lead.high:+.1f}, over {lead.pairs} {unit}"
    )
    if not lead.is_clear:
        return f"No clear difference: {stands}, which could be chance ({facts})."
    answer = "Searching helped" if is_ahead else "Searching did not help"
    return f"{'A clear difference' if is_ablation else answer}: {stands} ({facts})."
