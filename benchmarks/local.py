"""The candy machine on the 135M model in choice mode, against `generate` on the whole history."""

import tempfile
import time

from benchmarks import Figure

MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
EPISODES = 8


def figures():
    import curiogym
    from curiogym.agents.hf import LocalAgent
    from curiogym.agents.local.loading import load

    model, tokenizer = loaded = load(LocalAgent(model=MODEL))
    agent = {"model": MODEL, "mode": "choice", "loaded": loaded}
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        results = curiogym.run(
            out=out, studies="candy-machine", agents={"m": agent}, repeats=EPISODES // 2, quiet=True
        )
        own = (time.perf_counter() - start) / EPISODES
        messages = results.episode(results.episodes["episode"][0])["messages"]

    # One of the same conversations. It too is given the prefix, and writes a single token.
    start = time.perf_counter()
    for at in range(1, len(messages), 2):
        prompt = tokenizer.apply_chat_template(
            messages[:at], tokenize=False, add_generation_prompt=True
        )
        inputs = tokenizer(prompt + messages[at]["content"][:-1], return_tensors="pt").to(
            model.device
        )
        model.generate(**inputs, max_new_tokens=1, do_sample=False)
    plain = time.perf_counter() - start
    detail = f"{own:.1f} and {plain:.1f} s an episode, in {model.dtype}"
    yield Figure("Local model against generate", detail, plain / own, 10)
