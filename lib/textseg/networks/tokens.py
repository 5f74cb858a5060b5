"""Prompts as the networks take them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer


def tokenize(tokenizer: Tokenizer, prompts: Sequence[str]) -> tuple[NDArray, NDArray]:
    """Token ids and which of them are not padding, both (prompts, tokens)."""
    encodings = [tokenizer.encode(prompt) for prompt in prompts]
    ids = np.array([encoding.ids for encoding in encodings], np.int64)
    return ids, np.array([encoding.attention_mask for encoding in encodings], bool)
