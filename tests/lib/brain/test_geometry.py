"""Volumes keep their place, and the atlas finds a brain's sides however it lies."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textseg.brain.atlas import CELLS, cells_at, fit_atlas
from textseg.grid import Grid
from textseg.report.places import Place
from textseg.volume import Volume, upright_grid
from textseg_training.brain.protocols import motion, reordered
from volumes import coincide, phantom

AXES, FLIPS = st.permutations(range(3)), st.tuples(*[st.booleans()] * 3)
DEGREES = st.tuples(st.integers(-35, 35), st.integers(-15, 15), st.integers(-20, 20))
SHIFTS = st.tuples(*[st.integers(-100, 100)] * 3)


def noise(degrees=(0, 0, 0), shift=(0, 0, 0)):
    voxels = np.random.default_rng(1).random((5, 6, 7), np.float32)
    return Volume(voxels, Grid.from_affine(motion(degrees, shift), (7, 6, 5)))


@given(AXES, FLIPS, DEGREES, SHIFTS)
def test_any_axis_order_gives_the_same_upright_array(axes, flips, degrees, shift):
    volume = noise(np.divide(degrees, 2), shift)
    other = reordered(volume, axes, flips)
    assert coincide(upright_grid(other, 1.0), volume.grid)
    assert np.array_equal(other.on(volume.grid), volume.voxels)
    assert np.array_equal(volume.on(other.grid), other.voxels)


@given(AXES, FLIPS, st.tuples(*[st.integers(-8, 8)] * 3))
def test_the_shortcut_agrees_with_resampling(axes, flips, shift):
    grid = reordered(noise(shift=shift), axes, flips).grid
    barely_off = noise().moved(motion(shift=(0.002, 0, 0)))
    assert np.allclose(noise().on(grid), barely_off.on(grid), atol=0.01)


@settings(max_examples=12)
@given(DEGREES, SHIFTS, st.floats(0.9, 1.1))
def test_the_atlas_follows_a_moved_brain(degrees, shift, scale):
    moved = motion(degrees, shift) @ np.diag([scale, scale, scale, 1])
    brain = Volume(phantom().voxels > 0, phantom().grid).moved(moved)
    corners = np.array([[x, y, z, 1] for x in (-40, 40) for y in (-50, 50) for z in (-30, 30)]).T
    assert np.abs(fit_atlas(brain).matrix @ moved @ corners - corners).max() < 4


@pytest.mark.parametrize(
    ("point", "place"),
    [
        ((-30, -45, 25), Place("right", "frontal")),
        ((52, -5, -15), Place("left", "temporal")),
        ((30, 45, 45), Place("left", "parietal")),
        ((-20, 75, 5), Place("right", "occipital")),
        ((25, 45, -40), Place("left", "cerebellum")),
    ],
)
def test_landmarks(point, place):
    assert CELLS[cells_at(np.array(point, float)[:, None])[0]] == place
