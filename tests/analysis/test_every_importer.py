"""What holds for every kind of people's table: the checks, the limits, the ids and the names."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx
from support import play, value

import curiogym
from curiogym import InputError
from curiogym.analysis.load.people.importing import read_cohorts, write_cohorts
from curiogym.analysis.load.people.published import human_scores
from curiogym.envs.core import cohorts
from curiogym.envs.core.registry import make_study
from curiogym.files import FileTable

IDS = ["Ann Lee", "bo@example.org", "5f8a1c2e9b7d4a0012c3e4f5", "+44 7700 900123", "jd1987"]


def pond(*counts):
    kinds = ["FishSmall", "FishBig", "CanSmall", "CanBig", "Seaweed"]
    return json.dumps(dict(zip(kinds, counts, strict=True)))


def tables(kind, ids="abcde"):
    """The tables of one import, with each person's id first. Its first has two rows each."""

    def two_each(who, **columns):
        return pd.DataFrame({who: [name for name in ids for _ in range(2)]}).assign(
            **{name: cells * len(ids) for name, cells in columns.items()}
        )

    if kind == "candy":
        pulls = two_each("participant", machine=["A", "B"], candy=[0, 1], curiosity=[4, 1])
        return [pulls.assign(condition="thief")]
    if kind == "questionnaire":
        answers = two_each("participant", item=[1, 2], answer=[1, 7])
        return [answers.assign(subscale="JE", reversed="no")]
    if kind == "submarine":
        return [two_each("participant", level=[2, 5])]
    if kind == "fishing":
        looks = two_each("subject_ID", info_choice=[1, 1], agency_probR=[50, 100])
        looks = looks.assign(age_in_years=30, condition="trial", catch_trials_score=100)
        ponds = {"items_countL": pond(3, 0, 3, 0, 0), "items_countR": pond(1, 0, 1, 0, 4)}
        return [looks.assign(agency_probL=0, **ponds)]
    if kind == "observe-or-bet":
        return [two_each("person", game=[1, 2], lights=["a" * 50] * 2, actions=["oa" * 25] * 2)]
    tests = two_each("person", test_index=[1, 2], objects_on_machine=["[0]", "[2]"])
    answers = pd.DataFrame({"person": list(ids), "true_rule": "any", "chosen_rule": "any"})
    answers = answers.assign(true_blicket_objects="[0, 1]", chosen_objects="[0, 1]")
    return [tests.assign(machine_lit=[1, 0] * len(ids)), answers]


KINDS = ["candy", "questionnaire", "submarine", "fishing", "observe-or-bet", "blicket"]
REPLAYS = {"candy": "candy-machine", "fishing": "fishing", "observe-or-bet": "observe-or-bet"}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(frames, name="table"):
    paths = [Path(f"{name}{number or ''}.csv") for number in range(len(frames))]
    for frame, path in zip(frames, paths, strict=True):
        frame.to_csv(path, index=False)
    return paths


def read(kind, frames, name="table"):
    study = make_study(kind, {}) if kind == "submarine" else None
    return read_cohorts(saved(frames, name), study, {})


def names(found):
    return list(dict.fromkeys(person.name for _, cohort in found for person in cohort.people))


def ids_in(folder):
    kept = b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())
    assert kept
    return [name for name in IDS if name.encode() in kept]


# The checks


@pytest.mark.parametrize("kind", KINDS)
def test_a_near_miss_for_group_is_refused(kind):
    *rest, last = tables(kind)
    name = "cohort" if kind == "fishing" else "age_group"
    with pytest.raises(InputError, match=f"'{name}' looks like 'group'"):
        read(kind, [*rest, last.assign(**{name: "young"})])


@pytest.mark.parametrize("kind", KINDS)
def test_a_table_that_was_pasted_twice_is_refused(kind):
    first, *rest = tables(kind)
    with pytest.raises(InputError, match="line 12: from here on"):
        read(kind, [pd.concat([first, first]), *rest])


@pytest.mark.parametrize("kind", KINDS)
def test_one_prolific_id_is_never_two_people(kind):
    first, *rest = tables(kind)
    own = first.assign(PROLIFIC_PID="5f00" + first.iloc[:, 0])
    assert names(read(kind, [own, *rest])) == list("abcde")
    with pytest.raises(InputError, match="line 10: '5f00a' also answered"):
        read(kind, [own.replace("5f00e", "5f00a"), *rest])


@pytest.mark.parametrize("kind", KINDS)
def test_reading_stops_at_the_row_that_passes_the_limit(kind, monkeypatch):
    monkeypatch.setitem(cohorts.LIMITS, "trials", 150 if kind == "observe-or-bet" else 3)
    rows, reached = FileTable.rows, []
    monkeypatch.setattr(
        FileTable, "rows", lambda *given: (reached.append(r) or r for r in rows(*given))
    )
    with pytest.raises(InputError, match=r"over the limit of \d+ trials"):
        read(kind, tables(kind))
    assert len(reached) == 4


@pytest.mark.parametrize(("kind", "limit"), [("fishing", 15), ("observe-or-bet", 750)])
def test_no_file_is_read_after_the_one_that_passes_the_limit(kind, limit, monkeypatch):
    monkeypatch.setitem(cohorts.LIMITS, "trials", limit)
    paths = saved([tables(kind, ids)[0] for ids in ("abcde", "fghij", "klmno")])
    with pytest.raises(InputError, match=r"table1\.csv: over the limit"):
        read_cohorts(paths, None, {})


def test_fishing_takes_the_age_groups_that_the_authors_files_have():
    (looks,) = tables("fishing")
    ((_, cohort),) = read("fishing", [looks.assign(age_group="Adults", age_group_coded=4)])
    assert (cohort.name, len(cohort.people)) == ("adults", 5)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("cond", [1, 2]), ("world", ["Static", "Changing"]), ("group", ["dynamic", "static"])],
)
def test_changing_games_are_left_out_or_their_column_is_named(name, cells):
    (games,) = tables("observe-or-bet")
    with pytest.raises(InputError, match=f"'{name}' looks like 'condition'"):
        read("observe-or-bet", [games.assign(**{name: cells * 5})])
    ((_, cohort),) = read("observe-or-bet", [games.assign(condition=["static", "changing"] * 5)])
    assert len(cohort.people) == 5 and "Left out 5 games" in cohort.notes[0]


@pytest.mark.parametrize(
    ("kept", "lacking"),
    [(slice(6), "1 of 'd'"), (slice(1, None, 2), "1 of 'a'"), (slice(1, None), "1 of 'a'")],
)
def test_blickets_tests_must_all_be_there(kept, lacking):
    tests, answers = tables("blicket")
    with pytest.raises(InputError, match=f"the tests lack test {lacking}"):
        read("blicket", [tests[kept], answers])


def test_blickets_tests_count_from_0_or_1_or_else_are_counted():
    tests, answers = tables("blicket")
    counted = answers.assign(num_tests_before_qa=2)
    for index, people in (([1, 2] * 5, answers), ([0, 1] * 5, answers), (range(10), counted)):
        ((_, cohort),) = read("blicket", [tests.assign(test_index=index), people])
        assert [len(person.trials) for person in cohort.people] == [3] * 5
    with pytest.raises(InputError, match=r"it has groups that table1\.csv lacks"):
        read("blicket", [tests.assign(group=["young"] * 4 + ["old"] * 6), answers])


# Ids


@pytest.mark.parametrize("kind", KINDS)
def test_an_import_keeps_serial_numbers_and_no_other_id(kind):
    for serials in (["7", "8"], ["7.0", "8.0"], ["c01", "t01"], ["sub-01", "sub-02"]):
        assert names(read(kind, tables(kind, serials))) == serials
    for other in IDS:
        assert sorted(names(read(kind, tables(kind, [other, "p2"])))) == ["1", "2"]
    write_cohorts(read(kind, tables(kind, IDS)), Path("run"))
    assert not ids_in("run")


@pytest.mark.parametrize("kind", REPLAYS)
def test_replay_keeps_no_id(kind):
    (path,) = saved(tables(kind, IDS))
    (trials,) = play(Path("run"), {REPLAYS[kind]: {"replay": path}}, "curious").trials.values()
    assert not ids_in("run")
    assert kind == "observe-or-bet" or trials["person"].nunique() == len(IDS)


# Names


def test_the_users_adults_stand_beside_the_published_ones():
    curiogym.import_people(*saved(tables("fishing")), out="people")
    play(Path("agent"), "fishing", "random")
    results = curiogym.report("agent", "people", out="both")
    (row,) = results.card.rows
    shown = {name: score.value for name, score in row.people.items() if "adults" in name}
    assert shown == approx({"adults": 1, "adults (published)": 0.478}, abs=1e-3)
    for file in ("tables/fishing-measures.csv", "figures/fishing-selectivity.svg"):
        assert "adults (published)" in Path("both", file).read_text()


@pytest.mark.parametrize(
    ("kind", "measure", "name"),
    [
        ("candy", "possibility_gap", "adults"),
        ("observe-or-bet", "points", "adults, first game"),
        ("blicket", "efficiency", "adults"),
    ],
)
def test_people_are_published_by_their_scores_and_not_by_their_name(kind, measure, name):
    found = read(kind, tables(kind))[:1]
    found[0][1].name, found[0][1].published = name, True  # as in the authors' layout
    write_cohorts(found, Path("run"))
    shown = human_scores(measure, curiogym.load("run").groups)
    assert f"{name} (published)" in shown and name not in shown


def test_the_published_people_are_shown_once_whatever_their_ids(shared_data):
    files = [shared_data / "fishing" / f"data_experiment_{number}.csv" for number in (6, 7)]
    looks = pd.concat(pd.read_csv(file, dtype=str) for file in files)
    write_cohorts(
        read("fishing", [looks.assign(subject_ID="362" + looks["subject_ID"])]), Path("r")
    )
    results = curiogym.load("r")
    assert value(results, "selectivity", "adults") == approx(0.478, abs=1e-3)
    assert not [name for name in human_scores("selectivity", results.groups) if "adults" in name]
