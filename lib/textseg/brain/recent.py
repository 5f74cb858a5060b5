"""Keeps the latest studies prepared, so that new text for one of them is answered quickly."""

import contextlib
import os
import threading
from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path

from textseg.brain.candidates import files_in
from textseg.brain.head import Head, prepare
from textseg.brain.study import BrainStudy, read_brain_study

KEPT = 2  # each takes about 250 MB


class RecentStudies:
    def __init__(self) -> None:
        self._kept: OrderedDict[object, tuple[BrainStudy, Head]] = OrderedDict()
        self._lock = threading.Lock()

    def prepared(self, images: object) -> tuple[BrainStudy, Head]:
        key = None
        # Whatever cannot be fingerprinted is read afresh, which also says what is wrong with it.
        with contextlib.suppress(OSError, TypeError):
            key = _fingerprint(images)
        with self._lock:
            if key in self._kept:
                self._kept.move_to_end(key)
                return self._kept[key]
        study = read_brain_study(images)
        both = study, prepare(study)
        if key is not None:
            with self._lock:
                self._kept[key] = both
                while len(self._kept) > KEPT:
                    self._kept.popitem(last=False)
        return both


def _fingerprint(images: object) -> object:
    """It changes when any of the files does."""
    if isinstance(images, Mapping):
        return tuple((name, _fingerprint(source)) for name, source in images.items() if source)
    if isinstance(images, list | tuple):
        return tuple(map(_fingerprint, images))
    states = ((os.path.abspath(path), path.stat()) for path in files_in(Path(images)))  # type: ignore[arg-type]
    return tuple((path, s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in states)
