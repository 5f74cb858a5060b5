"""Scores and losses against cases worked out by hand."""

import math

import numpy as np
import pytest
import torch

from textseg_training.chest.objective import mask_loss
from textseg_training.metrics import Counts, case_scores, summarise


def test_one_case():
    found = np.array([[1, 1, 1, 0, 0], [1, 0, 0, 0, 0]], bool)
    truth = np.array([[0, 1, 1, 1, 1], [1, 0, 0, 0, 0]], bool)
    counts = Counts.of(found, truth)
    assert counts == (3, 1, 2, 4)
    assert case_scores(counts) == {"dice": 6 / 9, "jaccard": 3 / 6, "accuracy": 7 / 10}


def test_pooled_and_per_image_differ():
    large, small, missed = Counts(90, 10, 10, 90), Counts(1, 1, 1, 197), Counts(0, 0, 4, 196)
    scores = {k: v.value for k, v in summarise([large, small, missed], list("abc")).items()}
    assert scores == pytest.approx(
        {
            "pooled_dice": 182 / 208,
            "per_image_dice": (0.9 + 0.5 + 0) / 3,
            "pooled_jaccard": 91 / 117,
            "per_image_jaccard": (90 / 110 + 1 / 3 + 0) / 3,
            "pooled_accuracy": 574 / 600,
            "per_image_accuracy": 574 / 600,
        }
    )


def test_normal_films_do_not_flatter_the_mean():
    scores = summarise(
        [Counts(1, 1, 1, 7), Counts(0, 0, 0, 10), Counts(0, 2, 0, 8)], ["a", "b", "c"]
    )
    assert scores["per_image_dice"].value == 0.5
    assert scores["pooled_dice"].value == 2 / 6
    assert scores["normal_films_empty"].value == 0.5


def test_intervals_count_patients_not_films():
    cases = [Counts(5, 0, 0, 5)] * 200 + [Counts(0, 0, 5, 5)] * 200
    _, low, high = summarise(cases, [str(i) for i in range(400)])["per_image_dice"]
    # 0.5 +- 1.96 * 0.5 / sqrt(400)
    assert (low, high) == pytest.approx((0.451, 0.549), abs=0.008)
    assert summarise(cases, ["a"] * 200 + ["b"] * 200)["per_image_dice"] == (0.5, 0, 1)


def test_loss():
    undecided = torch.zeros(3, 1, 2, 2)
    target = torch.tensor([[1, 0, 0, 0], [0, 0, 0, 0], [-1, -1, -1, -1.0]]).reshape(3, 1, 2, 2)
    # Dice is 2 * 0.5 / (2 + 1) on the first, and has no say on the empty; the third is unknown.
    expected = ((1 - 1 / 3) + 2 * math.log(2)) / 2
    assert mask_loss(undecided, target, cross_entropy=1).item() == pytest.approx(expected, abs=1e-4)
