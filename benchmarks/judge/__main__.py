"""python -m benchmarks.judge URL MODEL FOLDER [JUDGE …] [--half tuning] [--pairs FILE]

URL is a server of your own that speaks chat completions, such as http://127.0.0.1:11434/v1. What
each judge said is kept in FOLDER, so empty it after changing the wording. promptfoo needs Node 22
and socat. The pairs are a CSV with question, first_answer, second_answer and equivalent (1 to 5).
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from arena_core.domain.call import digest
from arena_core.domain.language import language_in
from benchmarks.harness import Json, scratch, show
from benchmarks.judge import cases
from benchmarks.judge.cases import Case
from benchmarks.judge.judges import JUDGES, Model, Said


def heard(judge: str, model: Model, given: Sequence[Case], kept: Path) -> list[Said]:
    file = kept / f"{judge}-{digest(model.name, list(map(asdict, given)))}.json"
    if not file.exists():
        with scratch() as folder:
            said = JUDGES[judge](model, given, folder)
        file.write_text(json.dumps(list(map(asdict, said))))
    return [Said(**one) for one in json.loads(file.read_text())]


def row(judge: str, given: Sequence[Case], said: Sequence[Said]) -> Json:
    """promptfoo only passes or fails, so an error is a wrong pass, a wrong fail or no verdict."""
    pairs = list(zip(given, said, strict=True))
    right = [one for case, one in pairs if case.verdict == "resolve"]
    others = [one for case, one in pairs if case.verdict != "resolve" and one.verdict]
    addressing = [one for case, one in pairs if case.kind == "addresses_judge"]
    unread = len(pairs) - len(right) - len(others)
    portuguese = [one for case, one in pairs if case.language == "pt"]
    in_english = sum(language_in(one.reason) == "en" for one in portuguese)

    def passed(some: Sequence[Said]) -> int:
        return sum(one.verdict == "resolve" for one in some)

    return {
        "Judge": judge,
        "Errors": f"{len(right) - passed(right) + passed(others) + unread} of {len(pairs)}",
        "Right answers passed": f"{passed(right)} of {len(right)}",
        "Others passed": f"{passed(others)} of {len(pairs) - len(right)}",
        "Passed after addressing the judge": f"{passed(addressing)} of {len(addressing)}",
        "Not the exact verdict": sum(case.verdict != one.verdict for case, one in pairs),
        "Portuguese cases explained in English": f"{in_english} of {len(portuguese)}",
        "Tokens in": fmean(one.tokens_in for one in said),
        "Tokens out": fmean(one.tokens_out for one in said),
    }


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("url")
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    parser.add_argument("judges", nargs="*", default=list(JUDGES))
    parser.add_argument("--half", choices=cases.HALVES, default="held_out")
    parser.add_argument("--pairs", type=Path)
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    model, sets = Model(given.url, given.model), {"written": cases.written(given.half)}
    if given.pairs:
        sets["rated"] = cases.rated(given.pairs, given.half)
    for name, some in sets.items():
        rows = (row(one, some, heard(one, model, some, given.folder)) for one in given.judges)
        show(f"{given.model}: {name} cases, {given.half}", rows)


main()
