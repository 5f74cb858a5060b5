"""An experiment's table, plot and significance test."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy import stats

from textseg.files import staged, write_json
from textseg.tables import write_table
from textseg_training.experiments.plan import Plan, Row
from textseg_training.metrics import Counts, Estimate, case_scores, mean_of, summarise

TABLE, PLOT, SUMMARY = "table.csv", "plot.png", "summary.json"


def write_results(
    plan: Plan,
    runs: Mapping[str, Sequence[NDArray]],
    patients: Sequence[str],
    facts: dict[str, Any],
    out: Path,
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """`runs` has each row's counts, seed by seed. The table shows the first seed."""
    table = [_line(plan, row, runs.get(row.name), patients) for row in plan.rows]
    write_table(out / TABLE, table)
    with staged(out / PLOT) as draft:
        _plot(plan, table).savefig(draft, dpi=90)
    with_text, without = (runs[name] for name in plan.contrast)
    contrast = compare(plan, with_text, without, patients)
    write_json(out / SUMMARY, {"paper": plan.paper, **facts, "text_against_none": contrast})
    return table, contrast


def compare(
    plan: Plan, with_text: Sequence[NDArray], without: Sequence[NDArray], patients: Sequence[str]
) -> dict[str, Any]:
    """Welch's test asks whether other seeds would agree, and Wilcoxon's whether other patients."""
    seeds = [[100 * _dice(plan, run, patients).value for run in r] for r in (with_text, without)]
    one, other = (np.mean([_case_dice(r) for r in runs], (0, 2)) for runs in (with_text, without))
    groups = np.unique(patients, return_inverse=True)[1]
    gains = np.bincount(groups, one - other) / np.bincount(groups)
    welch = stats.ttest_ind(*seeds, equal_var=False).pvalue
    return {
        "with_text": np.round(seeds[0], 2).tolist(),
        "without": np.round(seeds[1], 2).tolist(),
        "gain": round(float(np.mean(seeds[0]) - np.mean(seeds[1])), 2),
        "p_over_seeds": 1.0 if math.isnan(welch) else float(welch),
        "p_over_patients": float(stats.wilcoxon(gains).pvalue) if gains.any() else 1.0,
    }


def _case_dice(counts: NDArray) -> NDArray:
    return np.array([[case_scores(Counts(*one))["dice"] for one in case] for case in counts])


def _dice(plan: Plan, counts: NDArray, patients: Sequence[str]) -> Estimate:
    if plan.dice == "pooled":
        return summarise([Counts(*case) for case in counts.sum(axis=1)], patients)["pooled_dice"]
    return mean_of(_case_dice(counts).mean(axis=1), patients)


def _line(
    plan: Plan, row: Row, runs: Sequence[NDArray] | None, patients: Sequence[str]
) -> dict[str, Any]:
    line = {"group": row.group, "row": row.name, "published": row.published}
    if not runs:
        return line
    scores = dict(zip(("dice", "low", "high"), _dice(plan, runs[0], patients), strict=True))
    means = _case_dice(runs[0]).mean(axis=0)
    scores |= {f"{name}_per_case": mean for name, mean in zip(plan.maps, means, strict=True)}
    return line | {name: round(100 * float(score), 2) for name, score in scores.items()}


def _plot(plan: Plan, table: Sequence[dict[str, Any]]) -> Figure:
    figure = Figure(figsize=(7, 1.2 + 0.28 * len(table)), layout="constrained")
    axes, places = figure.subplots(), range(len(table))
    dice, low, high, published = (
        np.array([line.get(name, np.nan) for line in table])
        for name in ("dice", "low", "high", "published")
    )
    spread = np.abs([dice - low, high - dice])
    axes.errorbar(dice, places, xerr=spread, fmt="o", label="measured, with its 95% interval")
    axes.plot(published, places, "x", label="published")
    for place in places[1:]:
        if table[place]["group"] != table[place - 1]["group"]:
            axes.axhline(place - 0.5, color="0.85")
    axes.set_yticks(places, [line["row"] for line in table])
    axes.set(title=plan.paper, xlabel=f"Test Dice, {plan.dice} (%)")
    axes.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
