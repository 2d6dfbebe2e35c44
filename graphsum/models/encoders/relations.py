"""The settings of the encoders that pass messages between a tree's related nodes."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, NonNegativeInt, PositiveInt, field_validator, model_validator

from graphsum.models.encoders.base import EncoderSettings
from graphsum.settings import Settings, as_list
from graphsum.source.relations import check_relation_name
from graphsum.transforms import TreeRelations
from graphsum.transforms.code_relations import named_relation

_SAME_NAME_DISTANCE = 4  # it joins only neighbouring uses, so one step would show little of a variable


class ExtraRelation(Settings):
    """An entry of `model.encoder.extra_relations`. Only AST-Trans has `heads` for each relation."""

    name: Annotated[str, AfterValidator(check_relation_name)]
    heads: PositiveInt = 1
    max_distance: PositiveInt = 1

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, values: Any) -> Any:
        if isinstance(values, str):
            values = {"name": values}
        if isinstance(values, dict) and values.get("name") == "same-name":
            return {"max_distance": _SAME_NAME_DISTANCE} | values
        return values


class RelationSettings(EncoderSettings):
    """Which pairs of nodes are related. AST-Trans and the GNNs share these keys, so that they can get equal edges."""

    max_ancestor_distance: NonNegativeInt = 10
    max_sibling_distance: NonNegativeInt = 5
    extra_relations: Annotated[tuple[ExtraRelation, ...], BeforeValidator(as_list)] = ()

    @field_validator("extra_relations")
    @classmethod
    def _each_once(cls, relations: tuple[ExtraRelation, ...]) -> tuple[ExtraRelation, ...]:
        names = [relation.name for relation in relations]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
        return relations

    def relations(self) -> Sequence[str]:
        return [relation.name for relation in self.extra_relations]

    def max_distances(self) -> list[int]:
        """The distance limit of each `edge_type`."""
        extra = [relation.max_distance for relation in self.extra_relations]
        return [self.max_ancestor_distance, self.max_sibling_distance, *extra]

    def tree_relations(self) -> TreeRelations:
        """The transform that gives a batch these pairs."""
        extra = [named_relation(relation.name, relation.max_distance) for relation in self.extra_relations]
        return TreeRelations(self.max_ancestor_distance, self.max_sibling_distance, extra=extra)
