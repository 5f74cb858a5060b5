"""Studies in a PACS, by DICOMweb. A case is a frontal film, or a brain study with all its series.

Cases are mirrored into a folder as they are asked for, which then serves as the datastore.
"""

import contextlib
import re
import shutil
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from fastapi import HTTPException
from pydicom import Dataset

from textseg import InputError
from textseg.brain.naming import sequence_named
from textseg.dicom.origin import is_ours, write_dataset
from textseg.dicom.reports import REPORT_MODALITIES, newest_report
from textseg.files import staged
from textseg.readers.dicom import is_lateral
from textseg.readers.series import read_dicom_header
from textseg_app.pacs.queue import key_of
from textseg_app.pacs.triage import MODELS, model_for
from textseg_app.pacs.web import Unreachable, Web
from textseg_app.places import site_of
from textseg_app.server.studies import Studies

LISTING_SECONDS = 30
_FIELDS = (
    "StudyInstanceUID",
    "BodyPartExamined",
    "SeriesDescription",
    "StudyDescription",
    "ViewPosition",
    "Manufacturer",
    "NumberOfSeriesRelatedInstances",
)


class Remote(NamedTuple):
    model: str
    study: str
    series: list[Dataset]
    instance: str = ""  # of a film whose series holds several


class PacsStudies(Studies):
    scored_in_advance = False  # that would copy the whole archive

    def __init__(self, address: str) -> None:
        self.web = Web(address)
        self._listing: dict[str, Remote] = {}
        self._listed_at = -float("inf")
        self._fetching = threading.RLock()
        site = site_of(address)
        site.mkdir(mode=0o700, parents=True, exist_ok=True)
        super().__init__(str(site / "mirror"), auto_reload=False, read_only=False)
        self.site_folder = site

    def listing(self, *, fresh: bool = False) -> dict[str, Remote]:
        """An old listing is given while a new one is made, which is slow in a large archive."""
        if fresh or not self._listing:
            self._listing, self._listed_at = self._list(), time.monotonic()
        elif time.monotonic() - self._listed_at > LISTING_SECONDS:
            self._listed_at = float("inf")
            threading.Thread(target=self._relist, daemon=True).start()
        return self._listing

    def _relist(self) -> None:
        try:
            with contextlib.suppress(Unreachable):
                self.listing(fresh=True)
        finally:
            self._listed_at = time.monotonic()

    def _list(self) -> dict[str, Remote]:
        cases: dict[str, Remote] = {}
        brains = defaultdict(list)
        for modality in MODELS:
            for series in self.web.search("series", _FIELDS, Modality=modality):
                study, model = str(series.StudyInstanceUID), model_for(series)
                if model == "brain" and not is_ours(series):
                    brains[study].append(series)
                elif model and int(series.get("NumberOfSeriesRelatedInstances") or 0) == 1:
                    if not is_lateral(series):
                        cases[str(series.SeriesInstanceUID)] = Remote(model, study, [series])
                elif model:
                    query = {
                        "StudyInstanceUID": study,
                        "SeriesInstanceUID": series.SeriesInstanceUID,
                    }
                    for film in self.web.search("instances", ["ViewPosition"], **query):
                        if not is_lateral(film):
                            uid = str(film.SOPInstanceUID)
                            cases[uid] = Remote(model, study, [series], uid)
        cases |= {study: Remote("brain", study, series) for study, series in brains.items()}
        # An id becomes a file's name, so one that is no UID is replaced.
        return {uid if _is_uid(uid) else key_of(uid): case for uid, case in cases.items()}

    def model_of(self, case_id: str) -> str:
        return (
            self.listing()[case_id].model if case_id in self._listing else super().model_of(case_id)
        )

    def list_images(self) -> list[str]:
        return list(self.listing())

    def get_unlabeled_images(self, *args: Any, **kwargs: Any) -> list[str]:
        labelled = set(self.get_labeled_images())
        return [case for case in self.listing() if case not in labelled]

    def status(self) -> dict[str, Any]:
        """Without asking the PACS, so that /info answers while it is down."""
        return {
            "total": len(self._listing),
            "completed": len(self.get_labeled_images()),
            "label_tags": {},
        }

    def json(self) -> Any:
        known = super().json()
        listed = {
            case: {"image": {"info": {"model": own.model}}, "labels": {}}
            for case, own in self.listing(fresh=True).items()
        }
        return known | {"objects": listed | known["objects"]}

    def files(self, case_id: str) -> list[Path]:
        with self._fetching:
            if not super().files(case_id) or self._has_grown(case_id):
                remote = self._listing.get(case_id) or self.listing(fresh=True).get(case_id)
                if remote:
                    self._fetch(case_id, remote)
            return super().files(case_id)

    def _has_grown(self, case_id: str) -> bool:
        remote, case = self._listing.get(case_id), self._datastore.objects[case_id]
        return remote is not None and case.image.info.get("extent") != _extent(remote)

    def _fetch(self, case_id: str, remote: Remote) -> None:
        if remote.model == "cxr":
            series = remote.series[0].SeriesInstanceUID
            film = (
                self.web.instance(remote.study, series, remote.instance)
                if remote.instance
                else next(self.web.series(remote.study, series))
            )
            with staged(self.folder / f"{case_id}.dcm") as draft:
                write_dataset(film, draft)
        else:
            partial = self.folder / f".{case_id}"  # hidden until it is whole
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            for series in remote.series:
                if sequence_named(str(series.get("SeriesDescription") or "")) != "other":
                    for dataset in self.web.series(remote.study, series.SeriesInstanceUID):
                        write_dataset(dataset, partial / f"{key_of(dataset.SOPInstanceUID)}.dcm")
            shutil.rmtree(self.folder / case_id, ignore_errors=True)
            partial.rename(self.folder / case_id)
        self.refresh()
        if case_id not in self._datastore.objects:
            raise InputError("That study holds no T1, T1ce, T2 or FLAIR series.")
        self.update_image_info(case_id, {"study": remote.study, "extent": _extent(remote)})

    def report(self, case_id: str) -> str:
        """Asked for anew each time, because a report comes after its images."""
        if not self.files(case_id):
            return ""
        study = self._datastore.objects[case_id].image.info.get("study")
        headers = []
        with tempfile.TemporaryDirectory(dir=self.site_folder) as folder:
            for series in self.web.search("series", ["Manufacturer"], StudyInstanceUID=study):
                if series.get("Modality") in REPORT_MODALITIES and not is_ours(series):
                    for dataset in self.web.series(study, series.SeriesInstanceUID):
                        path = Path(folder, key_of(dataset.SOPInstanceUID))
                        write_dataset(dataset, path)
                        headers.append((path, read_dicom_header(path)))
            return newest_report(headers) or ""

    def publish(self, segmentation: Callable[[], Dataset]) -> None:
        self.web.send([segmentation()])

    def add_image(self, image_id: str, image_filename: str, image_info: dict[str, Any]) -> str:
        raise HTTPException(
            405, "The studies are a PACS. Send the images to it, and open them from there."
        )

    def remove_image(self, image_id: str) -> None:
        raise HTTPException(405, "The studies are a PACS. textseg removes nothing from it.")


def _is_uid(value: str) -> bool:
    return bool(re.fullmatch(r"\d[\d.]{0,62}\d", value))


def _extent(remote: Remote) -> list[int]:
    return [
        len(remote.series),
        sum(int(s.get("NumberOfSeriesRelatedInstances") or 0) for s in remote.series),
    ]
