"""Which field of a scenario each column fills."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from arena_core.domain.template import CONTEXT
from arena_core.domain.text import unaccented
from arena_core.errors import InvalidInput
from arena_core.i18n import N_, _

MAX_COLUMNS = 200

# What a mapping may name, with the label that a page shows for it.
FIELD_LABELS = {
    "question": N_("Question"),
    "context": N_("Context"),
    "reference": N_("Reference"),
    "rubric": N_("Rubric"),
    "category": N_("Category"),
    "maxTokens": N_("Max tokens"),
    "check": N_("Check"),
    "variable": N_("Variable"),
    "ignore": N_("Ignore"),
}
ORIGIN = "__origin"
REPEATABLE = ("check", "variable", "ignore")

_HEADERS = {
    "question": "question pergunta questao perguntadocliente perguntadousuario",
    "context": "context contexto productcontext contextodoproduto",
    "reference": "reference referencia gabarito respostaesperada respostacorreta respostaideal"
    " respostadereferencia expectedanswer expectedoutput referenceanswer",
    "rubric": "rubric rubrica criterio criteria criteriodeavaliacao criteriosdeavaliacao",
    "category": "category categoria categories",
    "maxTokens": "maxtokens maxdetokens maximodetokens",
}
_FIELDS = {header: field for field, headers in _HEADERS.items() for header in headers.split()}
_HINT = re.compile(r"(opcional|optional|obrigatori[oa]|required|sehouver|ifany)$")
_BRACED = re.compile(r"\{\{.+\}\}")


@dataclass(frozen=True)
class Column:
    name: str
    field: str  # a key of FIELD_LABELS
    variable: str | None = None  # its name in a prompt, when the field is "variable"


class UnusableTable(InvalidInput):
    """Carries what a page needs to offer another mapping, or another sheet."""

    def __init__(
        self, error: InvalidInput, columns: list[Column], sheets: list[str], sheet: str | None
    ) -> None:
        super().__init__(str(error), error.fields)
        self.columns, self.sheets, self.sheet = columns, sheets, sheet


class NoQuestionColumn(UnusableTable):
    def __init__(self, columns: list[Column], sheets: list[str], sheet: str | None) -> None:
        message = _(
            'No question column. Columns found: {found}. Name one of them "question".',
            found=listed(column.name for column in columns),
        )
        super().__init__(InvalidInput(message), columns, sheets, sheet)


def listed(names: Iterable[str]) -> str:
    return ", ".join(f'"{name[:60]}"' for name in names)


def words(text: str) -> list[str]:
    """The runs of letters and digits, without accents."""
    return re.findall(r"[A-Za-z0-9]+", unaccented(text[:200]))


def is_braced(name: str) -> bool:
    """{{category}} as a header is a variable, whatever the word means otherwise."""
    return bool(_BRACED.fullmatch(name))


def field_of(name: str, *, plurals: bool = True) -> str | None:
    """The field that a header names, in either language."""
    if is_braced(name):
        return "variable"
    if name.startswith("__"):
        if re.fullmatch(r"__expected\d*( \(\d+\))?", name, re.IGNORECASE):
            return "check"
        return "category" if name == "__metadata:category" else "ignore"
    folded = _HINT.sub("", "".join(words(name)).lower())
    return _FIELDS.get(folded) or (_FIELDS.get(folded.removesuffix("s")) if plurals else None)


def check_width(count: int) -> None:
    if count > MAX_COLUMNS:
        raise InvalidInput(_("The file is over the limit of {most} columns.", most=MAX_COLUMNS))


def map_columns(
    names: Sequence[str], mapping: Mapping[str, str], unused: Collection[str]
) -> list[Column]:
    """The mapping first, then the headers. The rest become variables, unless they are `unused`."""
    _check_mapping(names, mapping)
    taken = set(mapping.values())
    variables = {CONTEXT}
    columns = []
    for name in names:
        field = mapping.get(name) or field_of(name)
        if name not in mapping and (not field or (field in taken and field not in REPEATABLE)):
            field = "ignore" if name in unused else "variable"
        assert field
        taken.add(field)
        variable = new_variable(name, variables) if field == "variable" else None
        columns.append(Column(name, field, variable))
    return columns


def _check_mapping(names: Sequence[str], mapping: Mapping[str, str]) -> None:
    fields = list(mapping.values())
    for name, field in mapping.items():
        if name not in names:
            problem = _("is not a column. Columns found: {found}", found=listed(names))
        elif field not in FIELD_LABELS:
            problem = _("must be one of {expected}", expected=", ".join(FIELD_LABELS))
        elif field not in REPEATABLE and fields.count(field) > 1:
            problem = _("only one column can be {field}", field=_(FIELD_LABELS[field]))
        else:
            continue
        raise InvalidInput.at({name: problem})


def new_variable(header: str, taken: set[str]) -> str:
    """A name that {{…}} accepts: the header itself if it is one, else in snake_case."""
    stem = header.strip("{} ")
    if not re.fullmatch(r"\w{1,40}", stem, re.ASCII):
        stem = "_".join(words(stem)).lower()[:40] or "var"
    name, n = stem, 1
    while name in taken:
        n += 1
        name = f"{stem[:36]}_{n}"
    taken.add(name)
    return name
