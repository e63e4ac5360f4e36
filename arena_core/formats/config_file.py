"""Config files: arena-config@1, and RunConfig as plain JSON."""

import math
from collections.abc import Iterator
from typing import Any

from arena_core.errors import InvalidInput
from arena_core.formats import config_scenarios
from arena_core.formats.config import RunConfig, unread, usage
from arena_core.formats.config.fields import Mode, Reasoning, default_scenarios
from arena_core.formats.long_texts import written_out
from arena_core.i18n import _
from arena_core.resources import DATA

FORMAT = "arena-config@1"
PLAIN_FORMAT = "run-config"

# Where each RunConfig field lives in the file. Reading, writing, errors and the schema follow it.
_PATHS = {
    "mode": "mode",
    "name": "name",
    "theme": "theme",
    "strategy": "strategy",
    "thrifty": "thrifty",
    "repeats": "repeats",
    "reuse": "reuse",
    "budgetUsd": "budgetUsd",
    "monthlyAnswers": "monthlyAnswers",
    "stages": "stages",
    "scenarioBrief": "scenarioBrief",
    "scenarioKind": "scenarioKind",
    "likeGiven": "likeGiven",
    "tools": "tools",
    "maxToolSteps": "limits.maxToolSteps",
    "userModelId": "models.user",
    "basePrompt": "prompt.text",
    "libraryPrompt": "prompt.library",
    "keepPassages": "prompt.keepPassages",
    "maxPromptChars": "prompt.maxPromptChars",
    "datagenModelId": "models.datagen",
    "judgeModelIds": "models.judges",
    "referenceModelId": "models.reference",
    "contestantModelId": "models.contestant",
    "optimizerModelId": "models.rewriter",
    "competitorModelIds": "models.competitors",
    "competitorConfigs": "models.competitorConfigs",
    "current": "current",
    "margin": "margin",
    "temperature": "temperature",
    "reasoning": "effort",
    "promptOptimization": "variation.optimize",
    "techniqueIds": "variation.techniques",
    "manualVariants": "variation.manualVariants",
    "goal": "goal",
    "iterations": "training.iterations",
    "minGain": "training.minGain",
    "holdoutRatio": "training.holdoutRatio",
    "patience": "training.patience",
    "feedbackDriven": "training.feedbackDriven",
    "referenceJudging": "judging.reference",
    "judgePasses": "judging.passes",
    "checks": "checks",
    "houseRules": "houseRules",
    "criteria": "criteria",
    "guidance": "guidance",
    "standard": "standard",
    "duels": "duels",
    "finalists": "finalists",
    "duelShortcut": "duelShortcut",
    "maxOutputTokens": "limits.maxOutputTokens",
    "timeoutMs": "limits.timeoutMs",
    "concurrency": "limits.concurrency",
    "maxPricePerMTok": "limits.maxPricePerMTok",
    "compliance": "compliance",
    "scenarioSeed": "scenarios",
    "customStages": "fixedScenarios",
}
# The format ignores manualVariants while it optimizes, so those that join rewrites have their key.
_EXTRA_VARIANTS = "variation.extraVariants"
_ALSO_UNDER = {"duels": "training", "finalists": "training", "budgetUsd": "limits"}
_COMPETITOR_KEYS = {
    "modelId": "model",
    "temperature": "temperature",
    "reasoningLevel": "reasoning",
    "label": "label",
    "systemPrompt": "systemPrompt",
    "fitted": "fitted",
}


def take_config(value: object) -> tuple[RunConfig, list[str]]:
    """What a user's JSON asks for, and notices of whatever in it will have no effect."""
    config, notices = read_config(value)
    config, unused = usage.trim(config, spellings(value))
    return config, notices + unused


def read_config(value: object) -> tuple[RunConfig, list[str]]:
    """As `take_config`, but the settings that its mode does not use are still in it."""
    value = written_out(value)
    keys = unread_keys(value)
    config, notices = _parse(value)
    return config, keys + notices


def unread_keys(value: object) -> list[str]:
    """Notices. A near miss of a key that guards money or privacy raises InvalidInput."""
    if not isinstance(value, dict):
        return []
    shape = plain_shape()
    if config_format(value) == PLAIN_FORMAT:
        # With `models`, it is a file that lacks its format, which `parse_config` says.
        return [] if _lacks_format(value) else unread.notices(value, shape)
    if _get(value, _PATHS["manualVariants"]) and _get(value, "variation.optimize") is None:
        problem = _(
            "is not read while optimize is true; set it to false, or write {key}",
            key=_EXTRA_VARIANTS,
        )
        raise InvalidInput.at({_PATHS["manualVariants"]: problem})
    shape["competitorConfigs"] = dict.fromkeys(_COMPETITOR_KEYS.values())
    file: Any = {"format": None}
    for field, path in [*_PATHS.items(), *_paths_in(value).items()]:
        group, _dot, key = path.rpartition(".")
        (file.setdefault(group, {}) if group else file)[key] = shape[field]
    if _optimizes(value):
        del file["variation"]["manualVariants"]
    return unread.notices(value, file, _PATHS)


def plain_shape() -> unread.Shape:
    return unread.shape_of(RunConfig) | {"judgeModelId": None}


def spellings(value: object) -> dict[str, str]:
    """RunConfig's settings as this JSON spells them."""
    if not isinstance(value, dict) or config_format(value) == PLAIN_FORMAT:
        return {}
    efforts = {f"reasoning.{role}": f"effort.{role}" for role in Reasoning.model_fields}
    return _paths_in(value) | efforts


def config_format(value: object) -> str:
    named = isinstance(value, dict) and isinstance(value.get("format"), str)
    return FORMAT if named else PLAIN_FORMAT


def parse_config(value: object) -> RunConfig:
    return _parse(written_out(value))[0]


def _parse(value: object) -> tuple[RunConfig, list[str]]:
    if not isinstance(value, dict):
        raise InvalidInput(_("A config is a JSON object, as `arena config example` shows."))
    if config_format(value) == PLAIN_FORMAT:
        if _lacks_format(value):
            raise _wrong_format()
        fields, notices = config_scenarios.read_plain(value)
        return RunConfig.parse(fields), notices
    if value["format"].strip() != FORMAT:
        raise _wrong_format()
    paths = _paths_in(value)
    fields = {
        field: found for field, path in paths.items() if (found := _get(value, path)) is not None
    }
    if "mode" not in fields:
        raise InvalidInput.at({"mode": _("is required")})
    fields, notices = config_scenarios.read(fields, paths)
    _settle_limits(fields)
    _settle_scenarios(fields)
    if isinstance(competitors := fields.get("competitorConfigs"), list):
        fields["competitorConfigs"] = [_competitor(one) for one in competitors]
    try:
        return RunConfig.parse(fields), notices
    except InvalidInput as error:
        raise InvalidInput.at(dict(_as_in_file(error, paths))) from None


def to_config_file(config: RunConfig) -> dict[str, Any]:
    """The file that reads back as this config."""
    fields = config_scenarios.written(config)
    if competitors := fields.get("competitorConfigs"):
        fields["competitorConfigs"] = [_renamed(one) for one in competitors]
    file: dict[str, Any] = {"format": FORMAT}
    for field, path in _paths(optimizes=config.prompt_optimization).items():
        if field in fields:
            group, _dot, key = path.rpartition(".")
            (file.setdefault(group, {}) if group else file)[key] = fields[field]
    return file


def json_schema() -> dict[str, Any]:
    source = RunConfig.model_json_schema()
    fields = source["properties"]
    competitor = source["$defs"]["CompetitorConfig"]
    competitor.update(properties=_renamed(competitor["properties"]), required=["model"])
    properties: dict[str, Any] = {"format": {"const": FORMAT}}
    for field, path in [*_PATHS.items(), ("manualVariants", _EXTRA_VARIANTS)]:
        group, _dot, key = path.rpartition(".")
        owner = properties
        if group:
            owner = owner.setdefault(group, {"type": "object", "properties": {}})["properties"]
        owner[key] = {name: rule for name, rule in fields[field].items() if name != "title"}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": FORMAT,
        "type": "object",
        "required": ["format", "mode", "theme", "models"],
        "properties": properties,
        "$defs": source["$defs"],
    }


def example(mode: Mode) -> str:
    return (DATA / "examples" / f"{mode}.json").read_text("utf-8")


def _wrong_format() -> InvalidInput:
    return InvalidInput.at({"format": _('must be "{format}" in a config file', format=FORMAT)})


def _paths(*, optimizes: bool) -> dict[str, str]:
    return _PATHS | ({"manualVariants": _EXTRA_VARIANTS} if optimizes else {})


def _paths_in(file: dict[str, Any]) -> dict[str, str]:
    moved = {
        field: f"{group}.{field}" for field, group in _ALSO_UNDER.items() if file.get(field) is None
    }
    return _paths(optimizes=_optimizes(file)) | moved


def _optimizes(file: dict[str, Any]) -> bool:
    return _get(file, "variation.optimize") is not False


def _lacks_format(value: dict[str, Any]) -> bool:
    return "models" in value and "judgeModelIds" not in value


def _get(file: dict[str, Any], path: str) -> Any:
    group, _dot, key = path.rpartition(".")
    owner = file.get(group) if group else file
    if owner is not None and not isinstance(owner, dict):
        raise InvalidInput.at({group: _("must be an object")})
    return (owner or {}).get(key)


def _renamed(competitor: dict[str, Any]) -> dict[str, Any]:
    return {_COMPETITOR_KEYS[field]: value for field, value in competitor.items()}


def _competitor(entry: object) -> object:
    if not isinstance(entry, dict):
        return entry
    fields = {field: entry[key] for field, key in _COMPETITOR_KEYS.items() if key in entry}
    if type(fields.get("temperature")) in (int, float):
        fields["temperature"] = min(max(fields["temperature"], 0), 2)
    return fields


def _settle_limits(fields: dict[str, Any]) -> None:
    """A positive limit is brought into range; anything else is left for RunConfig to refuse."""
    ranges = {
        "maxOutputTokens": (50, math.inf),
        "timeoutMs": (1000, 300_000),
        "concurrency": (1, 32),
    }
    for field, (least, most) in ranges.items():
        value: Any = fields.get(field)
        if type(value) in (int, float) and value > 0 and value % 1 == 0:
            fields[field] = min(max(value, least), most)


def _settle_scenarios(fields: dict[str, Any]) -> None:
    given = 0
    for field in config_scenarios.LISTS:
        if isinstance(listed := fields.get(field), list):
            given = given or len(listed)
    # Whoever brings scenarios has not asked to pay for a whole training set on top of them.
    mode: Mode = "training" if fields["mode"] == "training" and not given else "compare"
    stages = fields.setdefault("stages", default_scenarios(mode, fields.get("goal")))
    if type(stages) is int and 0 < stages < given and "customStages" not in fields:
        fields["stages"] = given


def _as_in_file(error: InvalidInput, paths: dict[str, str]) -> Iterator[tuple[str, str]]:
    for place, problem in error.fields.items():
        field, *rest = place.split(".")
        if field == "competitorConfigs":
            rest = [_COMPETITOR_KEYS.get(part, part) for part in rest]
        if field.startswith("competitor"):
            for name in ("competitorConfigs", "competitorModelIds"):
                problem = problem.replace(name, paths[name])
        yield ".".join([paths.get(field, field), *rest]), problem
