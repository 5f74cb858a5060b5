"""Gathers the calls of several threads into batches, without making any of them wait for more."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

In = TypeVar("In")
Out = TypeVar("Out")


class Batcher(Generic[In, Out]):
    """Whoever gets the turn also serves those who arrived while the last batch ran."""

    def __init__(self, serve: Callable[[Sequence[In]], Sequence[Out]], largest: int) -> None:
        self.serve = serve
        self.largest = largest
        self._waiting: deque[tuple[In, Future[Out]]] = deque()
        self._turn = threading.Lock()

    def __call__(self, item: In) -> Out:
        answer: Future[Out] = Future()
        self._waiting.append((item, answer))
        with self._turn:
            while not answer.done():
                self._serve_next()
        return answer.result()

    def _serve_next(self) -> None:
        count = min(self.largest, len(self._waiting))
        items, answers = zip(*(self._waiting.popleft() for _ in range(count)), strict=True)
        try:
            results = self.serve(items)
        except BaseException as error:  # every caller in the batch must hear of it
            for answer in answers:
                answer.set_exception(error)
        else:
            for answer, result in zip(answers, results, strict=True):
                answer.set_result(result)
