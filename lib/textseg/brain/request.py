"""What a text asks of the brain model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from textseg.brain.labels import BRAIN, EDEMA, ENHANCING, LABELS, NECROSIS, TUMOR
from textseg.report.findings import Finding, Location
from textseg.report.reader import read_findings
from textseg.report.request import Request, make_request, unsupported
from textseg.report.vocabulary import Vocabulary

PARTS = {
    "edema": {EDEMA},
    "necrosis": {NECROSIS},
    "enhancing": {ENHANCING},
    "core": {NECROSIS, ENHANCING},
}
_BYSTANDERS = ("hydrocephalus", "small vessel disease")  # they explain no oedema or enhancement
_OWN = (TUMOR, "enhancing tumor", "non-enhancing", *PARTS)
_OTHER_MASSES = ("meningioma", "metastasis", "abscess", "lymphoma", "other tumour")
_SIGNAL = re.compile(r"hyperintens\w*|high signal|signal abnormalit\w+", re.I)
_ADVICE = (
    "name a tumour or a part of it (oedema, necrosis, enhancing tumour) with its side and lobe "
    'if known, as in "Glioma in the left temporal lobe"'
)


@dataclass(frozen=True)
class BrainRequest(Request):
    labels: frozenset[int] = frozenset(LABELS)  # the parts that are wanted
    denied: frozenset[int] = frozenset()  # the parts that the text says are not there


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary("brain", Path(__file__).with_name("vocabulary.yaml"), BRAIN.regions)


def read_request(text: str | None) -> BrainRequest:
    read = read_findings(text, vocabulary(), [TUMOR, "glioma"], _ADVICE)
    if read is None:
        return BrainRequest(**vars(make_request(BRAIN, None)))
    if any(map(_denies_enhancing_tumour, read)) and _describes_signal(text or ""):
        # There may still be a tumour that does not enhance.
        read = [replace(f, kind="enhancing") if _denies_enhancing_tumour(f) else f for f in read]
    findings = [plain for finding in _without_mimics(read) for plain in _plainly(finding)]
    warnings = unsupported(findings, [TUMOR, *PARTS], "gliomas")
    asserted = [finding for finding in findings if finding.status != "absent"]
    tumours = [finding for finding in asserted if finding.kind == TUMOR]
    parts = [finding for finding in asserted if finding.kind in PARTS]
    if not tumours and any(f.kind not in (*PARTS, *_BYSTANDERS) for f in asserted):
        parts = []  # the oedema or the enhancement is that of a meningioma, say

    denials = [f for f in findings if f.kind in PARTS and f.status == "absent"]
    # In "normal except for oedema" the exception is what there is; elsewhere it is left out.
    all_else_denied = not tumours and any(f.kind == TUMOR for f in findings)
    left_out = [f for f in parts if f.excepted and not all_else_denied]
    left_out += [finding for finding in denials if finding.asked]
    parts = [finding for finding in parts if finding not in left_out]
    if left_out and not (tumours or parts or all_else_denied):
        tumours = [Finding(TUMOR, "present", Location(), left_out[0].span)]
    labels = _labels(_parts_asked_for(tumours, parts)) or frozenset(LABELS)
    # "Only" picks a lesion or a part. It cuts the mask only where it bears on a place.
    wanted = [replace(f, only=f.only and not f.sole) for f in (*tumours, *parts)]
    shown = [replace(f, kind=TUMOR) if f.kind == "core" else f for f in findings]
    return BrainRequest(
        **vars(make_request(BRAIN, shown, wanted, warnings)),
        labels=labels - _labels(left_out),
        denied=_labels(denials) - _labels(parts) - _labels(left_out),
    )


def _denies_enhancing_tumour(finding: Finding) -> bool:
    return (finding.kind, finding.status) == ("enhancing tumor", "absent")


def _describes_signal(text: str) -> bool:
    """A tumour's name stands in for it, so that negation, tense and headings are heeded."""
    reworded, count = _SIGNAL.subn("glioma", text)
    findings = count and read_findings(reworded, vocabulary(), [TUMOR, "glioma"], _ADVICE)
    return any(f.kind == "glioma" and f.status != "absent" for f in findings or ())


def _without_mimics(findings: Sequence[Finding]) -> Sequence[Finding]:
    """A "mass" that the text goes on to call a meningioma is that meningioma."""
    if any(f.kind == "glioma" and f.status != "absent" for f in findings):
        return findings
    mimics = [
        f
        for f in findings
        if f.status == "present"
        and not f.apart
        and (f.kind in _OTHER_MASSES or (f.explains and f.kind not in _OWN))
    ]

    def named(mass: Finding) -> Finding:
        for mimic in mimics:
            elsewhere = mimic.regions and mass.regions and not {*mimic.regions} & {*mass.regions}
            if mimic.side in (mass.side, None) and not elsewhere:
                return replace(mass, kind=mimic.kind)
        return mass

    mimics = list({(f.kind, f.location): f for f in mimics}.values())  # so that time stays linear
    return [
        named(f) if f.kind == TUMOR and f.status != "absent" and not f.asked else f
        for f in findings
    ]


def _plainly(finding: Finding) -> list[Finding]:
    if finding.kind == "glioma":
        return [replace(finding, kind=TUMOR)]
    if finding.kind == "non-enhancing":
        return [
            replace(finding, kind="enhancing", status="absent", asked=finding.asked or finding.sole)
        ]
    if finding.kind == "enhancing tumor":  # the name of a part, or a tumour described
        part = replace(finding, kind="enhancing")
        named = finding.asked or finding.sole or finding.excepted
        return [part] if named else [part, replace(finding, kind=TUMOR)]
    return [finding]


def _parts_asked_for(tumours: Sequence[Finding], parts: Sequence[Finding]) -> Sequence[Finding]:
    """None of them if the text describes a tumour, which asks for all of it."""
    asked = [part for part in parts if part.asked or part.sole]
    if any(tumour.asked and not tumour.landmark for tumour in tumours) and not any(
        part.sole for part in parts
    ):
        return []
    if any(part.sole for part in asked) and not tumours:
        return parts
    return asked or ([] if tumours else parts)


def _labels(parts: Sequence[Finding]) -> frozenset[int]:
    return frozenset(label for part in parts for label in PARTS[part.kind])
