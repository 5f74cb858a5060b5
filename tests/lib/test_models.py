"""Model folders load strictly."""

import json
import shutil

import numpy as np
import pytest

import textseg
from support import BOTH_LUNGS
from textseg.catalogue import SHIPPED
from textseg.folder import write_folder


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SHIPPED / "cxr", tmp_path / "my model")


def test_the_shipped_model_is_small_and_holds_no_pickle():
    files = {path.name: path.stat().st_size for path in (SHIPPED / "cxr").iterdir()}
    assert set(files) == {"README.md", "config.json", "model.safetensors", "tokenizer.json"}
    assert max(files.values()) <= 16 << 20


def test_a_copied_folder_gives_the_same_mask(folder, film_png, reference):
    assert np.array_equal(textseg.load(folder).segment(film_png, BOTH_LUNGS).mask, reference.mask)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda config: config.update(format_version=2), "newer textseg"),
        (lambda config: config.update(version="0" * 12), "not the file"),
        (lambda config: config["architecture"].update(guided_stages=2), "Unexpected key"),
        (lambda config: config["architecture"].update(convolutions=2), "Missing key"),
        (lambda config: config.clear(), "damaged"),
    ],
)
def test_a_folder_that_does_not_fit_is_refused(change, cause, folder):
    config = json.loads((folder / "config.json").read_text())
    change(config)
    (folder / "config.json").write_text(json.dumps(config))
    with pytest.raises(textseg.InputError, match=cause):
        textseg.load(folder)


def test_unknown_models(tmp_path):
    with pytest.raises(textseg.InputError, match="Give 'cxr'"):
        textseg.load("chest")
    with pytest.raises(textseg.InputError, match=r"no config\.json"):
        textseg.load(tmp_path)


def test_a_variance_too_large_for_float16_is_stored_whole(model, tmp_path):
    network = model.engine.stored.build()
    network.narrow[1].running_var[0] = 1e7
    write_folder(tmp_path, model.config, network)
    tensors = textseg.load(tmp_path).engine.stored.tensors
    assert tensors["narrow.1.running_var"][0] == 1e7
    assert tensors["head.weight"].dtype == np.float16


@pytest.mark.parametrize("name", ["cxr", "brain"])
def test_the_shipped_weights_are_all_finite(name):
    assert all(np.isfinite(x).all() for x in textseg.load(name).engine.stored.tensors.values())
