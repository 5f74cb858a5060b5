"""One labelled image, whichever data set it came from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Split = Literal["train", "val", "test"]


@dataclass(frozen=True)
class Case:
    """Without a mask, `abnormal` says whether there is a finding; None is unknown."""

    image: Path
    patient: str
    split: Split
    mask: Path | None = None
    text: str = ""  # sides are the patient's
    lungs: Path | None = None
    abnormal: bool | None = None
    sequences: tuple[tuple[str, Path], ...] = ()  # where a table names a brain's files one by one
    whole_only: bool = False  # the mask does not tell a tumour's parts apart

    @property
    def images(self) -> Path | dict[str, Path]:
        return dict(self.sequences) or self.image

    @property
    def outlined(self) -> bool:
        """Whether the right mask is known, be it empty."""
        return self.mask is not None or self.abnormal is False
