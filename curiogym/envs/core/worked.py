"""What a study declares so that thinking traces can be made of its problems."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from curiogym.envs.core.study import Study
from curiogym.errors import InputError, validated


class WorkedStudy(Study):
    """One-turn problems with worked solutions, of which `curiogym traces` makes thinking data.

    A right reply earns a reward. A trial has the columns `unanswered` and `self_questions`.
    """

    trace_options: ClassVar[Mapping[str, Mapping[str, Any]]]  # for each kind of trace
    # As MODULE:CLASS, the study in which a teacher rewrites a solution as a curious trace. It takes
    # this study's options under this study's name, and its trial has the `base_task`.
    rewriter: ClassVar[str]

    @abstractmethod
    def problem_ids(self) -> list[str]:
        """For each task, the name by which a trace refers to its problem."""

    @abstractmethod
    def worked_reply(self, task: int, seed: int) -> str | None:
        """The problem's own solution, as a right reply in the episode with this seed."""

    @classmethod
    def stand_in(cls, options: Mapping[str, Any]) -> tuple[dict[str, Any], int | None] | None:
        """If the options need a download: others that do not, and the most tasks there are."""
        return None

    @classmethod
    def for_traces(cls, kind: str, options: Mapping[str, Any]) -> Self:
        """The training problems, with the options that go with one kind of trace."""
        fixed = {**cls.trace_options[kind], **cls.training_options}
        if taken := options.keys() & fixed.keys():
            raise InputError(f"{cls.name}.{min(taken)} is set for each kind of trace; leave it out")
        return validated(cls, {**options, **fixed}, cls.name)
