"""Frozen text encoders: a whole `transformers` model, or one distilled to a table of phrases."""

from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn

from textseg.networks.configs import TextConfig
from textseg.networks.tokens import tokenize
from textseg.report.places import PHRASE_SEPARATOR


class TextEncoder(nn.Module):
    """Turns prompts into token features. It is never trained."""

    def __init__(self, config: TextConfig, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.config = config
        self.tokenizer = tokenizer
        self.model: nn.Module
        if config.transformer is None:
            self.model = nn.Embedding(config.vocabulary_size, config.width)
        else:
            from transformers import AutoConfig, AutoModel  # slow, and only needed here

            self.model = AutoModel.from_config(AutoConfig.for_model(**config.transformer))
        self.requires_grad_(False)

    @classmethod
    def pretrained(cls, source: str, max_tokens: int) -> "TextEncoder":
        """Load a `transformers` encoder by name or folder, running none of its custom code."""
        import transformers

        settings, _ = transformers.PretrainedConfig.get_config_dict(source)
        # CXR-BERT names classes of its own, which only add a projection head to a BERT.
        custom = "auto_map" in settings
        model_class: Any = transformers.BertModel if custom else transformers.AutoModel
        words_class: Any = transformers.BertTokenizer if custom else transformers.AutoTokenizer
        model = model_class.from_pretrained(source, trust_remote_code=False)
        words = words_class.from_pretrained(source, trust_remote_code=False)
        tokenizer = words.backend_tokenizer
        tokenizer.enable_truncation(max_tokens)
        tokenizer.enable_padding(
            length=max_tokens, pad_id=words.pad_token_id, pad_token=words.pad_token
        )
        saved = model.config.to_diff_dict() | {"model_type": type(model.config).model_type}
        saved.pop("auto_map", None)
        config = TextConfig(
            source=source,
            width=model.config.hidden_size,
            vocabulary_size=model.config.vocab_size,
            transformer=saved,
        )
        encoder = cls(config, tokenizer)
        encoder.model.load_state_dict(model.state_dict())
        return encoder

    @torch.no_grad()
    def distilled(self, phrases: Sequence[str]) -> "TextEncoder":
        """Keep one vector for each phrase that canonical prompts are made of."""
        ids, attended = self.tokenize(["", *phrases])
        features = self.eval()(ids, attended) * attended[..., None]
        meanings = features.sum(1) / attended.sum(1, keepdim=True)
        # The phrases are near synonyms to a general encoder; what matters is how they differ.
        meanings = nn.functional.layer_norm(meanings - meanings[1:].mean(0), meanings.shape[1:])

        vocabulary = {phrase: index for index, phrase in enumerate(["[CLS]", *phrases])}
        tokenizer = Tokenizer(models.WordLevel(vocabulary))
        tokenizer.pre_tokenizer = pre_tokenizers.Split(PHRASE_SEPARATOR, "removed")
        tokenizer.post_processor = processors.TemplateProcessing(
            single="[CLS] $A", special_tokens=[("[CLS]", 0)]
        )
        tokenizer.enable_padding(length=len(vocabulary), pad_token="[CLS]")
        config = TextConfig(
            source=self.config.source, width=self.config.width, vocabulary_size=len(vocabulary)
        )
        table = TextEncoder(config, tokenizer)
        table.model.load_state_dict({"weight": meanings})
        return table

    @property
    def prompt_length(self) -> int:
        """The tokens that every prompt is padded or cut to."""
        return len(self.tokenizer.encode(""))

    def tokenize(self, prompts: Sequence[str]) -> tuple[Tensor, Tensor]:
        ids, attended = tokenize(self.tokenizer, prompts)
        return torch.from_numpy(ids), torch.from_numpy(attended)

    def forward(self, ids: Tensor, attended: Tensor) -> Tensor:
        if self.config.transformer is None:
            return self.model(ids)
        return self.model(input_ids=ids, attention_mask=attended).last_hidden_state
