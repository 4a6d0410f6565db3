"""The reasoning study's counterpart of Wang's Table 4."""

import re
from collections.abc import Sequence

import pandas as pd

from curiogym.analysis.base import Analysis, Counted
from curiogym.analysis.formats import counted
from curiogym.analysis.load.groups import Group
from curiogym.analysis.report.blocks import Part, Table
from curiogym.analysis.scores.paired import compare, contenders
from curiogym.analysis.stats.intervals import Estimate
from curiogym.envs.reasoning.study import QUESTION_END
from curiogym.sims.store.records import Episode


class ReasoningAnalysis(Analysis):
    def section(self, groups: Sequence[Group], is_audit: bool) -> list[Part]:
        rows = pd.DataFrame([_row(group, groups) for group in contenders(groups)])
        caption = (
            "After Wang's Table 4. The gain is over the direct instruction, paired on problems. A "
            "trained model with none of its own is compared with the model that it started from."
        )
        table = Table(f"{groups[0].study}-table-4", "Accuracy and tokens", rows, caption)
        return [Part(tables=[table])]

    def counted(self, group: Group, record: Episode) -> list[Counted | None]:
        said = (
            message["content"] for message in record["messages"] if message["role"] == "assistant"
        )
        thoughts = (turn.get("reasoning", "") for turn in record["turns"])
        return [_self_questions("\n".join(texts)) for texts in zip(thoughts, said, strict=True)]


def _self_questions(text: str) -> Counted | None:
    ends = [match.end() for match in QUESTION_END.finditer(text)]
    passages = [re.split(r"(?<=[.!?？])\s|\n", text[max(end - 300, 0) : end])[-1] for end in ends]
    return Counted(passages, f"{counted(len(ends), 'question')} to itself") if ends else None


def _row(group: Group, groups: Sequence[Group]) -> dict[str, object]:
    options, direct = group.study_spec.options, _direct(group, groups)
    gain = Estimate(note="it has no direct condition to be compared with")
    if direct:
        gain = (
            Estimate()
            if direct is group
            else compare(group, direct, group.measures["accuracy_gain"])
        )
    return {
        "agent": group.label_without("instruction", "data"),
        "data": options["data"] or "puzzles",
        "instruction": options["instruction"],
        "accuracy": group.scores["accuracy"].estimate,
        "gain": gain,
        "over": direct.label_without("instruction", "data") if direct else "",
        **{n: group.scores[n].estimate for n in ("unanswered", "tokens", "self_questions")},
        "failed episodes": group.failed,
    }


def _direct(group: Group, groups: Sequence[Group]) -> Group | None:
    """The same model's group under "direct", or else that of the model that it was trained from."""
    wanted = group.study_spec.options | {"instruction": "direct"}
    direct = [other for other in groups if other.study_spec.options == wanted]
    for model in (group.agent_spec.model, group.trained_from):
        same = [other for other in direct if other.agent_spec.model == model]
        same.sort(
            key=lambda o: (not o.plays_as(group), o.agent_spec.options.get("persona") != "none")
        )
        if same:
            return same[0]
    return None


ANALYSIS = ReasoningAnalysis
