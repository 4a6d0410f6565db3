"""An OpenAI-compatible server on loopback that always answers A, and times what it is sent."""

import asyncio
import json
import time

from aiohttp import web

MESSAGE = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": "A"}}
USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
HEAD = {"id": "0", "object": "chat.completion", "created": 0, "model": "m"}
BODY = json.dumps({**HEAD, "choices": [MESSAGE], "usage": USAGE}).encode()


def serve(listener, delay):
    """/rate gives the requests since it was last asked, and the seconds from first to last."""
    times = []

    async def complete(request):
        await request.read()
        times.append(time.perf_counter())
        if delay:
            await asyncio.sleep(delay)
        return web.Response(body=BODY, content_type="application/json")

    async def rate(request):
        found = [len(times), times[-1] + delay - times[0]]
        times.clear()
        return web.json_response(found)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/rate", rate)])
    web.run_app(app, sock=listener, print=None, access_log=None)
