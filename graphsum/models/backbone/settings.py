"""A config's `model.adapter`."""

from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from graphsum.settings import Settings


class AdapterConfig(Settings):
    """What follows each layer of a backbone. `graph` is `ast-trans` for code, and else `graph-transformer`."""

    name: Literal["graph", "graph-transformer", "ast-trans", "plain", "none"] = "graph"
    width: PositiveInt = 64
    heads: PositiveInt = 4
    decoder_width: PositiveInt = 32

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.name not in ("plain", "none") and self.width % self.heads:
            raise ValueError(f"a width of {self.width} cannot be divided among {self.heads} heads")
        return self
