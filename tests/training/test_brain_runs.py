"""Brain data sets, samples, both presets, and scores."""

import csv

import numpy as np
import pytest
import torch

import textseg
from textseg.brain.atlas import CELLS, cells_at
from textseg.brain.framing import ATLAS_RADIUS
from textseg.brain.labels import BRAIN
from textseg.brain.masks import read_labels
from textseg.networks.backbones import SwinBackbone
from textseg.volume import Volume
from textseg_app.cli import main
from textseg_training.brain import samples
from textseg_training.brain.exam import hausdorff95
from textseg_training.brain.objective import brain_loss
from textseg_training.brain.swin import load_swin_weights
from textseg_training.datasets import read_cases
from textseg_training.evaluate import evaluate
from textseg_training.fit import build_network, course_for
from textseg_training.preset import load_preset
from volumes import NAMES, dice, phantom, write_nifti


def test_the_owners_layout_and_a_manifest(phantoms):
    cases = read_cases([phantoms])
    assert [case.split for case in cases] == ["train", "train", "train", "val", "test"]
    assert [case.text for case in cases[:2]] == ["Right mass.", ""]
    files = [f"Data/{NAMES[0]}/{NAMES[0]}_{end}.nii.gz" for end in ("t1ce", "flair", "seg")]
    (phantoms / "own.csv").write_text(f"T1c;FLAIR;T2;Mask\n{files[0]};{files[1]};;{files[2]}\n")
    assert list(read_cases([phantoms / "own.csv"])[0].images) == ["t1ce", "flair"]


def test_a_flip_also_flips_the_text(phantoms, brain_model, monkeypatch):
    monkeypatch.setattr(samples, "_draw_places", lambda scan, rng: scan.places)
    course = course_for(load_preset("compact", ["patch_size=48"], "brain"))
    scan = course.load(read_cases([phantoms])[1])
    assert scan.text.startswith("The lesion is in the right frontal")  # a draft
    patches = course.samples([scan], brain_model.engine.stored.build(), train=True)
    seen = set()
    for sample in (patches[draw] for draw in range(25)):
        marked = sample["truth"][0].nonzero().flip(1)
        if len(marked):
            centre = (2 * marked.float().mean(0) + 1) / 48 - 1
            point = sample["position"] @ torch.cat([centre, torch.ones(1)]) * ATLAS_RADIUS
            side = CELLS[cells_at(point.numpy()[:, None])[0]].side
            phrases = [BRAIN.phrases[i - 1] for i in sample["ids"][sample["attended"]][2:]]
            assert {phrase.split()[0] for phrase in phrases} == {side}
            seen.add(side)
    assert seen == {"left", "right"}


def test_the_smallest_patch_gets_sound_gradients_in_bfloat16(phantoms, brain_model):
    course = course_for(load_preset("compact", ["patch_size=32"], "brain"))
    network = brain_model.engine.stored.build()
    patches = course.samples([course.load(read_cases([phantoms])[1])], network, train=True)
    batch = torch.utils.data.default_collate([patches[0], patches[1]])
    thin = []
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv3d):
            layer.register_forward_hook(
                lambda _, given, out: thin.append(out.dtype) if given[0].shape[2] == 2 else None
            )
    with torch.autocast("cpu", torch.bfloat16):
        loss = course.step(network, batch).loss
    loss.backward()
    assert set(thin) == {torch.float32}  # the fault itself shows only now and then
    assert all(w.grad.isfinite().all() for w in network.parameters() if w.grad is not None)


def test_the_compact_preset_trains_and_is_scored(phantoms, tmp_path, capsys):
    settings = ["start_from=brain", "epochs=2", "samples_per_case=4", "patch_size=48", "refit=true"]
    arguments = [word for setting in settings for word in ("--set", setting)]
    assert main(["train", str(phantoms), "-o", str(tmp_path), *arguments]) == 0
    model = textseg.load(tmp_path / "model")
    assert model.config.training["cases"] == 4
    assert model.config.version != textseg.load("brain").config.version


def test_evaluation_agrees_with_the_result(glioma, glioma_result, tmp_path, capsys):
    mask = next(glioma.glob("*seg*"))
    (tmp_path / "cases.csv").write_text(f"image,mask\n{glioma},{mask}\n")
    assert main(["evaluate", str(tmp_path / "cases.csv"), "-o", str(tmp_path / "out")]) == 0
    with (tmp_path / "out" / "cases.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    expected = dice(glioma_result.mask == 3, read_labels(mask).voxels == 3)
    assert float(row["dice_enhancing"]) == pytest.approx(expected, abs=1e-4)
    assert "hd95 core" in capsys.readouterr().out


def test_a_mask_without_parts_teaches_and_scores_only_the_whole(phantoms, brain_model, tmp_path):
    study = phantoms / "Data" / NAMES[0]
    labels = read_labels(next(study.glob("*seg*")))
    write_nifti(tmp_path / "outline.nii.gz", Volume(255 * np.sign(labels.voxels), labels.grid))
    manifest = tmp_path / "cases.csv"
    manifest.write_text(f"image,mask,Mask kind\n{study},outline.nii.gz,Whole\n")
    (case,) = read_cases([manifest])
    course = course_for(load_preset("compact", [], "brain"))
    scan = course.load(case)
    assert {place.side for place in scan.places} == {"right"}
    assert "not seen" not in scan.text
    sample = course.samples([scan], brain_model.engine.stored.build(), train=False)[0]
    logits = torch.zeros(1, *sample["truth"].shape, requires_grad=True)
    brain_loss(logits, sample["truth"][None], sample["known"][None], 1).backward()
    assert logits.grad[0].flatten(1).any(1).tolist() == [True, False, False]

    summary = evaluate(brain_model, [case], tmp_path / "out", "none")
    assert set(summary["scores"]) - {"hd95_whole_tumor"} == {"dice_whole_tumor"}
    manifest.write_text(manifest.read_text().replace("Whole", "core"))
    with pytest.raises(textseg.InputError, match="not parts or whole"):
        read_cases([manifest])


def test_hd95_is_in_millimetres():
    block = np.zeros((30, 30, 30), bool)
    block[5:15, 5:25, 5:25] = True
    assert hausdorff95(block, np.roll(block, 2, 0), (5, 1, 1)) == 10
    assert np.isnan(hausdorff95(block, block & False, (1, 1, 1)))


def small_paper(tiny_bert):
    return [f"text.encoder={tiny_bert}", "network.feature_size=12", "network.input_size=64"]


@pytest.mark.parametrize("fusion", ["bidirectional", "one_way", "dot_sum", "none"])
def test_each_fusion_but_none_hears_the_text(tiny_bert, fusion):
    settings = [*small_paper(tiny_bert), f"network.fusion={fusion}"]
    network = build_network(load_preset("paper", settings, "brain")).eval()
    with torch.no_grad():
        pyramid = network.encode(torch.randn(1, 4, 64, 64, 64), torch.ones(1, 4))
        tokens = [network.text.tokenize([text]) for text in ("left", "right upper zone")]
        fused = [network.decode(None, *prompt, *pyramid) for prompt in tokens]
    assert torch.equal(*fused) == (fusion == "none")


def test_the_paper_preset_trains_and_serves(phantoms, tiny_bert, tmp_path):
    settings = [*small_paper(tiny_bert), "epochs=1", "text_kind=location"]
    arguments = [word for setting in settings for word in ("--set", setting)]
    assert main(["train", str(phantoms), "-o", str(tmp_path), "-p", "paper", *arguments]) == 0
    result = textseg.load(tmp_path / "model").segment(
        phantoms / "Data" / NAMES[0], "Dark right mass."
    )
    assert result.prompt == "Tumor is in the right hemisphere."
    assert result.mask.shape == phantom().voxels.shape


def test_pretrained_swin_weights_load(tmp_path):
    source, target = SwinBackbone(12).encoder, SwinBackbone(12).encoder
    saved = {f"module.{n.replace('linear', 'fc')}": t for n, t in source.state_dict().items()}
    torch.save({"state_dict": saved}, tmp_path / "swin.pt")
    load_swin_weights(target, tmp_path / "swin.pt")
    for (name, loaded), original in zip(
        target.named_parameters(), source.parameters(), strict=True
    ):
        assert torch.equal(loaded, original) != name.startswith("patch_embed")
    with pytest.raises(textseg.InputError, match="does not fit"):
        load_swin_weights(SwinBackbone(24).encoder, tmp_path / "swin.pt")
