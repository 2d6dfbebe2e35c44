"""The families of pretrained models: how each is laid out, and under which names it stores its weights."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from graphsum.settings import Settings

Side = Literal["encoder", "decoder"]
Names = dict[str, list[str]]  # for each of graphsum's modules, the published ones that it joins


class StackSizes(NamedTuple):
    layers: PositiveInt
    heads: PositiveInt
    head_width: PositiveInt
    feed_forward: PositiveInt


class Architecture(Settings):
    """A pretrained encoder-decoder's sizes.

    Attributes:
        family: T5 has RMS norms before its sublayers, no biases, and a bias on attention for each distance. BART has
            layer norms after its sublayers, and an embedding for each position.
        positions: For BART, how many it has.
        buckets, max_distance: For T5, how many distances it tells apart, and up to which.
        is_tied: Whether the embeddings also score the output.
    """

    family: Literal["t5", "bart"]
    width: PositiveInt
    encoder: StackSizes
    decoder: StackSizes
    activation: Literal["relu", "gelu", "gelu_new", "gelu_pytorch_tanh", "silu", "swish"]
    is_gated: bool = False
    is_tied: bool = True
    epsilon: PositiveFloat = 1e-5
    positions: PositiveInt | None = None
    buckets: NonNegativeInt = 0
    max_distance: NonNegativeInt = 0
    input_scale: PositiveFloat = 1.0
    output_scale: PositiveFloat = 1.0

    @property
    def is_t5(self) -> bool:
        return self.family == "t5"

    def published_names(self, side: Side) -> Names:
        """The names of one stack's modules, from that stack on."""
        return (_t5_names if self.is_t5 else _bart_names)(self, side)


def _t5(config: Any) -> dict[str, Any]:
    sizes = config.num_heads, config.d_kv, config.d_ff
    is_scaled = config.model_type == "t5" and getattr(config, "scale_decoder_outputs", config.tie_word_embeddings)
    return {
        "family": "t5",
        "width": config.d_model,
        "encoder": (config.num_layers, *sizes),
        "decoder": (config.num_decoder_layers, *sizes),
        "activation": config.dense_act_fn,
        "is_gated": config.is_gated_act,
        "epsilon": config.layer_norm_epsilon,
        "buckets": config.relative_attention_num_buckets,
        "max_distance": config.relative_attention_max_distance,
        "output_scale": config.d_model**-0.5 if is_scaled else 1.0,
    }


def _bart(config: Any) -> dict[str, Any]:
    def sizes(side: Side) -> tuple[int, ...]:
        layers, heads, inner = (getattr(config, f"{side}_{key}") for key in ("layers", "attention_heads", "ffn_dim"))
        return layers, heads, config.d_model // heads, inner

    return {
        "family": "bart",
        "width": config.d_model,
        "encoder": sizes("encoder"),
        "decoder": sizes("decoder"),
        "activation": config.activation_function,
        "positions": config.max_position_embeddings,
        "input_scale": config.d_model**0.5 if config.scale_embedding else 1.0,
    }


# By `model_type`: from transformers' config to the values of an `Architecture`.
FAMILIES: dict[str, Callable[[Any], dict[str, Any]]] = {"t5": _t5, "mt5": _t5, "bart": _bart}


def _t5_names(architecture: Architecture, side: Side) -> Names:
    names = {"norm": ["final_layer_norm"], "distances": ["block.0.layer.0.SelfAttention.relative_attention_bias"]}
    last = "1" if side == "encoder" else "2"
    expand = ("wi_0", "wi_1") if architecture.is_gated else ("wi",)
    layer = {
        "attention.norm": ["0.layer_norm"],
        "attention.qkv": [f"0.SelfAttention.{part}" for part in "qkv"],
        "attention.output": ["0.SelfAttention.o"],
        "cross_attention.norm": ["1.layer_norm"],
        "cross_attention.query": ["1.EncDecAttention.q"],
        "cross_attention.kv": [f"1.EncDecAttention.{part}" for part in "kv"],
        "cross_attention.output": ["1.EncDecAttention.o"],
        "feed_forward.norm": [f"{last}.layer_norm"],
        "feed_forward.expand": [f"{last}.DenseReluDense.{part}" for part in expand],
        "feed_forward.output": [f"{last}.DenseReluDense.wo"],
    }
    return names | _for_each_layer(layer, "block.{}.layer", getattr(architecture, side).layers)


def _bart_names(architecture: Architecture, side: Side) -> Names:
    names = {"norm": ["layernorm_embedding"], "positions": ["embed_positions"]}
    layer = {
        "attention.norm": ["self_attn_layer_norm"],
        "attention.qkv": [f"self_attn.{part}_proj" for part in "qkv"],
        "attention.output": ["self_attn.out_proj"],
        "cross_attention.norm": ["encoder_attn_layer_norm"],
        "cross_attention.query": ["encoder_attn.q_proj"],
        "cross_attention.kv": [f"encoder_attn.{part}_proj" for part in "kv"],
        "cross_attention.output": ["encoder_attn.out_proj"],
        "feed_forward.norm": ["final_layer_norm"],
        "feed_forward.expand": ["fc1"],
        "feed_forward.output": ["fc2"],
    }
    return names | _for_each_layer(layer, "layers.{}", getattr(architecture, side).layers)


def _for_each_layer(layer: Names, prefix: str, count: int) -> Names:
    return {
        f"layers.{number}.{name}": [f"{prefix.format(number)}.{part}" for part in parts]
        for number in range(count)
        for name, parts in layer.items()
    }
