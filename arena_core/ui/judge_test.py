"""Test this judge: its last result, and a fold with the details and the price of another test."""

import streamlit as st

from arena_core.domain.judge_test import JudgeTest
from arena_core.formats.judge_test import CONCLUSION_LABEL, TestedJudge, mistake, parts
from arena_core.i18n import _, money
from arena_core.scoring.judge_test import Conclusion
from arena_core.services import caps, judge_tests, tested_judges
from arena_core.services.jobs import Job
from arena_core.ui import browser, side_job
from arena_core.ui.checkout import checkout
from arena_core.ui.drafts import Draft
from arena_core.ui.guard import guarded
from arena_core.ui.text import plain, when

_STARTED = "judge test started after"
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
    found = tested_judges.last(test)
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
            side_job.progress(found.job.id)
            return
        if found:
            _unfinished(st.session_state.get(f"{_STARTED} {found.job.id}"))
            _result(found)
        _offer(test, found)


def _badge(found: TestedJudge | None) -> str:
    if not found:
        return f":gray-badge[{_('Not tested')}]"
    if found.job.status == "running":
        return f":blue-badge[{_('Being tested')}]"
    badge = f":{_COLOUR[found.conclusion]}-badge[{_(CONCLUSION_LABEL[found.conclusion])}]"
    return badge + f" :violet-badge[{_('Simulated')}]" * found.job.simulated


def _offer(test: JudgeTest, earlier: TestedJudge | None) -> None:
    st.caption(
        _(
            "It grades {n} short answers of ours, some with planted errors. None of your text is "
            "sent, so your house rules and guidance are not tested.",
            n=len(test.cases),
        )
    )
    plan, draft = judge_tests.plan(test, browser.key()), Draft(f"judge_test_{test.model}", {})
    label = _("Test it again") if earlier else _("Test it")
    if agreed := checkout(plan, draft, label, f"test judge {test.model}"):
        draft.discard()
        started = judge_tests.start(agreed)
        if earlier:
            st.session_state[f"{_STARTED} {earlier.job.id}"] = started.id
        st.rerun()


def _unfinished(id: str | None) -> None:
    """A new test that could not tell leaves the earlier result in place, and must say so."""
    if id:
        said = _("The new test reached no conclusion, so the earlier one is shown.")
        st.warning(plain(" ".join([said, *tested_judges.get(id).notes])))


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
