"""A caption's places as a radiologist would state them."""

from textseg.chest.places import ZONES, zones_named
from textseg.chest.request import read_request
from textseg.report.places import SIDES, Place


def clinical_sentence(text: str) -> str:
    """Such as "Opacity in the right lower zone and the left upper and middle zones."."""
    places = read_request(text).places
    lungs = []
    for side in SIDES:
        zones = [zone for zone in ZONES if Place(side, zone) in places]
        if Place(side) in places:
            lungs.append(f"the {side} lung")
        elif zones:
            lungs.append(f"the {zones_named(side, zones)}")
    return f"Opacity in {' and '.join(lungs)}." if lungs else text
