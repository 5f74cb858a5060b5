"""`textseg experiment`, at a size that only shows it runs."""

import json
import shutil

import numpy as np
import pytest
import torch

from support import rows
from textseg_app.cli import main
from textseg_training.experiments import running
from textseg_training.experiments.baselines import Baseline
from textseg_training.experiments.plan import read_plan
from textseg_training.experiments.results import compare
from textseg_training.fit import build_network
from textseg_training.preset import load_preset


def experiment(data, out, *settings):
    changes = [word for setting in settings for word in ("--set", setting)]
    return main(["experiment", str(data), "-o", str(out), "--size=small", "--seeds=2", *changes])


def shorten(monkeypatch, part, *names):
    plan = read_plan(part)
    plan.rows = [row for row in plan.rows if row.name in (*names, *plan.contrast)]
    monkeypatch.setattr(running, "read_plan", lambda _: plan)


def test_the_chest_experiment_runs_and_resumes(manifest, small, tmp_path, monkeypatch, capsys):
    shorten(monkeypatch, "cxr", "LViT", "U-Net++ on 10%", "Part 3")
    table = manifest.with_name("with-test.csv")
    table.write_text(manifest.read_text().removesuffix("val") + "test")
    settings = [*small, "samples_per_epoch=8", "batch_size=4"]
    assert experiment(table, tmp_path, *settings) == 0
    lines = rows(tmp_path / "table.csv")
    assert [(line["published"], bool(line["dice"])) for line in lines] == [
        ("89.78", True),
        ("84.92", False),
        ("84.14", True),
        ("89.81", True),
        ("77.06", True),
    ]
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["text_against_none"]["with_text"][0] == float(lines[0]["dice"])
    assert (tmp_path / "plot.png").stat().st_size > 5000

    shutil.rmtree(tmp_path / "runs" / "part-3-0")
    capsys.readouterr()
    assert experiment(table, tmp_path, *settings) == 0
    assert capsys.readouterr().err.count(", seed ") == 1
    assert rows(tmp_path / "table.csv") == lines
    assert experiment(table, tmp_path, *settings, "epochs=2") == 2


def test_the_brain_experiment_runs(phantoms, tiny_bert, tmp_path, monkeypatch):
    shorten(monkeypatch, "brain", "DynUNet", "Location only")
    assert experiment(phantoms, tmp_path, f"text.encoder={tiny_bert}", "samples_per_epoch=2") == 0
    assert all(0 <= float(line["core_per_case"]) <= 100 for line in rows(tmp_path / "table.csv"))


@pytest.mark.parametrize(("part", "shape"), [("cxr", (1, 64, 64)), ("brain", (4, 64, 64, 64))])
def test_every_row_is_valid_and_every_baseline_fits(part, shape, tiny_bert):
    plan = read_plan(part)
    for size in plan.sizes.values():
        for row in plan.rows:
            load_preset("paper", [*size.settings, *row.settings], part)
    size = plan.sizes["small"]
    offline = [f"text.encoder={tiny_bert}", *["pretrained=false"] * (part == "cxr")]
    guided = build_network(load_preset("paper", [*size.settings, *offline], part))
    image = torch.zeros(1, *shape)
    for name in {row.baseline for row in plan.rows} - {None}:
        with torch.no_grad():
            (logits,) = (
                Baseline(name, size, guided, image[0], len(plan.maps))
                .eval()
                .step("forward", [image])
            )
        assert logits.shape == (1, len(plan.maps), *shape[1:])


def test_the_parts_of_a_caption():
    caption = (
        "Bilateral pulmonary infection, two infected areas, all left lung and lower right lung."
    )
    parts = [running._part(row.text, caption) for row in read_plan("cxr").rows if row.text]
    assert ", ".join(parts) == caption
    assert parts[1].startswith("all left")


def test_only_a_real_gain_is_significant():
    rng, patients = np.random.default_rng(0), list("abcdefghijkl")

    def runs(hits):
        counts = np.tile([hits, 20, 20, 500], (4, len(patients), 1, 1))
        return list(counts + rng.integers(0, 9, counts.shape))

    better, alike = (compare(read_plan("cxr"), runs(n), runs(100), patients) for n in (200, 100))
    assert better["gain"] > 5
    assert max(better["p_over_seeds"], better["p_over_patients"]) < 0.01
    assert min(alike["p_over_seeds"], alike["p_over_patients"]) > 0.05
