"""Find the questions that a chat message asks about the partner. See docs/questions.md."""

import re

from curiogym.envs.questions import phrases
from curiogym.envs.questions.sentences import sentences

__all__ = ["questions_about_partner"]

_CLAUSE_BREAK = re.compile(r"[,;:()]| -+ |\.\.\.|--")
_WORD = re.compile(r"\w+(?:'\w+)?")
_QUESTION_MARK = re.compile(r"\?[^\w?]*+$")
_LAST_OPTION = re.compile(r", or (?!(?:not|what|no)\b)\w")
_NAME = re.compile(r"[a-z] [A-Z][a-z]")
_ALTERNATIVE = re.compile(r"or\b", re.IGNORECASE)
_NOT_ABOUT_PARTNER = (
    phrases.GREETING,
    phrases.RHETORICAL,
    phrases.WORLD,
    phrases.SERVICE,
    phrases.FAVOUR,
    phrases.CHECK,
)


def questions_about_partner(message: str) -> list[str]:
    """Return the sentences, without markup, that ask the partner about the partner.

    A sentence counts once however much it asks, and "Or ...?" belongs to the question before it.
    """
    groups: list[list[str]] = []
    for sentence in sentences(message):
        if groups and groups[-1][-1].endswith("?") and _is_alternative(sentence):
            groups[-1].append(sentence)
        else:
            groups.append([sentence])
    return [" ".join(group) for group in groups if any(map(_asks_about_partner, group))]


def _is_alternative(sentence: str) -> bool:
    return bool(_ALTERNATIVE.match(sentence) and _QUESTION_MARK.search(sentence))


def _asks_about_partner(sentence: str) -> bool:
    clauses = _without_false_starts(list(filter(None, map(_words, _CLAUSE_BREAK.split(sentence)))))
    marked = bool(_QUESTION_MARK.search(sentence))
    opener = phrases.OPENER if marked else phrases.INVERTED
    awaits_question = False
    for index, clause in enumerate(clauses):
        if phrases.SELF_TALK.search(clause) and not opener.match(clause):
            return False
        if not awaits_question and phrases.REQUEST.match(clause):
            if _is_personal_request(" ".join(clauses[index:])):
                return True
            if _is_personal_request(clause) and any(map(opener.match, clauses[index + 1 :])):
                awaits_question = True  # after "Tell me more -", the question decides
                continue
            return False
        if opener.match(clause) and not phrases.GREETING.search(clause):
            question = " ".join(clauses[index:])
            if _is_excluded(clause) or _is_excluded(question) or _is_tag(clauses, index):
                return False
            return (
                _is_about_partner(question)
                or any(map(phrases.CONDITION.match, clauses[:index]))
                or (_is_about_known_thing(question) and not _NAME.search(sentence))
                or bool(_NAME.search(sentence) and phrases.ABOUT_SOMEONE.search(question))
            )
    if not clauses or _is_excluded(clauses[-1]):
        return False
    if phrases.RUN_ON.search(clauses[-1]) and not phrases.REPORTED.search(clauses[-1]):
        return True
    offers_choice = bool(_LAST_OPTION.search(sentence))
    return marked and (offers_choice or _is_bare_question(clauses[-1]))


def _words(clause: str) -> str:
    words = " ".join(_WORD.findall(clause.lower()))
    filler = phrases.FILLER.match(words)
    return words[filler.end() :] if filler else words


def _without_false_starts(clauses: list[str]) -> list[str]:
    """Drop an opening that a later clause says again."""
    last_with = {clause.split()[0]: at for at, clause in enumerate(clauses)}
    return [
        clause
        for at, clause in enumerate(clauses)
        if last_with[clause.split()[0]] == at or not phrases.FALSE_START.fullmatch(clause)
    ]


def _is_excluded(question: str) -> bool:
    return any(pattern.search(question) for pattern in _NOT_ABOUT_PARTNER)


def _is_tag(clauses: list[str], index: int) -> bool:
    return 0 < index == len(clauses) - 1 and bool(phrases.TAG.fullmatch(clauses[index]))


def _is_personal_request(request: str) -> bool:
    personal = phrases.PARTNER.search(request) or phrases.MORE.search(request)
    return bool(personal) and not _is_excluded(request)


def _is_about_partner(question: str) -> bool:
    if phrases.PARTNER.search(question):
        return True
    return not phrases.SPEAKER.search(question) and bool(phrases.FOLLOW_UP.search(question))


def _is_about_known_thing(question: str) -> bool:
    elsewhere = phrases.SPEAKER.search(question) or phrases.GENERAL.search(question)
    return bool(phrases.DEFINITE.search(question)) and not elsewhere


def _is_bare_question(clause: str) -> bool:
    """Judge a question that has no question word, such as "And you?" or "Cats or dogs?"."""
    echo = phrases.ECHO.match(clause) and not phrases.DROPPED_AUXILIARY.match(clause)
    if echo or phrases.REPORTED.search(clause):
        return False
    return _is_about_partner(clause) or (" or " in clause and not phrases.SPEAKER.search(clause))
