"""What every subject's tools share. A tool's docstring is what a calling model reads."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from pydantic import Field

from arena_core.services import key_file

Budget = Annotated[float, Field(gt=0, allow_inf_nan=False, description="Hard cap, in US dollars.")]
Wait = Annotated[float, Field(ge=0, le=50)]
Offset = Annotated[int, Field(ge=0)]
Limit = Annotated[int, Field(ge=1, le=1000)]

Tool = TypeVar("Tool", bound=Callable[..., object])

CANCEL_SECONDS = 10.0


class Tools:
    """Each public method of a subclass is a tool."""

    def __init__(self, key: str | None) -> None:
        self._given_key = key

    @property
    def key(self) -> str | None:
        return key_file.find(self._given_key)


def acts(tool: Tool) -> Tool:
    """Marks a tool that spends or changes something. Clients may call the others unasked."""
    vars(tool)["acts"] = True
    return tool
