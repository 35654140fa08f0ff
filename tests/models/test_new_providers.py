"""The recipe for a built-in provider: subclass an adapter, and list it."""

import sys
from types import SimpleNamespace

import httpx2
import pytest
from conftest import NOWHERE
from helpers import quiz, rows, write
from services import KEY, Fail

import markscheme
from markscheme import InputError
from markscheme.limits import MEGABYTE
from markscheme.models import providers
from markscheme.models.anthropic import Anthropic
from markscheme.models.base import Response, Role
from markscheme.models.google import Google
from markscheme.models.hosted import Hosted
from markscheme.models.http_client import capped_client
from markscheme.models.image_limits import ImageLimits
from markscheme.models.openai import OpenAI
from markscheme.schema.calls import Reply, Usage

PRICES = {"price_input": 2, "price_output": 10}
COST_OF_A_CALL = 400e-6
WARNING = "acme/m has no batch API, so it is called directly."


class Acme(Hosted):
    """The least that a direct subclass needs. It speaks OpenAI's wire format."""

    home = NOWHERE
    url_variable = "ACME_BASE_URL"
    key_variables = ("ACME_API_KEY",)
    image_limits = ImageLimits(count=1, each=MEGABYTE, total=MEGABYTE)

    async def open(self):
        headers = {"authorization": f"Bearer {self.key}"}
        self.client = capped_client(httpx2.AsyncClient, headers=headers)

    async def close(self):
        await self.client.aclose()

    def body(self, request, parts):
        message = {"role": "user", "content": parts[0]}
        return self.settings(request) | {"model": self.name, "messages": [message]}

    async def post(self, request, body):
        response = await self.client.post(f"{self.url}/chat/completions", json=body)
        if response.is_error:
            raise self.failure(response.status_code, response.text, response.headers)
        return self.decoded(response.text)

    def parse(self, request, data):
        text = data["choices"][0]["message"]["content"]
        tokens = data["usage"]
        usage = Usage(input=tokens["prompt_tokens"], output=tokens["completion_tokens"])
        return Response(Reply(text=text, usage=usage))

    def translated(self, error):
        if isinstance(error, httpx2.HTTPError):
            return self.connection_error(error)
        return error


@pytest.fixture
def list_as_acme(server, monkeypatch):
    """Lists an adapter as `acme/`, as if it were in models/acme.py."""
    monkeypatch.setenv("ACME_BASE_URL", f"{server.url}/openai/v1")
    monkeypatch.setenv("ACME_API_KEY", KEY)

    def add(adapter):
        module = SimpleNamespace(Acme=adapter)
        monkeypatch.setitem(sys.modules, "markscheme.models.acme", module)
        monkeypatch.setitem(providers._ADAPTERS, "acme", "acme:Acme")

    return add


def has_batch_api(spec):
    return providers.make_model(spec, {}, Role("model")).has_batch_api


def run_in_batches():
    scores = markscheme.run(quiz(3), model="acme/m", model_options=PRICES, batch=True)
    assert rows("correct") == [(True,)] * 3
    return scores.runs[0]


@pytest.mark.parametrize("parent", [OpenAI, Anthropic, Google])
def test_a_subclass_has_its_parents_batch_api(parent, list_as_acme, server, caplog):
    class Child(parent):
        pass

    list_as_acme(Child)
    run = run_in_batches()
    assert has_batch_api("acme/m") is True
    assert [len(batch.calls) for batch in server.batches.values()] == [3]
    assert run.usage["candidate"].cost == pytest.approx(3 * COST_OF_A_CALL / 2)
    assert WARNING not in caplog.messages


class WithoutBatches(OpenAI):
    batch_api = None


@pytest.mark.parametrize("adapter", [Acme, WithoutBatches])
def test_an_adapter_with_no_batch_api_is_called_directly(
    adapter, list_as_acme, server, caplog
):
    list_as_acme(adapter)
    run = run_in_batches()
    assert has_batch_api("acme/m") is False
    assert (server.batches, len(server.calls)) == ({}, 3)
    assert run.usage["candidate"].cost == pytest.approx(3 * COST_OF_A_CALL)
    assert caplog.messages.count(WARNING) == 1


def test_a_model_that_is_not_hosted_has_no_batch_api():
    write("sitter.py", "def reply(prompt): return 'A'")
    assert has_batch_api("python/sitter:reply") is False


def test_a_direct_subclass_takes_options(list_as_acme, server):
    list_as_acme(Acme)
    options = {"acme:temperature": 0.5, "max_output_tokens": 9, **PRICES}
    markscheme.run(quiz(1), model="acme/m", model_options=options)
    (call,) = server.calls
    assert call.body.keys() == {"model", "messages", "temperature", "max_tokens"}
    assert (call.body["temperature"], call.max_tokens) == (0.5, 9)
    with pytest.raises(InputError, match="Change --model-option colour"):
        markscheme.run(quiz(1), model="acme/m", model_options={"colour": "red"})


def test_a_direct_subclass_keeps_to_a_cap_once_it_has_a_price(list_as_acme, server):
    list_as_acme(Acme)
    with pytest.raises(InputError, match="needs the price of acme/m"):
        markscheme.run(quiz(30), model="acme/m", max_cost=0.01)
    scores = markscheme.run(
        quiz(30), model="acme/m", model_options=PRICES, max_cost=0.01
    )
    assert "cost cap" in scores.stopped
    assert 0 < len(server.calls) * COST_OF_A_CALL <= 0.01
    assert all(call.max_tokens for call in server.calls)


def test_a_direct_subclass_has_its_own_key(list_as_acme, monkeypatch):
    list_as_acme(Acme)
    monkeypatch.setenv("ACME_API_KEY", "sk-wrong-0123456789")
    with pytest.raises(InputError, match="Set ACME_API_KEY to a valid key"):
        markscheme.run(quiz(1), model="acme/m")
    monkeypatch.setenv("OTHER_KEY", KEY)
    options = {"api_key_env": "OTHER_KEY"}
    assert markscheme.run(quiz(1), model="acme/m", model_options=options).finished

    monkeypatch.delenv("ACME_API_KEY")
    monkeypatch.delenv("ACME_BASE_URL")
    with pytest.raises(InputError, match="acme/m needs a key"):
        markscheme.run(quiz(1), model="acme/m")


def test_a_direct_subclass_is_tried_again(list_as_acme, server):
    list_as_acme(Acme)
    replies = iter([Fail("server"), "A"])
    server.respond = lambda call: next(replies)
    markscheme.run(quiz(1), model="acme/m")
    assert (rows("reply"), len(server.calls)) == ([("A",)], 2)
