"""The settings of a model and of its search. docs/configs.md explains each."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from graphsum.errors import InputError
from graphsum.models.baselines.code2seq import Code2SeqConfig, Code2SeqTransformerConfig
from graphsum.models.baselines.code_transformer import CodeTransformerConfig
from graphsum.models.baselines.gnn import AnyGGNNConfig, GATConfig, GCNConfig, LocalTransformerConfig, RGCNConfig
from graphsum.models.baselines.graph_lstm import GraphLSTMConfig
from graphsum.models.baselines.joined import JoinedConfig
from graphsum.models.baselines.levi import DCGCNConfig
from graphsum.models.baselines.no_edges import NoEdgesConfig
from graphsum.models.baselines.sequence import EmbeddingsConfig, LSTMConfig, TransformerConfig
from graphsum.models.baselines.syntactic_gcn import SyntacticGCNConfig
from graphsum.models.baselines.tree_lstm import TreeLSTMConfig
from graphsum.models.decoders.lstm import LSTMDecoderConfig
from graphsum.models.decoders.transformer import TransformerDecoderConfig
from graphsum.models.encoders.ast_trans import ASTTransConfig
from graphsum.models.encoders.custom import CustomConfig
from graphsum.models.encoders.graph_transformer import GraphTransformerConfig
from graphsum.settings import BY_NAME, Probability, Settings, named_by_default

MAX_NEIGHBOURS = 64

AnyEncoder = (
    ASTTransConfig | GraphTransformerConfig | GCNConfig | GATConfig | LocalTransformerConfig | RGCNConfig
    | EmbeddingsConfig | LSTMConfig | TransformerConfig | CodeTransformerConfig | TreeLSTMConfig
    | Code2SeqConfig | Code2SeqTransformerConfig | SyntacticGCNConfig | AnyGGNNConfig | DCGCNConfig | GraphLSTMConfig
    | NoEdgesConfig | JoinedConfig | CustomConfig
)  # fmt: skip
EncoderConfig = Annotated[AnyEncoder, BY_NAME, named_by_default("encoder")]
DecoderConfig = Annotated[TransformerDecoderConfig | LSTMDecoderConfig, BY_NAME, named_by_default("decoder")]


class ModelConfig(Settings):
    """A config's `model` section: the width, the dropout, and which encoder and decoder."""

    width: PositiveInt = 256
    dropout: Probability = 0.1
    token_dropout: Probability = 0.0
    encoder: EncoderConfig = ASTTransConfig()
    decoder: DecoderConfig = TransformerDecoderConfig()

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        for part, settings in (*(("encoder", each) for each in self.encoder.members()), ("decoder", self.decoder)):
            heads = getattr(settings, "heads", 1)
            if not heads or self.width % heads:
                raise ValueError(f"a width of {self.width} cannot be divided among the {part}'s {heads} heads")
        return self

    def check_int8(self) -> None:
        """Rounding magnifies the last bits that padding changes, so 8 bits are for the parts that pad nothing."""
        if (self.encoder.name, self.decoder.name) != ("ast-trans", "transformer"):
            raise InputError("decoding.int8 needs the ast-trans encoder and the transformer decoder")


class DecodingConfig(Settings):
    """A config's `decoding` section: how the search finds a text."""

    beam: PositiveInt = 4
    max_length: PositiveInt | None = None  # by default it follows each input's length
    length_penalty: NonNegativeFloat = 1.0
    no_repeat: NonNegativeInt = 0
    stop_early: bool = False
    int8: bool = False
    neighbours: Annotated[int, Field(ge=0, le=MAX_NEIGHBOURS)] = 0
    detokenize: Annotated[str, Field(pattern="^[a-z]{2}$")] | None = None

    def changed(self, **changes: Any) -> Self:
        """These settings with some replaced. A value of None changes nothing."""
        return self.checked(self.model_dump() | {key: value for key, value in changes.items() if value is not None})
