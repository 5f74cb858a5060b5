"""One step of training or validation, and the optimiser."""

import math
from typing import Any

import lightning
import torch
from torch import Tensor, nn

from textseg.networks.ariadne import AriadneNet, Logits
from textseg_training.chest.objective import chest_loss, hard_dice
from textseg_training.preset import Preset

FINAL_RATE = 1 / 300  # of the peak; the paper goes from 3e-4 to 1e-6


class Learner(lightning.LightningModule):
    def __init__(self, network: AriadneNet, preset: Preset) -> None:
        super().__init__()
        self.network = network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.preset = preset
        for layer in network.encoder.modules():
            depthwise = isinstance(layer, nn.Conv2d) and layer.groups > 1
            if preset.freeze == "encoder" or (preset.freeze == "depthwise" and depthwise):
                layer.requires_grad_(False)

    def _pass(self, batch: dict[str, Tensor]) -> tuple[Logits, Tensor]:
        logits = self.network(batch["image"], batch["ids"], batch["attended"])
        return logits, chest_loss(logits, batch, self.preset.cross_entropy)

    def training_step(self, batch: dict[str, Tensor]) -> Tensor:
        _, loss = self._pass(batch)
        self.log("train_loss", loss, prog_bar=True, on_epoch=True, batch_size=len(batch["image"]))
        return loss

    def validation_step(self, batch: dict[str, Tensor]) -> None:
        logits, loss = self._pass(batch)
        self.log("val_loss", loss, prog_bar=True, batch_size=len(batch["image"]))
        dice = hard_dice(logits.guided, batch["guided"])
        if len(dice):
            self.log("val_dice", dice.mean(), prog_bar=True, batch_size=len(dice))

    def configure_optimizers(self) -> Any:
        preset = self.preset
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for name, weights in self.network.named_parameters():
            if weights.requires_grad:
                in_encoder = name.startswith("encoder.")
                rate = preset.encoder_learning_rate if in_encoder else preset.learning_rate
                decay = preset.weight_decay if weights.ndim > 1 else 0.0
                groups.setdefault((rate, decay), []).append(weights)
        optimiser = torch.optim.AdamW(
            [
                {"params": p, "lr": rate, "weight_decay": decay}
                for (rate, decay), p in groups.items()
            ],
            foreach=True,
        )
        steps = self.trainer.estimated_stepping_batches

        def rate_factor(step: int) -> float:
            warmed = min(1.0, (step + 1) / (preset.warmup * steps + 1))
            cosine = (1 + math.cos(math.pi * min(1.0, step / steps))) / 2
            return warmed * (FINAL_RATE + (1 - FINAL_RATE) * cosine)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, rate_factor)
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]
