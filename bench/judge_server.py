"""A loopback judge and candidate that takes a fixed time.

Usage: judge_server.py SECONDS. It prints its port.
"""

import asyncio
import json
import socket
import sys

from aiohttp import web
from text_workload import made_up

SCALES = ("Spelling", "Clarity and Readability", "Logical Consistency")
REPLIES = [made_up(number).reply for number in range(500)]
calls = 0


async def judge(request):
    global calls
    body = await request.read()
    calls += 1
    await asyncio.sleep(float(sys.argv[1]))
    # The benchmark's questions each carry this tag, so the body need not be parsed.
    verdict = {
        "description": "A drawing. " * 40,
        "answers": [{"reasoning": "It is there. " * 15, "answer": 1}]
        * body.count(b"[point]"),
        "global_evaluation": {
            name: {"reasoning": "Fine. " * 20, "score": 2} for name in SCALES
        },
    }
    text = json.dumps(verdict) if b"[point]" in body else REPLIES[calls % len(REPLIES)]
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text},
    }
    usage = {"prompt_tokens": 2500, "completion_tokens": 700, "total_tokens": 3200}
    return web.json_response(
        {
            "id": "c",
            "object": "chat.completion",
            "created": 1,
            "model": "j",
            "choices": [choice],
            "usage": usage,
        }
    )


async def count(_):
    return web.json_response(calls)


if __name__ == "__main__":
    app = web.Application(client_max_size=1 << 26)
    app.add_routes([web.post("/v1/chat/completions", judge), web.get("/calls", count)])
    listener = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(listener.getsockname()[1], flush=True)
    web.run_app(app, sock=listener, print=None, access_log=None)
