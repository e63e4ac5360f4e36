"""The flags of compare, vary and train, and the config that they describe."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from arena_core.cli import output, scenario_file
from arena_core.cli.budget import dollars
from arena_core.cli.parsing import option
from arena_core.domain.contestant import LEVELS, CompetitorConfig, ManualVariant, crossed
from arena_core.domain.scenario import Scenario
from arena_core.domain.scenario_kinds import KIND_LABEL
from arena_core.errors import InvalidInput, UsageError
from arena_core.formats import config_file, config_scenarios
from arena_core.formats.config import RunConfig, usage
from arena_core.formats.config.fields import Mode, default_scenarios
from arena_core.formats.text import decode, read_json
from arena_core.i18n import _

Flags = dict[str, Any]


def _switch(names: str, help: str) -> click.Option:
    return option(names, help, is_flag=True, default=None)


_EFFORTS = ("competitor", "judge", "datagen", "rewriter")
_SHARED = [
    option("-c --config", _("A config file. Its mode wins."), "FILE"),
    option("--theme", _("What the scenarios are about.")),
    option("--scenarios", _("Your own scenarios: xlsx, csv, json or yaml."), "FILE"),
    *scenario_file.options(),
    option("--set", _("A saved set of scenarios, instead of a file."), "NAME"),
    option("--stages", _("How many scenarios. Default: 5, or 40 to train."), "N", type=int),
    option("--base-prompt", _("The system prompt to beat, or that every model gets.")),
    option("--base-prompt-file", _("The same, from a file."), "FILE"),
    option(
        "--prompt",
        _("The same, from the library. Repeat it to test several."),
        "NAME@LABEL",
        multiple=True,
    ),
    option("--variant", _("A prompt of your own. Repeatable."), multiple=True),
    option("--variant-file", _("The same, from a file."), "FILE", multiple=True),
    option("--current", _("The contestant in use today: can another replace it?"), "ID"),
    option("--margin", _("Points that a replacement may lose. Default: 10."), "N", type=float),
    option("--scenario-brief", _("More guidance for the generator.")),
    option("--tools", _("Tools that the models may call: a JSON list."), "FILE"),
    option("--user-model", _("Plays simulated customers. Default: the first judge."), "MODEL"),
    option("--scenario-kind", _("What it writes: {kinds}.", kinds=", ".join(KIND_LABEL)), "KIND"),
    option("--judge", _("Repeat it for a panel."), "MODEL", multiple=True),
    option("--datagen", _("Writes scenarios. Default: the first judge."), "MODEL"),
    option("--reference", _("Writes references. Default: the first judge."), "MODEL"),
    _switch("--reference-judging/--no-reference-judging", _("Judge against a reference.")),
    option("--check", _("A rule for every answer, such as is-json."), "RULE", multiple=True),
    option("--standard", _("A saved standard; see arena standards."), "NAME"),
    option("--house-rules", _("What the assistant must and must not do.")),
    option("--criterion", _("A rule to grade on every answer."), "NAME=RULE", multiple=True),
    option("--veto", _("The same, for a rule that must never fail."), "NAME=RULE", multiple=True),
    option("--guidance", _("Advice for the judges.")),
    option("--judge-passes", _("Passes of the listwise judge."), "1|2", type=int),
    option("--strategy", _("race drops the clearly beaten."), type=click.Choice(("full", "race"))),
    _switch("--thrifty/--no-thrifty", _("A race or a training pays less, and takes longer.")),
    option("--repeats", _("Ask each scenario this often, up to 10."), "N", type=int),
    _switch("--reuse/--no-reuse", _("Reuse what earlier runs bought. Default: yes.")),
    option("--finalists", _("How many reach the finals."), "N", type=int),
    _switch("--no-duels", _("Skip the finals.")),
    option("--temperature", _("Of the contestants."), "0-2", type=float),
    *(
        option(
            f"--effort-{role}", _("Think level: off to max."), "LEVEL", type=click.Choice(LEVELS)
        )
        for role in _EFFORTS
    ),
    option(
        "--max-output-tokens",
        _("The longest answer. Unset, a cut one gets more room."),
        "N",
        type=int,
    ),
    option("--timeout-ms", _("The longest silence allowed in a call."), "N", type=int),
    option("--max-price-in", _("Highest price per million tokens read."), "USD", type=dollars),
    option("--max-price-out", _("Highest price per million tokens written."), "USD", type=dollars),
    option("--lgpd-area", _("Enforce an area of arena lgpd."), "AREA"),
    _switch("--include-ressalvas/--no-include-ressalvas", _("Allow models with caveats.")),
]
_COMPARING = [
    option("--models", _("The contestants: models, or recorded/NAME."), "A,B", multiple=True)
]
_PROMPTING = [
    option("--model --contestant", _("The model under test."), "MODEL"),
    option("--techniques", _("Rewrites to try; see arena techniques."), "A,B", multiple=True),
    option("--rewriter", _("Writes prompts. Default: the scenario writer."), "MODEL"),
    option("--keep", _("A passage that must stay word for word."), multiple=True),
    option("--max-prompt-chars", _("The longest rewrite."), "N", type=int),
]
_TRAINING = [
    option("--goal", _("better, or as good within --margin: shorter, cheaper:MODEL."), "GOAL"),
    option("--iterations", _("The most rounds. Default: 5."), "N", type=int),
    option("--min-gain", _("Points needed for a promotion."), "N", type=float),
    option("--holdout-ratio", _("The share of scenarios held out."), "0-0.5", type=float),
    option("--patience", _("Rounds with no gain before it stops."), "N", type=int),
]

# Each flag's RunConfig field. A config file overrules the first group, and yields to the second.
_SETUP = {
    "theme": "theme",
    "stages": "stages",
    "scenario_kind": "scenarioKind",
    "scenario_brief": "scenarioBrief",
    "judge": "judgeModelIds",
    "datagen": "datagenModelId",
    "reference": "referenceModelId",
    "judge_passes": "judgePasses",
    "finalists": "finalists",
    "temperature": "temperature",
    "max_output_tokens": "maxOutputTokens",
    "timeout_ms": "timeoutMs",
    "models": "competitorModelIds",
    "model": "contestantModelId",
    "base_prompt": "basePrompt",
    "techniques": "techniqueIds",
    "rewriter": "optimizerModelId",
    "iterations": "iterations",
    "min_gain": "minGain",
    "holdout_ratio": "holdoutRatio",
}
_ON_TOP = {
    "reference_judging": "referenceJudging",
    "check": "checks",
    "standard": "standard",
    "house_rules": "houseRules",
    "guidance": "guidance",
    "strategy": "strategy",
    "thrifty": "thrifty",
    "keep": "keepPassages",
    "max_prompt_chars": "maxPromptChars",
    "goal": "goal",
    "patience": "patience",
    "current": "current",
    "margin": "margin",
    "repeats": "repeats",
    "reuse": "reuse",
    "tools": "tools",
    "user_model": "userModelId",
}
_LEVELS = {f"effort_{role}": f"reasoning.{role}" for role in _EFFORTS}


def setup_options(mode: Mode) -> list[click.Parameter]:
    """Every mode takes every flag, since a config file may change the mode; help shows its own."""
    own = {"compare": _COMPARING, "variation": _PROMPTING, "training": _PROMPTING + _TRAINING}[mode]
    others = [
        click.Option(one.opts, type=one.type, multiple=one.multiple, hidden=True)
        for one in (*_COMPARING, *_PROMPTING, *_TRAINING)
        if one not in own
    ]
    return [*own, *_SHARED, *others]


def read_text(path: str) -> str:
    return decode(output.read_file(path))


def variant_from(path: str) -> dict[str, str]:
    return {"label": Path(path).stem, "systemPrompt": read_text(path)}


def criteria_from(flags: Flags) -> list[dict[str, Any]]:
    found = []
    for flag in ("criterion", "veto"):
        for typed in flags.get(flag, ()):
            name, equals, rule = typed.partition("=")
            if not equals:
                raise UsageError(_("Write it as {flag} NAME=RULE.", flag=_spelled(flag)))
            found.append({"name": name, "rule": rule, "veto": flag == "veto"})
    return found


def listed(values: Sequence[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def _spelled(flag: str) -> str:
    return "--" + flag.replace("_", "-")


def config_from(mode: Mode, every: Flags) -> tuple[RunConfig, list[str]]:
    """The config, and notices of the flags and keys that will have no effect."""
    flags = {name: value for name, value in every.items() if value not in (None, ())}
    notices, names = list(_overruled(flags)), {}
    if "config" in flags:
        file = read_json(output.read_file(flags["config"]))
        config, unread = config_file.read_config(file)
        fields, names = config.wire(), config_file.spellings(file)
        notices += unread
    else:
        fields = _setup(mode, flags)
    if "check" in flags:
        flags["check"], remarks = config_scenarios.read_checks(flags["check"], "--check")
        notices += remarks
    if "tools" in flags:
        flags["tools"] = read_json(output.read_file(flags["tools"]))
    fields |= {field: flags[name] for name, field in _ON_TOP.items() if name in flags}
    if criteria := criteria_from(flags):
        fields["criteria"] = [*fields.get("criteria", ()), *criteria]
    _add_limits(fields, flags)
    _add_prompts(fields, flags)
    if "scenarios" in flags and "set" in flags:
        raise UsageError(_("Give either --scenarios or --set."))
    if "scenarios" in flags:
        notices += _add_file(fields, flags)
    elif "set" in flags:
        notices += _add_set(fields, flags)
    try:
        config = RunConfig.parse(fields)
    except InvalidInput as error:
        names = {field: _spelled(name) for name, field in (_SETUP | _ON_TOP).items()}
        names["libraryPrompt"] = "--prompt"
        named = {names.get(at.split(".")[0], at): why for at, why in error.fields.items()}
        raise InvalidInput(str(InvalidInput.at(named)), error.fields) from None
    heeded = _ON_TOP | ({} if "config" in flags else _SETUP | _LEVELS)
    stated = {field: _spelled(name) for name, field in heeded.items() if name in flags}
    config, unused = usage.trim(config, names | stated, stated)
    return config, notices + unused


def _overruled(flags: Flags) -> Iterator[str]:
    if "config" in flags:
        setup = (*_SETUP, "base_prompt_file", "no_duels", *_LEVELS)
        if ignored := ", ".join(_spelled(name) for name in setup if name in flags):
            yield _("The config file overrules {flags}.", flags=ignored)
    elif "base_prompt" in flags and "base_prompt_file" in flags:
        yield _("--base-prompt-file overrules --base-prompt.")
    if "scenarios" not in flags:
        yield from scenario_file.unused(flags)
    if "on_budget" in flags:
        yield _("--on-budget is not used: a job always stops at its budget.")


def _setup(mode: Mode, flags: Flags) -> dict[str, Any]:
    needed = ["models" if mode == "compare" else "model"]
    if "scenarios" not in flags and "set" not in flags:
        needed += ["theme"] if flags.keys() & {"check", "standard"} else ["theme", "judge"]
    if missing := ", ".join(_spelled(name) for name in needed if name not in flags):
        raise UsageError(_("Give {flags}, or a config file with --config.", flags=missing))
    fields = {
        field: listed(flags[name]) if isinstance(flags[name], tuple) else flags[name]
        for name, field in _SETUP.items()
        if name in flags
    }
    if "base_prompt_file" in flags:
        fields["basePrompt"] = read_text(flags["base_prompt_file"])
    if "no_duels" in flags:
        fields["duels"] = False
    levels = {role: flags[f"effort_{role}"] for role in _EFFORTS if f"effort_{role}" in flags}
    defaults = {
        "mode": mode,
        "stages": default_scenarios(mode, flags.get("goal")),
        "datagenModelId": next(iter(fields.get("judgeModelIds", ())), None),
        "reasoning": levels or None,
    }
    return defaults | fields


def _add_limits(fields: dict[str, Any], flags: Flags) -> None:
    for name, part in (("max_price_in", "prompt"), ("max_price_out", "completion")):
        if name in flags:
            fields.setdefault("maxPricePerMTok", {})[part] = flags[name]
    for name, part in (("lgpd_area", "area"), ("include_ressalvas", "includeRessalvas")):
        if name in flags:
            fields.setdefault("compliance", {})[part] = flags[name]


def _add_prompts(fields: dict[str, Any], flags: Flags) -> None:
    """The first library prompt is the base, unless one was typed; the rest are variants."""
    saved = list(flags.get("prompt", ()))
    if saved and ("config" in flags or "basePrompt" not in fields):
        fields |= {"basePrompt": None, "libraryPrompt": saved.pop(0)}
    typed = [
        {"label": _("Variant {n}", n=n), "systemPrompt": text}
        for n, text in enumerate(flags.get("variant", ()), 1)
    ]
    files = map(variant_from, flags.get("variant_file", ()))
    if not (variants := [*map(_saved_variant, saved), *typed, *files]):
        return
    if fields["mode"] == "compare":
        _cross(fields, variants)
    else:
        fields["manualVariants"] = [*fields.get("manualVariants", ()), *variants]
        fields.setdefault(
            "promptOptimization", fields["mode"] != "variation" or "techniques" in flags
        )


def _saved_variant(reference: str) -> dict[str, str]:
    from arena_core.services import prompt_names

    saved = prompt_names.named(reference)
    return {"label": f"{saved.name} v{saved.version}", "systemPrompt": saved.body}


def _cross(fields: dict[str, Any], variants: list[dict[str, str]]) -> None:
    plain = [{"modelId": id} for id in fields.pop("competitorModelIds", ())]
    fields["competitorConfigs"] = crossed(
        [CompetitorConfig.parse(one) for one in plain or fields.get("competitorConfigs", ())],
        [ManualVariant.parse(one) for one in variants],
        with_base=bool(fields.get("basePrompt") or fields.get("libraryPrompt")),
    )


def _add_set(fields: dict[str, Any], flags: Flags) -> list[str]:
    from arena_core.services import scenario_sets

    saved = scenario_sets.get(flags["set"])
    return _add_scenarios(fields, flags, saved.scenarios, saved.name)


def _add_scenarios(
    fields: dict[str, Any], flags: Flags, scenarios: list[Scenario], name: str
) -> list[str]:
    count = len(scenarios)
    fields["stages"] = max(count, 0 if "config" in flags else flags.get("stages", 0))
    fields["customStages"] = fields["scenarioSeed"] = None
    fields["scenarioSeed" if fields["stages"] > count else "customStages"] = scenarios
    if "theme" not in fields and fields["stages"] > count:
        fields["likeGiven"] = True  # a name is no theme to write from
    fields.setdefault("theme", name)
    if "config" not in flags and flags.get("stages", count) < count:
        return [_("--stages is not used: all {n} scenarios run.", n=count)]
    return []


def _add_file(fields: dict[str, Any], flags: Flags) -> list[str]:
    path = flags["scenarios"]
    file = scenario_file.read(path, flags)
    if file.theme:
        fields.setdefault("theme", file.theme)
    notices = [f"{path}: {note}" for note in file.notes]
    notices += _add_scenarios(fields, flags, file.scenarios, Path(path).stem)
    if "libraryPrompt" in fields:
        return notices
    if file.prompt and fields["mode"] != "compare":
        fields.setdefault("basePrompt", file.prompt)
    elif file.prompt and "basePrompt" not in fields:
        notices.append(
            _("The prompt in {path} is not sent. Give one with --base-prompt.", path=path)
        )
    return notices
