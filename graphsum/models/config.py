"""The settings of a model and of its search. docs/configs.md explains each."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator, model_validator

from graphsum.errors import InputError
from graphsum.models.backbone.settings import AdapterConfig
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
    """A config's `model` section: the width, the dropout, and which encoder and decoder, or which backbone."""

    width: PositiveInt = 256
    dropout: Probability = 0.1
    token_dropout: Probability = 0.0
    encoder: EncoderConfig = ASTTransConfig()
    decoder: DecoderConfig = TransformerDecoderConfig()
    backbone: Annotated[str, Field(min_length=1)] | None = None
    revision: str | None = None
    adapter: AdapterConfig = AdapterConfig()
    train: Literal["all", "adapters"] = "all"
    max_code_tokens: PositiveInt = 512

    @model_validator(mode="before")
    @classmethod
    def _a_backbone_replaces_the_parts(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not values.get("backbone"):
            return values
        if isinstance(encoder := values.get("encoder"), dict) and encoder.get("name") == "custom":
            raise ValueError("a backbone has its own encoder: for a layer of your own in it, use nn.GraphAdapter")
        return {key: value for key, value in values.items() if key not in ("width", "encoder", "decoder")}

    @field_validator("backbone", mode="before")
    @classmethod
    def _a_folder_holds_from_anywhere(cls, name: Any) -> Any:
        if isinstance(name, str | Path) and name and Path(name).expanduser().is_dir():
            return str(Path(name).expanduser().resolve())
        return str(name) if isinstance(name, Path) else name

    @model_validator(mode="after")
    def _adapters_need_a_backbone(self) -> Self:
        if not self.backbone and (self.revision or self.train != "all" or self.adapter.name != AdapterConfig().name):
            raise ValueError("revision, train and adapter are only for a pretrained model: set model.backbone")
        if self.train == "adapters" and self.adapter.name == "none":
            raise ValueError("train=adapters needs adapters, and adapter.name is none")
        return self

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        for part, settings in (*(("encoder", each) for each in self.encoder.members()), ("decoder", self.decoder)):
            heads = getattr(settings, "heads", 1)
            if not heads or self.width % heads:
                raise ValueError(f"a width of {self.width} cannot be divided among the {part}'s {heads} heads")
        return self

    def check_int8(self) -> None:
        """Rounding magnifies the last bits that padding changes, so 8 bits are for the parts that pad nothing."""
        if self.backbone or (self.encoder.name, self.decoder.name) != ("ast-trans", "transformer"):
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
