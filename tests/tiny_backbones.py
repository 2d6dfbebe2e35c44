"""Tiny random models of each pretrained family, saved as transformers saves them, and the real ones."""

import string

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

from graphsum import InputError
from graphsum.files.hub import ModelFiles
from graphsum.models.backbone.published import PublishedModel

FAMILIES = ["t5", "flan-t5", "mt5", "codet5", "bart"]
_WORDS = "the is of in city Poland return def lies".split()


def unigram_tokenizer():
    """Like T5's, it lacks `{`, `<` and accents, and drops line ends."""
    pieces = [*(f"▁{word}" for word in _WORDS), "▁", *string.ascii_letters, *string.digits, *".,|;:()_-"]
    tokenizer = Tokenizer(
        models.Unigram([("<pad>", 0.0), ("</s>", 0.0), ("<unk>", 0.0), *((p, -2.0) for p in pieces)], 2)
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    tokenizer.decoder = decoders.Metaspace()
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    return tokenizer


def byte_level_tokenizer():
    """Like those of BART and CodeT5."""
    tokens = ["<pad>", "</s>", "<unk>", "<s>", *sorted(pre_tokenizers.ByteLevel.alphabet()), "in", "Ġin"]
    tokenizer = Tokenizer(models.BPE({token: id_ for id_, token in enumerate(tokens)}, [("i", "n"), ("Ġ", "in")]))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 3), add_prefix_space=False)
    return tokenizer


def save_tiny(family, folder):
    """Gives transformers' own model and tokenizer."""
    transformers = pytest.importorskip("transformers")
    is_byte_level = family in ("codet5", "bart")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=byte_level_tokenizer() if is_byte_level else unigram_tokenizer(),
        **{"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
        | ({"bos_token": "<s>"} if is_byte_level else {}),
    )
    shared = {"vocab_size": len(tokenizer), "d_model": 32, "pad_token_id": 0, "eos_token_id": 1}
    if family == "bart":
        sizes = {"layers": 2, "attention_heads": 2, "ffn_dim": 48}
        sides = {f"{side}_{key}": value for side in ("encoder", "decoder") for key, value in sizes.items()}
        special = {"bos_token_id": 3, "decoder_start_token_id": 1, "forced_eos_token_id": None}
        config = transformers.BartConfig(**shared, **sides, **special, max_position_embeddings=128, init_std=0.3)
    else:
        gated = {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if family == "flan-t5" else {}
        config = (transformers.MT5Config if family == "mt5" else transformers.T5Config)(
            **shared,
            **gated,
            d_kv=8,
            num_heads=3,
            d_ff=48,
            num_layers=2,
            num_decoder_layers=3,
            decoder_start_token_id=0,
        )
    with torch.random.fork_rng(), torch.no_grad():
        torch.manual_seed(0)
        model = transformers.AutoModelForSeq2SeqLM.from_config(config).eval()
        if family == "flan-t5":
            model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight) * 0.3)
        for name, weight in model.named_parameters():  # else all norms and all biases would be alike
            weight += 0.2 * torch.randn_like(weight) * (weight.dim() == 1 or "block" in name)
    if family == "bart":
        model.generation_config.forced_bos_token_id = 3
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


def real_backbone(name):
    """The folder of a model from the hub. The test is skipped where that cannot be had."""
    pytest.importorskip("transformers")
    try:
        published = PublishedModel(ModelFiles(name))
        published.vocabulary()
    except InputError as error:
        if "cannot be read" in error.cause:
            raise
        pytest.skip(f"needs {name}: {error}")
    return published.files.folder
