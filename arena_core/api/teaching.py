"""Routes for a run's labels, and for teaching its judge."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response

from arena_core.api.replies import Key, Reply
from arena_core.api.spending import started
from arena_core.formats.standards import written
from arena_core.services import jobs, labels, teaching

Json = Annotated[dict[str, Any], Body()]

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

router = APIRouter(prefix="/runs/{id}", tags=["teaching"])


@router.get("/labels")
def get_labels(id: str) -> Reply:
    """Where people and the judge differ, and the lessons so far."""
    return Reply(teaching.overview(id))


@router.get("/labels/sheet")
def get_label_sheet(id: str, rows: int = labels.SHEET_ROWS) -> Response:
    """A blind workbook of answers to label."""
    return Response(labels.sheet(id, rows), media_type=_XLSX)


@router.post("/labels")
def import_labels(id: str, sent: labels.SentSheet) -> Reply:
    """Takes a CSV as `text`, or any sheet as `base64`, and `blind`."""
    return Reply(labels.import_sheet(id, sent.file()[1], sent.blind).wire())


@router.post("/lessons/estimate")
def estimate_lesson(id: str, sent: Json, key: Key) -> Reply:
    """What a lesson would cost. It spends nothing."""
    return Reply(teaching.offer_sent(id, sent, key).plan.price())


@router.post("/lessons", status_code=202)
def start_lesson(id: str, sent: Json, key: Key) -> Reply:
    """Try `guidance` or `judgeModelIds` on the labels. With neither, guidance is drafted first."""
    offer = teaching.offer_sent(id, sent, key)
    return started("lessonId", offer.plan, offer.start, offer.no_budget)


@router.get("/lessons/{lesson}")
def get_lesson(id: str, lesson: str) -> Reply:
    return Reply(teaching.get(id, lesson).wire())


@router.post("/lessons/{lesson}/cancel", status_code=202)
def cancel_lesson(id: str, lesson: str) -> Reply:
    return Reply({"lessonId": jobs.cancel(teaching.get(id, lesson).job.id).id}, 202)


@router.post("/lessons/{lesson}/keep")
def keep_lesson(
    id: str,
    lesson: str,
    standard: Annotated[str, Body()],
    replace: Annotated[bool, Body()] = False,
) -> Reply:
    """Save a recommended change in the standard of this name."""
    return Reply(written(teaching.save(teaching.get(id, lesson), standard, replace=replace)))
