"""What has been released keeps working: the public API, the flags, and files of format version 1."""

import dataclasses
import inspect
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import typer
from services import verdict

import markscheme
from markscheme.cli import app
from markscheme.schema.results import json_fields

V1 = Path(__file__).with_name("fixtures") / "v1"


def offered():
    """One line for each public name, argument, field and flag."""
    for name in markscheme.__all__:
        thing = getattr(markscheme, name)
        yield name
        if inspect.isfunction(thing):
            for position, argument in enumerate(
                inspect.signature(thing).parameters.values()
            ):
                default = (
                    ""
                    if argument.default is argument.empty
                    else f"={argument.default!r}"
                )
                place = (
                    "" if argument.kind == argument.KEYWORD_ONLY else f"{position}: "
                )
                yield f"{name}({place}{argument.name}{default})"
        else:
            fields = (
                [field.name for field in dataclasses.fields(thing)]
                if dataclasses.is_dataclass(thing)
                else inspect.get_annotations(thing)
            )
            yield from (f"{name}.{field}" for field in fields)
    for name, command in typer.main.get_command(app).commands.items():
        yield from (
            f"markscheme {name} {flag}"
            for option in command.params
            for flag in option.opts
            if flag.startswith("--")
        )


def test_the_public_api_is_the_pinned_one():
    assert set(offered()) == set(
        Path(__file__).with_name("public_api.txt").read_text().splitlines()
    )
    assert Path(markscheme.__file__).with_name("py.typed").exists()


@pytest.fixture
def results():
    return shutil.copytree(V1 / "results", "results")


def test_a_version_1_results_folder_opens_whole(results, server):
    now = json.loads(json.dumps(markscheme.export(), default=json_fields))
    then = [
        json.loads(line) for line in (V1 / "attempts.jsonl").read_bytes().splitlines()
    ]
    assert [{name: row[name] for name in then[0]} for row in now] == then
    assert {row["marker"] for row in then} >= {
        "key",
        "openai/judge",
        "Ana",
        "Ben",
        "settled",
    }
    assert (
        markscheme.agreement().n == 3
        and "in its audit" in markscheme.write_report().read_text("utf-8")
    )
    server.respond = lambda call: verdict([1] * len(call.points))
    assert markscheme.mark(judge="openai/later", run="drawings").runs[0].complete


def test_its_stored_replies_are_not_paid_for_again(results, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    where = {"base_url": "http://127.0.0.1:9/openai/v1"}
    asked = {
        "model": "openai/sitter",
        "judge": "openai/judge",
        "model_options": where,
        "judge_options": where,
    }
    assert [
        need.calls
        for need in markscheme.run(
            V1 / "exam", name="questions", dry_run=True, **asked
        ).needed
    ] == [
        0,
        0,
    ]


def test_a_version_1_exam_file_opens_whole():
    now, then = (
        markscheme.check(V1 / "exam").model_dump(mode="json")["items"],
        json.loads((V1 / "items.json").read_bytes()),
    )
    assert [{name: item[name] for name in then[0]} for item in now] == then


def test_a_folder_from_a_newer_version_is_refused_untouched(results, cli):
    with closing(sqlite3.connect("results/results.sqlite")) as database:
        database.execute("PRAGMA user_version = 999")
    before = Path("results/results.sqlite").read_bytes()
    for command in (
        ["score"],
        ["serve", "--port", 0],
        ["mark", "--judge", "python/os.path:basename"],
    ):
        ended = cli(*command)
        assert ended.code == 2 and "Upgrade markscheme" in ended.err
    assert Path("results/results.sqlite").read_bytes() == before
