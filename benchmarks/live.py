"""Checks what only the real OpenRouter can confirm. It spends a few cents of your credit.

    OPENROUTER_API_KEY=… python -m benchmarks.live --spend

Use a key that nothing else is using, or its usage will not match the bill. To check the
refusal for lack of credit too, set OPENROUTER_SPENT_KEY to a key that has none left.
"""

import argparse
import asyncio
import math
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from arena_core.domain.call import Ask, Reply, opening
from arena_core.domain.playground import Tryout
from arena_core.domain.prompt import NewPrompt
from arena_core.domain.restrictions import Compliance, PriceCap
from arena_core.engine import runner
from arena_core.errors import ArenaError, KeyRefused
from arena_core.formats.config import RunConfig
from arena_core.formats.snippets import Language
from arena_core.gateway.catalogue import is_remote
from arena_core.gateway.gateway import Gateway, Policy, Request
from arena_core.services import choosing, jobs, models, planning, playground, prompts, results, runs
from arena_core.settings import settings
from benchmarks.harness import scratch

RUN_USD, CACHE_USD, PROBE_USD, PROBES = 0.05, 0.1, 0.01, 12
MOST_USD = 2 * RUN_USD + 2 * CACHE_USD + PROBES * PROBE_USD
CHEAP = PriceCap(prompt=0.5, completion=2.0)  # per million tokens
HEALTH = Compliance(area="saude")
SCENARIOS = 3
USAGE_POLLS, POLL_SECONDS = 20, 3  # a key's usage may lag behind its calls
INVENTED_KEY = "sk-or-v1-" + "f" * 64
QUESTION, MAX_TOKENS = "In three sentences, how do I prepare for a blood test?", 200
# Over 4,096 tokens, the longest minimum of any cache.
MANUAL = "\n".join(f"Rule {n}: read the doctor's order before you book." for n in range(400))
SHARERS = 4
TOOL = {
    "name": "find_order",
    "description": "Gives the status of an order",
    "parameters": {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]},
    "default": "It arrives on Friday.",
}

Finding = tuple[bool | None, str]  # None: it could not be checked


@dataclass
class Live:
    key: str
    usage_before: float = 0
    cast: choosing.Cast = field(init=False)
    billed: list[float] = field(default_factory=list)
    inexact: int = 0

    def key_check(self) -> Finding:
        self.usage_before = models.check_key(self.key).usage_usd
        try:
            models.check_key(INVENTED_KEY)
        except KeyRefused:
            return True, "yours is accepted, and an invented one is refused"
        return False, "an invented key was accepted"

    def catalogue(self) -> Finding:
        found = models.catalogue(self.key, refresh=True)
        cast = self.cast = self._suggested(None)
        if len(cast.contestants) < 2 or not cast.judge:
            return False, f"{len(found.models)} models, but too few cheap ones"
        return True, f"{len(found.models)} models; {cast.judge} judges {cast.contestants[:2]}"

    def streaming(self) -> Finding:
        reply, pieces = self._probe(self.cast.contestants[0])
        whole = not reply.failure and reply.tokens_out > 0
        return whole and pieces > 1, f"{pieces} pieces; {_said(reply)}"

    def structured_verdicts(self) -> Finding:
        cast = self.cast
        config = RunConfig(
            theme=choosing.EXAMPLE_THEME,
            stages=SCENARIOS,
            competitor_model_ids=cast.contestants[:2],
            datagen_model_id=cast.writer,
            judge_model_ids=[str(cast.judge)],
            reference_judging=True,
            duels=False,
            max_output_tokens=200,
            budget_usd=RUN_USD,
            reuse=False,
        )
        level = dict.fromkeys(("competitor", "judge", "datagen"), "off")
        report = self._run(config.changed(reasoning=level))
        job, spent, owed = report.job, report.costs, 2 * SCENARIOS
        given = sum(entry.judged - entry.errors for entry in report.results.leaderboard)
        calls = spent.by_role["judge"].calls  # a reply that cannot be read costs another call
        said = f"{given} of {owed} verdicts from {calls} judge calls. {jobs.why_stopped(job) or ''}"
        return given == owed and calls <= owed, said

    def tool_calls(self) -> Finding:
        """A streamed call is put together, and is accepted back with its result and reasoning."""
        listed = models.catalogue(self.key).models
        if not (able := [id for id in self.cast.contestants if listed[id].takes("tools")][:2]):
            return None, "no cheap model takes tools"
        script = {"question": "Look up the status of order 77.", "followUps": ["Thank you."]}
        config = {
            "theme": "A shop",
            "stages": 1,
            "customStages": [script],
            "competitorModelIds": able,
            "tools": [TOOL],
            "checks": ['calls:find_order {"id": "77"}'],
            "maxOutputTokens": 200,
            "budgetUsd": RUN_USD,
        }
        report = self._run(RunConfig.parse(config))
        scores = {entry.contestant.id: entry.score for entry in report.results.leaderboard}
        return list(scores.values()) == [100] * len(able), f"scores: {scores}"

    def marked_cache(self) -> Finding:
        return self._cache("anthropic/", marked=True)

    def automatic_cache(self) -> Finding:
        return self._cache("openai/", marked=False)

    def max_price(self) -> Finding:
        """The other calls carry a cap that fits; this one carries a cap that nobody meets."""
        reply, _pieces = self._probe(self.cast.contestants[0], max_price=1e-6)
        refused = reply.failure is not None and reply.failure.kind == "not_found"
        return refused and any(self.billed), f"under an impossible cap: {_said(reply)}"

    def zero_retention(self) -> Finding:
        if not (model := self._suggested(HEALTH).under_test):
            return False, "no cheap model has an allowed zero-retention endpoint"
        reply, _pieces = self._probe(model, HEALTH)
        return not reply.failure and bool(reply.provider), f"{model}: {_said(reply)}"

    def billed_cost(self) -> Finding:
        billed = sum(self.billed)
        used = self._used(self.usage_before, billed)
        same = billed > 0 and math.isclose(used, billed, abs_tol=1e-7)
        said = f"recorded US$ {billed:.7f}, key used US$ {used:.7f}, {self.inexact} inexact calls"
        return same and not self.inexact, said

    def cancelled_call(self) -> Finding:
        """A call dropped in mid-reply may be billed, but no more than the budget holds for it."""
        before = models.check_key(self.key).usage_usd
        gateway, request = _prepared(self.cast.contestants[0], self.key)
        if not runner.call(_drop(gateway, request)):
            return False, "the call ended before it could be cancelled"
        used, held = self._used(before, 2e-7), request.worst_usd
        return used <= held, f"billed US$ {used:.7f} of the US$ {held:.7f} held"

    def refused_key(self) -> Finding:
        return self._refusal(INVENTED_KEY, "key")

    def no_credit(self) -> Finding:
        spent = os.environ.get("OPENROUTER_SPENT_KEY")
        return self._refusal(spent, "credit") if spent else (None, "set OPENROUTER_SPENT_KEY")

    def suggested_models(self) -> Finding:
        """Those that the wizard starts with."""
        cast = choosing.suggest(list(models.catalogue(self.key).models.values()))
        ids = dict.fromkeys(filter(None, (*cast.contestants, cast.judge, cast.writer)))
        replies = {id: self._probe(id)[0] for id in ids}
        failed = [f"{id}: {_said(reply)}" for id, reply in replies.items() if reply.failure]
        return not failed, "; ".join(failed) or ", ".join(ids)

    def snippets(self) -> Finding:
        """Exported code, run as it is, with its cap and its LGPD routing."""
        allowed = self._suggested(HEALTH).contestants
        gateway = planning.open_gateway(allowed, self.key, Policy(60_000, compliance=HEALTH))
        worst = {id: gateway.worst_usd(id, len(QUESTION), MAX_TOKENS) for id in allowed}
        model = min(worst, key=worst.__getitem__, default=None)
        if not model or worst[model] > PROBE_USD:
            return None, "no allowed model is cheap enough"
        prompt = prompts.create(NewPrompt(name="Live check", body=QUESTION))
        tryout = Tryout(models=[model], max_tokens=MAX_TOKENS, compliance=HEALTH)
        programs: dict[Language, list[str]] = {"python": [sys.executable, "-"], "curl": ["sh"]}
        for language, program in programs.items():
            code = playground.snippet(prompt.id, tryout, language, self.key)
            done = subprocess.run(program, input=code, text=True, capture_output=True, check=False)
            if done.returncode or not done.stdout.strip():
                return False, f"{language}: {done.stderr.strip()[-200:]}"
        return True, f"{model} answered Python and curl"

    def _cache(self, maker: str, *, marked: bool) -> Finding:
        """Calls that follow the first one's first token reach its endpoint and read its prompt,
        and the price that is worked out for each answer is the catalogue's."""
        able = [
            one
            for one in models.catalogue(self.key).models.values()
            if is_remote(one.id) and one.caches and one.charges_for_cache_writes == marked
        ]
        able.sort(key=lambda one: (not one.id.startswith(maker), one.must_think, one.prompt_price))
        if not able:
            return None, "no model has such a cache"
        config = {
            "theme": "A clinic",
            "stages": 1,
            "customStages": [{"question": f"Say OK to rule {n}."} for n in range(SHARERS)],
            "competitorModelIds": [able[0].id],
            "basePrompt": f"Edition {secrets.token_hex(4)}, which no cache holds yet.\n{MANUAL}",
            "checks": ["contains:OK"],
            "reasoning": {"competitor": "off"},
            "maxOutputTokens": 50,
            "budgetUsd": CACHE_USD,
        }
        spent = self._run(RunConfig.parse(config)).costs
        if not (cache := spent.cache):
            return False, f"{able[0].id} cached nothing"
        answers = spent.by_role["competitor"]
        readers = round(cache.read_tokens / (answers.tokens_in / answers.calls))
        each = able[0].cost(answers.tokens_in / answers.calls, answers.tokens_out / answers.calls)
        price, listed = spent.total_usd + cache.saved_usd, each * answers.calls
        return readers == SHARERS - 1 and math.isclose(price, listed, rel_tol=0.15), (
            f"{able[0].id}: {readers} of {SHARERS - 1} later calls read it. "
            f"Billed US$ {spent.total_usd:.5f}; uncached {price:.5f}, listed {listed:.5f}"
        )

    def _run(self, config: RunConfig) -> results.RunReport:
        report = results.run(jobs.wait(runs.start(planning.plan(config, self.key)).id).id)
        self.billed.append(report.costs.total_usd)
        self.inexact += report.costs.accuracy.total() - report.costs.accuracy["exact"]
        return report

    def _refusal(self, key: str, kind: str) -> Finding:
        reply, _pieces = runner.call(_send(*_prepared(self.cast.contestants[0], key)))
        return reply.failure is not None and reply.failure.kind == kind, _said(reply)

    def _used(self, before: float, expected: float) -> float:
        """What the key has used since, once that is as much as expected or the wait is over."""
        for _poll in range(USAGE_POLLS):
            used = models.check_key(self.key).usage_usd - before
            if used > expected - 1e-7:
                break
            time.sleep(POLL_SECONDS)
        return used

    def _suggested(self, compliance: Compliance | None) -> choosing.Cast:
        listed = list(models.catalogue(self.key).models.values())
        return choosing.suggest(choosing.passing(listed, compliance, CHEAP, self.key))

    def _probe(
        self, model: str, compliance: Compliance | None = None, max_price: float | None = None
    ) -> tuple[Reply, int]:
        """One call with no retry, and the number of pieces in which its text came."""
        gateway, request = _prepared(model, self.key, compliance)
        if max_price:
            routing = {"max_price": {"prompt": max_price, "completion": max_price}}
            request = replace(request, body={**request.body, "provider": routing})
        reply, pieces = runner.call(_send(gateway, request))
        self.billed.append(reply.cost_usd)
        self.inexact += bool(reply.text) and reply.accuracy != "exact"
        return reply, pieces


def _prepared(
    model: str, key: str, compliance: Compliance | None = None
) -> tuple[Gateway, Request]:
    gateway = runner.call(Gateway.open([model], key, Policy(60_000, True, None, compliance)))
    request = gateway.prepare(
        Ask("competitor", model, opening(None, QUESTION), MAX_TOKENS, level="off")
    )
    if request.worst_usd > PROBE_USD:
        raise ArenaError(f"not tried: {model} could cost US$ {request.worst_usd:.3f} a call")
    return gateway, request


async def _drop(gateway: Gateway, request: Request) -> bool:
    """Cancel a call at its first text. False if it ended first."""
    async with gateway.slot(request, 0):

        def cancel(_text: str) -> None:
            call.cancel()

        call = asyncio.create_task(gateway.send(request, cancel))
        with suppress(asyncio.CancelledError):
            await call
    return call.cancelled()


async def _send(gateway: Gateway, request: Request) -> tuple[Reply, int]:
    pieces: list[str] = []
    async with gateway.slot(request, 0):
        return await gateway.send(request, pieces.append), len(pieces)


def _said(reply: Reply) -> str:
    if reply.failure:
        return f"{reply.failure.kind} {reply.failure.detail}"
    return f"{reply.tokens_out} tokens, served by {reply.provider}"


def _passes(check: Callable[[], Finding]) -> bool:
    try:
        passed, said = check()
    except ArenaError as error:
        passed, said = False, str(error)
    mark = {True: "pass", False: "FAIL", None: "skip"}[passed]
    print(f"{mark}  {check.__name__:20} {said}".rstrip(), flush=True)
    return passed is not False


def main(args: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--spend", action="store_true", help=f"allow up to US$ {MOST_USD:.2f}")
    spend, key = parser.parse_args(args).spend, planning.usable_key(None)
    if not (spend and key):
        parser.error(f"this spends up to US$ {MOST_USD:.2f}: set OPENROUTER_API_KEY, add --spend")
    print(f"Against {settings().openrouter_base_url}")
    live = Live(key)
    with scratch():
        if not (_passes(live.key_check) and _passes(live.catalogue)):
            return 1
        paid = (live.streaming, live.structured_verdicts, live.tool_calls)
        cached = (live.marked_cache, live.automatic_cache)
        routed = (live.max_price, live.zero_retention)
        refusals = (live.refused_key, live.no_credit)
        # What the last two cost is never reported, so they come after the bill is compared.
        rest = (live.suggested_models, live.billed_cost, live.cancelled_call, live.snippets)
        passed = [_passes(check) for check in (*paid, *cached, *routed, *refusals, *rest)]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
