"""Standards saved under a name. A run copies the wording, so editing one never changes a run."""

from sqlmodel import Session, col, select

from arena_core.domain.base import Model, Name
from arena_core.domain.standard import JudgedRules
from arena_core.domain.text import folded
from arena_core.errors import Conflict, InvalidInput, NotFound
from arena_core.formats.config import RunConfig
from arena_core.i18n import _
from arena_core.store import audit
from arena_core.store.database import purge_log, reading, writing
from arena_core.store.tables import StandardRow, now


class SavedStandard(JudgedRules):
    name: str
    updated_at: str


class _Named(Model):
    name: Name


def listing() -> list[SavedStandard]:
    with reading() as db:
        return list(map(_loaded, db.exec(select(StandardRow).order_by(col(StandardRow.key)))))


def find(name: str) -> SavedStandard | None:
    with reading() as db:
        row = db.get(StandardRow, _key(name))
    return _loaded(row) if row else None


def get(name: str) -> SavedStandard:
    with reading() as db:
        return _loaded(_row(db, name))


def save(name: str, rules: JudgedRules, *, replace: bool = False) -> SavedStandard:
    name = _Named.parse({"name": " ".join(name.split())}).name
    if rules.empty and not rules.judge_model_ids:
        raise InvalidInput(_("A standard needs house rules, criteria or guidance."))
    with writing() as db:
        if not replace and db.get(StandardRow, _key(name)) is not None:
            raise Conflict(_('A standard named "{name}" already exists.', name=name))
        row = StandardRow(key=_key(name), name=name, updated_at=now(), rules=rules.wire())
        db.merge(row)
    return _loaded(row)


def delete(name: str) -> None:
    with writing() as db:
        db.delete(row := _row(db, name))
        audit.record(db, "standard.deleted", row.key, row.name)
    purge_log()


def written_out(config: RunConfig) -> RunConfig:
    """With the wording of the standard that it names, in place of the name, and with that
    standard's judges if it has none of its own."""
    if not config.standard:
        return config
    try:
        saved = get(config.standard)
    except NotFound as error:
        raise InvalidInput.at({"standard": str(error)}) from None
    judges = config.judge_model_ids or saved.judge_model_ids or []
    return config.changed(standard=None, judge_model_ids=judges, **dict(saved.rules))


def _key(name: str) -> str:
    return folded(" ".join(name.split()))


def _row(db: Session, name: str) -> StandardRow:
    if row := db.get(StandardRow, _key(name)):
        return row
    raise NotFound(_('There is no standard "{name}".', name=name))


def _loaded(row: StandardRow) -> SavedStandard:
    return SavedStandard.model_validate(
        {**row.rules, "name": row.name, "updatedAt": row.updated_at}
    )
