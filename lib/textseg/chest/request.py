"""What a text asks of the chest model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from textseg.chest.places import OPACITY, SIDES, ZONES, Place, write_prompt
from textseg.errors import InputError
from textseg.notice import Notice
from textseg.report.findings import Finding, Location
from textseg.report.reader import UnreadableTextError, read_findings
from textseg.report.vocabulary import Vocabulary

Places = frozenset[Place]
EVERYWHERE = frozenset(Place(side, zone) for side in SIDES for zone in ZONES)


@dataclass(frozen=True)
class Request:
    """The default asks for whatever the image shows."""

    findings: tuple[Finding, ...] = ()
    places: Places = frozenset()  # as named; they make the prompt
    reach: Places = EVERYWHERE  # a lesion that lies in these zones is wanted, whole
    limit: Places = EVERYWHERE  # the mask is cut to these zones
    warnings: tuple[Notice, ...] = ()

    @property
    def prompt(self) -> str:
        return write_prompt(self.places)

    @property
    def named_sides(self) -> list[str]:
        return [side for side in SIDES if any(place.side == side for place in self.places)]

    def to_dict(self) -> dict[str, Any]:
        return {"findings": [finding.to_dict() for finding in self.findings], "prompt": self.prompt}


@cache
def _vocabulary() -> Vocabulary:
    return Vocabulary(Path(__file__).with_name("vocabulary.yaml"), ZONES)


def read_request(text: str | None) -> Request:
    if text is not None and not isinstance(text, str):
        raise InputError(f"The text must be a string, not {type(text).__name__}.")
    if not text or text.isspace():
        return Request()
    try:
        findings = tuple(read_findings(text, _vocabulary(), OPACITY))
    except UnreadableTextError:
        raise InputError(
            "Nothing in the text was recognised. Write in English, and name an opacity "
            "(consolidation, pneumonia, infiltrate...) with its side and zone or lobe if known, "
            'as in "Opacity in the right lower zone", or give no text.'
        ) from None

    asserted = [finding for finding in findings if finding.status != "absent"]
    wanted = [finding for finding in asserted if finding.kind == OPACITY]
    denied = [f for f in findings if f.kind == OPACITY and f.status == "absent"]
    warnings = _unsupported(asserted)
    if wanted:
        return _ask(findings, wanted, denied, warnings)
    if denied or warnings:
        return Request(findings, reach=frozenset(), warnings=warnings)
    message = "The text neither reports nor denies an opacity, so the mask is from the image alone."
    return Request(findings, warnings=(Notice("no_findings_in_text", message),))


def _unsupported(asserted: Sequence[Finding]) -> tuple[Notice, ...]:
    kinds = ", ".join(dict.fromkeys(f.kind for f in asserted if f.kind != OPACITY))
    message = f"Not assessed: {kinds}. This model segments lung opacities only."
    return (Notice("unsupported_finding", message),) if kinds else ()


def _ask(
    findings: tuple[Finding, ...],
    wanted: Sequence[Finding],
    denied: Sequence[Finding],
    warnings: tuple[Notice, ...],
) -> Request:
    if _contradicts_itself(wanted, denied):
        message = (
            "The report contradicts itself on the side of the opacity. "
            "The mask follows the image; check the report."
        )
        warnings += (Notice("report_inconsistent", message),)
        return Request(findings, warnings=warnings)
    clear = _zones(_places(f.location for f in denied if f.side or f.regions))
    places: set[Place] = set()
    reach: set[Place] = set()
    limit: set[Place] = set()
    for finding in _most_specific(wanted):
        named = _places([finding.location])
        unspared = EVERYWHERE - _zones(_places(finding.spared))
        zones = _zones(_places([finding.location], wide=True)) & unspared
        allowed = zones if finding.only else unspared
        if finding.side is None and not finding.widespread:
            zones = zones - clear or zones
        sides = {place.side for place in zones}
        if finding.side is None and len(sides) == 1:
            named = frozenset(Place(side, place.zone) for place in named for side in sides)
        places |= {place for place in named if place.side is None or place.side in sides}
        reach |= zones
        limit |= {place for place in allowed if place.side in sides}
    return Request(findings, frozenset(places), frozenset(reach), frozenset(limit), warnings)


def _most_specific(wanted: Sequence[Finding]) -> list[Finding]:
    """Leave out findings that only repeat another more vaguely, as an impression often does."""
    located = {(f.side, f.regions, f.section) for f in wanted if f.side or f.regions}

    def repeats(finding: Finding) -> bool:
        if finding.widespread or finding.spared:
            return False
        if finding.side is None and not finding.regions:
            return bool(located)
        if finding.side is None:
            return any(side and set(finding.regions) <= set(zones) for side, zones, _ in located)
        if finding.regions or finding.section != "impression":
            return False
        zoned = {s for side, zones, _ in located if side and zones for s in _sides(side)}
        return set(_sides(finding.side)) <= zoned

    return [finding for finding in wanted if not repeats(finding)]


def _contradicts_itself(wanted: Sequence[Finding], denied: Sequence[Finding]) -> bool:
    body, impression = (
        {side for f in wanted if f.section == section and f.side for side in _sides(f.side)}
        for section in ("findings", "impression")
    )
    if body and impression and not body & impression:
        return True
    named = body | impression
    # "Right basal opacity. The right lung is clear."
    cleared = {f.side for f in denied if f.outright and not f.regions}
    # "Right basal opacity. Correction: it is on the left, not the right."
    retracted = {spared.side for f in wanted for spared in f.spared if not spared.regions}
    return (len(named) == 1 and named <= cleared) or any(
        f.side in SIDES and f.side in retracted for f in wanted
    )


def _sides(side: str | None) -> tuple[str | None, ...]:
    return SIDES if side == "bilateral" else (side,)


def _places(locations: Iterable[Location], *, wide: bool = False) -> Places:
    return frozenset(
        Place(side, zone)
        for location in locations
        for side in _sides(location.side)
        for zone in (location.reach if wide else location.regions) or (None,)
    )


def _zones(places: Places) -> Places:
    """Every zone of every lung that the places cover."""
    return frozenset(
        zone
        for zone in EVERYWHERE
        if any(side in (None, zone.side) and name in (None, zone.zone) for side, name in places)
    )
