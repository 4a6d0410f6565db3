"""One row as a problem: DetectBench, NuminaMath, GSM8K, or a table of questions and answers."""

import json
import re
from string import ascii_lowercase, ascii_uppercase
from typing import Any

from curiogym.envs.reasoning.latex import boxes
from curiogym.envs.reasoning.markup import bare
from curiogym.envs.reasoning.odd_rows import OddRowError
from curiogym.envs.reasoning.problem import Problem, make_problem
from curiogym.envs.reasoning.replies import MAX_ANSWER
from curiogym.envs.reasoning.spelling import uncased
from curiogym.files import MISSING

NO_ANSWER = MISSING | {"proof", "notfound", r"\blacksquare", r"\square"}  # NuminaMath's marks
CALCULATOR_NOTE = re.compile(r"<<[^<>]*>>")
# What a spreadsheet leaves of a failed formula, of 3/4, and of a number too long for its column.
SPREADSHEET_DAMAGE = re.compile(
    r"#(?:NAME\?|(?:VALUE|REF|DIV/0|NUM)!|##+)|\d\.\d{5}E\+1[1-9]"
    r"|\d\d?-(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
)
PERCENT_SIGN = re.compile(r" ?\\?%")
TOTALS = {"total", "totals", "grand total", "subtotal", "sum"}
FLOAT_DIGITS = 15
NO_OPTION = "an answer that does not name one option"
Cells = dict[str, Any]


def to_problem(row: object) -> Problem | None:
    """`None` if the row has no question or no usable answer."""
    cells = _cells(row)
    for names in (("question", "problem"), ("answer", "solution")):
        if cells.keys().isdisjoint(names):
            raise OddRowError(
                "a missing field", f"no {' or '.join(names)} among the fields {list(cells)!r:.200}"
            )
    asked = _text(cells, "question") or _text(cells, "problem")
    if asked.lower().rstrip(":") in TOTALS:
        raise OddRowError("being a total", f"{asked!r} is not a question; delete the row")
    answer, solution = _text(cells, "answer"), _text(cells, "solution")
    if options := _options(cells):
        answer = _right_option(cells, answer, options)
        solution = solution or _clues(cells.get("clue_graph"))
    else:
        answer, solution = _free_answer(cells, answer, solution)
    distinct = tuple(dict.fromkeys(filter(None, options)))
    if not asked or not answer or len(distinct) == 1:
        return None
    question = "\n\n".join(filter(None, [_text(cells, "context"), asked]))
    return make_problem(question, answer, solution, distinct)


def is_latex(row: object) -> bool:
    """Whether a row is laid out as the sets of competition problems are, where 1,2 is a list."""
    return "problem" in _cells(row)


def _cells(row: object) -> Cells:
    if isinstance(row, OddRowError):
        raise row
    if not isinstance(row, dict):
        raise OddRowError("not being an object", "expected an object with a question and an answer")
    return {str(name).strip().lower(): value for name, value in row.items()}


def _text(cells: Cells, name: str) -> str:
    return _scalar(cells.get(name), name)


def _scalar(value: object, name: str) -> str:
    if isinstance(value, list | dict | bytes):
        raise OddRowError(
            f"a list or object as {name}", f"{name} must be text or a number, not {value!r:.80}"
        )
    if isinstance(value, float) and not value.is_integer():  # 0.1 + 0.2 is 0.30000000000000004
        value = float(f"{value:.{FLOAT_DIGITS}g}")
    return "" if value is None else str(value).strip()


def _free_answer(cells: Cells, answer: str, solution: str) -> tuple[str, str]:
    if SPREADSHEET_DAMAGE.fullmatch(answer):
        raise OddRowError(
            "an answer that a spreadsheet changed",
            f"answer {answer!r} looks changed by a spreadsheet; format the column as text",
        )
    if "####" in answer:  # GSM8K
        working, _, answer = answer.rpartition("####")
        solution = solution or CALCULATOR_NOTE.sub("", working).strip()
        answer = re.sub(r"(?<=\d),(?=\d{3}\b)", "", answer)
    elif "answer" not in cells:  # NuminaMath
        found = boxes(solution)
        answer = found[-1].content if found else ""
        if answer and PERCENT_SIGN.match(solution, found[-1].end):
            answer += r"\%"
    answer = " ".join(answer.split())
    usable = len(answer) <= MAX_ANSWER and bare(answer).lower() not in NO_ANSWER
    return answer if usable else "", solution


def _options(cells: Cells) -> list[str]:
    """The options in their places, so an empty one still takes up its letter."""
    listed = cells.get("options") or cells.get("choices") or _option_columns(cells)
    if isinstance(listed, str):
        listed = _split_options(listed)
    if not isinstance(listed, list) or len(listed) > len(ascii_uppercase):
        raise OddRowError(
            "unreadable options", f"options must be a list of at most 26, not {listed!r:.80}"
        )
    options = [" ".join(_scalar(option, "an option").split()) for option in listed]
    return options if any(options) else []


def _option_columns(cells: Cells) -> list[Any]:
    for stem in ("option_", "option ", ""):
        if f"{stem}a" in cells and f"{stem}b" in cells:
            return [cells.get(stem + letter) for letter in ascii_lowercase]
    return []


def _split_options(cell: str) -> Any:
    if "|" in cell and not cell.startswith('["'):
        return cell.split("|")
    try:
        return json.loads(cell)
    except (RecursionError, ValueError):
        raise OddRowError(
            "unreadable options", f"separate options with |, or write a JSON list: {cell!r:.80}"
        ) from None


def _right_option(cells: Cells, answer: str, options: list[str]) -> str:
    # Only these two layouts are known to count from 0. In any other, a number could count from 1.
    if type(cells.get("answer")) is int and ("clue_graph" in cells or "choices" in cells):
        if 0 <= cells["answer"] < len(options):
            return options[cells["answer"]]
        if "clue_graph" in cells:
            return ""
        raise OddRowError(
            NO_OPTION, f"answer {answer} is not a place among the choices, counted from 0"
        )
    answer = " ".join(answer.split())
    readings = {answer} & set(options) or {o for o in options if uncased(o) == uncased(answer)}
    readings |= {dict(zip(ascii_uppercase, options, strict=False)).get(answer.upper(), "")}
    readings -= {""}
    if len(readings) > 1:
        raise OddRowError(
            NO_OPTION, f"answer {answer!r:.80} fits two options, by its letter or its text"
        )
    if not readings and answer.lower() not in MISSING:
        raise OddRowError(
            NO_OPTION, f"answer {answer!r:.80} is not an option; write its letter or its text"
        )
    return readings.pop() if readings else ""


def _clues(graph: object) -> str:
    """DetectBench's clue graph as lines. Its second part often repeats the first."""
    if not isinstance(graph, dict):
        return ""
    evidence, hops = (str(graph.get(part) or "") for part in ("evidence", "multi_hop_reasoning"))
    return (hops if evidence in hops else f"{evidence}\n{hops}").strip()
