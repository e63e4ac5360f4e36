import _thread
import asyncio
import json
import os
import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena_core import Arena
from arena_core.cli.main import run as command
from arena_core.errors import InvalidInput, NotFound, UsageError
from arena_core.resources import ROOT


def config(*contestants, count=6, **more):
    scenarios = [
        {"question": f"Q{n}", "productContext": "Policy", "checks": ["contains:yes"]}
        for n in range(count)
    ]
    fields = {
        "mode": "compare",
        "theme": "<b>Clinic</b>",
        "customStages": scenarios,
        "stages": count,
    }
    return fields | {"competitorModelIds": list(contestants), **more}


def agrees(question, context):
    return f"yes to {question} under {context}"


async def refuses(question):
    await asyncio.sleep(0)
    return "no"


def test_the_manuals_examples_run():
    names = {}
    for code in re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text(), re.S
    ):
        exec(code, names)
    assert (names["result"].status, names["training"].status) == ("finished", "finished")
    with pytest.raises(UsageError, match="no leaderboard"):
        names["training"].leaderboard()


async def test_functions_compete_under_a_running_loop_and_their_cost_is_unknown():
    result = Arena().run(config(agrees, refuses, count=12))
    assert result.decision.winner == "function/agrees"
    answers = result.to_pandas()
    assert answers["text"][0] == "yes to Q0 under Policy"
    assert answers["cost_usd"].isna().all()
    assert list(result.leaderboard()["score"]) == [100, 0]
    assert "function/refuses has no context parameter" in repr(result)
    assert "&lt;b&gt;Clinic" in result._repr_html_() and "<b>" not in result._repr_html_()


def test_two_folders_work_side_by_side_and_leave_no_lock(tmp_path, home, capsys):
    arenas = [Arena(tmp_path / name, quiet=True) for name in "ab"]
    both = threading.Barrier(2, timeout=20)

    def meets(question):
        both.wait()
        return "yes"

    with ThreadPoolExecutor() as pool:
        a, b = pool.map(lambda arena: arena.run(config(meets, refuses, count=1)), arenas)
    assert list(a.leaderboard()["score"]) == list(b.leaderboard()["score"]) == [100, 0]
    with pytest.raises(NotFound):
        arenas[0].result(b.id)
    command(["runs", "list", "--json", "--data-dir", str(tmp_path / "b")])
    listed = capsys.readouterr().out
    assert b.id in listed and a.id not in listed
    assert os.environ["ARENA_DATA_DIR"] == str(home) and not home.exists()
    arenas[0].close()
    assert not list((tmp_path / "a" / "locks").iterdir())


def test_an_exception_is_a_named_gap_that_only_python_can_fill(capsys):
    def bot(question):
        return {}[question] if question == "Q2" else "yes"

    arena, asked = Arena(quiet=True), []
    first = arena.run(config(bot, refuses))
    assert first.outcome == "inconclusive"
    assert "function/bot: The function failed: KeyError: 'Q2'" in repr(arena.result(first.id))
    assert command(["runs", "resume", first.id, "--json"]) == InvalidInput.exit_code
    assert (
        "function/bot is a Python function"
        in json.loads(capsys.readouterr().out)["error"]["message"]
    )
    mended = {"bot": lambda question: asked.append(question) or "yes", "refuses": refuses}
    second = arena.resume(first.id, functions=mended)
    assert asked == ["Q2"]
    assert len(second.to_pandas()) == 12 and "KeyError" not in repr(second)


def test_the_outcome_answers_the_question_that_the_run_asked():
    def agrees(question):
        return "yes"

    result = Arena(quiet=True).run(config(agrees, refuses) | {"current": "function/agrees"})
    assert (result.decision.outcome, result.outcome) == ("winner", "stay")


@pytest.fixture
def interruptible():
    """A shell starts its background jobs, which the tests may be, with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def test_ctrl_c_cancels_and_leaves_it_resumable(monkeypatch, interruptible):
    monkeypatch.setattr("arena_core.engine.runner.GRACE_SECONDS", 0)
    waiting, over = threading.Event(), threading.Event()
    monkeypatch.setattr("arena_core.python.progress._bar", lambda job: waiting.set() or "")

    def bot(question):
        waiting.wait()
        _thread.interrupt_main()
        over.wait()

    with pytest.raises(KeyboardInterrupt) as stop:
        Arena().run(config(bot, refuses, count=1))
    over.set()
    id = stop.value.__notes__[0].split("'")[1]
    assert Arena().result(id).to_dict()["stoppedReason"] == "cancelled"
    assert Arena().resume(id, functions={"bot": agrees, "refuses": refuses}).status == "finished"


@pytest.mark.parametrize(
    ("contestant", "said"), [(lambda question: "", "a name of its own"), (divmod, "must take")]
)
def test_a_function_that_cannot_be_used_is_refused(contestant, said):
    with pytest.raises(InvalidInput, match=said):
        Arena().run(config(contestant, refuses))


def test_with_no_budget_it_is_capped_or_refused(provider, tmp_path, monkeypatch, capsys):
    file = tmp_path / "arena.json"
    file.write_text(json.dumps(config("sim/premium", "sim/tiny", count=2)))
    arena = Arena(key=provider.key)
    assert arena.run(file).cost_usd > 0
    assert "With no budget given, it is capped at" in capsys.readouterr().err
    monkeypatch.setattr("arena_core.services.preflight.COSTLY_USD", 0)
    with pytest.raises(UsageError, match="no_budget=True"):
        arena.run(file)
    assert arena.run(file, no_budget=True).status == "finished"
