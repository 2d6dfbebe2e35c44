"""The settings of a model and of its search. docs/configs.md explains each."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from graphsum.models.encoders.ast_trans import ASTTransConfig
from graphsum.models.encoders.graph_transformer import GraphTransformerConfig
from graphsum.models.settings import Probability, Settings


def _named(values: Any) -> Any:
    return {"name": "ast-trans"} | values if isinstance(values, dict) else values


EncoderConfig = Annotated[ASTTransConfig | GraphTransformerConfig, Field(discriminator="name"), BeforeValidator(_named)]


class DecoderConfig(Settings):
    name: Literal["transformer"] = "transformer"
    layers: PositiveInt = 2
    heads: PositiveInt = 8
    feed_forward: PositiveInt = 768
    copying: bool = True


class ModelConfig(Settings):
    width: PositiveInt = 256
    dropout: Probability = 0.1
    token_dropout: Probability = 0.0
    encoder: EncoderConfig = ASTTransConfig()
    decoder: DecoderConfig = DecoderConfig()

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        for part, heads in (("encoder", self.encoder.heads), ("decoder", self.decoder.heads)):
            if not heads or self.width % heads:
                raise ValueError(f"a width of {self.width} cannot be divided among the {part}'s {heads} heads")
        return self


class DecodingConfig(Settings):
    beam: PositiveInt = 4
    max_length: PositiveInt = 256
    length_penalty: NonNegativeFloat = 1.0
    no_repeat: NonNegativeInt = 0
    detokenize: Annotated[str, Field(pattern="^[a-z]{2}$")] | None = None

    def changed(self, **changes: Any) -> Self:
        """These settings with some replaced. A value of None changes nothing."""
        return self.checked(self.model_dump() | {key: value for key, value in changes.items() if value is not None})
