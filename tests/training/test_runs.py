"""`textseg train` and `textseg evaluate`, end to end."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from PIL import Image

import textseg
from support import rows, train_command
from textseg.networks.text import TextEncoder
from textseg_app.cli import main
from textseg_training.fit import build_network
from textseg_training.preset import load_preset


def test_training_survives_a_kill_and_learns(manifest, small, film_png, reference, tmp_path):
    settings = [*small, "epochs=24", "batch_size=3", "samples_per_epoch=18"]
    command = train_command(manifest, tmp_path, settings)
    process = subprocess.Popen([sys.executable, "-m", "textseg_app", *command])
    while not (tmp_path / "last.ckpt").exists() and process.poll() is None:
        time.sleep(0.05)
    process.kill()
    process.wait()
    before = rows(tmp_path / "curves.csv")
    assert 0 < len(before) < 24
    saved = (tmp_path / "last.ckpt").read_bytes()

    assert main([*command, "--set", "epochs=25"]) == 2
    assert (tmp_path / "last.ckpt").read_bytes() == saved
    # A run that was begun before these settings existed goes on too.
    record = json.loads((tmp_path / "run.json").read_text())
    for name in ("optimiser", "fixed_norms", "keep", "refit", "samples_per_case"):
        del record["preset"][name]
    (tmp_path / "run.json").write_text(json.dumps(record))
    assert main(command) == 0
    after = rows(tmp_path / "curves.csv")
    assert [int(row["epoch"]) for row in after] == list(range(1, 25))
    assert after[0] == before[0]
    assert float(after[-1]["val_loss"]) < 0.7 * float(after[0]["val_loss"])

    result = textseg.load(tmp_path / "model").segment(film_png, "Right lung opacity.")
    assert [(s.label, s.share_of_lung) for s in result.segments] == [(1, None)]
    assert (result.mask[reference.mask == 1] == 1).mean() > 0.5


def test_the_paper_preset_trains_with_a_frozen_encoder_and_serves(
    manifest, small, film_png, tmp_path
):
    settings = [*small, "epochs=1", "freeze=encoder"]
    assert main(train_command(manifest, tmp_path, settings, "paper")) == 0
    model = textseg.load(tmp_path / "model")
    assert model.segment(film_png, "Left lung opacity").prompt == "Left lung opacity"

    start = build_network(load_preset("paper", settings)).half().state_dict()
    changed = {
        name.split(".")[0]
        for name, tensor in model.engine.stored.build().half().state_dict().items()
        if not torch.equal(tensor, start[name])
    }
    assert changed == {"stages", "head"}


@pytest.mark.parametrize("stages", [0, 1, 3])
def test_the_paper_network_hears_text_only_in_guided_stages(stages, small):
    network = build_network(load_preset("paper", [*small[:2], f"network.guided_stages={stages}"]))
    guides = [stage.guide for stage in network.stages if stage.guide]
    shapes = [(*guide.image_positions.shape, len(guide.text_positions)) for guide in guides]
    assert shapes == [(49, 768, 24), (196, 384, 12), (784, 192, 9)][:stages]

    image = torch.randn(1, 1, 224, 224).expand(2, -1, -1, -1)
    with torch.no_grad():
        logits = network.eval()(image, *network.text.tokenize(["left lung", "right upper zone"]))
    assert logits.guided.shape == (2, 1, 224, 224)
    assert torch.allclose(*logits.guided, atol=1e-5) == (stages == 0)


def test_a_run_can_start_from_the_shipped_model(model, manifest, tmp_path, capsys):
    start = build_network(load_preset("compact", ["start_from=cxr"]))
    assert torch.equal(start.head.weight, model.engine.stored.build().head.weight)
    changes = ["start_from=cxr", "pretrained=false", "afresh=[head]"]
    partly = build_network(load_preset("compact", changes))
    assert not torch.equal(partly.head.weight, start.head.weight)
    assert torch.equal(partly.narrow[0].weight, start.narrow[0].weight)
    assert main(train_command(manifest, tmp_path, ["start_from=cxr"], "paper")) == 2
    assert "not this preset's network" in capsys.readouterr().err


def test_an_encoder_with_custom_code_loads_without_running_it(tiny_bert, tmp_path):
    folder = shutil.copytree(tiny_bert, tmp_path / "cxr-bert")
    (folder / "custom.py").write_text("raise SystemExit('The custom code ran')")
    own = {"AutoConfig": "custom.Config", "AutoModel": "custom.Model"}
    for name, changes in [
        ("config.json", {"model_type": "cxr-bert", "auto_map": own}),
        ("tokenizer_config.json", {"auto_map": {"AutoTokenizer": ["custom.Tokenizer", None]}}),
    ]:
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | changes))
    plain, custom = (TextEncoder.pretrained(str(f), 8).eval() for f in (tiny_bert, folder))
    assert torch.equal(*(encoder(*encoder.tokenize(["left lung"])) for encoder in (plain, custom)))


def test_a_mistyped_setting_is_named(manifest, tmp_path, capsys):
    assert main(train_command(manifest, tmp_path, ["epoch=3"])) == 2
    assert "epoch: Extra inputs" in capsys.readouterr().err


def test_evaluation(model, film, film_png, tmp_path):
    right = model.segment(film_png, "Right lung opacity.").mask
    Image.fromarray(right).save(tmp_path / "right.png")
    Image.fromarray(film).save(tmp_path / "=film.png")
    Image.fromarray(np.zeros_like(film)).save(tmp_path / "blank.png")
    (tmp_path / "cases.csv").write_text(
        "image,mask,text\n=film.png,right.png,Right lung opacity.\n"
        "=film.png,right.png,Left lung opacity.\nblank.png,right.png,\n"
    )
    assert main(["evaluate", str(tmp_path / "cases.csv"), "-o", str(tmp_path)]) == 2
    assert main(["evaluate", str(tmp_path / "cases.csv"), "-o", str(tmp_path / "out")]) == 0

    table = rows(tmp_path / "out" / "cases.csv")
    assert [(row["image"], float(row["dice"]), row["warnings"]) for row in table] == [
        ("'=film.png", 1, "unreported"),
        ("'=film.png", 0, "unreported"),
        ("blank.png", 0, ""),
    ]
    assert "No lungs" in table[2]["refusal"]
    summary = json.loads((tmp_path / "out" / "summary.json").read_text())
    assert summary["scores"]["per_image_dice"]["value"] == pytest.approx(1 / 3)
    assert summary["refused"] == 1
    assert np.asarray(Image.open(tmp_path / "out" / "sheet.png")).std() > 20
