"""Which number format PyTorch is fastest in."""

import torch


def fastest_dtype(device: str) -> torch.dtype:
    """Emulated bfloat16 is far slower than any native format."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
