"""Starting scenarios in order, as many at once as the budget and memory allow."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from arena_core.engine.budget import Admission, CallGroup, Stop
from arena_core.engine.context import Context, together

Step = Callable[[int, CallGroup], Coroutine[Any, Any, None]]

_CALLS_AT_ONCE = 1024  # twice the usual slots, so that a free slot always finds a call
_CHARS_AT_ONCE = 8_000_000  # a call under way holds its text about four times over
_FAILED_IN_A_ROW = 10


def has_memory_for_more(calls: int, chars: int) -> bool:
    return calls < _CALLS_AT_ONCE and chars < _CHARS_AT_ONCE


async def sweep(
    context: Context,
    run_id: str,
    positions: Iterable[int],
    step: Step,
    *,
    calls_each: int,
    chars: Callable[[int], int] = lambda _position: 0,
    estimate: Callable[[int], float] | None = None,
    admission: Admission | None = None,
    on_all_started: Callable[[], None] = lambda: None,
) -> None:
    """Run `step` for each position. With an estimate, only those that can be paid in full.
    `chars` is about how much text each call of a position carries."""
    ledger = context.ledger
    admission = admission or Admission(ledger.budget)
    tasks: list[asyncio.Task[None]] = []
    freed = asyncio.Event()
    failed_in_a_row, crashed, carried = 0, False, 0

    async def run(position: int, group: CallGroup, load: int) -> None:
        nonlocal failed_in_a_row, crashed, carried
        try:
            await step(position, group)
        except BaseException:
            crashed = True
            raise
        finally:
            failed_in_a_row = failed_in_a_row + 1 if group.failed else 0
            carried -= load
            admission.finish(group)
            freed.set()

    async def has_room(group: CallGroup) -> bool:
        while not ledger.stopped and not crashed and failed_in_a_row < _FAILED_IN_A_ROW:
            few = has_memory_for_more(len(admission.active) * calls_each, carried)
            if few and (estimate is None or admission.fits(group)):
                return True
            if not admission.active:
                ledger.stop(Stop("budget", phase="competitors", needed_usd=group.estimate))
                break
            freed.clear()
            await freed.wait()
        return False

    whole = True
    try:
        for priority, position in enumerate(positions):
            group = CallGroup(run_id, priority)
            if estimate and ledger.budget.cap is not None:
                group.estimate = estimate(position)
            if not (whole := await has_room(group)):
                break
            admission.active.add(group)
            load = calls_each * chars(position)
            carried += load
            tasks.append(asyncio.create_task(run(position, group, load)))
            await asyncio.sleep(0)  # so that the first calls go out while the rest are prepared
    except asyncio.CancelledError:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
    if whole:
        on_all_started()
    await together(*tasks)
    if not whole:
        raise context.stop_for_gaps() if ledger.stopped is None else ledger.stopped
