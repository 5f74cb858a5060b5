"""Which samples each process sees. The seed decides them, however many processes there are."""

from collections.abc import Iterator
from itertools import chain, count, islice

import numpy as np
from torch.utils.data import Sampler


def sample_generator(seed: int, draw: int) -> np.random.Generator:
    """`draw` numbers a sample within the whole run, and its index is `draw % len(samples)`."""
    return np.random.default_rng([seed, draw])


class Draws(Sampler[int]):
    """One process's share of each epoch, from one endless series of shuffles."""

    def __init__(self, samples: int, per_epoch: int, seed: int, rank: int, processes: int) -> None:
        self.samples, self.per_epoch, self.seed = samples, per_epoch, seed
        self.rank, self.processes = rank, processes
        self.epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.per_epoch // self.processes

    def __iter__(self) -> Iterator[int]:
        passes, skipped = divmod(self.epoch * self.per_epoch, self.samples)
        draws = chain.from_iterable(map(self._shuffle, count(passes)))
        return islice(islice(draws, skipped + self.rank, None, self.processes), len(self))

    def _shuffle(self, number: int) -> list[int]:
        order = np.random.default_rng([self.seed, number, 1]).permutation(self.samples)
        return (number * self.samples + order).tolist()
