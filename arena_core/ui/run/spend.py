"""Where a job's money went."""

import streamlit as st

from arena_core.domain.call import ROLE_LABEL
from arena_core.formats import prompt_cache, reuse
from arena_core.i18n import _, money, number
from arena_core.services.jobs import Job
from arena_core.services.preferences import brl_rate
from arena_core.services.results import Costs
from arena_core.ui.table import Column, percent, table
from arena_core.ui.text import cost, plain, point_to_rate


def show(job: Job, costs: Costs) -> None:
    with st.container(horizontal=True, gap="large"):
        title = _("Simulated cost") if job.simulated else _("Billed")
        st.metric(title, plain(cost(costs.total_usd, brl_rate())), width="content")
        if job.budget_usd:
            st.metric(_("Budget"), plain(money(job.budget_usd)), width="content")
        if costs.uncertain_usd:
            st.metric(
                _("Uncertain, at most"),
                plain(money(costs.uncertain_usd)),
                help=_("Calls whose cost never arrived. They may or may not have been billed."),
                width="content",
            )
        point_to_rate()
    for saving in filter(None, (reuse.in_the_bill(costs), prompt_cache.in_the_bill(costs))):
        st.caption(plain(saving))
    if not (roles := {role: spent for role, spent in costs.by_role.items() if spent.calls}):
        return
    rows = roles.values()
    table(
        [
            Column(_("Spent on"), [_(ROLE_LABEL.get(role, role)) for role in roles]),
            Column(_("Cost"), [row.usd for row in rows], money),
            Column(_("Share"), [row.usd / (costs.total_usd or 1) for row in rows], percent),
            Column(_("Calls"), [row.calls for row in rows], number),
            Column(_("Tokens in"), [row.tokens_in for row in rows], number),
            Column(_("Tokens out"), [row.tokens_out for row in rows], number),
        ]
    )
    if estimated := costs.accuracy["estimated"]:
        st.caption(_("Calls priced from their tokens, not from a bill: {n}.", n=number(estimated)))
    if costs.providers:
        served = ", ".join(f"{name} ({number(n)})" for name, n in costs.providers.most_common())
        st.caption(plain(_("Served by: {providers}", providers=served)))
