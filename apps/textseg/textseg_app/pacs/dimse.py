"""A PACS that is reached by C-STORE, C-FIND and C-GET."""

import re
import socket
import ssl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from pydicom import Dataset, uid
from pynetdicom import AE, ALL_TRANSFER_SYNTAXES, AllStoragePresentationContexts, build_role, evt
from pynetdicom.association import Association

from textseg import InputError
from textseg_app.pacs.web import Unreachable

SECONDS = 60
FIND, GET = (
    uid.UID("1.2.840.10008.5.1.4.1.2.2.1"),
    uid.UID("1.2.840.10008.5.1.4.1.2.2.3"),
)  # study root
PLAIN = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]
SYNTAXES = list(dict.fromkeys([*PLAIN, *ALL_TRANSFER_SYNTAXES]))  # plain pixels are preferred
_WANTED = re.compile(r"Radiography|X-Ray|\bMR\b|\bSR\b|Encapsulated|Secondary Capture")
_STORED = (0x0000, 0xB000, 0xB006, 0xB007, 0x0111)  # success, its warnings, and "already there"


def check_title(title: str) -> str:
    if not re.fullmatch(r"[!-\[\]-~]([ -\[\]-~]{0,15})", title):
        raise InputError(f"{title!r} is no AE title. Give 1 to 16 plain characters.")
    return title


class Peer:
    def __init__(self, address: str, own_title: str, tls: ssl.SSLContext | None = None) -> None:
        match = re.fullmatch(r"(.+)@(.+):(\d{1,5})", address)
        if not match:
            raise InputError(f"Give a PACS as TITLE@HOST:PORT or a DICOMweb URL, not {address!r}.")
        self.title, self.host, self.port = check_title(match[1]), match[2], int(match[3])
        self.own_title = check_title(own_title)
        self.tls = tls

    def send(self, datasets: Sequence[Dataset]) -> None:
        contexts = [(kind, PLAIN) for kind in {dataset.SOPClassUID for dataset in datasets}]
        with self._association(contexts) as association:
            accepted = {context.abstract_syntax for context in association.accepted_contexts}
            # What the PACS takes is sent, even if it does not take the rest.
            for dataset in (d for d in datasets if d.SOPClassUID in accepted):
                status = association.send_c_store(dataset).get("Status")
                if status not in _STORED:
                    cause = "no answer" if status is None else f"status 0x{status:04X}"
                    raise Unreachable(f"The PACS did not store an object: {cause}.")
            for kind in {dataset.SOPClassUID for dataset in datasets} - accepted:
                raise Unreachable(f"The PACS does not accept {kind.name}. Enable it there.")

    def search(self, level: str, fields: Sequence[str] = (), **filters: str) -> list[Dataset]:
        with self._association([(FIND, PLAIN)]) as association:
            replies = list(
                association.send_c_find(_query(level, dict.fromkeys(fields, "") | filters), FIND)
            )
        if not replies or replies[-1][0].get("Status") != 0:
            raise Unreachable("The PACS did not answer the query.")
        return [found for _, found in replies if found]

    def get_series(self, study: str, series: str, store: Callable[[Any], int]) -> None:
        """`store` handles each C-STORE event, as it does for the node."""
        # An association has room for 128 kinds, and those of the wanted modalities are far fewer.
        kinds: list[Any] = [c.abstract_syntax for c in AllStoragePresentationContexts]
        kinds = [kind for kind in kinds if _WANTED.search(kind.name)]
        contexts = [(GET, PLAIN)] + [(kind, SYNTAXES) for kind in kinds]
        query = _query("series", {"StudyInstanceUID": study, "SeriesInstanceUID": series})
        options = {
            "ext_neg": [build_role(kind, scp_role=True) for kind in kinds],
            "evt_handlers": [(evt.EVT_C_STORE, store)],
        }
        with self._association(contexts, **options) as association:
            replies = list(association.send_c_get(query, GET))
        if not replies or replies[-1][0].get("Status") != 0:
            raise Unreachable("The PACS did not give the whole study by C-GET.")

    @contextmanager
    def _association(self, contexts: Sequence[tuple], **options: Any) -> Iterator[Association]:
        entity = AE(self.own_title)
        entity.connection_timeout = 10
        entity.acse_timeout = entity.dimse_timeout = entity.network_timeout = SECONDS
        for kind, syntaxes in contexts:
            entity.add_requested_context(kind, syntaxes)
        tls = (self.tls, self.host) if self.tls else None
        try:
            association = entity.associate(
                self.host, self.port, ae_title=self.title, max_pdu=0, tls_args=tls, **options
            )
        except OSError:
            raise Unreachable("The PACS cannot be reached.") from None
        if not association.is_established:
            fault = "rejected the association" if association.is_rejected else "cannot be reached"
            raise Unreachable(f"The PACS {fault}.")
        association.bind(evt.EVT_DATA_SENT, _hurry)
        try:
            yield association
        except (RuntimeError, ValueError):
            raise Unreachable("The PACS broke off, or does not offer that service.") from None
        finally:
            association.release()


def _hurry(event: Any) -> None:
    """Each side otherwise waits 40 ms an object for the other's delayed acknowledgement."""
    with suppress(AttributeError, OSError):  # the PACS has hung up, or this is not Linux
        for option in ("TCP_NODELAY", "TCP_QUICKACK"):
            event.assoc.dul.socket.socket.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), 1)


def _query(level: str, keys: dict[str, str]) -> Dataset:
    query = Dataset()
    query.QueryRetrieveLevel = {"studies": "STUDY", "series": "SERIES"}[level]
    query.update(keys)  # type: ignore[arg-type]
    return query
