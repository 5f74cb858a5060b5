"""Whether each phrase of a sentence affirms, doubts, denies or merely mentions."""

from collections.abc import Sequence

from textseg.report.phrases import Phrase

_BEFORE = {"denial": "absent", "hedge": "uncertain", "background": None, "supposition": None}
_AFTER = {"denial_after": "absent", "hedge_after": "uncertain", "background_after": None}


def settle_certainty(phrases: Sequence[Phrase]) -> None:
    _look_forward(phrases)
    _look_back(phrases)
    if phrases and phrases[0].terms[0].role == "request":
        return  # "Can you outline the opacity?" is no clinical question
    for index, phrase in enumerate(phrases):
        if phrase.has("question") and phrase.status != "absent":
            # "Pneumonia?" asks. "Opacity, ?pneumonia" doubts.
            phrase.status = "uncertain" if index and phrases[index - 1].finding else None


def _look_forward(phrases: Sequence[Phrase]) -> None:
    before: Phrase | None = None
    for phrase, in_list in zip(phrases, _ends_in_or(phrases), strict=True):
        if before and _continues(before, phrase, in_list):
            phrase.status, phrase.cue = before.status, before.cue
        for term in phrase.terms:
            if term is phrase.finding:
                break
            # "No opacity to suggest pneumonia" stays a denial, and advice stays advice.
            if term.role in _BEFORE and (phrase.status == "present" or term.role != "hedge"):
                phrase.status, phrase.cue = _BEFORE[term.role], term
        before = phrase


def _continues(before: Phrase, phrase: Phrase, in_list: bool) -> bool:
    """Whether the cue that governs one phrase reaches the next."""
    if phrase.joint == "stop" or phrase.has("except", "normal"):
        return False
    if phrase.joint in ("", "or"):
        return True
    if phrase.joint == "with":
        return before.status is None and not phrase.has("place")
    if before.status == "absent" and not before.has("finding", "vague", "anatomy"):
        return True  # "no focal, dense consolidation"
    if phrase.has("quality", "course", "hedge") or phrase.terms[0].role == "filler":
        return in_list and not phrase.has("place")
    return in_list or not (phrase.has("place") and phrase.finding)


def _ends_in_or(phrases: Sequence[Phrase]) -> list[bool]:
    """For each phrase, whether it is inside a list such as "a, b or c"."""
    inside = [False] * len(phrases)
    for index in range(len(phrases) - 2, -1, -1):
        following = phrases[index + 1]
        if not following.has("hedge", "cause", "denial"):
            inside[index] = following.joint == "or" or (
                following.joint == "comma" and inside[index + 1]
            )
    return inside


def _look_back(phrases: Sequence[Phrase]) -> None:
    cue = None
    listed = False
    for index in range(len(phrases) - 1, -1, -1):
        phrase = phrases[index]
        own = phrase.first(*_AFTER)
        if own:
            cue, listed = own, False
        elif phrase.has("course", "normal") and listed:
            cue = None
        if cue and phrase.status is not None and phrase.status != "absent":
            phrase.status, phrase.cue = _AFTER[cue.role], cue
        if index and _answers_no(phrase) and phrases[index - 1].terms[-1].role == "colon":
            phrases[index - 1].status = "absent"  # "Consolidation: no"
        subjectless = not phrase.has("finding", "anatomy", "vague")
        reaches = (
            phrase.joint in ("and", "or")
            or (phrase.joint == "comma" and (subjectless or listed))
            or (phrase.joint == "" and subjectless)
        )
        listed = listed or not subjectless
        if not reaches or (cue and cue.role != "denial_after" and not subjectless):
            cue = None


def _answers_no(phrase: Phrase) -> bool:
    return [term.role for term in phrase.terms] == ["denial"]
