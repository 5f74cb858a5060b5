"""Which sequence a file name or a DICOM header stands for."""

import json
import re
from pathlib import Path

from textseg.brain.labels import SEQUENCES
from textseg.readers.access import decoding
from textseg.readers.series import Series

_WORD = re.compile(r"[a-z]?t[12](?!\d)[a-z]*\*?|[a-z]+|\+[cgk]\w*")
_FLAIR = re.compile(r"flair|^fla$|^t2f$|^tirm$|darkfluid|^dafl$")
_T1 = re.compile(r"^[cs]?t1|mprage|spgr|^bravo$|^tfl$")
_T2 = re.compile(r"^s?t2")
_CONTRAST = re.compile(
    r"^ct1$|^t1w?(c|ce|km|g|gd|gad|gado|post\w*|contrast)$|^\+"
    r"|^(c|ce|km|gd|gad|gado\w*|post|post(gad|gd|contrast|con)|contrast|enhanced|wcontrast)$"
)
_PLAIN = re.compile(r"^(t1w?)?pre(gad|gd|contrast|con)?$|^nativ")
_MASK = re.compile(r"^(seg|segm|segmentation|labels?|truth|gt|roi|pred|prediction)$|masks?$")
_OTHER = re.compile(
    r"^(overlay|sub|subtraction|loc|locali[sz]er|scout|survey|aahead|smartbrain|dwi|dti|adc|diff"
    r"|diffusion|trace|swi|swan|star|hemo|medic|perf|perfusion|dsc|dce|asl|bold|tof|mra|mrv|angio"
    r"|mip|map|phase|pd|pdw|ciss|fiesta|drive|stir|spine)$|^t2(star\w*|\*)|^t[12](map|rho)"
)
_GRADIENT_ECHO = re.compile(r"^(ffe|gre)$")  # a T2* when T2-weighted, but an ordinary T1
_REWORDINGS = {
    r"dark\W?fluid|\bda\Wfl": "flair",
    r"\b(sub|ses|space)-[a-z0-9]+": "",  # BIDS: sub-01 is no subtraction, and ses-post no contrast
    r"\b(pre|post)\W?(op|surg|treat|therap|rt\b|rad|biops|resect|proc)\w*": "",
    r"\b(pre|non?|without|w/?o)\W*(contrast|con|gad\w*|gd|ce?|km|enhanced)\b|\bw/?o$": "native",
}
_PLANE = re.compile(r"[\W_]*(ax|axial|sag|cor|tra|[23]d|[tf]?se|fs|iso|\w)", re.I)  # or an id


def words_of(name: str) -> list[str]:
    name = name.lower().replace("_", " ")
    for pattern, plainer in _REWORDINGS.items():
        name = re.sub(pattern, f" {plainer} ", name)
    return _WORD.findall(name)


def _says(name: str, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(word) for word in words_of(name))


def sequence_named(name: str) -> str | None:
    """A key of `SEQUENCES`, "other" for a mask or another kind of image, or None if unsaid."""
    t1, t2, flair = (_says(name, pattern) for pattern in (_T1, _T2, _FLAIR))
    t1 |= "mpr" in words_of(name) and not (t2 or flair)  # MP-RAGE, unless it is a reformat
    if _says(name, _OTHER) or _says(name, _MASK) or (_says(name, _GRADIENT_ECHO) and not t1):
        return "other"
    if t1 and t2:
        return None
    if t1:  # a "T1 FLAIR" is a T1
        return "t1ce" if _says(name, _CONTRAST) else "t1"
    return "flair" if flair else "t2" if t2 else None


def sequences_listed(text: str) -> list[str]:
    """A word for each channel. In "t1_post_t2" it is unsaid which of them had contrast."""
    named = {word: sequence_named(word) for word in re.split(r"[\W_]+", text)}
    if any(_says(word, _CONTRAST) for word, name in named.items() if not name and len(word) > 1):
        return []
    return [name for word in re.split(r"[\W_]+", text) if (name := named[word] or "") in SEQUENCES]


def only_describes(name: str) -> bool:
    """Whether a name tells a sequence, its plane or its contrast, and nothing of whose it is."""
    return all(
        len(word) > 1
        and (
            sequence_named(word)
            or _PLANE.fullmatch(word)
            or _CONTRAST.search(word)
            or _PLAIN.search(word)
        )
        for word in re.split(r"[\W_]+", name.lower())
    )


def is_named_as_mask(path: Path) -> bool:
    return _says(path.name, _MASK) and sequence_of_file(path) == "other"


def sequence_of_file(path: Path) -> str | None:
    """By the file's name. A mask's name ends by saying so; a study's may start with anything."""
    whole = re.sub(r"\.(nii(\.gz)?|nrrd)$", "", path.name, flags=re.I)
    stem = re.sub(r"_ce-(?!no)[a-z0-9]+(.*_t1w)", r"\1_gd", whole, flags=re.I)  # BIDS
    stem = re.sub(r"_space-[a-z0-9]+|[_-](to|in|on)[_-](c?t[12]|flair)[a-z]*", "", stem, flags=re.I)
    pieces = re.split(r"(?<=[a-z0-9])(?=[_\-. ])", stem, flags=re.I)
    for start in range(len(pieces) - 1, -1, -1):
        ending = "".join(pieces[start:])
        if sequence_named(ending) == "other":
            return "other"
        if sequence_named(pieces[start]):
            kind = _qualified(ending, pieces[:start])
            sidecar = path.with_name(f"{whole}.json")
            return _given(ending, _agent_in(sidecar)) if kind == "t1" else kind
    return None


def _qualified(ending: str, pieces: list[str]) -> str | None:
    """The words just before a sequence's may bear on it, as in "post_gad_ax_t1"."""
    before = "".join([piece for piece in pieces if not _PLANE.fullmatch(piece)][-2:])
    kind = sequence_named(before + ending)
    last = "".join(pieces[-1:])
    if kind == "other" and not (_says(last, _MASK) or _says(last, _GRADIENT_ECHO)):
        return sequence_named(ending)
    return kind


def _agent_in(sidecar: Path) -> object:
    """From the JSON file that BIDS and dcm2niix put beside a volume."""
    if not sidecar.is_file():
        return None
    with decoding(sidecar.name):
        facts = json.loads(sidecar.read_bytes())
        return facts.get("ContrastBolusAgent") or facts.get("ContrastBolusIngredient")


def _given(name: str, agent: object) -> str:
    """Some scanners note the agent on every series of a study, so a name that denies it wins."""
    noted = str(agent or "").strip().lower() not in ("", "no", "none", "n", "0")
    return "t1ce" if _says(name, _CONTRAST) or (noted and not _says(name, _PLAIN)) else "t1"


def sequence_of_series(series: Series) -> str | None:
    header = series.header
    image_type = {str(value).upper() for value in header.get("ImageType") or ()}
    if image_type & {"LOCALIZER", "ADC", "DIFFUSION", "PERFUSION", "SUB", "MIP", "P", "PHASE"}:
        return "other"
    description = str(header.get("SeriesDescription") or header.get("ProtocolName") or "")
    timed = _by_timing(series)
    kind = sequence_named(description) or timed
    if kind in ("t1", "t1ce"):
        agent = header.get("ContrastBolusAgent") or bool(header.get("ContrastBolusAgentSequence"))
        return _given(description, agent)
    return "flair" if (kind, timed) == ("t2", "flair") else kind


def _by_timing(series: Series) -> str | None:
    """From the repetition, echo and inversion times, in milliseconds."""

    def time(*keywords: str) -> float:
        stated = [value for keyword in keywords for value in series.frames[0].numbers(keyword)]
        return float(stated[0]) if stated else 0.0

    repetition, echo = time("RepetitionTime"), time("EchoTime", "EffectiveEchoTime")
    inversion = time("InversionTime", "InversionTimes")
    if not repetition or not echo:
        return None
    if "EP" in str(series.header.get("ScanningSequence") or ""):
        return "other"
    if inversion >= 1500 and echo >= 70:
        return "flair"
    if not inversion and repetition >= 2000 and echo >= 70:
        return "t2"
    spin_echo = 300 <= repetition <= 900 and echo <= 25 and time("FlipAngle") not in range(1, 45)
    if spin_echo or (repetition <= 40 and echo <= 6) or (600 <= inversion < 1500 and echo <= 30):
        return "t1"
    return "other"
