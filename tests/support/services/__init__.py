"""A loopback server that speaks the hosted services' wire formats, and refuses what they refuse."""

import contextlib
import json
import re
import socket
import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from services import anthropic_wire, google_wire, openai_wire
from services.calls import (
    Batch,
    Call,
    Cut,
    Fail,
    Hang,
    Raw,
    Refusal,
    Reset,
    Say,
    require,
    verdict,
)

__all__ = ["Call", "Cut", "Fail", "Hang", "Raw", "Reset", "Say", "Server", "verdict"]

KEY = "sk-test-0123456789abcdef"
WIRES = {"openai": openai_wire, "anthropic": anthropic_wire, "google": google_wire}


class Server(ThreadingHTTPServer):
    """`respond` takes a Call and returns text, or a Say, Fail, Raw, Cut, Reset or Hang."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = self.url.replace("http", "https")
        self.key = KEY
        self.calls = []
        self.seen_headers = []
        self.seen_paths = []
        self.most_bytes = 1 << 30
        self.respond = lambda call: "Answer: A"
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.in_flight = self.most_in_flight = 0
        self.files, self.batches = {}, {}
        self.batches_end = True
        self.on_submit = lambda batch: None
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        with contextlib.suppress(ConnectionError):
            raise

    def submit(self, wire, calls, label=None):
        """Takes a batch. `on_submit` may return a Reset, to accept it and lose the answer."""
        with self.lock:
            batch = Batch(f"b{len(self.batches)}", calls, label)
            self.batches[batch.id] = batch
        return self.on_submit(batch) or Raw(wire.describe(self, batch))

    def settle(self, wire, name):
        """The batch, run if it is due. Calls that would have hung or broken off expire."""
        require(name in self.batches, "No such batch", "model")
        batch = self.batches[name]
        with batch.lock:
            if self.batches_end and batch.results is None:
                results = {
                    key: self.answer(wire, call) for key, call in batch.calls.items()
                }
                batch.results = {
                    key: result if isinstance(result, Raw) else None
                    for key, result in results.items()
                }
        return batch

    def answer(self, wire, call):
        """The status, body and headers for one model call."""
        with self.lock:
            self.calls.append(call)
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            action = self.respond(call)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(action, str):
            action = Say(action)
        if isinstance(action, Say):
            return wire.say(call, action)
        if isinstance(action, Cut):
            whole = wire.say(call, action.said)
            body = (
                whole.body
                if isinstance(whole.body, bytes)
                else json.dumps(whole.body).encode()
            )
            headers = whole.headers | {
                "content-length": len(body),
                "connection": "close",
            }
            return Raw(body[: int(len(body) * action.share)], headers=headers)
        return wire.fail(action) if isinstance(action, Fail) else action


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        data = self.rfile.read(length)
        # A test may kill the client halfway through a request.
        if len(data) < length:
            self.close_connection = True
            return
        self.server.seen_headers.append(self.headers)
        self.server.seen_paths.append(self.path)
        # A gateway may have steps of its own before the service's name.
        name, path = re.search(rf"/({'|'.join(WIRES)})/(.*)", self.path).groups()
        wire = WIRES[name]
        try:
            result = Raw(b"<h1>Request Entity Too Large</h1>", 413)
            if length <= self.server.most_bytes:
                result = wire.route(
                    self.server, self.command, f"/{path}", self.headers, data
                )
        except Refusal as refusal:
            result = wire.fail(refusal.args[0])
        if isinstance(result, Hang):
            self.server.closing.wait(30)
        if isinstance(result, Hang | Reset):
            self.connection.setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
            )
            self.close_connection = True
            return
        body = (
            result.body
            if isinstance(result.body, bytes)
            else json.dumps(result.body).encode()
        )
        self.send_response(result.status)
        for header, value in {
            "content-type": "application/json",
            "content-length": len(body),
            **result.headers,
        }.items():
            self.send_header(header, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST
