"""Reading the final answer of a reply. It never depends on what the right answer is."""

import re
from collections.abc import Callable, Mapping

from curiogym.envs.reasoning.markup import bare, lines
from curiogym.envs.reasoning.remarks import DOUBT, HEDGE, SENTENCE_END, unsettles
from curiogym.envs.reasoning.spelling import uncased
from curiogym.envs.reasoning.statements import Statement, statements

MAX_ANSWER = 200
MAX_EARLIER_ANSWERS = 3
SHORT_ANSWER = 3  # words

_LABELLED = re.compile(
    r"(?:option |choice )?[(\[\"“]? ?([a-z])\b(?!['’]) ?([-–—)\]\"”.:=(,!]*)(.*)", re.IGNORECASE
)
_MARKED_LABEL = re.compile(r"\b(?:[Oo]ption|[Cc]hoice) \(?([A-Z])\b\)?|(?<!\w)\(([A-Z])\)")
# "A" and "I" are also words.
_A_WORD = (
    r"(?:A (?!(?:is|or|and|was|too|also|\w+ould|might|may|\w+s)\b)|I (?!is|or|and))[a-z]|I['’]"
)
_REASON = re.compile(r"(?:because|since|as)\b")
_NUMBER = re.compile(r"(?<![\w^{.])(?<!\^-)\d[\d,]*(?:\.\d+)?")
_REMARK_AFTER_NUMBER = re.compile(r"(?<=[.!]) (?=[A-Z][a-z ])")
_ANSWER_LINE = re.compile(r"\W*(?:\w+,? ){0,3}answer(?: is)? ?[:：]", re.IGNORECASE)


def read_option(reply: str, options: Mapping[str, str]) -> str | None:
    """The label of the one option that the reply settles on."""
    texts = {label: _folded(text) for label, text in options.items()}
    stated = statements(reply)
    # "The answer is consistent with the clues" is a remark on an answer.
    while stated and stated[-1].kind == "sentence" and _is_comment(stated[-1].said, texts):
        stated.pop()
    if not stated or (named := _option(bare(stated[-1].said), texts)) is None:
        return None
    label, remark = named
    earlier = (_option(bare(claim.said), texts) for claim in _standing(stated))
    if any(claim and claim[0] != label for claim in earlier):
        return None
    rival = _naming({other: text for other, text in texts.items() if other != label})
    following = [remark, *map(bare, stated[-1].after.splitlines())]
    # The option's own words are no hedge, whatever they are.
    own = re.compile(_phrase(texts[label]), re.IGNORECASE)
    rest = "\n".join(line if _is_option(line, texts) else own.sub("", line) for line in following)
    return None if unsettles(rest, rival) else label


def read_free(reply: str, same: Callable[[str, str], bool | None]) -> str | None:
    """The answer that the reply settles on. `same` says if an earlier one agrees with it."""
    stated = statements(reply)
    if any(re.search(r"\d", claim.said) for claim in stated):
        stated = [claim for claim in stated if not _is_talk(claim)]
    if not stated:
        return None
    answer, remark = _parted(stated[-1])
    if not answer or len(answer) > MAX_ANSWER or _goes_on(stated[-1], answer, remark):
        return None
    earlier = {_parted(claim)[0][:MAX_ANSWER] for claim in _standing(stated)} - {answer}
    agree = len(earlier) <= MAX_EARLIER_ANSWERS and all(same(answer, e) for e in earlier)
    return answer if agree else None


def without_answer_lines(solution: str) -> str:
    kept = (line for line in solution.splitlines() if not any(map(_ANSWER_LINE.match, lines(line))))
    return "\n".join(kept).strip()


def _standing(stated: list[Statement]) -> list[Statement]:
    """The earlier answers that the last must agree with. Others are steps, or were revised."""
    *earlier, last = stated
    return [
        claim
        for claim in earlier
        if claim.kind == "label"
        or claim.line == last.line
        or (claim.line == last.line - 1 and claim.kind == last.kind and claim.alone and last.alone)
    ]


def _is_talk(statement: Statement) -> bool:
    """As in "Answer: let me work it out" or "The answer is reasonable"."""
    said = bare(statement.said)
    if statement.kind == "box" or re.search(r"[\d\\]", said) or HEDGE.search(said):
        return False
    return statement.kind == "sentence" or len(said.split()) > SHORT_ANSWER


def _parted(statement: Statement) -> tuple[str, str]:
    """A free answer, and all that follows it."""
    answer, remark = bare(statement.said), ""
    end = _REMARK_AFTER_NUMBER.search(answer) if statement.kind != "box" else None
    if end and (re.search(r"\d", answer[: end.start()]) or len(answer) > MAX_ANSWER):
        answer, remark = bare(answer[: end.start()]), answer[end.end() :]
    return answer, f"{remark}\n{statement.after}"


def _goes_on(statement: Statement, answer: str, remark: str) -> bool:
    """Whether what follows a free answer takes it back, or shows that it was only a step."""
    remark = "\n".join(map(bare, remark.splitlines()))
    own = _numbers(answer)
    if not own:  # any word could be a rival
        return unsettles(remark, re.compile(r"\w+"), rival_is_a_guess=True)
    others = _numbers(remark) - own
    if others and (statement.kind == "box" or len(answer.split()) > SHORT_ANSWER):
        return True
    if others and "=" in remark and own.isdisjoint(_numbers(remark)):
        return True
    spelt = {found[0] for found in _NUMBER.finditer(remark) if _numbers(found[0]) <= others}
    return unsettles(remark, re.compile("|".join(map(_phrase, spelt)) or "(?!)"))


def _numbers(text: str) -> set[float]:
    return {float(number.replace(",", "")) for number in _NUMBER.findall(text)}


def _folded(text: str) -> str:
    return uncased(bare(text).replace("’", "'").strip('"“”'))


def _phrase(text: str) -> str:
    return rf"(?<![\w.]){re.escape(text)}(?!\w|\.\d)" if text else "(?!)"


def _naming(texts: Mapping[str, str]) -> re.Pattern[str]:
    """Finds these options, by label or by text."""
    label = rf"(?<![\w'’°\\])(?!{_A_WORD})(?:{'|'.join(texts) or '(?!)'})(?![\w'’])"
    return re.compile("|".join([label, *(f"(?i:{_phrase(text)})" for text in texts.values())]))


def _is_option(text: str, texts: Mapping[str, str]) -> bool:
    return _folded(text) in texts.values()


def _is_comment(said: str, texts: Mapping[str, str]) -> bool:
    said = bare(said)
    return not (_option(said, texts) or _naming(texts).search(said) or HEDGE.search(said))


def _option(answer: str, texts: Mapping[str, str]) -> tuple[str, str] | None:
    """The label that an answer names, and the remark after it."""
    by_text = _by_text(answer, texts)
    match = _LABELLED.fullmatch(answer)
    if match and (label := match[1].upper()) in texts:
        rest = match[3].strip(" -–—:=")
        own = re.match(rf"[(\"“ ]*{_phrase(texts[label])}[)\"”]?", rest.replace("’", "'"), re.I)
        if not rest or _folded(rest) == texts[label]:
            return label, ""
        if by_text:
            return by_text, ""
        if _by_text(rest.strip("()"), texts) not in (label, None):
            return None
        if own:
            return label, rest[own.end() :]
        if re.match(_phrase(_folded(rest)), texts[label], re.I):  # its text, cut short
            return label, ""
        if match[2] or _REASON.match(rest):
            ended = "." in match[2] or "!" in match[2]
            return None if not ended and _adds_an_option(rest, label, texts) else (label, rest)
    if by_text:
        return by_text, ""
    return _in_a_sentence(answer, texts)


def _by_text(answer: str, texts: Mapping[str, str]) -> str | None:
    named = [label for label, text in texts.items() if text == _folded(answer)]
    return named[0] if len(named) == 1 else None


def _adds_an_option(rest: str, label: str, texts: Mapping[str, str]) -> bool:
    """As in "B, c" or "(B) and (C)"."""
    second = re.match(r"\W*(?:(?:and|or|option) \W*)*([a-z])\b(?![ '’]\w)", rest, re.IGNORECASE)
    return bool(second and second[1].upper() in texts.keys() - {label})


def _in_a_sentence(answer: str, texts: Mapping[str, str]) -> tuple[str, str] | None:
    """As in "Max. He lies" or "42 J, which is option (C)"."""
    first, remark = [*SENTENCE_END.split(answer, maxsplit=1), ""][:2]
    if by_text := _by_text(first, texts):
        return by_text, remark
    marked = {named or bracketed for named, bracketed in _MARKED_LABEL.findall(first)}
    if len(marked) != 1 or (label := marked.pop()) not in texts:
        return None
    rest = re.sub(_phrase(texts[label]), "", _MARKED_LABEL.sub("", first), flags=re.IGNORECASE)
    rival = _naming({other: text for other, text in texts.items() if other != label})
    doubtful = HEDGE.search(rest) or DOUBT.search(rest) or rival.search(rest)
    return None if doubtful else (label, remark)
