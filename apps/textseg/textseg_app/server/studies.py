"""MONAI Label's datastore, with more file types, cases of several files, and no way out."""

import filecmp
import json
import os
import shutil
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from monailabel.datastore.local import DataModel, ImageLabelModel, LocalDatastore

from textseg import InputError
from textseg.files import read_report, staged
from textseg_app.filing import SUFFIXES, report_of, split_suffix
from textseg_app.places import site_of
from textseg_app.server.cases import find_cases, view_of
from textseg_app.server.library import Library
from textseg_app.server.names import check_name


class Studies(LocalDatastore, Library):
    def __init__(self, folder: str, *, auto_reload: bool, read_only: bool) -> None:
        self.folder = Path(folder)
        self.site_folder = site_of(folder)
        self._writing = threading.RLock()
        self._looked = (0, 0.0)
        self._found: dict[str, list[Path]] = {}
        self._read_only = read_only
        patterns = [f"*{suffix}" for suffix in SUFFIXES]
        super().__init__(folder, extensions=patterns, auto_reload=auto_reload, read_only=read_only)
        self._found = find_cases(self.folder)

    def files(self, case_id: str) -> list[Path]:
        if case_id not in self._datastore.objects:
            self._notice_folders()
        case = self._datastore.objects.get(case_id)
        if case is None:
            return []
        first = self.folder / (case_id + case.image.ext)
        found = self._found.get(case_id, [])
        return found if first in found else [first]

    def report(self, case_id: str) -> str:
        """A text that was uploaded with the image, or else a report file beside it."""
        case = self._datastore.objects.get(case_id)
        if case is None:
            return ""
        if isinstance(text := case.image.info.get("text"), str) and text.strip():
            return text
        path = report_of(case_id, self.files(case_id))
        return read_report(path) if path else ""

    def get_image_uri(self, image_id: str) -> str:
        paths = self.files(image_id)
        return os.path.realpath(view_of(paths, self.folder)) if paths else ""

    def get_image_info(self, image_id: str) -> dict[str, Any]:
        """Viewers load `path`, or download the image under `name`."""
        info = super().get_image_info(image_id)
        paths = self.files(image_id)
        if len(paths) > 1 or (paths and paths[0].is_dir()):
            with suppress(InputError):  # segmenting the case will say what is wrong with it
                view = self.get_image_uri(image_id)
                info |= {"path": view, "name": image_id + split_suffix(view)[1]}
        return info

    def list_images(self) -> list[str]:
        self._notice_folders()
        return super().list_images()

    def get_unlabeled_images(self, *args: Any, **kwargs: Any) -> list[str]:
        self._notice_folders()
        return super().get_unlabeled_images(*args, **kwargs)

    def json(self) -> Any:
        self._notice_folders()
        return super().json()

    def _notice_folders(self) -> None:
        """MONAI Label watches for new files, but not for new folders."""
        changed, then = self._looked
        now = self.folder.stat().st_mtime_ns
        if (
            self._auto_reload
            and not self._read_only
            and (now != changed or time.time() > then + 30)
        ):
            self._looked = (now, time.time())
            if find_cases(self.folder) != self._found:
                self.refresh()

    def refresh(self) -> None:
        with self._writing:
            super().refresh()

    def _update_datastore_file(self, lock: bool = True) -> None:
        """In one step: MONAI Label cannot start from a file that a kill has torn."""
        path = Path(self._datastore_config_path)
        with self._writing:
            self._ignore_event_config = True
            with staged(path) as draft:
                draft.write_text(
                    json.dumps(self._datastore.model_dump(exclude={"base_path"}), default=str)
                )
            self._config_ts = path.stat().st_mtime

    def _to_id(self, file: str) -> tuple[str, str]:
        stem, suffix = split_suffix(file)
        return (stem, suffix) if suffix else os.path.splitext(file)

    def _list_files(self, path: str, patterns: object) -> dict[str, str]:
        names = sorted(os.listdir(path))
        return {name: name for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."}

    def _add_non_existing_images(self) -> int:
        """A case is listed by its first file: what follows the id in that name is its `ext`."""
        self._init_from_datastore_file()
        self._found = find_cases(self.folder)
        cases = self._datastore.objects
        before = len(cases)
        listed = {case_id + case.image.ext for case_id, case in cases.items()}
        for case_id, paths in self._found.items():
            name = paths[0].name
            joins_a_study = case_id in cases and self.files(case_id) == paths
            if not joins_a_study and (len(paths) > 1 or name not in listed):
                case_id = name if case_id in cases else case_id
                image = DataModel(
                    ext=name[len(case_id) :], info={"ts": int(time.time()), "name": name}
                )
                cases.setdefault(case_id, ImageLabelModel(image=image))
        return len(cases) - before

    def add_image(self, image_id: str, image_filename: str, image_info: dict[str, Any]) -> str:
        """Returns the case's id, which is x for a sequence that is uploaded as x_flair."""
        with _removed_if_refused(image_filename):
            suffix = split_suffix(image_filename)[1]
            if not suffix:
                raise InputError(f"The image's name must end in {', '.join(SUFFIXES)}.")
            path = self.folder / (check_name(image_id, "image id") + suffix)
            stored = self.files(image_id) or [path] * path.exists()
            # Replacing it would lose an image, and leave its labels on another.
            if stored and not any(filecmp.cmp(s, image_filename, shallow=False) for s in stored):
                raise HTTPException(409, "Another image has that id. Give a new one as ?image=ID.")
            if not stored:
                with staged(path) as draft:
                    shutil.copyfile(image_filename, draft)
                self.refresh()
                image_id = next((i for i, paths in self._found.items() if path in paths), "")
                if not image_id:
                    path.unlink()
                    raise InputError("By its id this is a mask, and there is no study for it.")
            self.update_image_info(image_id, image_info)
            return image_id

    def remove_image(self, image_id: str) -> None:
        paths = self.files(image_id)
        if paths and paths[0].is_dir():  # it may hold much else
            raise HTTPException(409, "That case is a folder. Remove it from the studies yourself.")
        super().remove_image(image_id)
        for path in paths:
            path.unlink(missing_ok=True)
        self.refresh()

    def save_label(
        self, image_id: str, label_filename: str, label_tag: str, label_info: dict[str, Any]
    ) -> str:
        with _removed_if_refused(label_filename):
            folder = Path(self._datastore.label_path(check_name(label_tag, "label tag")))
            self.files_of(image_id)
            suffix = split_suffix(label_filename)[1] or Path(label_filename).suffix
            with self._writing:
                earlier = self.get_label_uri(image_id, label_tag)
                with staged(folder / (image_id + suffix)) as draft:
                    shutil.copyfile(label_filename, draft)
                info = label_info | {"ts": int(time.time()), "name": image_id + suffix}
                self._datastore.objects[image_id].labels[label_tag] = DataModel(
                    ext=suffix, info=info
                )
                self._update_datastore_file()
                if earlier and earlier != self.get_label_uri(image_id, label_tag):
                    os.remove(earlier)  # in another format, it would pass for the newer one
            return image_id

    def get_dataset_archive(self, limit_cases: int | None) -> str:
        if not self.datalist():
            raise HTTPException(404, "No case has a final label yet, so there is no data set.")
        archive = super().get_dataset_archive(limit_cases)
        with zipfile.ZipFile(archive, "a") as packed:  # MONAI Label packs one file of each case
            first = {name.rstrip("/") for name in packed.namelist()}
            for paths in self._found.values():
                if any(f"image/{path.name}" in first for path in paths):
                    for file in (f for path in paths for f in (path, *path.rglob("*"))):
                        name = f"image/{file.relative_to(self.folder).as_posix()}"
                        if file.is_file() and name not in first:
                            packed.write(file, name)
        return archive


@contextmanager
def _removed_if_refused(upload: str) -> Iterator[None]:
    """MONAI Label deletes its temporary copy only after a success."""
    try:
        yield
    except (InputError, HTTPException):
        if os.path.isfile(upload):
            os.remove(upload)
        raise
