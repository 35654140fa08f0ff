"""Addresses, proxies, streams and limits, as services and networks really have them."""

import base64
import io
import os
import re
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from pathlib import Path

import pytest
from helpers import drawing_exam, essays, exam_file, picture, quiz, rows, says, write
from PIL import Image
from services import KEY, Fail, Raw, Say, Server, verdict

import markscheme
from markscheme import InputError

SECRET = "Zq81hTn40xLw7Rb2Yc"
PATHS = {"openai": "openai/v1", "anthropic": "anthropic", "google": "google"}


@pytest.fixture(params=PATHS)
def provider(request, server):
    return request.param


def everything_stored():
    return b"".join(
        path.read_bytes() for path in Path().rglob("*") if path.is_file()
    ).decode("latin-1")


@pytest.mark.parametrize(
    "option",
    [
        f"key={SECRET}",
        f"subscription-key={SECRET}",
        f'extra_body={{"auth": {{"api_key": "{SECRET}"}}}}',
        f'provider={{"keys": ["sk-{SECRET}"]}}',
        f'extra_query={{"key": "{SECRET}"}}',
        f'metadata={{"authToken": "{SECRET}"}}',
        f'metadata={{"gatewayKey": "{SECRET}"}}',
        f'metadata={{"api_keys": ["{SECRET}"]}}',
        f"extra_body={{'api_key': '{SECRET}'}}",
        f'extra_query={{"code": "{SECRET}"}}',
        f"fallback=http://ana:{SECRET}@127.0.0.1:9",
    ],
)
def test_an_option_that_holds_a_key_is_refused_unquoted(server, cli, option):
    ended = cli("run", quiz(1), "--model", "openai/m", "--model-option", option)
    assert (ended.code, server.calls) == (2, [])
    assert "secret" in ended.err and SECRET not in ended.err + everything_stored()


def test_an_option_that_only_sounds_like_a_key_is_taken(server):
    options = {
        "prompt_cache_key": "exam",
        "answer_key": "answers.csv",
        "cache_dir": "/data/hf_models_cache_shared",
        "chat_template_kwargs": {"eos_token": "<|im_end|>"},
        "auth": False,
    }
    write("mine.py", "def answer(prompt, **options):\n    return 'A'\n")
    sitting = {"model": "python/mine:answer", "model_options": options}
    assert markscheme.run(quiz(1), **sitting).finished


def test_no_key_follows_a_redirect_to_another_server(provider, server):
    other = Server()
    location = {"location": f"{other.url}/{provider}/elsewhere"}
    server.respond = lambda call: Raw(b"", 307, location)
    try:
        with pytest.raises(InputError):
            markscheme.run(quiz(1), model=f"{provider}/m")
    finally:
        other.close()
    assert other.seen_headers
    assert KEY not in "".join(map(str, other.seen_headers))


@pytest.mark.parametrize(
    "form",
    [
        "http://{host}/{secret}/{path}",
        "http://{host}/{path}?code={secret}",
        "http://ana:{secret}@{host}/{path}",
    ],
)
def test_a_key_in_the_address_is_sent_but_neither_stored_nor_shown(
    provider, server, cli, form
):
    address = form.format(
        host=server.url.removeprefix("http://"), secret=SECRET, path=PATHS[provider]
    )
    if "@" in address and provider == "openai":
        server.key = None
    server.respond = lambda call: (
        "A"
        if "Question 1" in call.text
        else Fail("bad_request", f"Bad call to {address}")
    )
    options = (
        "--model-option",
        f"base_url={address}",
        "--model-option",
        f"api_key={KEY}",
    )
    ended = cli("run", quiz(2), "--model", f"{provider}/m", *options, "--json")
    cli("report")
    assert rows("status") == [("marked",), ("failed",)]
    assert SECRET not in ended.out + ended.err + everything_stored()
    login = "Basic " + base64.b64encode(f"ana:{SECRET}".encode()).decode()
    assert (
        SECRET in server.seen_paths[0]
        or server.seen_headers[0]["authorization"] == login
    )


def test_a_413_names_the_option_that_makes_images_fit(provider, server, cli):
    noise = io.BytesIO()
    Image.frombytes("RGB", (400, 400), os.urandom(480_000)).save(noise, "PNG")
    write("exam/noise.png", noise.getvalue())
    server.most_bytes = 200_000
    command = (
        "run",
        exam_file({"answer": "7"}, {"images": ["noise.png"], "answer": "7"}),
        "--model",
        f"{provider}/m",
    )
    assert "max_request_mb" in cli(*command).err
    ended = cli(*command, "--model-option", "max_request_mb=0.2")
    assert (ended.code, len(server.calls)) == (0, 2) and "made smaller" in ended.err


def test_google_takes_an_address_that_has_its_version(server):
    options = {"base_url": f"{server.url}/google/v1beta", "api_key": KEY}
    assert markscheme.run(quiz(1), model="google/m", model_options=options).finished


def test_googles_batches_get_no_schema(server):
    server.respond = lambda call: verdict([1, 0])
    assert markscheme.run(
        drawing_exam(1), answers="drawn", judge="google/j", batch=True
    ).finished
    assert server.calls[0].schema is None
    assert (
        server.calls[0].body["generationConfig"]["responseMimeType"]
        == "application/json"
    )


@pytest.mark.parametrize(
    ("options", "most"),
    [
        ({}, 16_384),
        ({"effort": "low"}, 16_384),
        ({"thinking": "adaptive"}, 32_000),
        ({"effort": "max"}, 64_000),
        ({"effort": "max", "max_tokens": 9}, 9),
    ],
)
def test_anthropic_streams_with_a_limit_that_follows_its_effort(server, options, most):
    markscheme.run(quiz(1), model="anthropic/m", model_options=options)
    assert (server.calls[0].body["stream"], server.calls[0].max_tokens) == (True, most)


def test_a_gateway_that_cannot_stream_is_not_asked_to(server):
    server.respond = lambda call: (
        Fail("bad_request", "Streaming is not supported")
        if "stream" in call.body
        else "A"
    )
    assert markscheme.run(quiz(3), model="anthropic/m").finished


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    "model", ["openai/m", "openai/m-pro"], ids=["chat", "responses"]
)
def test_openai_gives_the_same_by_either_api_whole_or_streamed(server, model, stream):
    replies = [
        Say("答え: A", reasoning="Or B?", output=50),
        Say("A", "truncated"),
        Say("", "refused"),
    ]
    server.respond = lambda call: replies[int(call.text[9]) - 1]
    options = {"stream": stream, "max_tokens": 900, "reasoning_effort": "low"}
    (run,) = markscheme.run(quiz(3), model=model, model_options=options).runs
    assert rows("outcome", "reply", "reasoning") == [
        ("answered", "答え: A", "Or B?"),
        ("truncated", "A", None),
        ("refused", "No.", None),
    ]
    assert run.usage["candidate"].output_tokens == 90
    assert {(call.max_tokens, "stream" in call.body) for call in server.calls} == {
        (900, stream)
    }

    markscheme.run(quiz(3), model=model, model_options=options | {"stream": not stream})
    assert len(server.calls) == 3


@pytest.mark.parametrize("batch", [False, True])
def test_a_judge_on_the_responses_api(server, batch):
    server.respond = lambda call: verdict([1, 0])
    markscheme.run(
        drawing_exam(1),
        answers="drawn",
        judge="openai/j",
        judge_options={"api": "responses"},
        batch=batch,
    )
    (call,) = server.calls
    assert (rows("points"), len(call.images), call.body["store"]) == (
        [([1, 0],)],
        2,
        False,
    )
    assert call.schema


@pytest.mark.skipif(
    not Path("/proc/net/tcp").exists(), reason="needs Linux's list of sockets"
)
def test_a_waiting_call_has_tcp_keep_alive(provider, server):
    def respond(call):
        sockets = [
            line.split() for line in Path("/proc/net/tcp").read_text().splitlines()
        ]
        # State 01 is open. A closed socket may linger from an earlier server on this port.
        timers.extend(
            each[5][:2]
            for each in sockets
            if each[2].endswith(f":{server.server_port:04X}") and each[3] == "01"
        )
        # Timer 1 runs until the request is acknowledged, and then timer 2 is keep-alive.
        return respond(call) if timers[-1] == "01" else "A"

    timers = []
    server.respond = lambda call: threading.Event().wait(0.1) or respond(call)
    markscheme.run(quiz(1), model=f"{provider}/m")
    assert timers[-1] == "02"


class Socks(socketserver.BaseRequestHandler):
    """A SOCKS5 proxy that joins every caller to the stand-in server."""

    def handle(self):
        self.request.recv(64)
        self.request.sendall(b"\x05\x00")
        self.request.recv(512)
        self.server.used = True
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        with socket.create_connection(self.server.target) as other:
            while True:
                (source, *_), _, _ = select.select([self.request, other], [], [])
                if not (data := source.recv(65536)):
                    return
                (other if source is self.request else self.request).sendall(data)


@pytest.fixture
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


def test_calls_go_through_a_socks_proxy(provider, server, monkeypatch, no_proxies):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Socks) as proxy:
        proxy.daemon_threads, proxy.target = True, server.server_address
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        try:
            assert (
                markscheme.run(quiz(1), model=f"{provider}/m").finished and proxy.used
            )
        finally:
            proxy.shutdown()


def test_calls_go_through_an_http_proxy(provider, server, monkeypatch, no_proxies):
    monkeypatch.setenv("HTTP_PROXY", server.url)
    options = {"base_url": f"http://127.0.0.1:9/{PATHS[provider]}", "api_key": KEY}
    assert markscheme.run(
        quiz(1), model=f"{provider}/m", model_options=options
    ).finished


@pytest.mark.parametrize(
    ("variable", "value", "said"),
    [
        ("ALL_PROXY", f"socks4://ana:{SECRET}@127.0.0.1:9", "socks5://"),
        ("ALL_PROXY", f"socks5://ana:{SECRET}@127.0.0.1:9", "A proxy is set"),
        ("HTTP_PROXY", f"http://ana:{SECRET}@127.0.0.1:9", "A proxy is set"),
        ("SSL_CERT_FILE", "gone.pem", "SSL_CERT_FILE"),
    ],
)
def test_a_bad_network_setting_is_named(
    provider, monkeypatch, no_proxies, variable, value, said
):
    monkeypatch.setenv(variable, value)
    with pytest.raises(InputError, match=said) as raised:
        markscheme.run(quiz(1), model=f"{provider}/m")
    assert SECRET not in str(raised.value)


def test_an_untrusted_certificate_is_named_and_ssl_cert_file_mends_it(
    provider, monkeypatch, no_proxies
):
    made = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    subprocess.run(
        [*made.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        check=True,
        capture_output=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    secure = Server(context)
    options = {"base_url": f"{secure.url}/{PATHS[provider]}", "api_key": KEY}
    try:
        with pytest.raises(InputError, match=r"not trusted.*SSL_CERT_FILE"):
            markscheme.run(quiz(1), model=f"{provider}/m", model_options=options)
        monkeypatch.setenv("SSL_CERT_FILE", "cert.pem")
        assert markscheme.run(
            quiz(1), model=f"{provider}/m", model_options=options
        ).finished
    finally:
        secure.close()


def test_a_service_that_answers_as_another_model_is_named_in_every_run_that_uses_it(
    provider, server
):
    server.respond = lambda call: Say(says(True), served_by="small")
    markscheme.run(essays(1), model=f"{provider}/large", judge=f"{provider}/strict")
    (run,) = markscheme.run(essays(1), model=f"{provider}/large", name="copy").runs
    assert f"{provider}/large, but the service answered as small" in run.warnings[-1]
    assert f"judge is {provider}/strict, but" in markscheme.score().runs[0].warnings[-1]


@pytest.mark.parametrize(
    ("asked", "served", "same"),
    [
        ("gpt-5", "gpt-5-2025-08-07", True),
        ("claude-3-5-haiku-latest", "claude-3-5-haiku-20241022", True),
        ("claude-opus-4-0", "claude-opus-4-20250514", True),
        ("gemini-2.5-flash", "models/gemini-2.5-flash-preview-05-20", True),
        ("Qwen/Qwen3-VL-8B", "qwen3-vl-8b", True),
        ("llava", "llava:latest", True),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", False),
        ("gpt-5", "gpt-5.1", False),
        ("claude-opus-4", "claude-opus-4-1-20250805", False),
        ("gpt-4o-2024-08-06", "gpt-4o-2024-11-20", False),
        ("step-2000", "step-1000", False),
        ("qwen3:8b", "qwen3:4b", False),
    ],
)
def test_a_snapshot_is_the_same_model_and_a_sibling_is_not(asked, served, same):
    from markscheme.analysis.service_warnings import is_same_model

    assert is_same_model(asked, served) == same


@pytest.mark.parametrize("for_a_picture", [5, 85])
@pytest.mark.parametrize(
    ("text", "items"), [("What is shown here? ", 2), ("図の中の数を答えなさい。", 30)]
)
def test_usage_shows_whether_the_figures_were_seen(server, text, items, for_a_picture):
    write("exam/a.png", picture())
    exam = exam_file(
        *(
            {"question": text * (3 + n), "answer": "7", "images": ["a.png"] * (n % 3)}
            for n in range(items)
        )
    )

    def respond(call):
        # A small model's tokenizer takes two tokens for a Japanese character.
        wide = len(re.findall(r"[^\0-\x7f]", call.text))
        return Say(
            "7",
            input=2 * wide
            + (len(call.text) - wide) // 4
            + 10
            + for_a_picture * len(call.images),
        )

    server.respond = respond
    warnings = " ".join(markscheme.run(exam, model="openai/m").runs[0].warnings)
    assert ("not to have seen the images" in warnings) == (for_a_picture == 5)


@pytest.mark.parametrize("context", [512, 4096, 100_000])
def test_usage_shows_a_prompt_that_was_cut(server, context):
    server.respond = lambda call: Say("7", input=min(context, len(call.text) // 4))
    exam = exam_file(
        {"question": "The river runs to the sea. " * 700, "answer": "7"},
        {"answer": "7"},
    )
    warnings = " ".join(markscheme.run(exam, model="openai/m").runs[0].warnings)
    assert (f"cut 1 prompt of the candidate to {context:,} tokens" in warnings) == (
        context < 100_000
    )


@pytest.mark.parametrize(
    ("name", "values", "calls"),
    [
        ("model_key", ["llama", "qwen"], 2),
        ("key", ["llama", "qwen"], 2),
        ("key", [SECRET, SECRET[::-1]], 1),
    ],
)
def test_only_a_new_key_in_the_query_reuses_replies(server, name, values, calls):
    for value in values:
        address = f"{server.url}/openai/v1?{name}={value}"
        options = {"base_url": address, "api_key": KEY}
        markscheme.run(quiz(1), model="openai/m", model_options=options)
    assert len(server.calls) == calls


@pytest.mark.parametrize(
    ("asked", "served", "warned"),
    [
        ("exp1/checkpoint-500", "exp2/checkpoint-500", True),
        ("maker/llama", "/weights/maker/llama", False),
        ("google/gemini", "models/gemini", False),
    ],
)
def test_the_folder_before_a_models_name_counts(server, asked, served, warned):
    server.respond = lambda call: Say("A", served_by=served)
    (run,) = markscheme.run(quiz(1), model=f"openai/{asked}").runs
    assert ("answered as" in " ".join(run.warnings)) == warned
