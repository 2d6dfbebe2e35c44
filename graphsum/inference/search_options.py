"""The settings of one search."""

from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from graphsum.errors import InputError
from graphsum.models import DecodingConfig


class SearchOptions(DecodingConfig):
    """A model's decoding settings, and those of sampling, which are never stored. `beam` also counts samples."""

    n_best: PositiveInt = 1
    sample: bool = False
    temperature: PositiveFloat = 1.0
    top_p: Annotated[float, Field(gt=0.0, le=1.0)] = 1.0
    seed: NonNegativeInt | None = None

    @classmethod
    def of(cls, stored: DecodingConfig, n_best: int, changes: dict[str, Any]) -> Self:
        """The stored settings with a caller's changes, wide enough for `n_best` texts."""
        if n_best < 1:
            raise InputError(f"n_best must be at least 1, not {n_best}")
        options = cls(**stored.model_dump(), n_best=n_best).changed(**changes)
        if options.sample:
            if changes.get("beam") is not None and options.beam > 1:
                raise InputError("sampling has no beam: leave out beam, and use n_best for several samples")
            return options.changed(beam=n_best)
        for key in ("temperature", "top_p", "seed"):
            if changes.get(key) is not None:
                raise InputError(f"{key} is only for sampling: add sample=True or --sample")
        return options.changed(beam=max(options.beam, n_best))
