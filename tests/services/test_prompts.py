from concurrent.futures import ThreadPoolExecutor

import pytest

from arena_core.domain.prompt import Edit, Evidence, Label, NewPrompt
from arena_core.errors import InvalidInput, NotFound, UsageError
from arena_core.services import prompts


def create(**fields):
    return prompts.create(NewPrompt.parse({"name": "Support", "body": "one", **fields}))


def bodies(prompt):
    return [version.body for version in prompts.versions(prompt.id)]


def test_a_body_is_kept_exactly_as_typed():
    body = '  Devolva {"a":{"b":{}}} para {{ cliente }}\r\n\t\x00{{b}} {{cliente}} \n'
    prompt = prompts.get(create(body=body).id)
    assert (prompt.body, prompt.variables) == (body, ["cliente", "b"])


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"name": " ab "}, "name"),
        ({"name": "n" * 121}, "name"),
        ({"body": ""}, "body"),
        ({"body": " \n"}, "body"),
        ({"body": "b" * 32_001}, "body"),
        ({"body": "\ud800"}, "body"),
        ({"body": "".join(f"{{{{v{n}}}}}" for n in range(21))}, "body"),
        ({"tags": [str(n) for n in range(11)]}, "tags"),
        ({"tags": ["t" * 25]}, "tags.0"),
        ({"description": "d" * 2001}, "description"),
    ],
)
def test_a_broken_limit_names_its_field(fields, named):
    with pytest.raises(InvalidInput) as refusal:
        create(**fields)
    assert list(refusal.value.fields) == [named]


def test_a_prompt_at_every_limit_is_accepted():
    body = "".join(f"{{{{v{n}}}}}" for n in range(20)).ljust(32_000, "é")
    prompt = create(name="n" * 120, body=body, tags=[str(n) * 24 for n in range(10)])
    assert (len(prompt.variables), len(prompt.tags)) == (20, 10)


def test_only_a_change_of_body_makes_a_version():
    prompt = create(description="old", tags=["a"])
    renamed = prompts.edit(prompt.id, Edit(name="Sales", body="one", description=None))
    assert (renamed.name, renamed.version, renamed.description) == ("Sales", 1, None)
    edited = prompts.edit(prompt.id, Edit(body="two", note="why"))
    assert (edited.name, edited.version, edited.note, edited.tags) == ("Sales", 2, "why", ["a"])


def test_restoring_makes_a_new_version_with_the_old_evidence():
    evidence = Evidence(run_id="run", model="demo/tiny", score=80, confirmed=True)
    prompt = prompts.create(NewPrompt(name="Support", body="one"), evidence)
    prompts.edit(prompt.id, Edit(body="two"))
    assert prompts.restore(prompt.id, 1).evidence == evidence
    assert bodies(prompt) == ["one", "two", "one"]


def test_edits_at_the_same_moment_all_become_versions():
    prompt = create()
    with ThreadPoolExecutor(8) as pool:
        saved = list(pool.map(lambda n: prompts.edit(prompt.id, Edit(body=f"b{n}")), range(8)))
    assert sorted(one.version for one in saved) == list(range(2, 10))
    assert set(bodies(prompt)) == {"one", *(f"b{n}" for n in range(8))}


def test_an_edit_from_an_older_version_clashes_and_changes_nothing():
    prompt = create()
    prompts.edit(prompt.id, Edit(body="theirs", base_version=1))
    with pytest.raises(prompts.Clash) as clash:
        prompts.edit(prompt.id, Edit(body="mine", name="Mine", base_version=1))
    assert clash.value.theirs.body == "theirs"
    assert (prompts.get(prompt.id).name, bodies(prompt)) == ("Support", ["theirs", "one"])


def test_changes_to_different_fields_do_not_undo_each_other():
    seen = create()
    prompts.edit(seen.id, Edit(body="theirs"), seen)
    saved = prompts.edit(seen.id, Edit(name="Mine", body="one", base_version=1))
    assert (saved.name, saved.body) == ("Mine", "theirs")
    with pytest.raises(prompts.Clash):
        prompts.edit(seen.id, Edit(name="Another"), seen)


def test_a_label_moves_and_stays_put_when_the_prompt_changes():
    prompt = create()
    prompts.set_label(prompt.id, Label(label="Production", version=1))
    prompts.edit(prompt.id, Edit(body="two"))
    assert prompts.get("Support", label="production").body == "one"
    prompts.set_label(prompt.id, Label(label="production", version=2))
    assert [one.labels for one in prompts.versions(prompt.id)] == [["production"], []]
    with pytest.raises(NotFound):
        prompts.set_label(prompt.id, Label(label="production", version=3))
    prompts.remove_label(prompt.id, "production")
    with pytest.raises(NotFound):
        prompts.get(prompt.id, label="production")


def test_search_ignores_accents_and_a_tag_must_match_whole():
    create(name="Plano de Saúde", tags=["Médico"])
    create(name="Vendas", body="100% de atenção", tags=["médicos"])

    def found(*terms):
        return [prompt.name for prompt in prompts.find(*terms).prompts]

    assert found("SAUDE") == found(None, "medico") == ["Plano de Saúde"]
    assert found("atencao") == found("%") == ["Vendas"]
    assert found(None, None, 1, 1) == found()[1:]


def test_a_clone_starts_at_version_one_and_a_shared_name_is_not_guessed():
    prompt = create(name="n" * 120, tags=["a"])
    prompts.edit(prompt.id, Edit(body="two"))
    clone, _twin = prompts.clone(prompt.id), prompts.clone(prompt.id)
    assert (clone.version, clone.body, clone.tags, len(clone.name)) == (1, "two", ["a"], 120)
    with pytest.raises(UsageError, match="Several"):
        prompts.get(clone.name)


def test_deleting_takes_the_versions_out_of_the_file(home):
    prompt = create(body="a secret recipe")
    prompts.set_label(prompt.id, Label(label="production", version=1))
    prompts.delete(prompt.id)
    assert prompts.find().prompts == []
    assert not any(b"secret recipe" in file.read_bytes() for file in home.glob("arena.db*"))
