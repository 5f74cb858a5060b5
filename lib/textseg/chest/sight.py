"""Runs the network on a film, turning or reframing it until the lungs are in plain view."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from textseg.chest.anatomy import Lungs
from textseg.chest.config import ChestConfig
from textseg.chest.framing import Frame, bulk_frame, content_frame, standardise, stretch
from textseg.doubt import expected_error
from textseg.errors import WrongAnatomyError
from textseg.notice import Notice
from textseg.runtime.engine import Engine
from textseg.study import Pose, Study

# The network's mean confidence within its outlines, as a logit, for them to count as lungs.
LUNG_CONFIDENCE = 4.0
WHITE_OUT_CONFIDENCE, WHITE_OUT_AREA = 2.8, 0.12  # two airless lungs are faint, but large
SMALL_LUNGS = 0.42  # of the square's width: a closer look is worth a second pass
USUAL_LUNGS = 0.68


@dataclass(frozen=True)
class Sight:
    """The network's view of a film. Maps are logits on its square."""

    study: Study
    pose: Pose
    frame: Frame
    guided: NDArray[np.float32]  # what the prompt asks for
    seen: NDArray[np.float32]  # any opacity, judged without the text
    lungs: Lungs
    lung_scores: tuple[float, float] | None  # whether each lung holds an opacity
    film_score: float | None  # whether the film does; None if never taught normal films
    confidence: float = np.inf

    @property
    def warnings(self) -> tuple[Notice, ...]:
        if not self.pose.quarter_turns:
            return ()
        message = (
            f"The image was stored turned by {90 * self.pose.quarter_turns} degrees. "
            "Check left and right against its side marker."
        )
        return (Notice("image_rotated", message),)

    @property
    def uncertainty(self) -> float:
        outline = expected_error((self.guided + self.seen) / 2, least=0.005 * self.seen.size)
        if self.film_score is None:
            return outline
        abnormal = 1 / (1 + math.exp(-self.film_score))
        return max(abnormal * outline, min(abnormal, 1 - abnormal))

    def square(self, pixels: NDArray) -> NDArray:
        """An array like `study.pixels`, brought to the network's square."""
        return self.frame.shrink(self.pose.turn(pixels).astype(np.float32), len(self.seen))

    def paint(self, scores: NDArray[np.float32]) -> NDArray[np.uint8]:
        """A label map like `study.pixels`, from one map of logits for each label."""
        labels = np.zeros(self.study.pixels.shape, np.uint8)
        window = self.pose.turn(labels)[self.frame]
        rows, columns = window.shape
        method = cv2.INTER_AREA if min(rows, columns) < scores.shape[1] else cv2.INTER_LINEAR
        for label, score in enumerate(scores, start=1):
            # One axis at a time, so that only the lesions' own columns are enlarged in full.
            wide = cv2.resize(score, (columns, len(score)), interpolation=method)
            used = np.flatnonzero(wide.max(axis=0) > 0)
            if len(used):
                span = np.s_[:, used[0] : used[-1] + 1]
                tall = cv2.resize(wide[span], (wide[span].shape[1], rows), interpolation=method)
                np.copyto(window[span], label, where=tall > 0)
        return labels

    def film_pixels(self, mask: NDArray[np.bool_]) -> int:
        """How many of the film's pixels a mask on the square covers."""
        return round(mask.mean() * self.pose.turn(self.study.pixels)[self.frame].size)


def look(engine: Engine, config: ChestConfig, study: Study, prompts: Sequence[str]) -> Sight:
    """A second prompt is the first with its sides exchanged, for a look at the mirrored film."""
    turns = (0, 2) if study.from_array else (0, 1, 2, 3)
    poses = [Pose(turn, inverted) for turn in turns for inverted in (False, True)]
    attempts = [(pose, content_frame) for pose in poses]
    attempts.insert(1, (Pose(), bulk_frame))
    for pose, framing in attempts:
        sight = _glance(engine, config, study, prompts, pose, framing(pose.turn(study.pixels)))
        if sight and (closer := _closer_frame(sight)):
            sight = _glance(engine, config, study, prompts, pose, closer)
        if sight and _shows_lungs(sight):
            return sight
    raise WrongAnatomyError(
        f"No lungs were found in {study.path.name}. Give an upright PA or AP chest radiograph."
    )


def _shows_lungs(sight: Sight) -> bool:
    large = all(sight.lungs.outlined) and sight.lungs.masks.any(axis=0).mean() >= WHITE_OUT_AREA
    return sight.confidence >= (WHITE_OUT_CONFIDENCE if large else LUNG_CONFIDENCE)


def _glance(
    engine: Engine,
    config: ChestConfig,
    study: Study,
    prompts: Sequence[str],
    pose: Pose,
    frame: Frame,
) -> Sight | None:
    size = config.architecture.image_size
    square = stretch(frame.shrink(pose.turn(study.pixels), size))
    if not square.any():
        return None
    image = standardise(1 - square if pose.inverted else square)
    guided, *survey = _logits(engine, image, prompts)

    def enlarge(logit: NDArray) -> NDArray:
        return cv2.resize(logit, (size, size), interpolation=cv2.INTER_LINEAR)

    guided = enlarge(guided[0])
    sight = Sight(study, pose, frame, guided, guided, Lungs.halves(size), None, None)
    if not survey:
        return sight
    maps = np.stack([enlarge(logit) for logit in survey[0]])
    right, left, film = survey[1].tolist()
    film_score = film if config.knows_normal else None
    sight = replace(sight, seen=maps[2], lung_scores=(right, left), film_score=film_score)
    if not config.knows_lungs:
        return sight
    lungs = Lungs.from_logits(maps[:2], maps[2] > 0)
    if lungs is None:
        return None
    either = maps[:2].max(axis=0)
    return replace(sight, lungs=lungs, confidence=float(either[either > 0].mean()))


def _logits(engine: Engine, image: NDArray, prompts: Sequence[str]) -> list[NDArray]:
    """The guided map and any survey's maps and scores, averaged with the mirrored view's."""

    def run(view: NDArray, prompt: str) -> list[NDArray]:
        inputs = view[None, None], *engine.tokenize(prompt)
        return [output[0] for output in engine.compute(lambda on: on.run("forward", *inputs))]

    logits = run(image, prompts[0])
    if len(prompts) == 1:
        return logits
    guided, *survey = run(image[:, ::-1].copy(), prompts[1])
    mirrored = [guided[..., ::-1]]
    if survey:
        exchange = [1, 0, 2]  # the right lung's channel and the left's
        mirrored += [survey[0][exchange, :, ::-1], survey[1][exchange]]
    return [(one + other) / 2 for one, other in zip(logits, mirrored, strict=True)]


def _closer_frame(sight: Sight) -> Frame | None:
    """The usual framing around lungs that are lost in a wide field."""
    both = sight.lungs.masks.any(axis=0)
    extents = [np.flatnonzero(both.any(axis=axis))[[0, -1]] / len(both) for axis in (1, 0)]
    if min(np.ptp(extents[0]) * 1.4, np.ptp(extents[1])) >= SMALL_LUNGS:
        return None

    def around(old: slice, extent: NDArray, share: float, lead: float) -> slice:
        spare = np.ptp(extent) * (1 / share - 1)
        ends = np.clip(extent + spare * np.array([-lead, 1 - lead]), 0, 1)
        return slice(*(old.start + np.rint(ends * (old.stop - old.start)).astype(int)).tolist())

    # Films show more below the lungs than above them.
    rows = around(sight.frame.rows, extents[0], USUAL_LUNGS - 0.1, lead=0.3)
    return Frame(rows, around(sight.frame.columns, extents[1], USUAL_LUNGS, lead=0.5))
