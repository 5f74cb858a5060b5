"""The Slicer module's logic from a click to segments, on Slicer's libraries, without drawing."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

import textseg
from doors.timing import Inputs, peak_mebibytes, report, running, seconds
from textseg.grid import RAS_TO_LPS


def measure(inputs: Inputs) -> None:
    cache = inputs.empty("cache")
    import_module("imitation").install(cache)
    slicer, logic = import_module("slicer"), import_module("TextSeg").TextSegLogic()
    studies = [("cxr", inputs.film(side), "Pneumonia.") for side in (512, 3000)]
    studies += [("brain", study, "Glioma.") for study in inputs.brains[:1]]
    with running("serve", "--studies", cache) as (port, _):
        logic.client.address = f"http://127.0.0.1:{port}"
        for name, path, text in studies:
            nodes = {
                key: slicer.util.addVolumeFromArray(
                    np.ascontiguousarray(volume.voxels), RAS_TO_LPS @ volume.grid.affine, key
                )
                for key, volume in textseg.load(name).volumes(path).items()
            }
            logic.setImage(next(iter(nodes.values())))
            logic.state.sequences, logic.state.text = nodes, text
            first, again = (seconds(partial(_click, logic, upload=u), 3) for u in (True, False))
            report("Slicer", path.stem, first, peak_mebibytes())
            report("Slicer", f"{path.stem}, new text", again)


def _click(logic: Any, *, upload: bool) -> None:
    if upload:
        logic.forgetUpload().finish()
    logic.segment().finish()
