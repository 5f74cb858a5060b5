"""Uploaded files, and `PUT /session/`.

MONAI Label's own route puts all files in one folder, where DICOM series overwrite each other.
"""

import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, UploadFile
from monailabel.config import settings
from monailabel.endpoints.user.auth import RBAC
from monailabel.interfaces.utils.app import app_instance
from monailabel.utils.sessions import SessionInfo, Sessions

from textseg import InputError
from textseg_app.filing import split_suffix
from textseg_app.server.names import check_name, is_plain

router = APIRouter(dependencies=[Depends(RBAC(settings.MONAI_LABEL_AUTH_ROLE_USER))])


class Uploads(Sessions):
    def get_session(self, session_id: str, *args: Any, **kwargs: Any) -> SessionInfo | None:
        return super().get_session(check_name(session_id, "session id"), *args, **kwargs)


@router.put("/session/", include_in_schema=False)
def create_session(files: list[UploadFile], uncompress: bool = False, expiry: int = 0) -> Any:
    sessions = app_instance().sessions()
    if sessions is None:
        raise HTTPException(406, "Sessions are turned off on this server.")
    if uncompress:  # an archive's members can name any path
        raise InputError("Archives are not unpacked. Upload the image itself.")
    with received(files) as upload:
        session_id, info = sessions.add_session(str(upload), expiry)
    return {"session_id": session_id, "session_info": info.to_json()}


@contextmanager
def received(uploads: Sequence[UploadFile]) -> Iterator[Path]:
    """One file, or a folder of several. They keep their names, which tell their sequences."""
    with tempfile.TemporaryDirectory(prefix="textseg-") as scratch:
        folder = Path(scratch, "upload")
        seen: Counter[str] = Counter()
        for upload in uploads:
            name = re.split(r"[/\\]", upload.filename or "")[-1]
            name = name if is_plain(name) else "upload" + split_suffix(name)[1]
            seen[name.casefold()] += 1
            path = folder / str(seen[name.casefold()]) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                shutil.copyfileobj(upload.file, copy, 1 << 20)
        yield folder if len(uploads) > 1 else path
