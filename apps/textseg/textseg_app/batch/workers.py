"""Who segments a batch's cases: threads here, or a Dask cluster."""

import logging
import sys
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from textseg import InputError

CONNECT_SECONDS = 10
IN_A_CLUSTER = 4000  # cases handed out at a time; enough for a thousand cores


@dataclass(frozen=True)
class Workers:
    executor: Executor
    in_flight: int

    def answer(self, future: Future) -> dict[str, Any]:
        """A case reports its own faults, so any exception is the cluster's."""
        try:
            return future.result()
        except (CancelledError, OSError) as error:
            raise InputError("The cluster was lost. Run the same command to go on.") from error
        except Exception as error:
            if type(error).__name__ == "KilledWorker":
                return {"error": "Every worker that tried it died. It may need more memory."}
            raise InputError(
                f"A worker could not start a case ({type(error).__name__}). "
                "Install the same textseg on each worker and on the scheduler."
            ) from error


@contextmanager
def threads(count: int) -> Iterator[Workers]:
    pool = ThreadPoolExecutor(count)
    try:
        yield Workers(pool, 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Workers]:
    """If a worker dies, the scheduler gives its cases to the others."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("A cluster needs Dask. Run: pip install distributed") from error
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # pages, if the scheduler is lost
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"No Dask scheduler answers at {address}. Check the address.") from error
    with client:
        if not client.nthreads():
            print("The cluster has no worker yet. Waiting for one.", file=sys.stderr)
        yield Workers(client.get_executor(pure=False), IN_A_CLUSTER)
