"""Tiny transformers with random weights, made on the spot."""

import pytest

SIZES = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "max_position_embeddings": 64,
    "initializer_range": 0.3,  # large, so that a wrong position or mask changes the scores
}
END = "<|endoftext|>"


def make_transformer(folder, kind="llama", head="AutoModelForCausalLM", **settings):
    """Save a model whose tokens are bytes, and return its name."""
    transformers, torch = map(pytest.importorskip, ("transformers", "torch"))
    from tokenizers import Tokenizer, models, pre_tokenizers

    symbols = [END, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    splitter = Tokenizer(models.BPE({symbol: at for at, symbol in enumerate(symbols)}, []))
    splitter.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, eos_token=END)
    ids = {"bos_token_id": 0, "eos_token_id": 0, "pad_token_id": None}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(symbols) + 8, **ids, **SIZES | settings
    )
    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    getattr(transformers, head).from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return f"hf:{folder}"
