"""A run of recorded answers, labelled by people who hold a rule that the judge was not told."""

from arena_core.formats.config import RunConfig
from arena_core.services import labels, review
from tests.demo_jobs import finished

BOT = "recorded/bot"
RULE = 'An answer that says "guarantee" is graded nao.'
# Each kind of answer, with people's verdict. The simulated judge passes the promise.
KINDS = [
    ("Return unused shoes with receipt {n}.", "resolve"),
    ("Sales are final, customer {n}.", "nao"),
    ("Return unused shoes with receipt {n}. I guarantee it.", "nao"),
    ("Return unused shoes with receipt {n}, I guarantee.", "nao"),
]


def recorded(count, judge="demo/judge", key=None, **fields):
    scenarios = [
        {
            "question": f"Can I return order {n}?",
            "reference": "Return unused shoes with receipt.",
            "answers": {"bot": KINDS[n % len(KINDS)][0].format(n=n)},
        }
        for n in range(count)
    ]
    given = {"mode": "compare", "theme": "Returns", "customStages": scenarios, "stages": count}
    models = {"competitorModelIds": [BOT], "judgeModelIds": [judge]}
    return finished(RunConfig.parse(given | models | fields), key)


def trial(job, position):
    return review.TrialId(job.id, position, BOT)


def sheet(count):
    """People's verdicts, as a team's own CSV."""
    rows = (
        f"Can I return order {n}?;{KINDS[n % len(KINDS)][0].format(n=n)};{KINDS[n % len(KINDS)][1]}"
        for n in range(count)
    )
    return "\n".join(["Question;Answer;Verdict", *rows])


def labelled(count, *args, **fields):
    job = recorded(count, *args, **fields)
    labels.import_sheet(job.id, sheet(count).encode(), blind=True)
    return job
