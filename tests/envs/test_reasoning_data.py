"""The reasoning study's data: layouts, splits and bad files."""

import json
import re

import pandas as pd
import pytest

from curiogym.envs.core.game import Game
from curiogym.envs.core.registry import make_study
from curiogym.envs.reasoning import Reasoning, sources, splits
from curiogym.errors import InputError


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def sums(numbers, template="What is {} + 1?"):
    return [{"question": template.format(n), "answer": n + 1} for n in numbers]


def answers(**options):
    return [problem.answer for problem in Reasoning(**options).problems]


def published(shared_data, name):
    path = shared_data / "reasoning" / f"{name}.jsonl"
    return Reasoning(data=path), list(map(json.loads, path.read_text("utf-8").splitlines()))


def test_gsm8k(shared_data):
    study, rows = published(shared_data, "gsm8k")
    assert study.task_count() == 300
    for task, row in enumerate(rows):
        number = int(row["answer"].split()[-1].replace(",", ""))
        assert study.is_right(task, 0, f"Answer: {number:,}")
        assert not study.is_right(task, 0, f"Answer: {number + 1}")
        assert not re.search("<<|####", study.worked_reply(task, 0))


def test_detectbench(shared_data):
    study, rows = published(shared_data, "detectbench")
    assert study.task_count() == 40
    for task, row in enumerate(rows):
        prompt = Game(study, task, task).text("subject")
        label = study.worked_reply(task, task)[-1]
        assert row["context"] in prompt
        assert f"\n{label} = {row['options'][row['answer']]}\n" in prompt
        assert study.is_right(task, task, f"Answer: {label}. {row['options'][row['answer']]}")


def test_numinamath(shared_data):
    study, _ = published(shared_data, "numinamath")
    for task, answer in enumerate(["13/6", "1.28", "m = 4"]):
        assert study.is_right(task, 0, f"Answer: {answer}")
        assert study.worked_reply(task, 0)


def test_the_last_box_is_the_answer_and_rows_without_one_are_counted(tmp_path):
    solutions = [r"\boxed{1}, so \boxed{\{\frac{1}{2}\}}.", "QED", r"\boxed{}", r"\boxed{1"]
    path = write(tmp_path / "a.jsonl", [{"problem": "p", "solution": s} for s in solutions])
    assert answers(data=path) == [r"\{\frac{1}{2}\}"]
    assert "usable answer: 3." in Reasoning(data=path).notes()[0]


ODD_ROWS = [
    ({"question": "q", "answer": "14,16"}, "a possible decimal comma", "'14,16' is ambiguous"),
    ({"question": "q", "answer": "1,5 kg"}, "a possible decimal comma", "'1,5 kg' is ambiguous"),
    ({"question": "q", "answer": 1, "solution": ["a"]}, "a list or object as solution", "text"),
    ({"question": "q", "answer": "z", "options": ["x", "y"]}, "an answer that does not", "'z'"),
    ({"question": "q", "answer": "(3)"}, "an unclear sign", "write -3"),
    ({"question": "q", "answer": "4-Mar"}, "an answer that a spreadsheet changed", "as text"),
    ({"question": "q", "answer": "#NAME?"}, "an answer that a spreadsheet changed", "as text"),
    ({"question": "Total", "answer": 210}, "being a total", "not a question"),
    ({"answer": 1}, "a missing field", "no question"),
    ("q", "not being an object", "expected an object"),
]


@pytest.mark.parametrize(("row", "cause", "detail"), ODD_ROWS)
def test_a_few_odd_rows_are_dropped_and_counted_and_more_are_refused(tmp_path, row, cause, detail):
    path = write(tmp_path / "a.jsonl", [*sums(range(5)), row, *sums(range(5, 20)), row])
    assert answers(data=path) == [str(n + 1) for n in range(20)]
    note = Reasoning(data=path).notes()[0]
    assert re.search(rf"{cause}.*: 2 \(first at .*a.jsonl, line 6: .*{detail}", note)

    path = write(tmp_path / "b.jsonl", [*sums(range(20)), *[row] * 4])
    with pytest.raises(InputError, match=f"line 21: .*{detail}.*4 of 24.*{cause}"):
        make_study(Reasoning, {"data": path})


@pytest.mark.parametrize(("rows", "few"), [(3, 0), (4, 1), (12, 3), (100, 3), (500, 10)])
def test_how_many_are_a_few(tmp_path, rows, few):
    def with_broken_lines(count):
        path = write(tmp_path / f"{count}.jsonl", sums(range(rows - count)))
        path.write_text(path.read_text() + '{"question": "cut\n' * count)
        return make_study(Reasoning, {"data": path})

    assert with_broken_lines(few).task_count() == rows - few
    with pytest.raises(InputError, match="too many to drop"):
        with_broken_lines(few + 1)


@pytest.mark.parametrize(
    ("mark", "header", "stored", "kept"),
    [
        (",", "question", ["1,250", "1.125"], ["1,250", "1.125"]),
        (",", "question", ["1,250", "1,5"], []),
        (",", "question", ["1,250", "14,16", "0.5"], ["1,250", "0.5"]),
        (",", "problem", ["1,2"], ["1,2"]),
        (";", "question", ["1,250", "1.250"], []),
        (";", "question", ["1.125", "0.5"], ["1.125", "0.5"]),
        (";", "problem", ["1,2"], []),
    ],
)
def test_a_set_shows_what_its_commas_and_points_mean(tmp_path, mark, header, stored, kept):
    table = pd.DataFrame({header: "q", "answer": [*stored, *"0123456789"]})
    table.to_csv(path := tmp_path / "a.csv", sep=mark, index=False)
    assert answers(data=path)[:-10] == kept


@pytest.mark.parametrize(
    ("stored", "right", "wrong"),
    [
        ("1 250", "1250", "250"),
        ("1'250", "1,250", "1"),
        ("１２５０", "1250", "125"),
        ("1.25E+03", "1250", "1.25"),
        ("2024-03-05", "2024-3-5", "2016"),
        (0.1 + 0.2, "0.3", "0.30001"),
        (1234567890123456.0, "1234567890123456", "1234567890123460"),
        (3.2e-19, "3.2e-19", "9.6e-19"),
    ],
)
def test_stored_numbers_keep_their_value(tmp_path, stored, right, wrong):
    study = Reasoning(data=write(tmp_path / "a.jsonl", [{"question": "q", "answer": stored}]))
    assert study.is_right(0, 0, f"Answer: {right}")
    assert not study.is_right(0, 0, f"Answer: {wrong}")


def test_a_percent_sign_after_the_box_is_part_of_the_answer(tmp_path):
    path = write(tmp_path / "a.jsonl", [{"problem": "p", "solution": r"So $\boxed{18}\%$."}])
    assert answers(data=path) == [r"18\%"]


def test_every_format_gives_the_same_problems(tmp_path):
    table = pd.DataFrame(sums(range(-1, 3)))
    table.to_csv(tmp_path / "a.csv", index=False)
    table.to_json(tmp_path / "a.json", orient="records")
    table.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    table.to_parquet(tmp_path / "a.parquet")
    assert len({Reasoning(data=path).materials() for path in tmp_path.iterdir()}) == 1
    assert answers(data=tmp_path / "a.csv") == ["0", "1", "2", "3"]
    assert Reasoning(data=tmp_path / "a.csv").worked_reply(0, 0) is None


@pytest.mark.parametrize(
    "text",
    [
        "question,options,answer\nq,red|blue,B",
        'question,options,answer\nq,"[""red"", ""blue""]",Blue',
        "Question;A;B;C;Answer\nq;red;blue;;b",
    ],
)
def test_options_in_a_table(tmp_path, text):
    (path := tmp_path / "a.csv").write_text(text)
    (problem,) = Reasoning(data=path).problems
    assert (problem.options, problem.answer) == (("red", "blue"), "blue")
    assert all(Reasoning(data=path, shuffle=False).is_right(0, s, "Answer: B") for s in range(9))


def test_a_holdout_keeps_spellings_of_a_question_together(tmp_path):
    rows = sums(range(200)) * 2 + sums(range(200), "  what’is ${}+1$ ")
    path = write(tmp_path / "a.jsonl", rows)
    test, train = (answers(data=path, holdout=0.25, split=s) for s in ("test", "train"))
    assert not set(test) & set(train)
    assert len(test) + len(train) == len({p.id for p in Reasoning(data=path).problems}) == 600
    assert 30 < len(set(test)) < 70


def test_training_data_loses_every_test_problem_even_beside_a_sample(tmp_path):
    test = write(tmp_path / "test.jsonl", sums(range(5)))
    train = write(tmp_path / "train.jsonl", sums(range(8), "WHAT IS {}+1"))
    assert len(answers(data=test, train_data=train)) == 5
    assert len(answers(data=test, sample=3)) == 3
    assert answers(data=test, train_data=train, split="train", sample=3) == ["6", "7", "8"]
    for options in [{}, {"train_data": test}]:
        with pytest.raises(InputError, match="test"):
            make_study(Reasoning, {"data": test, "split": "train", **options})


def test_a_data_set_folder_has_its_own_splits(tmp_path, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    (folder := tmp_path / "sums").mkdir()
    write(folder / "test.jsonl", sums([1, 2]))
    write(folder / "train.jsonl", sums([2, 3]))
    assert answers(data=folder) == ["2", "3"]
    assert answers(data=folder, split="train") == ["4"]


def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    reads = []
    monkeypatch.setattr(splits, "read_rows", lambda *a: reads.append(a) or sources.read_rows(*a))
    path = write(tmp_path / "a.jsonl", sums([1]))
    before = {Reasoning(data=path, instruction=i).materials() for i in ("direct", "curious-coq")}
    assert len(reads) == len(before) == 1
    assert Reasoning(data=write(path, sums([10]))).materials() not in before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"question": "q", "answer": 1}\n{', "line 2: not valid JSON"),
        ("a.jsonl", '{"question": "q"}', "line 1: no answer or solution"),
        ("a.jsonl", '{"question": "q", "answer": [1]}', "line 1: answer must be text"),
        ("a.jsonl", "[]", "line 1: expected an object"),
        ("a.jsonl", "", "no problem is left"),
        ("a.json", "{}", "must hold a list"),
        ("a.parquet", "text", "as Parquet"),
        ("a.xlsx", "text", "must end in"),
        ("a.csv", "question;answer\nq;1,5", "line 2: answer '1,5' is ambiguous"),
        ("a.csv", "q,a\n1,2", "needs a header"),
        ("a.csv", "question,options,answer\nq,x|y,1", "line 2: answer '1' is not an option"),
        ("a.csv", "question,options,answer\nq,B|A,A", "line 2: answer 'A' fits two options"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, name, text, message):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message) as error:
        make_study(Reasoning, {"data": path})
    assert name in str(error.value)
    assert "\n" not in str(error.value)
