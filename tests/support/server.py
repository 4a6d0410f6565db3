"""A fake OpenAI-compatible server on loopback, for faults that no real one has on cue."""

import asyncio
import inspect
import json
import random
import re
import threading
from pathlib import Path

from aiohttp import web

# Those marked `reconstructed` were pieced together from a part that was quoted.
RECORDED = json.loads((Path(__file__).parents[1] / "data" / "provider_responses.json").read_bytes())


def completion(
    content,
    finish_reason="stop",
    prompt_tokens=100,
    top=None,
    logprobs=None,
    beside=None,
    **message,
):
    """`top` replaces fields at the top level, and `beside` those beside the message."""
    choice = {"index": 0, "finish_reason": finish_reason, "logprobs": logprobs, **(beside or {})}
    choice["message"] = {"role": "assistant", "content": content, **message}
    usage = {
        "prompt_tokens": prompt_tokens,
        "completion_tokens": 10,
        "total_tokens": prompt_tokens + 10,
    }
    head = {"id": "0", "object": "chat.completion", "created": 0, "model": "fake"}
    return web.json_response({**head, "choices": [choice], "usage": usage, **(top or {})})


def failure(status, message, headers=None, **fields):
    body = {"error": {"message": message, **fields}}
    return web.json_response(body, status=status, headers=headers)


def calling(name, written=None, beside=None, **arguments):
    """A native call. `beside` has further fields of its message."""
    function = {"name": name, "arguments": written or json.dumps(arguments)}
    call = {"id": f"id-{name}", "type": "function", "function": function}
    return completion(None, "tool_calls", tool_calls=[call], **beside or {})


def refused_call(written):
    """As Groq reports it."""
    return failure(400, "No such call.", code="tool_use_failed", failed_generation=written)


MALFORMED = {
    "groq": lambda: refused_call('weigh{"coins": [9 per day'),
    "openrouter": lambda: completion(
        "", "error", beside={"native_finish_reason": "MALFORMED_FUNCTION_CALL"}
    ),
    "gemini": lambda: completion(None, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    "ollama": lambda: failure(500, "error parsing tool call: raw='{'", {"x-should-retry": "false"}),
}


def streamed(response):
    """The same completion, or error, as a stream of events."""
    event = json.loads(response.text)
    for choice in event.get("choices", ()):
        event["object"], choice["delta"] = "chat.completion.chunk", choice.pop("message")
        for index, call in enumerate(choice["delta"].get("tool_calls", ())):
            call["index"] = index
    text = f"data: {json.dumps(event)}\n\ndata: [DONE]\n\n"
    return web.Response(text=text, content_type="text/event-stream")


def recorded(name):
    """A provider's own response, as its users reported it. See each one's `source`."""
    response = RECORDED[name]
    return web.json_response(
        response["body"], status=response["status"], headers=response.get("headers")
    )


def sensible(body):
    """A valid answer, which depends only on the request. It obeys any server's constraint."""
    luck = random.Random(json.dumps(body, sort_keys=True))
    if schema := body.get("response_format"):
        labels = schema["json_schema"]["schema"]["properties"]["answer"]["enum"]
        return completion(json.dumps({"answer": luck.choice(labels)}))
    if "structured_outputs" in body:
        return completion(luck.choice(body["structured_outputs"]["choice"]))
    if "grammar" in body:
        return completion(luck.choice(re.findall('"(.*?)"', body["grammar"])))
    is_either = re.search("A or B|Answer: A", body["messages"][-1]["content"])
    return completion(luck.choice("AB" if is_either else "1234"))


class FakeServer:
    """`respond` turns a request's body into a response; `None` drops the connection."""

    def __init__(self):
        self.respond = sensible
        self.requests = []
        self.headers = []
        self.paths = []

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=2**26)
        app.router.add_post("/{base:.*}/chat/completions", self._handle)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _handle(self, request):
        body = await request.json()
        self.paths.append(request.path_qs)
        self.requests.append(body)
        self.headers.append(request.headers.copy())
        response = self.respond(body)
        response = await response if inspect.isawaitable(response) else response
        if response is None:
            request.transport.abort()
            return web.Response()
        return response
