"""A case's reference labels, and which of the three regions they tell of."""

import numpy as np
from numpy.typing import NDArray

from textseg.brain.labels import EDEMA, NESTED
from textseg.brain.masks import LEGEND, labels_of
from textseg.brain.study import BrainStudy
from textseg.grid import Grid
from textseg.readers.labels import Legend
from textseg_training.cases import Case

# Any value or name is tumour. Oedema is the label that says nothing of a core.
_WHOLE = Legend({EDEMA: "tumour"}, {EDEMA: ""}, dict.fromkeys(range(1, 256), EDEMA))


def true_labels(case: Case, study: BrainStudy, grid: Grid) -> NDArray[np.uint8]:
    if not case.mask:
        return np.zeros(grid.size[::-1], np.uint8)
    return labels_of(case.mask, study, _WHOLE if case.whole_only else LEGEND).on(grid, labels=True)


def outlined_regions(case: Case) -> NDArray[np.bool_]:
    """A flag for each of whole tumour, core and enhancing tumour."""
    return np.array([not case.whole_only or EDEMA in labels for labels in NESTED.values()])
