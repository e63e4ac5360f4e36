"""Test this judge: its last result, and a fold with the details and the price of another test."""

from contextlib import suppress

import streamlit as st

from arena_core.domain.judge_test import JudgeTest
from arena_core.errors import Conflict
from arena_core.formats.judge_test import CONCLUSION_LABEL, TestedJudge, mistake, parts
from arena_core.i18n import _, money
from arena_core.scoring.judge_test import Conclusion
from arena_core.services import caps, judge_tests, watching
from arena_core.services.jobs import Job
from arena_core.ui import browser
from arena_core.ui.checkout import checkout
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain, when

_COLOUR: dict[Conclusion, str] = {
    "passed": "green",
    "doubtful": "orange",
    "failed": "red",
    "incomplete": "gray",
}


def of_run(job: Job) -> None:
    for test in judge_tests.of_run(job.id):
        fold(test)


def fold(test: JudgeTest) -> None:
    found = judge_tests.last(test)
    st.markdown(f"{plain(test.model)} {_badge(found)}")
    box = st.expander(
        _("Test this judge"),
        icon=":material/pest_control:",
        key=f"judge test {test.model}",
        on_change="rerun",
    )
    if not box.open:  # its price needs the catalogue
        return
    with box, guarded():
        if found and found.job.status == "running":
            _progress(found.job.id)
            return
        if found:
            _result(found)
        _offer(test, again=bool(found))


def _badge(found: TestedJudge | None) -> str:
    if not found:
        return f":gray-badge[{_('Not tested')}]"
    if found.job.status == "running":
        return f":blue-badge[{_('Being tested')}]"
    badge = f":{_COLOUR[found.conclusion]}-badge[{_(CONCLUSION_LABEL[found.conclusion])}]"
    return badge + f" :violet-badge[{_('Simulated')}]" * found.job.simulated


def _offer(test: JudgeTest, again: bool) -> None:
    st.caption(
        _(
            "It grades {n} short answers of ours, some with planted errors. None of your text is "
            "sent, so your house rules and guidance are not tested.",
            n=len(test.cases),
        )
    )
    plan, draft = judge_tests.plan(test, browser.key()), Draft(f"judge_test_{test.model}", {})
    label = _("Test it again") if again else _("Test it")
    if agreed := checkout(plan, draft, label, f"test judge {test.model}"):
        draft.discard()
        judge_tests.start(agreed)
        st.rerun()


@st.fragment(run_every=1)
@guarded()
def _progress(id: str) -> None:
    job = judge_tests.get(id).job
    if job.status != "running":
        st.rerun()
    now = watching.progress(job)
    st.progress(now.done / now.total, _("{done} of {total}", done=now.done, total=now.total))
    if st.button(_("Cancel"), icon=":material/stop_circle:", key=f"cancel {id}"):
        with suppress(Conflict):  # it ended meanwhile
            judge_tests.cancel(id)


def _result(found: TestedJudge) -> None:
    st.markdown(f"**{plain(found.headline)}**")
    st.text("\n".join(found.counts))
    for note in [*found.notes, *caps.notices(found.job)]:
        st.info(plain(note))
    for case in found.tally.misses:
        with st.container(border=True, gap="xsmall"):
            st.markdown(f"**{plain(mistake(case))}**")
            st.text("\n".join(f"{title}: {text}" for title, text in parts(case).items()))
    tested = _(
        "Tested {when}, for {cost}.", when=when(found.job.started_at), cost=money(found.cost_usd)
    )
    st.caption(plain(f"{tested} {found.caveat}"))
