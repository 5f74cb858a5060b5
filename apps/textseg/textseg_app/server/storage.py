"""MONAI Label's datastore and sessions, with more file types and no way out of their folders."""

import filecmp
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from monailabel.datastore.local import DataModel, ImageLabelModel, LocalDatastore
from monailabel.utils.sessions import SessionInfo, Sessions

from textseg import InputError

SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".dcm", ".dicom", ".png", ".jpg", ".jpeg", ".tif", ".tiff")
_PLAIN_NAME = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]*")
_LONGEST_NAME = 240  # bytes, which leaves room for a suffix


def check_name(name: object, what: str) -> str:
    """An id or a tag becomes a file name, so it may not be a path."""
    plain = isinstance(name, str) and _PLAIN_NAME.fullmatch(name)
    if not plain or len(str(name).encode(errors="replace")) > _LONGEST_NAME:
        raise InputError(f"The {what} must be a plain name, not a path.")
    return str(name)


def no_such_image() -> HTTPException:
    return HTTPException(404, "The studies hold no image with that id. GET /datastore/ lists them.")


class Studies(LocalDatastore):
    def __init__(self, folder: str, *, auto_reload: bool, read_only: bool) -> None:
        patterns = [f"*{suffix}" for suffix in SUFFIXES]
        super().__init__(folder, extensions=patterns, auto_reload=auto_reload, read_only=read_only)

    def _to_id(self, file: str) -> tuple[str, str]:
        suffix = next((s for s in SUFFIXES if file.lower().endswith(s)), Path(file).suffix)
        return file[: len(file) - len(suffix)], file[len(file) - len(suffix) :]

    def _list_files(self, path: str, patterns: object) -> dict[str, str]:
        names = sorted(os.listdir(path))
        return {name: name for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."}

    def _add_non_existing_images(self) -> int:
        """Where a.png and a.jpg would share an id, one goes by its whole name."""
        added = super()._add_non_existing_images()
        cases = self._datastore.objects
        listed = {case_id + case.image.ext for case_id, case in cases.items()}
        hidden = self._list_files(self._datastore.image_path(), None).keys() - listed - cases.keys()
        for name in hidden:
            cases[name] = ImageLabelModel(image=DataModel(info={"name": name}))
        return added + len(hidden)

    def add_image(self, image_id: str, image_filename: str, image_info: dict[str, Any]) -> str:
        with _removed_if_refused(image_filename):
            stored = self.get_image_uri(check_name(image_id, "image id"))
            if not stored:
                if not image_filename.lower().endswith(SUFFIXES):
                    raise InputError(f"The image's name must end in {', '.join(SUFFIXES)}.")
                return super().add_image(image_id, image_filename, image_info)
            # Replacing it would lose an image, and leave its labels on another.
            if not filecmp.cmp(stored, image_filename, shallow=False):
                raise HTTPException(409, "Another image has that id. Give a new one as ?image=ID.")
            self.update_image_info(image_id, image_info)
            return image_id

    def save_label(
        self, image_id: str, label_filename: str, label_tag: str, label_info: dict[str, Any]
    ) -> str:
        with _removed_if_refused(label_filename):
            check_name(label_tag, "label tag")
            if not self.get_image_uri(image_id):
                raise no_such_image()
            return super().save_label(image_id, label_filename, label_tag, label_info)

    def get_dataset_archive(self, limit_cases: int | None) -> str:
        if not self.datalist():
            raise HTTPException(404, "No case has a final label yet, so there is no data set.")
        return super().get_dataset_archive(limit_cases)


class Uploads(Sessions):
    def get_session(self, session_id: str, *args: Any, **kwargs: Any) -> SessionInfo | None:
        return super().get_session(check_name(session_id, "session id"), *args, **kwargs)

    def add_session(
        self, data_file: str, expiry: int = 0, uncompress: bool = False
    ) -> tuple[str, SessionInfo]:
        with _removed_if_refused(data_file):
            if uncompress:  # an archive's members can name any path
                raise InputError("Archives are not unpacked. Upload the image itself.")
        return super().add_session(data_file, expiry)


@contextmanager
def _removed_if_refused(upload: str) -> Iterator[None]:
    """MONAI Label deletes its temporary copy only after a success."""
    try:
        yield
    except (InputError, HTTPException):
        if os.path.isfile(upload):
            os.remove(upload)
        raise
