"""Augmentation keeps the picture, the prompt and the target in step."""

import numpy as np

from textseg.report.places import Place
from textseg_training.chest.films import Film
from textseg_training.chest.samples import FilmSamples
from textseg_training.preset import load_preset


def test_targets_follow_flips_and_prompts(model):
    opacity = np.zeros((224, 224, 2), np.uint8)
    opacity[120:170, 50:90, 0] = 255  # the patient's right is the picture's left
    image = opacity[..., 0] // 2 + 60
    film = Film(image, opacity, None, True, "", frozenset({Place("right", "lower")}))
    samples = FilmSamples(
        [film], model.engine.stored.build().text, load_preset("compact"), train=True
    )

    seen = set()
    for draw in range(200):
        sample = samples[draw]
        lesion = sample["maps"][2] > 0.5
        side = "right" if np.nonzero(lesion)[1].mean() < 56 else "left"
        assert sample["presence"].tolist() == [side == "right", side == "left", 1]
        picture = sample["image"][0, ::2, ::2]
        assert picture[lesion].mean() > np.median(picture)

        tokens = [samples.text.tokenizer.id_to_token(i) for i in sample["ids"]]
        named = {token.split()[0] for token in tokens} & {"right", "left"}
        asked = side in named or not named
        assert np.array_equal(sample["guided"][0] > 0.5, lesion & asked)
        seen.add((side, asked, len(named)))
    lessons = [(True, 0), (True, 1), (True, 2), (False, 1)]
    assert seen == {(side, *lesson) for side in ("right", "left") for lesson in lessons}
