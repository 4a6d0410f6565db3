"""What the chat adds to the analysis: transcripts that show which questions counted."""

from curiogym.analysis.base import Analysis, Counted
from curiogym.analysis.formats import counted
from curiogym.analysis.load.groups import Group
from curiogym.envs.questions import questions_about_partner
from curiogym.envs.social_chat.repeats import Asked
from curiogym.envs.social_chat.study import JUDGE, SocialChat
from curiogym.sims.store.records import Episode, TurnRecord, seats_of


class SocialChatAnalysis(Analysis):
    def counted(self, group: Group, record: Episode) -> list[Counted | None]:
        if group.study_spec.version != SocialChat.version:  # its rules counted differently
            return []
        judge = seats_of(record).get(JUDGE)
        verdicts = iter(_final_answers(judge["turns"]) if judge else ())
        asked, rounds, marks = Asked(), 0, list[Counted | None]()
        for turn in record["turns"]:
            rounds += not turn.get("retry")
            if rounds > group.study_spec.options["rounds"] or turn["answer"] is None:
                marks.append(None)
                continue
            questions = questions_about_partner(turn["answer"])
            new = asked.new_among(questions)
            repeats = len(questions) - len(new)
            if judge:
                new = []
                remark = f"questions by the judge's count: {next(verdicts, None) or 'none'}"
            elif all(question in turn["answer"] for question in new):
                remark = f"{counted(len(new), 'question')} counted"
            else:  # markup was taken out, so it cannot be marked in place
                remark = f"{counted(len(new), 'question')} counted: {' '.join(new)}"
            marks.append(
                Counted(new, remark + f", {repeats} repeated and left out" * (repeats > 0))
            )
        return marks


def _final_answers(turns: list[TurnRecord]) -> list[str | None]:
    following = [*turns[1:], TurnRecord()]
    return [
        turn["answer"]
        for turn, then in zip(turns, following, strict=False)
        if not then.get("retry")
    ]


ANALYSIS = SocialChatAnalysis
