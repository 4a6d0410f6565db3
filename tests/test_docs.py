"""Every Python and YAML example in the manual runs, and every link and config in it is sound.

Hosted models are played by a fake server, local ones by a tiny model, and runs are cut short.
"""

import re

import pytest
from support import ROOT
from support.models import SMOL

import curiogym
from curiogym.training.trl_settings import switch_telemetry_off

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)
EXAMPLES = [
    pytest.param(*block, id=f"{page.stem}-{number}")
    for page in PAGES
    for number, block in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")))
]


def varied(episode):
    return len(str(episode["messages"]))


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(language, code, server, tiny, monkeypatch, tmp_path):
    switch_telemetry_off()
    monkeypatch.chdir(tmp_path)
    for name in re.findall(r"\b[A-Z_]+_KEY\b", code):
        monkeypatch.setenv(name, "none")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code = code.replace(SMOL, tiny.removeprefix("hf:"))
    code = re.sub(r"https?://[^\s\"'?]+", server.url, code)
    if language == "python":
        exec(compile(code, "example", "exec"), {"__name__": "example"})
        return
    (config := tmp_path / "example.yaml").write_text(code, encoding="utf-8")
    if code.startswith("# a file of stories"):
        curiogym.check_study("inquiry", stories=config, shipped_stories=False)
        return
    if code.startswith("# curiogym traces"):
        assert curiogym.traces(config).kept > 0
        return
    if code.startswith("# curiogym transfer"):
        short = {"grpo.steps": 1, "grpo.groups": 1, "evaluation.repeats": 1, "evaluation.tasks": 2}
        results = curiogym.transfer(config, settings=short | {"seeds": [0]})
    elif code.startswith("# curiogym train"):
        short = {"grpo.steps": 1, "grpo.groups": 2, "grpo.reward": varied, "evaluation.repeats": 1}
        if "distill:" in code:
            short = {"distill.steps": 2, "grpo.steps": 1, "grpo.groups": 1, "evaluation.tasks": 2}
            short |= {"distill.episodes": 2}
        results = curiogym.train(config, settings=short)
    else:
        results = curiogym.run(config, out="run", repeats=1, tasks=2)
    assert len(results.episodes) and results.missing == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_and_named_files_exist(page):
    text = page.read_text(encoding="utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [each.lower().replace(" ", "-") for each in headings]
    for path in re.findall(r"\b(?:configs|examples|scripts|tests)/[\w./-]*\w", text):
        assert (ROOT / path).exists(), path


@pytest.mark.parametrize(
    "path",
    [
        *("demo", "results/battery", "results/audit", "recipes/submarine-probes"),
        "paper/table4-small/prompting",
    ],
)
def test_a_shipped_config_makes_a_plan(path):
    assert curiogym.dry_run(ROOT / "configs" / f"{path}.yaml", power=False)["episodes"].gt(0).all()
