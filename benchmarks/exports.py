"""Time and memory to export 40,000 answers: python -m benchmarks.exports

Simulated models make the run, in about a minute. Each format is then exported in a new process.
"""

import random
import resource
import subprocess
import sys
import time

from sqlmodel import select

from arena_core.domain.config import RunConfig
from arena_core.services import exports, jobs, runs
from arena_core.store.database import writing
from arena_core.store.tables import Answer
from benchmarks.harness import scratch

SCENARIOS, CONTESTANTS, ANSWER_WORDS = 5_000, 8, 150
MOST_SECONDS, MOST_MB = 10, 500


def make_run() -> None:
    scenarios = [
        {"question": f"Preciso de jejum para o exame {n}?", "reference": "Sim, de oito horas."}
        for n in range(SCENARIOS)
    ]
    config = {
        "theme": "Atendimento de uma clínica",
        "stages": SCENARIOS,
        "customStages": scenarios,
        "competitorModelIds": [f"demo/m{20 + 10 * n}" for n in range(CONTESTANTS)],
        "judgeModelIds": ["demo/judge"],
    }
    job = jobs.wait(runs.start(RunConfig.parse(config), None).id)
    jobs.shutdown()
    # Simulated answers are short and alike, which would flatter every format.
    draw = random.Random(0)
    words = ["".join(draw.choices("abcdeilmnoprstuãç", k=6)) for _ in range(5_000)]
    with writing() as db:
        for answer in db.exec(select(Answer)).all():
            answer.text = " ".join(draw.choices(words, k=ANSWER_WORDS)) + " 🙂"
    print(job.id)


def measure(id: str, kind: exports.Kind) -> bool:
    start, cpu_start = time.perf_counter(), time.process_time()
    size = len(exports.export(id, kind).data)
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu_start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
    print(
        f"{kind:5} {seconds:5.1f} s ({cpu:.1f} CPU) {peak:4.0f} MB peak {size / 1e6:5.1f} MB file"
    )
    return seconds < MOST_SECONDS and peak < MOST_MB


def main() -> bool:
    itself = [sys.executable, "-m", "benchmarks.exports"]
    with scratch():
        id = subprocess.check_output([*itself, "make"], text=True).strip()
        failed = [kind for kind in exports.MEDIA_TYPES if subprocess.call([*itself, id, kind])]
    return not failed


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make"]:
            make_run()
        case [id, kind] if kind in exports.MEDIA_TYPES:
            sys.exit(not measure(id, kind))
        case _:
            sys.exit(not main())
