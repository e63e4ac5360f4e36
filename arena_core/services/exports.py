"""A run or a training as a file."""

from dataclasses import dataclass, replace
from datetime import UTC, tzinfo
from typing import Literal

from arena_core.errors import Conflict, UsageError
from arena_core.formats import job_names, records
from arena_core.formats.exports import answers_csv, material, report, workbook
from arena_core.formats.exports.material import Material
from arena_core.formats.scenarios import pack_filename, write_pack
from arena_core.formats.scenarios.write import slug
from arena_core.i18n import _
from arena_core.services import jobs, preferences, review
from arena_core.store.database import reading

Kind = Literal["csv", "xlsx", "json", "html", "pack"]

MEDIA_TYPES: dict[Kind, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "pack": "application/json",
}


@dataclass(frozen=True)
class Export:
    filename: str
    media_type: str
    data: bytes


def filename(job: jobs.Job, kind: Kind, *, excel: bool = False) -> str:
    """A person's download (`excel`) goes by the job's name; a program's, by its id."""
    if kind == "pack":
        return pack_filename(job.theme)
    if kind in ("html", "xlsx") or excel:
        return f"{slug(job.name or job.theme) or 'prompt-arena'}-{slug(job.id[:8])}.{kind}"
    return f"{job_names.scope(job)}-{job.id}.{kind}"


def export(id: str, kind: Kind, *, excel: bool = False, zone: tzinfo = UTC) -> Export:
    """`excel` makes a CSV for the reader's Excel, and not for a program. `zone` is theirs."""
    if kind not in MEDIA_TYPES:
        raise UsageError(_("Choose one of these formats: {kinds}.", kinds=", ".join(MEDIA_TYPES)))
    job = jobs.get(id)
    if job.kind != "training":
        job = jobs.get(job.id, "run")
    with reading() as db:
        if kind == "json":
            data = records.record_bytes(db, job)
        elif kind == "pack":
            data = _pack(material.read(db, job))
        elif kind == "csv":
            data = answers_csv.write(material.read(db, job), excel=excel)
        else:
            writer = workbook if kind == "xlsx" else report
            data = writer.write(_for_readers(material.read(db, job), zone))
    return Export(filename(job, kind, excel=excel), MEDIA_TYPES[kind], data)


def _for_readers(found: Material, zone: tzinfo) -> Material:
    """With people's overrides and the exchange rate."""
    runs = [replace(run, overrides=review.overrides(run.report.job.id)) for run in found.runs]
    return replace(found, runs=runs, brl_rate=preferences.brl_rate(), zone=zone)


def _pack(found: Material) -> bytes:
    """The scenarios, with the prompt that came out best."""
    if not found.scenarios:
        raise Conflict(_("It has no scenarios to put in a pack."))
    base = found.training.base if found.training else found.config.get("basePrompt")
    prompt = found.prompt_to_use or base
    source: Literal["champion", "base"] = "base" if prompt == base else "champion"
    return write_pack(list(found.scenarios.values()), found.job.theme, prompt, source=source)
