"""Sides and zones, and the canonical prompt that names them."""

from collections.abc import Iterable
from typing import NamedTuple

SIDES = ("right", "left")  # in label order; an upright film shows the right lung on its left
ZONES = ("upper", "middle", "lower")
OPACITY = "opacity"
LABELS = {label: f"{side} lung {OPACITY}" for label, side in enumerate(SIDES, start=1)}


class Place(NamedTuple):
    """A zone of a lung. No side means either lung, and no zone means all of it."""

    side: str | None = None
    zone: str | None = None

    def __str__(self) -> str:
        return " ".join(filter(None, [self.side, f"{self.zone} zone" if self.zone else "lung"]))


ANYWHERE = Place()
PLACES = tuple(Place(side, zone) for side in (*SIDES, None) for zone in (None, *ZONES))
PHRASES = (OPACITY, *(str(place) for place in PLACES if place != ANYWHERE))


def other_side(side: str) -> str:
    return SIDES[1 - SIDES.index(side)]


def mirrored(places: Iterable[Place]) -> frozenset[Place]:
    return frozenset(Place(side and other_side(side), zone) for side, zone in places)


def write_prompt(places: Iterable[Place]) -> str:
    """The one wording the network knows, such as "opacity, right lower zone, left lung"."""
    asked = set(places)
    if not asked:
        return ""
    if ANYWHERE in asked:
        return OPACITY
    # A whole lung covers its zones.
    kept = [p for p in PLACES if p in asked and not (p.zone and Place(p.side) in asked)]
    return ", ".join([OPACITY, *map(str, kept)])
