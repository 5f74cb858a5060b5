"""One step of training or validation, and the optimiser."""

import math
from typing import Any

import lightning
import torch
from timm.optim import Muon
from torch import Tensor, nn

from textseg.networks.base import Network
from textseg_training.course import Batch, Course

FINAL_RATE = 1 / 300  # of the peak; the chest paper goes from 3e-4 to 1e-6


class Learner(lightning.LightningModule):
    def __init__(self, network: Network, course: Course) -> None:
        super().__init__()
        network.channels_last()
        self.network = network
        self.course = course
        for layer in course.frozen(network):
            layer.requires_grad_(False)

    def training_step(self, batch: Batch) -> Tensor:
        done = self.global_step / self.trainer.estimated_stepping_batches
        if done >= 1 - self.course.preset.fixed_norms:
            for layer in self.network.modules():
                if isinstance(layer, nn.BatchNorm2d | nn.BatchNorm3d | nn.SyncBatchNorm):
                    layer.eval()
        loss = self.course.step(self.network, batch).loss
        size = len(batch["image"])
        self.log("train_loss", loss, on_step=False, on_epoch=True, sync_dist=True, batch_size=size)
        self.log("loss", loss, prog_bar=True)
        return loss

    def validation_step(self, batch: Batch) -> None:
        loss, logits = self.course.step(self.network, batch)
        self.log("val_loss", loss, prog_bar=True, batch_size=len(batch["image"]))
        dice = self.course.dice(logits, batch)
        if len(dice):
            self.log("val_dice", dice.mean(), prog_bar=True, batch_size=len(dice))

    def configure_optimizers(self) -> Any:
        preset = self.course.preset
        layers = self.course.own_rates(self.network)
        rates = {weights: rate for layer, rate in layers.items() for weights in layer.parameters()}
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for weights in self.network.parameters():
            if weights.requires_grad:
                rate = rates.get(weights, preset.learning_rate)
                decay = preset.weight_decay if weights.ndim > 1 else 0.0
                groups.setdefault((rate, decay), []).append(weights)
        settings = [
            {"params": p, "lr": rate, "weight_decay": decay} for (rate, decay), p in groups.items()
        ]
        optimiser = (
            Muon(settings, nesterov=True)
            if preset.optimiser == "muon"
            else torch.optim.AdamW(settings, foreach=True)
        )
        steps = self.trainer.estimated_stepping_batches

        def rate_factor(step: int) -> float:
            warmed = min(1.0, (step + 1) / (preset.warmup * steps + 1))
            cosine = (1 + math.cos(math.pi * min(1.0, step / steps))) / 2
            return warmed * (FINAL_RATE + (1 - FINAL_RATE) * cosine)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_factor)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]
