"""What a run leaves behind as it goes: progress, curves, the best model and a checkpoint."""

import csv
import math
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from lightning import LightningModule, Trainer
from lightning.pytorch.callbacks import Callback, EMAWeightAveraging, TQDMProgressBar
from lightning.pytorch.callbacks.progress.tqdm_progress import Tqdm
from matplotlib.figure import Figure

from textseg.files import staged
from textseg.networks.base import Network

CURVES = ("train_loss", "val_loss", "val_dice")
Save = Callable[[Network, dict[str, float]], None]


def _measures(trainer: Trainer) -> dict[str, float]:
    logged = trainer.callback_metrics
    return {name: round(float(logged[name]), 5) for name in CURVES if name in logged}


class Progress(TQDMProgressBar):
    """Lightning's bar, on standard error."""

    def init_train_tqdm(self) -> Tqdm:
        return Tqdm(file=sys.stderr, dynamic_ncols=True, mininterval=1, smoothing=0)

    def init_validation_tqdm(self) -> Tqdm:
        return Tqdm(disable=True)


class Averaging(EMAWeightAveraging):
    """A moving average of the weights, which is validated and kept in their place."""

    @property
    def learner(self) -> Any:
        assert self._average_model is not None
        return self._average_model.module


class KeepBest(Callback):
    """Saves the network whenever an epoch is the best so far, by the measure `keep`."""

    def __init__(self, save: Save, keep: str, averaging: Averaging | None) -> None:
        self.save = save
        self.keep = keep
        self.averaging = averaging
        self.lowest = math.inf

    def on_train_epoch_end(self, trainer: Trainer, learner: LightningModule) -> None:
        scores = _measures(trainer)
        ranks = {
            "loss": scores["val_loss"],
            "dice": -scores.get("val_dice", 0),
            "last": -trainer.current_epoch,
        }
        if math.isfinite(scores["val_loss"]) and ranks[self.keep] < self.lowest:
            self.lowest = ranks[self.keep]
            kept: Any = self.averaging.learner if self.averaging else learner
            if trainer.is_global_zero:
                self.save(kept.network, scores)

    def state_dict(self) -> dict[str, Any]:
        return {"lowest": self.lowest}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.lowest = state_dict["lowest"]


class Curves(Callback):
    """Keeps `curves.csv` and `curves.png`, a point for each epoch, across restarts."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.rows: list[dict[str, float]] = []

    def on_train_epoch_end(self, trainer: Trainer, learner: LightningModule) -> None:
        self.rows.append({"epoch": trainer.current_epoch + 1} | _measures(trainer))
        if not trainer.is_global_zero:
            return
        with staged(self.folder / "curves.csv") as draft, draft.open("w", newline="") as file:
            table = csv.DictWriter(file, ["epoch", *CURVES])
            table.writeheader()
            table.writerows(self.rows)
        figure = Figure(figsize=(11, 3), layout="constrained")
        epochs = [row["epoch"] for row in self.rows]
        for axes, name in zip(figure.subplots(1, len(CURVES)), CURVES, strict=True):
            axes.plot(epochs, [row.get(name, math.nan) for row in self.rows], marker=".")
            axes.set(title=name, xlabel="epoch")
        with staged(self.folder / "curves.png") as draft:
            figure.savefig(draft)

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.rows = state_dict["rows"]


class Resumable(Callback):
    """Replaces the checkpoint after each epoch, in one step, so that a kill cannot tear it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def on_train_epoch_end(self, trainer: Trainer, learner: LightningModule) -> None:
        # Every process must take part, though only the first writes.
        with staged(self.path) if trainer.is_global_zero else nullcontext(self.path) as draft:
            trainer.save_checkpoint(draft, weights_only=False)
