"""Training settings, read from a shipped preset or a user's YAML file."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from textseg.errors import InputError
from textseg.parts import part_module


class TextPreset(BaseModel):
    model_config = ConfigDict(extra="forbid")

    encoder: str
    max_tokens: int = Field(24, ge=2)
    distil: bool = False  # True: canonical prompts. False: the text word for word.


class Preset(BaseModel):
    """Each body part's package has a module `preset` that names its subclass `PRESET`."""

    model_config = ConfigDict(extra="forbid")
    part: ClassVar[str]

    network: BaseModel
    text: TextPreset
    start_from: str | None = None  # a model of the same network, to go on from
    afresh: tuple[str, ...] = ()  # the layers that do not go on from it, by name
    freeze: Literal["nothing", "encoder"] = "nothing"
    augmentation: Literal["paper", "robust"]
    augmentation_strength: float = Field(1, ge=0, le=2)
    epochs: int = Field(ge=1)
    samples_per_case: int = Field(1, ge=1)  # in an epoch
    samples_per_epoch: int | None = Field(None, ge=1)  # if set, however many cases there are
    patience: int | None = Field(None, ge=1)
    batch_size: int = Field(ge=1)
    optimiser: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(gt=0)
    encoder_learning_rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    warmup: float = Field(0, ge=0, lt=1)
    clip_gradients: float | None = Field(None, gt=0)
    cross_entropy: float = Field(ge=0)
    # The last share of the steps uses the averages that batch normalisation will use afterwards.
    fixed_norms: float = Field(0, ge=0, le=1)
    averaging: float | None = Field(None, gt=0, lt=1)  # each step's decay of a moving average
    keep: Literal["loss", "dice", "last"] = "loss"  # which epoch becomes the model
    refit: bool = False  # also learn from the validation cases, once the settings are fixed
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = "auto"
    seed: int = Field(0, ge=0, lt=2**32)

    @model_validator(mode="after")
    def _are_consistent(self) -> "Preset":
        if self.augmentation == "robust" and not self.text.distil:
            raise ValueError("robust augmentation rewrites prompts, so it needs text.distil=true")
        if self.refit and (self.keep != "last" or self.patience):
            raise ValueError("refit leaves nothing to validate on, so it needs keep=last")
        return self


def load_preset(name: str, overrides: Sequence[str] = (), part: str = "cxr") -> Preset:
    """A preset by name or file, with changes such as `epochs=5` or `network.guided_stages=1`."""
    module = part_module(part, "preset", "textseg_training")
    shipped = {path.stem: path for path in Path(str(module.__file__)).parent.glob("*.yaml")}
    path = shipped.get(name, Path(name))
    if not path.is_file():
        raise InputError(f"No preset {name!r}. Give {', '.join(sorted(shipped))} or a YAML file.")
    try:
        settings = yaml.safe_load(path.read_bytes())
        for override in overrides:
            key, equals, value = override.partition("=")
            if not equals:
                raise InputError(f"Write the setting {override!r} as NAME=VALUE.")
            *sections, leaf = key.split(".")
            section = settings
            for title in sections:
                section = section.setdefault(title, {})
            section[leaf] = yaml.safe_load(value)
        return module.PRESET.model_validate(settings)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError(f"The settings are not valid. {faults}.") from error
    except (yaml.YAMLError, TypeError, AttributeError) as error:
        raise InputError(f"The settings are not a YAML mapping as expected: {error}") from error
