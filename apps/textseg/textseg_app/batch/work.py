"""What is done with one case, in a thread here or on a cluster's worker."""

import threading
import warnings
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import textseg
from textseg.model import Model
from textseg.readers.kind import part_of
from textseg.readers.reports import read_any_report
from textseg.runtime.engine import Device
from textseg_app.batch.cases import Case
from textseg_app.batch.journal import MASKS, OVERLAYS

# They quote header values, and the readers' own silencing does not hold across threads.
warnings.filterwarnings("ignore", module="pydicom|highdicom")
_loading = threading.Lock()
_volumes_at_once = threading.Semaphore(2)  # each takes gigabytes


@dataclass(frozen=True)
class Settings:
    out: Path
    suffix: str
    overlays: bool
    model: str | None  # None: the shipped one for each case
    stamps: dict[str, str]  # of each model that may be used, as the caller has it
    device: Device

    def outputs(self, case: Case) -> dict[str, str]:
        """Relative to `out`."""
        overlay = {"overlay": overlay_of(case)} if self.overlays else {}
        return {"mask": f"{MASKS}/{case.stem}{self.suffix}"} | overlay


def overlay_of(case: Case) -> str:
    return f"{OVERLAYS}/{case.stem}.png"


def segment_case(case: Case, settings: Settings) -> dict[str, Any]:
    """The case's cells in the table. It never raises, since Dask would log the patient's files."""
    try:
        return _segment(case, settings)
    except textseg.InputError as error:
        return {"error": str(error)}
    except Exception as error:  # one case must not stop the rest
        return {"error": f"It failed with {type(error).__name__}. Try it with `textseg segment`."}


def stamp_of(model: Model) -> str:
    """It changes with whatever changes the model's results."""
    return model.config.model_dump_json(include={"version", "mirror", "thresholds"})


def _segment(case: Case, settings: Settings) -> dict[str, Any]:
    name = settings.model or part_of(case.images)
    with _loading:
        model = _model(name, settings.stamps[name], settings.device)
    text = _report(case.report, model) if case.report else case.text
    outputs = settings.outputs(case)
    with _volumes_at_once if model.dimensions == 3 else nullcontext():
        result = model.segment_once(case.images, text)
        result.save(settings.out / outputs["mask"])
        (settings.out / overlay_of(case)).unlink(missing_ok=True)  # it shows an earlier mask
        if settings.overlays:
            result.save_overlay(settings.out / outputs["overlay"])
    return outputs | {
        "model": result.model,
        "model_version": result.model_version,
        "prompt": "" if model.config.word_for_word else result.prompt,  # not the report itself
        **result.measurements(),
        "warnings": " ".join(warning.code for warning in result.warnings),
        "messages": " ".join(warning.message for warning in result.warnings),
    }


def _report(path: Path, model: Model) -> str:
    text = read_any_report(path)
    try:
        textseg.parse_report(text, model.config.name)
    except textseg.InputError as error:  # the user may not know that this file was taken
        raise textseg.InputError(f"In the report {path.name}: {error}") from error
    return text


@lru_cache(maxsize=4)
def _model(name: str, stamp: str, device: Device) -> Model:
    model = textseg.load(name, device)
    if stamp_of(model) != stamp:
        raise textseg.InputError("A worker has another model. Install the same textseg on each.")
    return model
