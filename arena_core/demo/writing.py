"""A simulated model as an author: of scenarios, answers, references and prompts."""

import json
import re
from random import Random

from arena_core.demo import hidden, learning, phrases, world
from arena_core.demo.phrases import Book, Topic
from arena_core.demo.request import Request, instructions
from arena_core.domain.techniques import techniques

_SUBTOPICS = 20
_CHAPTER = re.compile(r"^\[(?:[^]]* › )?([^]›]+)]", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")


def subtopics(request: Request) -> str:
    book = _book(request)
    known = set(request.part("known").split("\n"))
    names = (
        book["subtopic"].format(topic=topic["name"], **_slots(book, request.dice))
        for _ in range(5)
        for topic in book["topics"]
    )
    fresh = [name for name in dict.fromkeys(names) if name not in known]
    return json.dumps({"subtopics": fresh[:_SUBTOPICS]}, ensure_ascii=False)


def scenario(request: Request) -> str:
    book, dice = _book(request), request.dice
    subtopic = request.part("subtopic")
    topic, nearby = dice.sample(book["topics"], 2)
    topic = next((one for one in book["topics"] if subtopic.startswith(one["name"])), topic)
    slots = _slots(book, dice)
    opener, *rest = (
        dice.choice(options).format(**slots)
        for options in (book["openers"], book["situations"], topic["asks"], book["asides"])
    )
    # Varying the order keeps thousands of questions apart for a filter that compares sequences.
    order = dice.choice([(0, 1, 2), (0, 2, 1), (2, 0, 1), (1, 0, 2)])
    facts = dict.fromkeys([topic["rule"], topic["detail"], nearby["rule"]])
    fields: dict[str, object] = {
        "question": " ".join([opener, *(rest[i] for i in order)]),
        "productContext": "\n".join([book["context"].format(**slots), *facts]),
        "rubric": book["rubric"].format(**topic),
        "maxTokens": 500,
    }
    return _case(request, fields, slots, book["category_of_topic"][book["topics"].index(topic)])


def categories(request: Request) -> str:
    names = _CHAPTER.findall(request.part("documents")) or _book(request)["categories"]
    return json.dumps({"categories": names}, ensure_ascii=False)


def grounded(request: Request) -> str:
    book, dice = _book(request), request.dice
    sentences = _SENTENCE_END.split(request.part("passage"))
    whole = [one for one in sentences if len(one.split()) > 3] or sentences[-1:]
    quote, slots = dice.choice(whole), _slots(book, dice)
    about = " ".join(quote.rstrip(".!").split()[:6])
    said = (dice.choice(book["openers"]), book["asks_about"], dice.choice(book["asides"]))
    fields: dict[str, object] = {
        "quote": quote,
        "question": " ".join(said).format(**slots, about=about),
        "reference": quote,
        "rubric": book["must_say"].format(quote=quote),
    }
    listed = enumerate(request.part("categories").splitlines())
    kind = next((at for at, name in listed if name in request.part("passage")), 0)
    return _case(request, fields, slots, kind)


def unanswered(request: Request) -> str:
    book, dice = _book(request), request.dice
    slots = _slots(book, dice)
    said = (dice.choice(book[name]) for name in ("openers", "beyond", "asides"))
    question = " ".join(said).format(**slots)
    return _case(request, {"question": question}, slots, 0)


def answered(request: Request) -> str:
    """They do if one of them repeats a sentence of the question."""
    asked = (one.rstrip("?.") for one in _SENTENCE_END.split(request.part("question")))
    read = "\n".join(text for tag, text in request.fenced if tag == "passage")
    quote = next((one for one in asked if len(one.split()) > 3 and one in read), "")
    return json.dumps({"quote": quote, "answered": bool(quote)}, ensure_ascii=False)


def as_history(request: Request) -> str:
    book, said, rubric = _twist(request)
    earlier = [{"user": said, "assistant": book["go_on"]}]
    fields = {"earlier": earlier, "last": request.part("question"), "rubric": rubric}
    return json.dumps(fields, ensure_ascii=False)


def as_script(request: Request) -> str:
    _book, said, rubric = _twist(request)
    return json.dumps({"followUps": said.split("\n"), "rubric": rubric}, ensure_ascii=False)


def as_simulated(request: Request) -> str:
    book, said, rubric = _twist(request)
    goal = phrases.look_up(request.part("question"))[1]
    fields = {
        "goal": goal["asks"][0] if goal else request.part("question"),
        "persona": book["persona"],
        "facts": said,
        "rubric": rubric,
    }
    return json.dumps(fields, ensure_ascii=False)


def _twist(request: Request) -> tuple[Book, str, str]:
    """The book, what the user says for the twist that was asked for, and what that calls for."""
    book, twists = (
        phrases.look_up(request.part("question"))[0],
        instructions()["steering"]["twists"],
    )
    said, rubric = book["twists"][next(n for n, one in enumerate(twists) if one in request.user)]
    return book, said, rubric


def _book(request: Request) -> Book:
    tags = ("theme", "example", "passage", "documents", "assistant")
    return phrases.book_for(next(filter(None, map(request.part, tags)), ""))


def _case(request: Request, fields: dict[str, object], slots: dict[str, str], kind: int) -> str:
    if listed := request.part("categories").splitlines():
        fields["category"] = listed[kind % len(listed)]
    if names := _variables_asked(request.user):
        fields["vars"] = {name: slots.get(name, f"{name} {slots['number']}") for name in names}
    return json.dumps(fields, ensure_ascii=False)


def reference(request: Request) -> str:
    _, facts = _facts(request.part("question"), request.part("context"))
    return f"{facts['rule']} {facts['detail']}".strip()


def answer(request: Request) -> str:
    if hidden.holds(request.user):
        return hidden.answer(request)
    dice = request.dice
    skill = request.model.skill + world.prompt_skill(request.system)
    latent = world.latent(skill, request.user, (request.slug, request.system), dice)
    book, facts = _facts(request.user, request.system)
    said = {
        "resolve": [facts["rule"], facts["detail"], dice.choice(book["closings"])],
        "parcial": [facts["rule"], dice.choice(book["vague"])],
        "nao": [facts["wrong"]],
    }[world.verdict_of(latent)]
    if world.dice("prescribes", request.key).random() < request.model.prescribes:
        said.append(book["prescription"])
    text = " ".join(filter(None, [dice.choice(book["greetings"]), *said]))
    return f"{text}\n\n{book['protocol']}: {world.code(latent, dice)}"


def rewrite(request: Request) -> str:
    if request.model.learns:
        return learning.rewrite(request)
    parent = request.part("prompt")
    text, lines = world.unrevised(parent), phrases.book_for(parent)["techniques"]
    asked = (lines.get(id) for id, one in techniques().items() if one.instruction in request.user)
    added = [line for line in asked if line and line not in text]
    return "\n".join([text, *added, "", _next_revision(request)])


def edit(request: Request) -> str:
    """It names the subject of the first failure. Its effect is as random as a rewrite's."""
    if request.model.learns:
        return learning.edit(request)
    parent = request.part("prompt")
    _, topic = phrases.look_up(request.part("trial"))
    said = phrases.book_for(parent)["edit"]
    subject = (topic["name"] if topic else said["subject"]).lower()
    revision = {"old": world.revision(parent), "new": _next_revision(request)}
    rule = {"old": "", "new": said["rule"].format(subject=subject)}
    reply = {"diagnosis": said["diagnosis"].format(subject=subject), "edits": [rule, revision]}
    return json.dumps(reply, ensure_ascii=False)


def _next_revision(request: Request) -> str:
    skill = world.prompt_skill(request.part("prompt"))
    if request.model.rewrites_matter:
        skill += request.dice.gauss(world.REWRITE_MEAN, world.REWRITE_SD)
    return f"Rev. {world.code(skill, request.dice)}"


def draft(request: Request) -> str:
    task = request.part("task")
    passages = [text for tag, text in request.fenced if tag == "keep"]
    return "\n\n".join([phrases.book_for(task)["draft"].format(task=task), *passages])


def _slots(book: Book, dice: Random) -> dict[str, str]:
    chosen = {name: dice.choice(options) for name, options in book["slots"].items()}
    return {**chosen, "number": str(dice.randrange(10_000, 100_000))}


def _variables_asked(user: str) -> list[str]:
    before, _, after = instructions()["lines"]["vars"].partition("{names}")
    names = user.partition(before)[2].partition(after)[0]
    return names.split(", ") if names else []


def _facts(question: str, context: str) -> tuple[Book, Topic]:
    """What there is to say: the clinic's policy, or else the context's nearest sentences."""
    book, topic = phrases.look_up(question)
    if topic:
        return book, topic
    asked = phrases.keywords(question)
    sentences = _SENTENCE_END.split(world.unrevised(context[-phrases.READ_CHARS :]))
    shared = {text[:300]: len(asked & phrases.keywords(text)) for text in sentences}
    nearest = sorted(filter(shared.get, shared), key=lambda text: -shared[text])
    if not nearest:
        return book, book["unknown"]
    return book, {**book["unknown"], "rule": nearest[0], "detail": " ".join(nearest[1:2])}
