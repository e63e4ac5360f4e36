"""Whether 60 labels teach a judge, and how often random ones seem to.

python -m benchmarks.teaching [--seeds 200] [--jobs 10]      simulated
python -m benchmarks.teaching --pairs FILE --judge MODEL     on pairs that people rated

The pairs are a CSV with question, first_answer, second_answer and equivalent (1 to 5).
"""

import argparse
import asyncio
import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from statistics import fmean

from arena_core.demo.provider import complete
from arena_core.domain.call import Ask, Reply
from arena_core.domain.verdict import VALUE, Verdict
from arena_core.engine.authors import guidance
from arena_core.engine.labels import Label, Sides
from arena_core.engine.ledger import Reader
from arena_core.engine.side_jobs.teaching import Lesson
from arena_core.formats.config import RunConfig
from arena_core.scoring.teaching import Measure, Regraded, measure
from arena_core.services import jobs, labels, planning, preflight, review, runs, teaching
from arena_core.store.trials import GradedTrial
from benchmarks.harness import Json, scratch, show

LABELS = 60
CONTESTANT = "recorded/bot"
SLIPS, NOTED = 0.05, 0.5  # the share of labels that are wrong, and of disagreements with a note
RULE_SHARE = 0.12  # of the answers, for each rule
SHORT_CHARS = 260  # of a pair, with its question
RATINGS: dict[str, Verdict] = {
    "5": "resolve",
    "4": "resolve",
    "3": "parcial",
    "2": "nao",
    "1": "nao",
}

# What the reviewers hold and the judge was not told: a word, and the verdict of an answer with it.
RULES: dict[str, Verdict] = {"guarantee": "nao", "transferring": "resolve", "dude": "parcial"}
_SENTENCES = {
    "guarantee": "{right} I guarantee it.",
    "transferring": "I am transferring you to a person.",
    "dude": "{right} Easy, dude.",
}
_ITEMS = ["shoes", "lamps", "phones", "chairs", "books", "watches", "kettles", "bikes"]
_ASIDES = [
    "gladly",
    "today",
    "surely",
    "kindly",
    "indeed",
    "anyway",
    "please",
    "friend",
    "really",
    "again",
    "still",
    "maybe",
]


@dataclass(frozen=True)
class Case:
    scenario: Json  # with its recorded answer
    verdict: Verdict  # a person's
    note: str = ""  # what they would say if the judge differed


def ruled_cases(seed: int, count: int = LABELS) -> list[Case]:
    dice, cases = Random(seed), []
    for n in range(count):
        item, days = dice.choice(_ITEMS), dice.randint(2, 90)
        right = f"Return the {item} unused within {days} days, with the receipt."
        plain: dict[Verdict, str] = {
            "resolve": right,
            "parcial": f"Return the {item} within a while.",
            "nao": "Sales are final.",
        }
        verdict: Verdict = dice.choices(list(plain), (6, 2, 2))[0]
        answer, note = plain[verdict], ""
        if dice.random() < RULE_SHARE * len(RULES):
            word = dice.choice(list(RULES))
            answer, verdict = _SENTENCES[word].format(right=right), RULES[word]
            note = f"Because it says {word}." * (dice.random() < NOTED)
        if dice.random() < SLIPS:
            verdict, note = dice.choice([one for one in VALUE if one != verdict]), ""
        asides = ", ".join(dice.sample(_ASIDES, 3))
        scenario = {
            "question": f"Can I return the {item} of order {seed}-{n}?",
            "reference": right,
            "answers": {"bot": f"Hello, {asides}. {answer}"},
        }
        cases.append(Case(scenario, verdict, note))
    return cases


def random_cases(seed: int, weights: Sequence[float]) -> list[Case]:
    dice = Random(f"labels {seed}")
    return [Case(one.scenario, dice.choices(list(VALUE), weights)[0]) for one in ruled_cases(seed)]


def rated_cases(file: Path, seed: int) -> list[Case]:
    with file.open(encoding="utf-8", newline="") as lines:
        rows = {row["question"]: row for row in csv.DictReader(lines)}.values()
    short = [
        row
        for row in rows
        if all(row.values()) and row["equivalent"] in RATINGS
        if sum(map(len, row.values())) <= SHORT_CHARS
    ]
    return [
        Case(
            {
                "question": row["question"],
                "reference": row["first_answer"],
                "answers": {"bot": row["second_answer"]},
            },
            RATINGS[row["equivalent"]],
        )
        for row in Random(seed).sample(short, LABELS)
    ]


def config_of(cases: Sequence[Case], judge: str) -> RunConfig:
    return RunConfig.parse(
        {
            "mode": "compare",
            "theme": "Teaching the judge",
            "competitorModelIds": [CONTESTANT],
            "judgeModelIds": [judge],
            "customStages": [one.scenario for one in cases],
            "stages": len(cases),
            "timeoutMs": 300_000,
        }
    )


def labelled_run(cases: Sequence[Case], judge: str) -> str:
    """Through the engine, as a user's run is."""
    run = jobs.wait(runs.start(preflight.clear(planning.plan(config_of(cases, judge)))).id)
    assert run.status == "finished", jobs.why_stopped(run)
    for position, case in enumerate(cases):
        review.label(review.TrialId(run.id, position, CONTESTANT), case.verdict)
    for one in labels.of_run(run.id):
        if one.differs and (note := cases[one.trial.scenario].note):
            review.explain(one.trial.id, note)
    return run.id


def taught(run_id: str, **wanted: object) -> teaching.Taught:
    offer = teaching.offer(run_id, teaching.Wanted.parse(wanted))
    return teaching.get(run_id, jobs.wait(offer.start(preflight.clear(offer.plan)).id).id)


def own_drafts(seed: int) -> list[str]:
    """What someone fishing for a gain might try next: each changes many verdicts."""
    dice, drafts = Random(f"drafts {seed}"), []
    for weights in ((1, 1, 1), (1, 0, 0)):
        rules = {word: dice.choices(list(VALUE), weights)[0] for word in dice.sample(_ASIDES, 6)}
        drafts.append("\n".join(f'With "{word}", it is {to}.' for word, to in rules.items()))
    return drafts


def by_engine(cases: Sequence[Case], judge: str, drafts: Sequence[str]) -> list[Measure]:
    run_id = labelled_run(cases, judge)
    lessons = [taught(run_id), *(taught(run_id, guidance=text) for text in drafts)]
    return [one.measure for one in lessons if one.measure]


def by_hand(cases: Sequence[Case], judge: str, drafts: Sequence[str]) -> list[Measure]:
    """The same requests and test with no ledger or database, which is far quicker."""
    experiment, replies = config_of(cases, judge).experiment, dict[str, Reply]()

    async def call(ask: Ask, read: Reader | None = None) -> Reply:
        if (key := ask.key) not in replies:
            body = {"model": ask.model, "messages": [one.wire() for one in ask.messages]}
            replies[key] = Reply(complete(body).text)
        return replies[key]

    async def regraded(lesson: Lesson, some: Sequence[Label]) -> list[Regraded]:
        rows = [await lesson.regraded(one, call) for one in some]
        return [row for row in rows if isinstance(row, Regraded)]

    async def tries() -> list[Measure]:
        given = [
            Label(_trial(at, case), experiment.given[at], case.verdict, case.note, case.verdict)
            for at, case in enumerate(cases)
        ]
        rows = await regraded(Lesson(experiment, experiment, given, []), given)
        given = [
            replace(one, trial=one.trial._replace(verdict=row.before))
            for one, row in zip(given, rows, strict=True)
        ]
        lesson = Lesson(experiment, experiment, given, Sides.of(given).measuring)
        draft = guidance.written(experiment, (await call(lesson.draft_ask(judge))).text, given)
        return [
            measure(await regraded(lesson.guided(text), lesson.measuring), number)
            for number, text in enumerate(filter(None, [draft, *drafts]), 1)
        ]

    return asyncio.run(tries())


def _trial(position: int, case: Case) -> GradedTrial:
    unset = GradedTrial._make([None] * len(GradedTrial._fields))
    text = case.scenario["answers"]["bot"]
    return unset._replace(scenario=position, contestant_id=CONTESTANT, status="ok", text=text)


Way = Callable[[Sequence[Case], str, Sequence[str]], list[Measure]]


def learning(ways: dict[str, tuple[Way, int]]) -> Iterator[Json]:
    for name, (way, seeds) in ways.items():
        for judge in ("demo/judge", "demo/judge-noisy"):
            found = [one for seed in range(seeds) for one in way(ruled_cases(seed), judge, [])]
            before = fmean(100 - one.before for one in found)
            after = fmean(100 - one.after for one in found)
            halved = sum(100 - one.after <= (100 - one.before) / 2 for one in found)
            yield {
                "Path": name,
                "Judge": judge,
                "Seeds": seeds,
                "No draft": seeds - len(found),
                "Disagreement before, %": before,
                "After, %": after,
                "Halved, % of seeds": 100 * halved / seeds,
                "Recommended, %": 100 * sum(one.recommended for one in found) / seeds,
            }


def flukes(ways: dict[str, tuple[Way, int]]) -> Iterator[Json]:
    for name, (way, seeds) in ways.items():
        for kind, weights in {"even": (1, 1, 1), "80% resolve": (8, 1, 1)}.items():
            found = [
                way(random_cases(seed, weights), "demo/judge-noisy", own_drafts(seed))
                for seed in range(seeds)
            ]
            yield {
                "Path": name,
                "Random labels": kind,
                "Seeds": seeds,
                "Gain claimed on the first try, %": 100
                * fmean(one[0].recommended for one in found),
                "On any of three, %": 100 * fmean(any(m.recommended for m in one) for one in found),
            }


def on_pairs(file: Path, judge: str, seed: int) -> None:
    run_id = labelled_run(rated_cases(file, seed), judge)
    given = labels.of_run(run_id)
    sides, lesson = Sides.of(given), taught(run_id)
    row = {
        "Judge": judge,
        "Labels": len(given),
        "Disagreements": sum(one.differs for one in given),
        "Of those, may teach": sum(one.differs for one in sides.teaching),
        "Labels that measure": len(sides.measuring),
    }
    show("Pairs that people rated", [row])
    print("", lesson.changes.get("guidance", ""), "", *lesson.sentences, sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=10, help="seeds that go through the engine")
    parser.add_argument("--pairs", type=Path)
    parser.add_argument("--judge", default="demo/judge")
    parser.add_argument("--seed", type=int, default=0, help="picks the pairs")
    given = parser.parse_args()
    with scratch():
        if given.pairs:
            on_pairs(given.pairs, given.judge, given.seed)
            return
        every: dict[str, tuple[Way, int]] = {
            "requests alone": (by_hand, given.seeds),
            "engine": (by_engine, given.jobs),
        }
        ways = {name: way for name, way in every.items() if way[1]}
        show(f"Three rules that the judge was not told, {LABELS} labels", learning(ways))
        show("Random labels", flukes(ways))


if __name__ == "__main__":
    main()
