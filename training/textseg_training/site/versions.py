"""The models that a site has trained, and which one it uses."""

import shutil
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, Field

import textseg
from textseg.errors import InputError
from textseg.files import staged
from textseg.model import Model
from textseg_training.site.store import Record

ORIGINAL = "original"


class Version(BaseModel):
    version: str
    origin: str  # the version that it was fine-tuned from
    replaced: str  # the version that was in use before it, or ORIGINAL
    time: datetime
    scores: dict[str, dict[str, float]]  # for each label: "before" and "after", on validation
    training_cases: list[str]
    validation_cases: list[str]


class History(Record):
    current: str = ORIGINAL
    versions: list[Version] = Field(default_factory=list)


class Versions:
    """`original` is a shipped model's name or the user's folder. It is never written to."""

    def __init__(self, site: Path, name: str, original: str | None = None) -> None:
        self.name = name
        self.folder = site / "models" / name
        self.original = original or name
        self._file = self.folder / "history.json"
        self._loaded: dict[str, Model] = {}
        self._lock = threading.Lock()

    def history(self) -> History:
        return History.read(self._file) if self._file.exists() else History()

    def model(self, version: str | None = None) -> Model:
        """By default the one in use, which another process may have changed since the last call."""
        version = version or self._in_use()
        with self._lock:
            if version not in self._loaded:
                model = textseg.load(
                    self.original if version == ORIGINAL else self.folder / version
                )
                if model.config.name != self.name:
                    raise InputError(f"The model given as {self.name} is for {model.config.name}.")
                self._loaded = {k: v for k, v in self._loaded.items() if k == ORIGINAL}
                self._loaded[version] = model
            return self._loaded[version]

    def _in_use(self) -> str:
        history = self.history()
        entry = next((v for v in history.versions if v.version == history.current), None)
        # A model that the user names is not displaced by another's descendants.
        foreign = entry and self.original != self.name
        if entry and foreign and entry.origin != self.model(ORIGINAL).config.version:
            return ORIGINAL
        return history.current

    def promote(self, trained: Path, **facts: Any) -> None:
        """The files are in place before the history names them, so a kill changes nothing."""
        version = textseg.load(trained, "cpu").config.version
        for file in trained.iterdir():
            with staged(self.folder / version / file.name) as draft:
                shutil.copyfile(file, draft)
        with FileLock(self.folder / ".lock"):
            history = self.history()
            entry = Version(
                version=version, replaced=self._in_use(), time=datetime.now(UTC), **facts
            )
            others = [other for other in history.versions if other.version != version]
            History(current=version, versions=[*others, entry]).write(self._file)

    def use(self, version: str | None = None) -> str:
        """Switch to a version or, by default, back to the one that the current one replaced."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            history = self.history()
            entries = {entry.version: entry for entry in history.versions}
            if version is None and history.current not in entries:
                raise InputError(f"The original {self.name} model is in use: there is no way back.")
            version = version or entries[history.current].replaced
            if version not in entries and version == self.model(ORIGINAL).config.version:
                version = ORIGINAL
            if version not in (ORIGINAL, *entries):
                known = ", ".join([ORIGINAL, *entries])
                raise InputError(f"{self.name} has no version {version!r}. Give one of {known}.")
            self.model(version)  # a damaged one is refused before it is in use
            history.model_copy(update={"current": version}).write(self._file)
        return version
