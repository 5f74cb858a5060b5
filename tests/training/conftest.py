"""Small data sets, and a text encoder that needs no download."""

import numpy as np
import pytest
from PIL import Image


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
