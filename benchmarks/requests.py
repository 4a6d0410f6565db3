"""Requests a second on the submarine, 64 conversations at once.

The server times each client from its first request to its last reply, so no start-up is counted.
"""

import asyncio
import json
import os
import socket
import statistics
import tempfile
import urllib.request
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context

from benchmarks import Figure, in_a_new_process, spread
from benchmarks.server import serve

AT_ONCE, TURNS = 64, 18
ROUNDS = 7  # the clients take turns in each, so that a slow spell falls on all of them


@cache
def questions(seed):
    """One conversation, made in advance for the other clients. Only curiogym has to play it."""
    import curiogym

    env = curiogym.StudyEnv("submarine")
    return [env.reset(seed=seed)[0], *(env.step("A")[0] for _ in range(TURNS - 1))]


def ours(url, episodes):
    import curiogym

    with tempfile.TemporaryDirectory() as out:
        agent = {"model": "openai:m", "base_url": url}
        options = {"repeats": episodes, "concurrency": AT_ONCE, "quiet": True}
        curiogym.run(out=out, studies="submarine", agents={"m": agent}, **options)


def bare(url, episodes):
    import openai

    async def converse(client, conversations):
        for texts in conversations:
            messages = []
            for text in texts:
                messages.append({"role": "user", "content": text})
                reply = await client.chat.completions.create(model="m", messages=messages)
                messages.append({"role": "assistant", "content": reply.choices[0].message.content})

    async def main():
        conversations = iter([questions(seed) for seed in range(episodes)])
        async with openai.AsyncOpenAI(base_url=url, api_key="none") as client:
            await asyncio.gather(*(converse(client, conversations) for _ in range(AT_ONCE)))

    asyncio.run(main())


def inspect(url, episodes):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageUser
    from inspect_ai.solver import solver

    @solver
    def converse():
        async def solve(state, generate):
            state = await generate(state)
            for text in questions(state.sample_id - 1)[1:]:
                state.messages.append(ChatMessageUser(content=text))
                state = await generate(state)
            return state

        return solve

    os.environ["LOCAL_API_KEY"] = "none"
    task = Task([Sample(questions(seed)[0]) for seed in range(episodes)], solver=converse())
    with tempfile.TemporaryDirectory() as logs:
        # Everything that can be switched off is.
        quiet = {"display": "none", "log_samples": False, "log_realtime": False, "score": False}
        limits = {"max_connections": AT_ONCE, "max_samples": AT_ONCE, "log_model_api": False}
        eval(task, "openai-api/local/m", url, log_dir=logs, **quiet, **limits)


@contextmanager
def server(delay):
    """Gives a function that runs a client, and says how many requests a second it made."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        process = get_context("spawn").Process(target=serve, args=(listener, delay), daemon=True)
        process.start()

        def rate(client, episodes):
            in_a_new_process(client, f"{address}/v1", episodes)
            with urllib.request.urlopen(f"{address}/rate") as response:
                requests, seconds = json.load(response)
            assert requests == episodes * TURNS
            return requests / seconds

        try:
            yield rate
        finally:
            process.kill()


def figures():
    with server(0) as rate:
        sizes = {ours: 4 * AT_ONCE, bare: 2 * AT_ONCE, inspect: AT_ONCE}
        rounds = [[rate(client, size) for client, size in sizes.items()] for _ in range(ROUNDS)]
    own, plain, peer = zip(*rounds, strict=True)
    for work, other, target in (("Against Inspect AI", peer, 6), ("Against a bare loop", plain, 1)):
        ratios = [mine / theirs for mine, theirs in zip(own, other, strict=True)]
        detail = f"{spread(ratios, 1)} times: {spread(own)} and {spread(other)} requests/s"
        yield Figure(work, detail, statistics.median(ratios), target)
    with server(0.2) as rate:
        shares = [rate(ours, 2 * AT_ONCE) / (AT_ONCE / 0.2) for _ in range(ROUNDS)]
    yield Figure("Of a 200 ms server's limit", spread(shares, 2), statistics.median(shares), 0.9)
