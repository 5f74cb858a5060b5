"""Small data sets, and a text encoder that needs no download."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from textseg.volume import Volume
from volumes import NAMES, phantom, write_nifti


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = "[PAD] [UNK] [CLS] [SEP] [MASK] opacity right left upper middle lower zone lung"
    folder = tmp_path_factory.mktemp("bert")
    BertTokenizer(vocab={word: i for i, word in enumerate(words.split())}).save_pretrained(folder)
    config = BertConfig(
        vocab_size=13,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    torch.manual_seed(0)
    BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def manifest(film, reference, tmp_path_factory):
    """Eight shifted copies of the sample, with masks that the shipped model labelled."""
    folder = tmp_path_factory.mktemp("data")
    rows = ["image,mask,text,split"]
    for index in range(8):
        side, label = [("right", 1), ("left", 2)][index % 2]
        Image.fromarray(film[index:]).save(folder / f"{index}.png")
        mask = (reference.mask[index:] == label).astype(np.uint8) * 255
        Image.fromarray(mask).save(folder / f"{index}_mask.png")
        split = "train" if index < 6 else "val"
        rows.append(f"{index}.png,{index}_mask.png,Opacity in the {side} lung.,{split}")
    (folder / "cases.csv").write_text("\n".join(rows))
    return folder / "cases.csv"


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    """Phantoms with a bright block in the right hemisphere, laid out like TextBraTS."""
    root = tmp_path_factory.mktemp("brats")
    brain, labels = phantom(), np.zeros(phantom().voxels.shape, np.uint8)
    labels[30:42, 20:34, 12:22], labels[33:39, 24:30, 14:20] = 2, 4
    for name in NAMES:
        for sequence in ("t1", "t1ce", "t2", "flair"):
            image = Volume(brain.voxels + 40 * labels, brain.grid)
            write_nifti(root / "Data" / name / f"{name}_{sequence}.nii.gz", image)
        write_nifti(root / "Data" / name / f"{name}_seg.nii.gz", Volume(labels, brain.grid))
    (root / "TextBraTSData" / NAMES[0]).mkdir(parents=True)
    (root / "TextBraTSData" / NAMES[0] / f"{NAMES[0]}_flair_text.txt").write_text("Right mass.\r\n")
    entries = [{"fold": int(i < 3), "label": f"{n}/{n}_seg.nii.gz"} for i, n in enumerate(NAMES)]
    (root / "Train.json").write_text(json.dumps({"training": entries[:4]}))
    (root / "Test.json").write_text(json.dumps({"training": entries[4:]}))
    return root


@pytest.fixture
def small(tiny_bert):
    return [
        f"text.encoder={tiny_bert}",
        "pretrained=false",
        "network.image_size=64",
        "loss_size=32",
    ]
