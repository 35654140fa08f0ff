"""The settings of an Inspect log, as `import` stores them."""

from pathlib import Path

import pytest
from helpers import quiz

import markscheme
from markscheme.runner.importing import inspect_logs, inspect_settings
from markscheme.store.folder import Store

pytestmark = pytest.mark.full
SECRET = "sk-Never-Stored-123"


@pytest.fixture
def evaluate(monkeypatch):
    """Runs our task on Inspect's mock model, and returns the path of the log."""
    import inspect_ai
    from inspect_ai.model import GenerateConfig, ModelOutput, ModelUsage, get_model

    from markscheme.bridges.inspect_tasks import exam

    monkeypatch.setenv("XDG_DATA_HOME", str(Path.cwd()))

    def call(of_model=None, **settings):
        output = ModelOutput.from_content("m", "Answer: A")
        # Without this, the mock would download a tokenizer to count with.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        config = GenerateConfig(**(of_model or {}))
        model = get_model("mockllm/m", config=config, custom_outputs=[output])
        (log,) = inspect_ai.eval(
            exam(str(quiz(1))), model=model, display="none", **settings
        )
        assert log.status == "success", log.error
        return Path(log.location)

    return call


def options_by_run():
    with Store(Path("results")) as store:
        return {run.name: run.info.candidate.options for run in store.runs()}


def test_what_shapes_replies_is_kept_and_no_secret_is(evaluate):
    shaping = {"effort": "high", "verbosity": "low", "stop_seqs": ["End."]}
    shaping |= {"presence_penalty": 0.5, "temperature": 1.0}
    thinking = {"type": "enabled", "budget_tokens": 9}
    evaluate(
        of_model={"temperature": 0},
        max_connections=3,
        extra_headers={"X-Gateway": SECRET},
        extra_body={"thinking": thinking, "a": [{"apiKey": "word"}], "user": SECRET},
        logit_bias={7: 1},
        **shaping,
    )
    for _ in range(2):
        markscheme.import_results("logs")
    (options,) = options_by_run().values()
    body = options.pop("extra_body")
    assert options == {**shaping, "logit_bias": {"7": 1}}
    assert (body["thinking"], body["a"]) == (thinking, [{}])
    for path in Path("results").glob("results.*"):
        assert SECRET.encode() not in path.read_bytes()


@pytest.mark.parametrize("name", [None, "mine"])
def test_a_run_that_an_older_release_imported_is_brought_up_to_date(
    name, evaluate, monkeypatch, caplog
):
    evaluate(effort="high", temperature=0.5)
    with monkeypatch.context() as patch:
        earlier = inspect_settings.settings_of_earlier_import
        patch.setattr(inspect_logs, "settings_of", earlier)
        (before,) = markscheme.import_results("logs", name=name).runs
    assert options_by_run() == {before.name: {"temperature": 0.5}}
    markscheme.import_results("logs", name=name)
    assert options_by_run() == {before.name: {"temperature": 0.5, "effort": "high"}}
    assert "have changed" not in caplog.text


def test_a_json_log_is_known_under_any_name(evaluate):
    evaluate(log_format="json").rename("renamed.json")
    assert markscheme.import_results("renamed.json").runs[0].complete
