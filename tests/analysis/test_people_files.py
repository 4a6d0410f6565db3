"""People's files as they are saved: each gives the value worked by hand, or names its fault."""

import csv
import io
import zipfile
from math import log

import pytest
from openpyxl import Workbook
from pytest import approx
from support import value

import curiogym
from curiogym import InputError
from curiogym.analysis.load.people.importing import read_cohorts
from curiogym.api.reports import given
from curiogym.envs.candy_machine.study import CandyMachine
from curiogym.envs.core import cohorts
from curiogym.envs.questionnaire import instrument
from curiogym.envs.questionnaire.instrument import own_form, read_items
from curiogym.envs.questionnaire.study import Questionnaire

MAPS, HOME = "I like maps.", "I can't leave home."
KEY = f"item,subscale,reversed\n{MAPS},Travel,no\n{HOME},Travel,yes\n"
CODED_KEY = f"item,subscale,reversed,column\n{MAPS},Travel,no,Q1_1\n{HOME},Travel,yes,Q1_2\n"
# Two people answer (5, 1) and (4, 3) of 5. Keyed, that is (5, 5) and (4, 3).
SCORES = [[5, 5], [4, 3]]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def save(tmp_path):
    def save(text, name="people.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def read(save):
    def read(table, points=None, key=None):
        path = save(table) if isinstance(table, str) else table
        key = save(key, "items.csv") if isinstance(key, str) else key
        return [
            cohort
            for _, cohort in read_cohorts(
                [path], None, given("import", [], {"points": points, "items": key})
            )
        ]

    return read


def column(cohort, name):
    return [[trial.get(name) for trial in person.trials] for person in cohort.people]


def long(*people):
    rows = [
        f"p{who},{item},Travel,{'yes' if item % 2 else 'no'},{answer}"
        for who, answers in enumerate(people)
        for item, answer in enumerate(answers)
    ]
    return "\n".join(["participant,item,subscale,reversed,answer", *rows])


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for row in csv.reader(io.StringIO(text)):
            sheet.append([float(cell) if cell.isdecimal() else cell or None for cell in row])
    book.save(path)
    return path


def rewritten(path, old, new):
    """A workbook with the XML of its sheets changed, as another program would have written it."""
    with zipfile.ZipFile(path) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name, part in parts.items():
            target.writestr(name, part.replace(old, new))
    return path


# The scale


def test_a_five_point_file_is_never_reversed_as_seven(save):
    path = save(long([4, 2], [4, 2]))
    with pytest.raises(InputError, match=r"from 2 to 4.*`points=`"):
        curiogym.import_people(path, out="run")
    assert value(curiogym.import_people(path, out="run", points=5), "Travel", "people") == 4


def test_both_ends_of_seven_settle_the_scale(read):
    (cohort,) = read(long([7, 1], [3, 6]))
    assert column(cohort, "score") == [[7, 7], [3, 2]]
    assert "The scale is 1 to 7, taken from the answers." in cohort.notes


def test_a_top_that_nobody_chose_is_noted(read):
    (cohort,) = read(long([5, 1]), points=9)
    assert column(cohort, "score") == [[5, 9]] and "only from 1 to 5" in cohort.notes[-1]


@pytest.mark.parametrize(
    ("answers", "points"),
    [
        (["5.0", "+1", "4", "3,0"], 5),
        (["A5", "A1", "AO04", "A3"], 5),
        (["5 - Always", "1 = Never", "Often (4)", "3"], 5),
        (["Strongly Agree", "strongly disagree", "Agree", "Neutral"], 5),
        (
            ["Agree strongly", "Strongly disagree", "Somewhat agree", "Neither agree nor disagree"],
            5,
        ),
    ],
)
def test_answers_are_read_however_they_are_written(answers, points, read):
    quoted = [f'"{each}"' for each in answers]
    assert column(read(long(quoted[:2], quoted[2:]), points)[0], "score") == SCORES


@pytest.mark.parametrize(
    "answers",
    [
        ["Strongly agree", "Strongly disagree", "Neutral", "Slightly disagree", "Agree"],
        [
            "Completely like me",
            "Not at all like me",
            "Neither like nor unlike me",
            "A little like me",
            "Very like me",
        ],
    ],
)
def test_words_can_settle_a_scale_of_seven(answers, read):
    assert column(read(long(answers))[0], "answer") == [[7, 1, 4, 3, 6]]


@pytest.mark.parametrize(
    ("answers", "points", "message"),
    [
        ([2, 7], None, "from 2 to 7.*`points=`"),
        ([1, 7, 9], None, "from 1 to 9.*`points=`"),
        ([1, 7, 0], None, "line 4: answer is '0', and a scale starts at 1"),
        ([0, 6], 7, "line 2: answer is '0', and a scale starts at 1"),
        ([1, 7, -99], None, "line 4: answer is '-99'"),
        ([1, 7, 99], None, "line 4: answer is '99'"),
        ([1, 6], 5, "line 3: answer is '6', above `points=5`"),
        ([1, 2, 3, 4, 5] * 10 + [7], None, "none of the 51 answers of group 'people' is 6"),
        ([1, 7], 1, "`points=` is 1"),
        ([1, 7, 3.5], None, "answer is '3.5'"),
        ([1, 7, "4-Mar"], None, "answer is '4-Mar'"),
        ([1, "7 - Don't know"], 7, "line 3: answer is"),
        (["Strongly agree", "Strongly disagree"], None, "4 or 5 or 6 or 7 points.*`points=`"),
        (["Agree", "Somewhat agree"], 5, "6 or 7 points, not `points=5`"),
        (["Somewhat agree", "Slightly agree"], 5, "6 or 7 points, not `points=5`"),
        (["Strongly agree", "Somewhat agree"], 6, "line 3.*may be point 4 or 5"),
        (["Strongly agree", 2], 5, "line 2.*other answers are numbers"),
        (["1 - Strongly agree", "5 - Strongly disagree"], 5, "line 2.*runs backwards"),
        (["1 - Never", "1 - Always"], 5, "line 3.*one label"),
        (["Often", "Never"], 5, "line 2: answer is 'Often'"),
        (["", "NA"], 5, "has no rating"),
        (["", "NA"], None, "has no rating"),
    ],
)
def test_a_scale_that_is_open_or_contradicted_is_refused(answers, points, message, read):
    with pytest.raises(InputError, match=message):
        read(long(answers), points)


@pytest.mark.parametrize("middle", [[], ["Neutral"]])
def test_somewhat_and_slightly_are_two_points(middle, read):
    degrees = ["Strongly", "Somewhat", "Slightly"]
    scale = [*(f"{d} disagree" for d in degrees), *middle, *(f"{d} agree" for d in degrees[::-1])]
    assert column(read(long(scale), len(scale))[0], "answer") == [[*range(1, len(scale) + 1)]]


def test_a_subscale_on_a_shorter_scale_is_not_stretched(read):
    short = [f"p{n},x,Short,yes,{1 + n % 5}" for n in range(50)]
    with pytest.raises(InputError, match="subscale 'Short'"):
        read("\n".join([long([1, 6, 7]), *short]))


def test_a_long_table_takes_its_key_from_items(read):
    table = "participant,item,answer\na,Q1_2,1\na,Q1_1,5\nb,i like maps,4\nb,Q1_2,3"
    assert column(read(table, 5, CODED_KEY)[0], "score") == SCORES
    with pytest.raises(InputError, match="line 2: item 'Q9' is not among `items=`"):
        read(table.replace("Q1_2", "Q9"), 5, CODED_KEY)
    with pytest.raises(InputError, match=r"line 2.*keyed differently in `items=`"):
        read("participant,item,reversed,answer\na,Q1_2,no,1", 5, CODED_KEY)


# Survey exports

QUALTRICS = f"""\
StartDate,Status,IPAddress,Finished,RecordedDate,ResponseId,RecipientEmail,Q1_1,Q1_2,Q2
Start Date,Response Type,IP Address,Finished,Recorded Date,Response ID,Recipient Email,\
"Rate each,
please - {MAPS}",Rate each - {HOME},Your name
{",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(10))}
2024-01-01,1,,1,2024-01-01,R_0,,1,5,
2024-01-02,0,10.9.8.7,1,2024-01-02,R_1,ann@example.org,5,1,Ann Lee
2024-01-02,0,10.9.8.7,0,2024-01-02,R_2,,,,
2024-01-03,0,10.9.8.6,1,2024-01-03,R_3,bo@example.org,4,3,Bo Ray
"""
OLDER_QUALTRICS = f"""\
V1,V2,V3,V6,V7,V10,Q1_1,Q1_2,Q2
ResponseID,ResponseSet,Name,IPAddress,Status,Finished,Rate each-{MAPS},Rate each-{HOME},\
What is your Prolific ID?
R_0,Default Response Set,Anonymous,,1,1,1,5,5f00aa
R_1,Default Response Set,Anonymous,10.9.8.7,0,1,5,1,5f00aa
R_2,Default Response Set,Anonymous,10.9.8.6,0,1,4,3,5f00bb
"""
EXPORTS = {
    "older Qualtrics by text": (OLDER_QUALTRICS, KEY),
    "older Qualtrics by code": (OLDER_QUALTRICS, CODED_KEY),
    "older Qualtrics, codes alone": (
        "V1,V7,Q1_1,Q1_2\nR_0,1.0,1,5\nR_1,0,5,1\nR_2,0,4,3",
        CODED_KEY,
    ),
    "a status that is a question": ("Response ID,Status,Q1_1,Q1_2\n1,1,5,1\n2,2,4,3", CODED_KEY),
    "columns that name no person": (
        "STUDY_ID,May we keep your Prolific ID?,Parent email,Q1_1,Q1_2\n"
        "60aa01,Yes,jo@example.org,5,1\n60aa01,Yes,jo@example.org,4,3",
        CODED_KEY,
    ),
    "Qualtrics by text": (QUALTRICS, KEY),
    "Qualtrics by code": (QUALTRICS, CODED_KEY),
    "Qualtrics choice text": (
        QUALTRICS.replace("01,1,,", "01,Survey Preview,,")
        .replace(",1,5,", ",Disagree,Agree,")
        .replace(",5,1,", ",Strongly agree,Strongly disagree,")
        .replace(",4,3,", ",Somewhat agree,Neither agree nor disagree,"),
        KEY,
    ),
    "Google Forms": (
        f"Timestamp,Email Address,How true? [I can’t leave home],1. {MAPS}\n"
        "1/2/2024 9:00,ann@example.org,1,5\n1/2/2024 9:05,bo@example.org,3,4\n",
        KEY,
    ),
    "Microsoft Forms": (
        f"ID,Start time,Completion time,Email,Name,Travel.{MAPS},{HOME}\n"
        "1,x,x,anonymous,Ann Lee,5,1\n2,x,x,anonymous,Bo Ray,4,3\n",
        KEY,
    ),
    "SurveyMonkey grid": (
        f"Respondent ID,IP Address,How true?,,Age\n,,{MAPS},{HOME},Response\n"
        "11,10.9.8.7,5,1,30\n12,10.9.8.7,4,3,31\n",
        KEY,
    ),
    "SurveyMonkey questions": (
        f"Respondent ID,{MAPS},{HOME}\n,Response,Response\n11,5,1\n12,4,3\n",
        KEY,
    ),
    "SurveyMonkey mixed": (
        f"Respondent ID,{MAPS},How true?\n,Response,{HOME}\n11,5,1\n12,4,3\n",
        KEY,
    ),
    "LimeSurvey": (
        "id;submitdate;ipaddr;Q1[1];Q1[2]\n1;2024-01-01;10.9.8.7;A5;A1\n2;;;;\n3;;;A4;A3\n",
        CODED_KEY,
    ),
    "REDCap": ("record_id,q1_1,q1_2,q11,travel_complete\n1,5,1,2,2\n2,4,3,2,0\n", CODED_KEY),
    "typed, with a title": (f"Wave 1\n\nQ1_1,Q1_2\n1. {MAPS},2. {HOME}\n5,1\n4,3\n", CODED_KEY),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_is_read_as_it_comes(export, read):
    table, key = EXPORTS[export]
    assert column(read(table, 5, key)[0], "score") == SCORES


def test_an_export_is_scored_and_nothing_personal_is_kept(save, tmp_path):
    path, key = save(QUALTRICS), save(KEY, "items.csv")
    results = curiogym.import_people(path, out="run", points=5, items=key)
    assert value(results, "Travel", "people") == approx(17 / 4)
    assert results.groups[0].study_spec.notes[1:3] == [
        "Rows left out as previews, tests or spam: 1.",
        "Rows left out for having no answer: 1.",
    ]
    kept = b"".join(each.read_bytes() for each in (tmp_path / "run").rglob("*") if each.is_file())
    assert not [each for each in (b"example.org", b"10.9.8.", b"Ann Lee") if each in kept]


def test_an_id_that_is_an_address_is_not_kept(read):
    (cohort,) = read(long([1, 7], [2, 2]).replace("p0", "ann@example.org"))
    assert [person.name for person in cohort.people] == ["1", "2"]


def test_an_exports_groups_ids_and_gaps_are_kept(read):
    young, old = read("participant,group,Q1_1,Q1_2\na,young,5,\na,old,4,3", 5, CODED_KEY)
    assert (young.name, young.people[0].name, column(young, "invalid")) == ("young", "a", [[0, 1]])
    assert column(old, "score") == [[4, 3]]
    (both,) = read("Age group,Q1_1,Q1_2\nyoung,5,1\nold,4,3", 5, CODED_KEY)
    assert "The column age group makes no groups" in both.notes[0]


@pytest.mark.parametrize(
    ("table", "key", "message"),
    [
        (f"{MAPS},{HOME}\n5,1", None, "or `items=`"),
        (f"{MAPS},Home\n5,1", KEY, 'line 1: no column has the item "I can\'t leave home."'),
        ("Q1,Q2\n5,1", KEY, "no column for any of `items=`"),
        ("a,b\n1,2\n5,1", "item,subscale,reversed\n1,A,no\n2,A,yes", "no column for any"),
        (f"{MAPS},{HOME},Later - {MAPS}\n5,1,2", KEY, "columns 1 and 3 both have"),
        ("record_id,Q1_1,Q1_2\n1,5,1\n1,4,3", CODED_KEY, "line 3: '1' also answered"),
        ("ResponseId,PROLIFIC_PID,Q1_1,Q1_2\nR_1,a,5,1\nR_2,A,4,3", CODED_KEY, "3: 'A' also answ"),
        ("participant,record_id,Q1_1,Q1_2\na,1,5,1\nb,1,4,3", CODED_KEY, "3: '1' also answered"),
        ("Email,Q1_1,Q1_2\nbo@example.org,5,1\nbo@example.org,4,3", CODED_KEY, "3: .* also answ"),
        (OLDER_QUALTRICS.replace("bb", "aa"), CODED_KEY, "line 5: '5f00aa' also answered"),
        ("Q1_1,Q1_2\n" + "1,2\n3,4\n5,5\n2,2\n4,1\n" * 2, CODED_KEY, "line 7: from here on"),
        ("who,Q1_1,Q1_2\nx,5,1\nMedian,5,1", CODED_KEY, "line 3: this row, 'median'"),
        ("Q1_1,Q1_2\nfive,one\n4,3", CODED_KEY, "line 2: column 1 is 'five'"),
        ("Q1_1,Q1_2\n,\nNA,NA", CODED_KEY, "has no rating"),
        ("id,Q1_1,,Q1_2,\n,1,2,1,2\n7,1,,,2", CODED_KEY, "each choice has a column"),
    ],
)
def test_a_faulty_export_is_refused_with_place_and_cause(table, key, message, read):
    with pytest.raises(InputError, match=message):
        read(table, 5, key)


# The candy machine

# Played as candy, none, none with the ratings 1, 4, 3; saved in another order.
SHUFFLED = """\
participant,condition,ORDER,machine,candy,curiosity
p1,thief,10,A,0,3
p1,thief,8,A,1,1
p1,thief,9,A,0,4
"""


@pytest.mark.parametrize("name", ["trial", "trial_num", "Trial Number", "trialIndex", "Trial #"])
def test_trials_are_put_in_order_however_the_column_is_spelt(name, read, save):
    table = SHUFFLED.replace("ORDER", name)
    assert column(read(table)[0], "curiosity") == [[1, 4, 3]]
    assert [pull["candy"] for pull in CandyMachine(replay=save(table)).replayed.games[0]] == [
        1,
        0,
        0,
    ]


def test_the_observer_sees_the_order_played(save):
    results = curiogym.import_people(save(SHUFFLED.replace("ORDER", "trial_num")), out="run")
    # A thief leaves candy with chance 1/2 x 2/3 at first, and 2/3 x 2/3 after one candy.
    surprises = results.trials["candy-machine"]["surprise_it"]
    assert list(surprises[:2]) == approx([-log(1 / 3), -log(5 / 9)])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("round", (30, 10, 20)),
        ("order", (2, 1, 1)),
        ("Durchgang", (3, 1, 2)),
        ("", (2, 0, 1)),
        ("trial_id", ("T10", "T8", "T9")),
        ("timestamp", ("2024-01-01 10:02", "2024-01-01 9:59", "2024-01-01 9:59")),
    ],
)
def test_another_column_that_disputes_the_order_is_named(name, values, read):
    def table(order):
        rows = [f"p1,thief,{values[n]},A,{n % 2},{n + 1}" for n in order]
        return "\n".join([SHUFFLED.splitlines()[0].replace("ORDER", name), *rows])

    with pytest.raises(InputError, match=f"line 3: {name.lower() or 'column 3'} is .*named trial"):
        read(table([0, 1, 2]))
    (cohort,) = read(table([1, 2, 0]))
    assert column(cohort, "curiosity") == [[2, 3, 1]] and "no trial column" in cohort.notes[0]


def test_an_order_that_cannot_be_read_or_is_given_twice_is_named(read):
    table = SHUFFLED.replace(",10,", ",third,").replace(",8,", ",first,").replace(",9,", ",second,")
    with pytest.raises(InputError, match="line 2: order is 'third'"):
        read(table)
    with pytest.raises(InputError, match=r"line 4: trial_index is '2'.*order of trial_num"):
        read(with_column("trial_index", *"132").replace("trial,", "trial_num,"))


def test_a_response_time_is_no_order(read):
    table = SHUFFLED.replace("ORDER", "response_time").replace(",10,", ",25,")
    assert column(read(table)[0], "curiosity") == [[3, 1, 4]]


@pytest.mark.parametrize("by", ["candy", "curiosity"])
def test_rows_sorted_by_what_happened_have_lost_their_order(by, read):
    pulls = [{"candy": n % 2, "curiosity": 1 + n // 2 % 4} for n in range(16)]
    pulls.sort(key=lambda pull: pull[by], reverse=True)
    rows = [f"{who},thief,A,{p['candy']},{p['curiosity']}" for who in "xyz" for p in pulls]
    with pytest.raises(InputError, match=f"sorted by {by}"):
        read("\n".join(["participant,condition,machine,candy,curiosity", *rows]))


def test_missing_trials_are_noted(read):
    (cohort,) = read(SHUFFLED.replace("ORDER", "trial").replace(",10,", ",12,"))
    assert "gaps for 1 of 1 people" in cohort.notes[0]


def with_column(name, *cells):
    lines = SHUFFLED.replace("ORDER", "trial").splitlines()
    return "\n".join(f"{a},{b}" for a, b in zip(lines, (name, *(cells or "111")), strict=True))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (with_column("Groups"), "'groups' looks like 'group'"),
        (with_column("age_group"), "'age_group' looks like 'group'"),
        (with_column("isBetter"), "'isbetter' looks like 'better'"),
        (with_column("intervention"), "'intervention' looks like 'intervened'"),
        (with_column("predicton"), "'predicton' looks like 'prediction'"),
        (with_column("agent,group", *["a,b"] * 3), "both agent and group"),
        (with_column("better", "x", "", "x"), "line 3: better is empty"),
        (with_column("x") + "\np2,thief,,A,0,3,1", "line 5: trial is empty"),
        (with_column("x") + "\nP1,thief,11,A,0,3,1", "line 5: participant is 'P1', and 'p1'"),
        (with_column("x").replace("p1", "1.23E+17"), "line 2: participant is '1.23E"),
        (with_column("x").replace("p1", "NA"), "line 2: participant is 'NA'"),
        (with_column("x").replace("8,A", "8,NA"), "line 3: machine is 'NA'"),
        (
            "participant,session,condition,machine,candy,curiosity\n"
            + "".join(f"p1,{session},thief,A,0,3\n" for session in "1122"),
            "line 4: session changes",
        ),
        ("participant,condition,machine,candy,curiosity\np1,thief,A,0,", "has no rating"),
    ],
)
def test_a_candy_table_that_would_be_misread_is_refused(table, message, read):
    with pytest.raises(InputError, match=message):
        read(table)


# Items


@pytest.fixture
def published(monkeypatch):
    """Our own form standing in for the published one, which we may not ship."""
    form = sorted(own_form(), key=lambda item: instrument.PUBLISHED_KEY.index(item.subscale))
    prints = [instrument._fingerprint(item.text) for item in form]
    monkeypatch.setattr(instrument, "PUBLISHED_FINGERPRINTS", prints)
    return form


def test_23_items_under_other_headers_are_not_the_5dcr(save):
    rows = [f"Statement {'x' * n},Travel,no" for n in range(1, 24)]
    with pytest.raises(InputError, match=r"line 1: 'text,scale,key' is not an item.*subscale"):
        read_items(save("\n".join(["text,scale,key", *rows])))


def test_only_the_published_items_get_the_published_key(published, save, tmp_path):
    lines = [item.text for item in published]
    assert read_items(save("\n".join(lines[::-1]))) == published[::-1]
    quoted = "\n".join(f'{n},"{line}"' for n, line in enumerate(lines, 1))
    assert read_items(workbook(tmp_path / "pasted.xlsx", pasted=quoted)) == published
    for first in ("Items", "Ich mag Karten.", f"{lines[0]} не", lines[1].upper()):
        with pytest.raises(InputError, match=r"not an item of the published|there twice"):
            read_items(save("\n".join([first, *lines[1:]])))


def test_only_the_published_items_get_the_norms(published, save):
    rows = [f'"{text}",{subscale},{flag}' for text, subscale, flag in published]
    table = "\n".join(["item,subscale,reversed", *rows])
    assert Questionnaire(items=save(table), norms="5dcr").measures()[0].human
    with pytest.raises(ValueError, match=f"'{MAPS}' is not one of their JE items"):
        Questionnaire(items=save(table.replace(published[0].text, MAPS)), norms="5dcr")


def test_an_empty_reversed_is_no_only_where_no_row_says_no(save):
    assert [item.reversed for item in read_items(save(KEY.replace(",no", ",")))] == [False, True]
    with pytest.raises(InputError, match="line 4: reversed is empty"):
        read_items(save(KEY + "I fear trains.,Travel,"))


# Workbooks


def test_a_workbook_is_read_wherever_a_table_is(read, tmp_path):
    path = workbook(tmp_path / "a.xlsx", notes="Read me", data=QUALTRICS, key=f"Key\n\n{KEY}")
    (cohort,) = read(path, 5, path)
    assert column(cohort, "score") == SCORES
    assert cohort.notes[0] == "Of 3 sheets, only 'data' was read."
    path = workbook(tmp_path / "b.XLSX", data=long([5, 1], [4, 3]))
    assert column(read(path, 5)[0], "score") == SCORES
    path = workbook(tmp_path / "c.xlsx", data=SHUFFLED.replace("ORDER", "trial"))
    assert [pull["curiosity"] for pull in CandyMachine(replay=path).replayed.games[0]] == [1, 4, 3]


def test_a_formula_is_read_as_its_saved_result(read, tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=long([5, 1], ["=2+2", 3]))
    with pytest.raises(InputError, match="sheet 'data', row 4: a formula has no saved result"):
        read(path, 5)
    rewritten(path, b"</f><v />", b"</f><v>4.0</v>")
    assert column(read(path, 5)[0], "score") == SCORES


def test_an_id_that_is_stored_as_a_float_is_whole(read, tmp_path):
    path = workbook(tmp_path / "a.xlsx", data=long([1, 7]).replace("p0", "101"))
    assert read(rewritten(path, b">101<", b">101.0<"))[0].people[0].name == "101"


def test_a_sheet_that_understates_its_size_is_read_whole(read, tmp_path):
    path = rewritten(workbook(tmp_path / "a.xlsx", data=long([5, 1], [4, 3])), b"A1:E5", b"A1:E3")
    assert column(read(path, 5)[0], "score") == SCORES


def test_a_faulty_workbook_is_refused_with_its_cause(read, save, tmp_path):
    with pytest.raises(InputError, match="the sheets 'young' and 'old' both hold"):
        read(workbook(tmp_path / "a.xlsx", young=long([1, 7]), old=long([7, 1])))
    with pytest.raises(InputError, match="as a workbook"):
        read(save(long([1, 7]), "b.xlsx"))
    with pytest.raises(InputError, match=r"save the table as \.xlsx"):
        read(save("", "c.xls"))
    path = rewritten(workbook(tmp_path / "d.xlsx", key=KEY), b"</row>", b"</row>" + b" " * 400_000)
    assert path.stat().st_size < 10_000
    with pytest.raises(InputError, match="limit of 1 MB once unzipped"):
        read_items(path)


# Limits


@pytest.mark.parametrize(("what", "count"), [("trials", 4), ("people", 2), ("items", 2)])
@pytest.mark.parametrize(
    ("table", "key"), [(long([5, 1], [4, 3]), None), EXPORTS["REDCap"]], ids=["long", "wide"]
)
def test_a_limit_is_reached_and_not_passed(what, count, table, key, read, monkeypatch):
    monkeypatch.setitem(cohorts.LIMITS, what, count)
    assert column(read(table, 5, key)[0], "score") == SCORES
    monkeypatch.setitem(cohorts.LIMITS, what, count - 1)
    with pytest.raises(InputError, match=f"over the limit of {count - 1} {what}"):
        read(table, 5, key)


@pytest.mark.parametrize(("what", "limit"), [("trials", 3), ("people", 1), ("groups", 1)])
def test_a_limit_covers_all_the_files(what, limit, save, monkeypatch):
    monkeypatch.setitem(cohorts.LIMITS, what, limit)
    files = [save(long([1, 7]), name) for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match=f"b.csv: over the limit of {limit} {what}"):
        curiogym.import_people(*files, out="run")


def test_a_numeric_preview_is_left_out_whichever_columns_were_exported(tmp_path):
    (tmp_path / "key.csv").write_text("item,subscale,reversed\nI like maps.,Travel,no\n")
    (tmp_path / "export.csv").write_text(
        "Status,ResponseId,Q1\nResponse Type,Response ID,I like maps.\n1,R_0,1\n0,R_1,5\n0,R_2,4\n"
    )
    results = curiogym.import_people("export.csv", items="key.csv", points=5, out="run")
    assert set(results.summary["value"]) == {4.5}


def test_a_game_that_is_there_twice_is_refused(tmp_path):
    game = "".join(f"p,thief,{'AB'[n % 2]},{n % 3 % 2},{1 + n * n % 4}\n" for n in range(9))
    (tmp_path / "twice.csv").write_text(
        f"participant,condition,machine,candy,curiosity\n{game * 2}"
    )
    with pytest.raises(InputError, match="line 11: from here"):
        curiogym.import_people("twice.csv", out="run")
