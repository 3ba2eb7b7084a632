"""Typed results, with one way to JSON and back."""

import math
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from phonate.core.jsonable import plain

Number = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
"""NaN where it cannot be measured, which JSON holds as null."""


class Record(BaseModel):
    """A part of results.json. `model_validate` reads what `to_json` writes.

    A field with a default is written only if it was given. A new field needs one, so that older results still open.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    def to_json(self) -> dict[str, Any]:
        return plain(self.model_dump(exclude_unset=True))

    def fields_given(self) -> dict[str, Any]:
        """The fields that were given, for building a record that extends this one."""
        return {name: value for name, value in self if name in self.model_fields_set}
