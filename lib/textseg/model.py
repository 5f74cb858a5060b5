"""The one path from a study and a text to a result."""

import os
from collections.abc import Sequence

from textseg.chest.measure import measure
from textseg.chest.places import mirrored, write_prompt
from textseg.chest.request import Request, read_request
from textseg.chest.selection import select
from textseg.chest.sight import look
from textseg.errors import InputError
from textseg.files import PathLike
from textseg.folder import ModelConfig
from textseg.networks.ariadne import AriadneNet
from textseg.readers import read_study
from textseg.result import Result
from textseg.study import Study


class Model:
    """A loaded model. One instance may serve several threads."""

    def __init__(self, config: ModelConfig, network: AriadneNet) -> None:
        self.config = config
        self.network = network

    def segment(
        self, image: PathLike | Sequence[PathLike] | Study, text: str | None = None
    ) -> Result:
        """Segment what `text` names or, with no text, whatever the image shows.

        Raises:
            InputError: the image or the text cannot be used.
        """
        request = read_request(text)
        study = image if isinstance(image, Study) else read_study(_only_file(image))
        prompts = self.prompts(request, text)
        sight = look(self.network, self.config, study, prompts)
        scores, warnings = select(sight, request, self.config.thresholds)
        labels = sight.paint(scores)
        return Result(
            model=self.config.name,
            model_version=self.config.version,
            labels=self.config.labels,
            prompt=prompts[0],
            findings=request.findings,
            segments=measure(labels, scores, sight),
            warnings=(*request.warnings, *sight.warnings, *warnings),
            study=study,
            upright_mask=labels,
            pose=sight.pose,
        )

    def prompts(self, request: Request, text: str | None) -> list[str]:
        """What the network is told of the film and, if it looks at one, of its mirror image."""
        if self.config.text_encoder.transformer is not None:
            return [text or ""]
        if self.config.mirror:
            return [request.prompt, write_prompt(mirrored(request.places))]
        return [request.prompt]


def _only_file(image: object) -> PathLike:
    if isinstance(image, list | tuple):
        if len(image) != 1:
            raise InputError(f"The chest model takes one image at a time, not {len(image)}.")
        image = image[0]
    if not isinstance(image, str | os.PathLike):
        raise InputError(f"Give the path of one chest radiograph, not a {type(image).__name__}.")
    return image
