"""Step 5: what will run, what stands in its way, and the personal data that it holds."""

from functools import partial
from typing import cast

import streamlit as st

from arena_core.domain import scenario_kinds
from arena_core.domain.call import ROLE_LABEL
from arena_core.domain.contestant import Contestant
from arena_core.domain.techniques import techniques
from arena_core.domain.text import excerpt
from arena_core.formats import estimates
from arena_core.formats.config import RunConfig
from arena_core.i18n import _, language, money, ngettext, number
from arena_core.privacy import lgpd
from arena_core.privacy.shapes import KIND_LABEL
from arena_core.services import privacy, prompts
from arena_core.services.planning import Plan
from arena_core.services.privacy import areas_in_force
from arena_core.ui.text import editable, plain
from arena_core.ui.wizard import first_calls
from arena_core.ui.wizard.fields import Fields, action, bind, kept
from arena_core.ui.wizard.form import ASSISTANT, JUDGING, SCENARIOS, Form
from arena_core.ui.wizard.goal import AIMS
from arena_core.ui.wizard.labels import LEVEL_LABEL, STEPS, label_of, place_of

_VALUES_SHOWN = 5
_CHARS_SHOWN = 160
_COLUMNS = (2, 8, 1.3)
_IN_ROWS = {
    *("mode", "theme", "stages", "customStages", "scenarioSeed", "datagenModelId"),
    *("competitorModelIds", "competitorConfigs", "contestantModelId", "manualVariants"),
    *("basePrompt", "promptOptimization", "techniqueIds", "judgeModelIds", "referenceJudging"),
    *("name", "compliance", "budgetUsd", "concurrency", "duels"),
    *("goal", "current", "margin", "houseRules", "criteria", "thrifty"),
}


def show(fields: Fields, plan: Plan | None) -> None:
    form = fields.form
    for path, problem in fields.problems.items():
        step, label = place_of(path)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(f"**{plain(label)}** — {plain(problem)}")
            st.button(_("Fix it"), key=f"fix_{path}", on_click=action(setattr, form, "step", step))
    if not plan:
        return
    config = plan.config
    with st.container(border=True, gap="xsmall"):
        version = _library_version(form)
        field = _contestants(config, version) + _current(config, version)
        _row(form, ASSISTANT, field + _prompt(config, version))
        _row(form, SCENARIOS, f"{_scenarios(config)}\n{_brief(config.theme)}")
        _row(form, JUDGING, _judging(config))
        _other_settings(form, config)
    _pace(form, plan)
    _examples(form, config)
    _personal_data(config)
    first_calls.show(plan)
    st.text_input(
        _("Name of the run (optional)"),
        max_chars=200,
        placeholder=_("The theme, if left empty"),
        **bind("name", form.name, partial(setattr, form, "name")),
    )
    with st.expander(_("Where the money goes")):
        for role, usd in plan.estimate.by_role.items():
            if usd:
                st.text(f"{_(ROLE_LABEL[role])}: {money(usd)}")


def _row(form: Form, step: int, text: str) -> None:
    name, value, edit = st.columns(_COLUMNS, vertical_alignment="center")
    name.markdown(f"**{_(STEPS[step])}**")
    value.text(text)
    go = action(setattr, form, "step", step)
    edit.button(_("Change"), type="tertiary", key=f"change_{step}", on_click=go)


def _pace(form: Form, plan: Plan) -> None:
    if not (paces := plan.estimate.paces):
        return
    st.radio(
        _("Time or money?"),
        [False, True],
        format_func={False: _("Fast"), True: _("Thrifty")}.__getitem__,
        captions=[plain(estimates.takes(one)) for one in (paces.fast, paces.thrifty)],
        horizontal=True,
        help=_("Fast asks ahead, so it pays for some answers that turn out not to be needed."),
        **bind("thrifty", plan.config.thrifty, partial(form.set, "thrifty")),
    )
    st.caption(plain(estimates.pace_caveat(plan.estimate.most)))


def _library_version(form: Form) -> str | None:
    if form.prompt and (name := prompts.names().get(form.prompt[0])):
        return f"{name} v{form.prompt[1]}"
    return None


def _name(one: Contestant, version: str | None) -> str:
    """As the result will call it."""
    return version if version and one.is_original else one.label


def _prompt(config: RunConfig, version: str | None) -> str:
    label = version or label_of("basePrompt")
    return f"\n{label}: “{_brief(config.base)}”" if config.base else ""


def _current(config: RunConfig, version: str | None) -> str:
    if not (current := config.experiment.current):
        return ""
    if config.experiment.goal:
        return "\n" + _(
            "Goal: {goal}. You accept up to {margin} extra errors in 100 answers.",
            goal=": ".join(filter(None, (_(AIMS[config.aim]), config.cheaper_model))),
            margin=editable(config.margin),
        )
    return "\n" + _(
        "In use today: {name}. You accept up to {margin} extra errors in 100 answers.",
        name=current.label if config.mode == "compare" else _name(current, version),
        margin=editable(config.margin),
    )


def _brief(text: str) -> str:
    return excerpt(text, _CHARS_SHOWN)


def _other_settings(form: Form, config: RunConfig) -> None:
    """All that applies and that no row above says, such as what an earlier run left behind."""
    chosen = config.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    for name in [name for name in chosen if name not in _IN_ROWS]:
        parts = chosen[name] if isinstance(chosen[name], dict) else {"": chosen[name]}
        for part, value in parts.items():
            path = f"{name}.{part}".rstrip(".")
            _name, text, edit = st.columns(_COLUMNS, vertical_alignment="center")
            text.text(f"{label_of(path)}: {_brief(_said(path, value))}")
            clear = action(form.set, path, None)
            edit.button(_("Remove"), type="tertiary", key=f"clear_{path}", on_click=clear)


def _said(path: str, value: object) -> str:
    if path == "strategy" or isinstance(value, bool):
        return _("Yes") if value else _("No")
    if path == "scenarioKind":
        return _(scenario_kinds.KIND_LABEL[cast(scenario_kinds.KindChoice, value)])
    if path == "tools" and isinstance(value, list):
        return ", ".join(tool["name"] for tool in value)
    if path.startswith("reasoning."):
        return _(LEVEL_LABEL[str(value)])
    if isinstance(value, int | float):
        return editable(value / 1000 if path == "timeoutMs" else value)
    return "; ".join(map(str, value)) if isinstance(value, list) else str(value)


def _examples(form: Form, config: RunConfig) -> None:
    """The example may be run whole, but is no partner for the person's own material."""
    own_prompt = config.base and not form.is_example("basePrompt")
    own = config.given or config.manual_variants or own_prompt
    if own and config.base and not own_prompt:
        st.warning(_("The prompt is still the clinic example. Change it to test your own."))
    if own and form.is_example("theme"):
        st.warning(_("The theme is still the clinic example. Change it to your own subject."))


def _scenarios(config: RunConfig) -> str:
    said = []
    if given := len(config.given):
        said.append(ngettext("{n} scenario of yours", "{n} scenarios of yours", given))
    if count := config.to_generate:
        said.append(
            ngettext(
                "{n} scenario written by {model}",
                "{n} scenarios written by {model}",
                count,
                model=config.datagen_model_id,
            )
        )
    return " + ".join(said)


def _contestants(config: RunConfig, version: str | None) -> str:
    field = config.experiment.contestants
    if config.mode == "compare":
        return ", ".join(
            one.label if one.model_id in one.label else f"{one.label} ({one.model_id})"
            for one in field
        )
    names = [_name(one, version) for one in field]
    rewriting = config.experiment.strategy.rewriting
    if rewriting and rewriting.drafts:
        names.insert(0, _("A prompt drafted from the theme"))
    if config.mode == "training" and config.experiment.techniques:
        names.append(_("up to {n} rounds of rewrites", n=config.iterations))
    else:
        names += [techniques()[id].name[language()] for id in config.experiment.techniques]
    return f"{config.contestant_model_id}\n{', '.join(names)}"


def _judging(config: RunConfig) -> str:
    ways = {
        _("with references"): config.experiment.standard.reference_writer,
        _("with finals"): config.experiment.standard.finals,
    }
    graders = ", ".join(config.judge_model_ids) or _("Checks alone")
    said = [" · ".join([graders, *(way for way, used in ways.items() if used)])]
    if config.house_rules:
        said.append(f"{label_of('houseRules')}: {_brief(config.house_rules)}")
    if config.criteria:
        names = (one.name + f" ({_('Veto')})" * one.veto for one in config.criteria)
        said.append(f"{label_of('criteria')}: {', '.join(names)}")
    return "\n".join(said)


def _personal_data(config: RunConfig) -> None:
    found = kept("identifiers", config, partial(privacy.identifiers, config))
    rules = areas_in_force(config.compliance)
    areas = ", ".join(dict.fromkeys(lgpd.area_label(rule.area) for rule in rules))
    title = f"LGPD: {areas or lgpd.area_label(lgpd.FREE)}"
    marked = privacy.marked_columns(config.given)
    with st.expander(title, expanded=bool(found or marked), icon=":material/shield:"):
        if marked:
            st.text(_("Personal columns, always masked: {names}", names=", ".join(marked)))
        if not found:
            st.write(_("No document, card, Pix key, e-mail, phone or CEP was found in your text."))
        elif rules:
            st.write(_("These identifiers are replaced before anything leaves this server:"))
        else:
            st.warning(
                _(
                    "These identifiers will be sent as typed. To mask them, choose an LGPD area "
                    "in the Assistant step."
                )
            )
        for kind, values in found.items():
            shown = ", ".join(values[:_VALUES_SHOWN]) + "…" * (len(values) > _VALUES_SHOWN)
            st.text(f"{_(KIND_LABEL[kind])} ({number(len(values))}): {shown}")
        st.caption(
            _(
                "Names in free text are masked only if a personal column holds them. Health "
                "details are not masked."
            )
        )
