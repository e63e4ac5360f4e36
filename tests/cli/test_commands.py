import csv
import io
import json
import re
import shlex
import socket
from pathlib import Path

import pytest

from arena_core.cli.main import COMMANDS
from arena_core.resources import ROOT
from arena_core.services import manual


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("--json nope", "nope"),
        ("runs nope --json", "runs"),
        ("runs --nope --json", "runs.list"),
        ("runs show --json", "runs.show"),
        ("--output-format=json runs show missing", "runs.show"),
        ("compare --stages many --json", "compare"),
        ("vary --json", "variation"),
        ("config missing.json --json", "config.validate"),
        ("docs ../README --json", "docs"),
    ],
)
def test_a_usage_error_is_one_envelope(arena, words, command):
    done = arena(words)
    assert (done.code, done.json["ok"], done.json["command"]) == (2, False, command)
    assert done.error["message"]


def test_an_error_in_ndjson_is_a_result_line(arena):
    line = arena("runs show missing --output-format ndjson").json
    assert (line["type"], line["ok"], line["code"]) == ("result", False, "not_found")
    assert "missing" in line["error"]


@pytest.mark.parametrize("words", ["--json runs list", "runs --json", "runs --limit 3 --json"])
def test_global_flags_go_anywhere_and_the_first_subcommand_is_the_default(arena, words):
    assert arena(words).json == {"ok": True, "command": "runs.list", "data": {"runs": []}}


def test_stray_prints_and_crashes_stay_out_of_the_envelope(arena, monkeypatch):
    def noisy():
        print("a library's remark")
        raise RuntimeError("broken")

    monkeypatch.setattr(manual, "index", noisy)
    done = arena("docs --json")
    assert (done.code, done.error["code"]) == (1, "failure")
    assert "a library's remark" in done.err


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(arena, name):
    done = arena(f"{name} -h")
    assert (done.code, done.out.split()[:3]) == (0, ["Usage:", "arena", name])


def test_version_and_data_dir(arena):
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", arena("--version").out)
    assert arena("key path --data-dir here").out == f"{Path('here/key').absolute()}\n"


@pytest.mark.parametrize(
    ("filters", "names"),
    [
        ("--search DEMO+judge", ["judge", "judge-2"]),
        ("--reasoning", ["thinker"]),
        ("--effort high", ["thinker"]),
        ("--effort max", []),
        ("--supports seed --supports reasoning", ["thinker"]),
        ("--no-reasoning --limit 2", ["premium", "balanced"]),
        ("--max-prompt-price 0.15", ["budget", "tiny"]),
        ("--max-completion-price 0.1", ["tiny"]),
        ("--min-context 200001", []),
        ("--free", []),
    ],
)
def test_models_are_filtered(arena, filters, names):
    words = (word.replace("+", " ") for word in filters.split())
    done = arena("models --provider demo --format ids", *words)
    assert (done.code, done.out.split()) == (0, [f"demo/{name}" for name in names])


def test_an_lgpd_area_hides_models_with_caveats_unless_asked(arena, provider):
    assert arena("models --lgpd-area saude --json").json["count"] == 0
    assert arena("models --lgpd-area saude --include-ressalvas --json").json["count"] > 0
    assert arena("models --lgpd-area moon").code == 3


def test_a_model_list_has_no_envelope_and_is_cached(arena, provider):
    listing = arena("models export").json
    assert (listing["format"], listing["source"]) == ("prompt-builder-models@1", "network")
    assert listing["count"] == len(listing["data"])
    assert arena("models --json").json["source"] == "cache"
    assert arena("models --json --refresh-models").json["source"] == "network"
    arena("models --search thinker --format csv -o m.csv")
    (row,) = csv.DictReader(io.StringIO(Path("m.csv").read_text()))
    assert (row["id"], row["promptPerMTok"], row["reasoning"]) == ("sim/thinker", "1.1", "true")


def test_a_model_shows_what_each_think_level_becomes(arena):
    levels = arena("models show demo/thinker --json").data["model"]["thinkLevels"]
    assert levels["accepted"] == ["off", "low", "medium", "high"]
    assert (levels["fit"]["minimal"], levels["fit"]["max"]) == ("low", "high")
    assert '{"enabled": false}' in arena("models show demo/thinker").out
    assert arena("models show demo/thinkr").code == 2


def test_a_key_is_checked_stored_privately_and_removed(arena, provider, home, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("sk-or-v1-0000000000000000000000"))
    assert arena("key set --stdin").code == 4
    assert not (home / "key").exists()
    monkeypatch.setattr("sys.stdin", io.StringIO(provider.key + "\n"))
    done = arena("key set --stdin --json")
    assert done.data["path"] == str(home / "key")
    assert provider.key not in done.out + done.err
    assert (home / "key").stat().st_mode & 0o777 == 0o600
    assert arena("key --json").data["models"] > 0
    assert arena("doctor --json").data["key"] == "ok"
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-or-v1-0000000000000000000000")
    assert (arena("key").code, arena("key --key", provider.key).code) == (4, 0)
    assert arena("doctor --json").data["key"] == "refused"
    assert arena("key rm --json").data == {}
    assert not (home / "key").exists()


def test_doctor_exits_0_whatever_it_finds(arena):
    Path("file").touch()
    done = arena("doctor --json --data-dir file")
    assert (done.code, done.data["dataDirWritable"], done.data["models"]) == (0, False, 0)
    assert len(done.data["problems"]) == 2


@pytest.mark.parametrize(("flags", "mode"), [("", "training"), ("--mode vary", "variation")])
def test_an_example_config_is_valid(arena, flags, mode):
    arena(f"config example {flags} -o c.json")
    assert Path("c.json").read_text() == arena(f"config example {flags}").out
    data = arena("config validate c.json --json").data
    assert (data["format"], data["config"]["mode"]) == ("arena-config@1", mode)


def test_an_invalid_config_is_exit_3_and_names_the_field(arena):
    Path("c.json").write_text(json.dumps(arena("config example").json | {"stages": 0}))
    done = arena("config c.json --json")
    assert (done.code, list(done.error["details"]["fields"])) == (3, ["stages"])
    assert arena("config schema").json["title"] == "arena-config@1"


def test_techniques_and_areas_are_listed(arena):
    listed = arena("techniques --json").data["techniques"]
    assert (len(listed), set(listed[0])) == (19, {"id", "name", "good", "bad", "confidence"})
    assert "saude" in [area["id"] for area in arena("lgpd --json").data["areas"]]


def test_docs_serves_each_file(arena):
    topics = arena("docs --list --json").data["topics"]
    assert len({one["topic"] for one in topics}) == len(list(ROOT.glob("docs/**/*.md")))
    assert topics[0]["topic"] == "quickstart"
    assert arena("docs ndjson").out == (ROOT / "docs/reference/cli.md").read_text("utf-8")
    assert arena("docs mcp").out in arena("docs --all").out


def test_init_keeps_what_people_wrote(arena):
    skill = Path(".claude/skills/prompt-builder/SKILL.md")
    Path("CLAUDE.md").write_text("Mine.\n<!-- prompt-builder:start -->\nAlso mine.\n")
    assert arena("init --dry-run --json").data["dryRun"]
    assert not skill.exists()
    arena("init")
    assert skill.read_text() == arena("skill").out
    skill.write_text("Edited.")
    again = arena("init --json").data
    actions = [one["action"] for one in again["skills"] + again["agentsMd"]]
    assert actions == ["unchanged", "kept", "unchanged", "unchanged"]
    assert "Also mine." in Path("CLAUDE.md").read_text()
    arena("init --agent claude --force")
    assert skill.read_text() == arena("skill").out


def test_serve_refuses_a_busy_port_and_an_open_address_with_no_password(arena):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in arena(f"--port {port}").err
        done = arena(f"serve --host 0.0.0.0 --port {port}")
    assert (done.code, "ARENA_PASSWORD" in done.err) == (2, True)


def test_the_manuals_examples_run_in_order(arena):
    blocks = re.findall(r"```sh\n(.*?)```", manual.read("cli"), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    assert len(lines) > 10
    for line in lines:
        if " ID" in line:
            noun = line.split()[1]
            line = line.replace("ID", arena(f"{noun} --json").data[noun][0]["id"])
        done = arena("", *shlex.split(line, comments=True)[1:])
        assert done.code == 0, (line, done.err)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("runz", "Você quis dizer 'runs'?"),
        ("compare --theme", "precisa de um valor"),
        ("runs show a b", "argumento a mais"),
        ("runs --status x", "não está entre"),
        ("runs import nada", "pasta 'nada' não existe"),
    ],
)
def test_usage_errors_are_in_portuguese(spawn, words, said):
    assert said.lower() in spawn(words, ARENA_LANG="pt").communicate()[1].lower()
