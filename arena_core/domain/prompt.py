"""A prompt of the library: what people write, and what they get back."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from arena_core.domain import template
from arena_core.domain.base import Model, Name
from arena_core.i18n import _

MAX_BODY_CHARS = 32_000
MAX_NAME_CHARS = 120
MAX_VARIABLES = 20
MAX_TAGS = 10
MAX_TAG_CHARS = 24


def _usable(body: str) -> str:
    if body.isspace():
        raise ValueError(_("is required"))
    if len(template.variables(body)) > MAX_VARIABLES:
        raise ValueError(_("is over the limit of {most} variables", most=MAX_VARIABLES))
    return body


def _blank_as_none(value: Any) -> Any:
    return (value.strip() or None) if isinstance(value, str) else value


def _trimmed(least: int, most: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, min_length=least, max_length=most)


Title = Annotated[str, _trimmed(3, MAX_NAME_CHARS)]
Body = Annotated[str, Field(min_length=1, max_length=MAX_BODY_CHARS), AfterValidator(_usable)]
Remark = Annotated[Annotated[str, _trimmed(1, 2000)] | None, BeforeValidator(_blank_as_none)]
ModelId = Annotated[Name | None, BeforeValidator(_blank_as_none)]
Tags = Annotated[
    list[Annotated[str, _trimmed(1, MAX_TAG_CHARS)]],
    Field(max_length=MAX_TAGS),
    AfterValidator(lambda tags: list(dict.fromkeys(tags))),
]
VersionNumber = Annotated[int, Field(ge=1, le=2**31)]


class NewPrompt(Model):
    name: Title
    body: Body
    description: Remark = None
    default_model: ModelId = None
    tags: Tags = Field(default=[])
    note: Remark = None


class Edit(Model):
    """Only the fields that are given change."""

    name: Title = ""
    body: Body = ""
    description: Remark = None
    default_model: ModelId = None
    tags: Tags = Field(default=[])
    note: Remark = None
    base_version: VersionNumber | None = None  # the version that the new body started from

    @property
    def fields(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"note", "base_version"})


def _plain_label(label: str) -> str:
    if not all(letter.isalnum() or letter in "-_." for letter in label) or not label[0].isalnum():
        raise ValueError(_("must be one word of letters, digits, dots, hyphens or underscores"))
    return label.lower()


class Label(Model):
    label: Annotated[str, _trimmed(1, 40), AfterValidator(_plain_label)]
    version: VersionNumber


class Evidence(Model):
    """The result that a version was saved from."""

    run_id: str
    model: str
    score: float | None = None
    confirmed: bool | None = None
    simulated: bool = False


class Version(Model):
    version: int
    body: str
    variables: list[str]
    note: str | None
    labels: list[str]
    evidence: Evidence | None
    created_at: str


class Prompt(Version):
    """A prompt at one of its versions. Its times are the prompt's, not the version's."""

    id: str
    name: str
    description: str | None
    default_model: str | None
    tags: list[str]
    latest_version: int
    label_versions: dict[str, int]
    updated_at: str
