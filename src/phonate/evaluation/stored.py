"""Reading a results.json of any kind of outcome."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from phonate.evaluation.multivalued.results import MultivaluedResults
from phonate.evaluation.results import Results

AnyResults = Results | MultivaluedResults


def read_results(content: Mapping[str, Any]) -> AnyResults:
    """From the content of a results.json. One that names no outcome is of cases and controls."""
    kinds: Any = Results if content.get("outcome", "binary") == "binary" else MultivaluedResults
    return TypeAdapter(Annotated[kinds, Field(discriminator="kind")]).validate_python(content)
