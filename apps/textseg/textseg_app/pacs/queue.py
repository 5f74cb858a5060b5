"""The node's work, on disk: received instances, results that wait to be sent, and their state."""

import hashlib
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from textseg import InputError
from textseg.files import staged

FORMAT_VERSION = 1
_SCHEMA = """
CREATE TABLE IF NOT EXISTS studies (
    key TEXT PRIMARY KEY,
    uid TEXT NOT NULL,
    state TEXT NOT NULL,  -- waiting, sending, delivered, skipped or failed
    reason TEXT NOT NULL DEFAULT '',
    received REAL NOT NULL,  -- the time of its latest instance
    arrivals INTEGER NOT NULL DEFAULT 0,
    due REAL NOT NULL DEFAULT 0,  -- when to try sending again
    attempts INTEGER NOT NULL DEFAULT 0,
    has_images INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX IF NOT EXISTS by_state ON studies (state, has_images, received);
CREATE TABLE IF NOT EXISTS results (
    study TEXT NOT NULL,
    task TEXT NOT NULL,
    edition INTEGER NOT NULL,
    inputs TEXT NOT NULL,  -- a digest of the images, then one of the text
    delivered INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (study, task, edition)
);
"""


def key_of(value: object) -> str:
    """A name for a file or a log line. No header's value is ever used as it is."""
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()[:20]


class Queue:
    """Several processes may use one queue: the node, and the commands that look at it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.RLock()
        self._arriving: list[str] = []  # a study for each file that is being received
        self._claim = FileLock(folder / "node.lock")
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(folder / "queue.sqlite", 60, check_same_thread=False)
            if self._database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise InputError(f"The queue in {folder} needs a newer textseg. Upgrade textseg.")
            self._database.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
                f"{_SCHEMA} PRAGMA user_version = {FORMAT_VERSION};"
            )
        except (OSError, sqlite3.Error) as error:
            raise InputError(f"Cannot open the queue in {folder}: {error}.") from error
        self._database.row_factory = sqlite3.Row

    def run(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._lock, self._database:
            return self._database.execute(statement, values).fetchall()

    def images(self, study: str) -> Path:
        return self.folder / "studies" / study / "received"

    def outbox(self, study: str, task: str, edition: int) -> Path:
        return self.folder / "studies" / study / f"result-{task}-{edition}"

    @contextmanager
    def receiving(self, study_uid: str, instance_uid: str) -> Iterator[Path]:
        """Yield a file to write. When the block ends, it is safely on disk and its study waits."""
        study = key_of(study_uid)
        self._arriving.append(study)
        try:
            # Noted before, so that no file is ever unknown, and after, so that none is overlooked.
            self._note_arrival(study, study_uid)
            with staged(self.images(study) / f"{key_of(instance_uid)}.dcm") as draft:
                yield draft
            self._note_arrival(study, study_uid)
        finally:
            self._arriving.remove(study)

    def _note_arrival(self, study: str, uid: str) -> None:
        self.run(
            "INSERT INTO studies (key, uid, state, received) VALUES (?, ?, 'waiting', ?) "
            "ON CONFLICT (key) DO UPDATE SET state = 'waiting', reason = '', has_images = 1, "
            "attempts = 0, arrivals = arrivals + 1, "
            "uid = excluded.uid, received = excluded.received",
            study,
            uid,
            time.time(),
        )

    def settled(self, seconds: float) -> list[sqlite3.Row]:
        return self.run(
            "SELECT * FROM studies WHERE state = 'waiting' AND received <= ? "
            "ORDER BY received LIMIT 20",
            time.time() - seconds,
        )

    def to_send(self) -> list[sqlite3.Row]:
        return self.run(
            "SELECT * FROM studies WHERE state = 'sending' AND due <= ? "
            "ORDER BY due, received LIMIT 20",
            time.time(),
        )

    def move(self, study: sqlite3.Row, state: str, reason: str = "", pause: float = 0) -> None:
        """Unless more of the study has come since it was read, which leaves it waiting."""
        attempts = study["attempts"] + 1 if pause else 0
        self.run(
            "UPDATE studies SET state = ?, reason = ?, due = ?, attempts = ? "
            "WHERE key = ? AND arrivals = ?",
            *(state, reason, time.time() + pause, attempts, study["key"], study["arrivals"]),
        )

    def begin(self, study: sqlite3.Row) -> None:
        """Counts an attempt, which `move` clears unless the process dies first."""
        self.run("UPDATE studies SET attempts = attempts + 1 WHERE key = ?", study["key"])

    def study(self, key: str) -> sqlite3.Row:
        for study in self.run("SELECT * FROM studies WHERE key = ?", key):
            return study
        raise InputError("The study holds no radiograph, MRI or report.")

    def claim(self) -> bool:
        """Whether this process may be the one that works on the queue."""
        try:
            self._claim.acquire(timeout=0)
        except Timeout:
            return False
        return True

    def release(self) -> None:
        self._claim.release()

    def retry(self, study: str | None = None) -> int:
        """One study, by its key or UID, or all that have failed or could not be sent."""
        chosen = "? IN (key, uid)" if study else "? IS NULL AND state IN ('failed', 'sending')"
        update = "UPDATE studies SET state = 'waiting', reason = '', attempts = 0, due = 0"
        return len(self.run(f"{update} WHERE has_images AND {chosen} RETURNING key", study))

    def results(self, study: str) -> list[sqlite3.Row]:
        return self.run("SELECT * FROM results WHERE study = ? ORDER BY edition", study)

    def add_result(self, study: str, task: str, edition: int, inputs: str) -> None:
        self.run("INSERT INTO results VALUES (?, ?, ?, ?, 0)", study, task, edition, inputs)

    def mark_delivered(self, result: sqlite3.Row) -> None:
        where = (result["study"], result["task"], result["edition"])
        self.run(
            "UPDATE results SET delivered = 1 WHERE (study, task, edition) = (?, ?, ?)", *where
        )
        shutil.rmtree(self.outbox(*where), ignore_errors=True)

    def remove_old(self, seconds: float) -> None:
        """Only digests stay, so that a study that is sent again is not answered twice."""
        old = "state IN ('delivered', 'skipped') AND has_images AND received <= ?"
        for study in self.run(f"SELECT key FROM studies WHERE {old}", time.time() - seconds):
            with self._lock:  # an arrival that is noted meanwhile must find its folder
                if study["key"] not in self._arriving and self.run(
                    f"SELECT 1 FROM studies WHERE key = ? AND {old}",
                    study["key"],
                    time.time() - seconds,
                ):
                    shutil.rmtree(self.images(study["key"]).parent, ignore_errors=True)
                    self.run(
                        "UPDATE studies SET has_images = 0, uid = '' WHERE key = ?", study["key"]
                    )

    def counts(self) -> dict[str, int]:
        return dict(map(tuple, self.run("SELECT state, count(*) FROM studies GROUP BY state")))

    def unfinished(self) -> list[sqlite3.Row]:
        return self.run(
            "SELECT * FROM studies WHERE has_images AND (state != 'delivered' OR reason != '') "
            "ORDER BY received"
        )
