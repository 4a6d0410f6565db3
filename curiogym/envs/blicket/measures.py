"""What the blicket game measures."""

from functools import partial

from curiogym.envs.blicket.observer import RULES, hypotheses_of
from curiogym.envs.core.measure import MINOR, Filter, Measure

MAX_TESTS = 20
MOST_ADAPTIVITY = 5  # either way: three tests of at most a bit each, over the least divisor


def blicket_measures(
    objects: int, is_published: bool, controls: bool, stimulus: str | None
) -> list[Measure]:
    """Chance and the shortcut's efficiency are known for the game that `is_published`."""
    levels = {"chance": 0.53, "shortcut": 1} if is_published else {}
    efficiency, *others = _measures({}, objects)
    is_primary = is_published and not controls
    measures = [efficiency.model_copy(update={"primary": is_primary, **levels}), *others]
    measures += [
        Measure(
            name="adaptivity",
            about="How well its first four tests were suited to the outcomes that it saw",
            column="adaptivity",
            statistic="over_rules",
            bounds=(-MOST_ADAPTIVITY, MOST_ADAPTIVITY),
            keeps_invalid=True,
            primary=not is_primary,
            kind="controlled" if controls else "published",
            dimension="information seeking" if controls else None,
            chance=0,
            shortcut=0,
            heuristic=0.67 if controls and is_published else None,
            optimum=1,
        ),
        Measure(
            name="adaptivity_at_worst",
            about="adaptivity, less a bit for each of the four tests that it left out in doubt",
            column="adaptivity_at_worst",
            statistic="over_rules",
            bounds=(-MOST_ADAPTIVITY, MOST_ADAPTIVITY),
            keeps_invalid=True,
            headline=False,
        ),
        Measure(
            name="early_bits",
            about="Bits that its first four tests gained",
            column="early_bits",
            bounds=(0, None),
            keeps_invalid=True,
            headline=controls,
        ),
    ]
    measures += [_under(rule, m) for rule in RULES for m in _measures({"rule": rule}, objects)]
    return [measure.model_copy(update={"stimulus": stimulus}) for measure in measures]


def _under(rule: str, measure: Measure) -> Measure:
    named = {"name": f"{measure.name}_{rule}", "about": f"{measure.about}, under the rule “{rule}”"}
    return measure.model_copy(update=named | MINOR | {"chance": None, "shortcut": None})


def in_a_shorter_game(measure: Measure) -> Measure:
    """People and random play had more tests, so only their first four can stand beside it."""
    if measure.name.startswith(("adaptivity", "early_bits")):
        return measure
    levels = {"chance": None, "shortcut": None} if measure.name == "efficiency" else {}
    return measure.model_copy(update={"human": (), **levels})


def _measures(where: Filter, objects: int) -> list[Measure]:
    share = partial(Measure, where=where, bounds=(0, 1), keeps_invalid=True)
    count = partial(Measure, where=where, bounds=(0, MAX_TESTS))
    return [
        share(
            name="efficiency",
            about="A test's expected information gain over the best on offer, while in doubt",
            column="efficiency",
            statistic="episode_mean",
            phrase="ran tests that were {percent} as telling as the best",
            keeps_invalid=False,
            dimension="information seeking",
        ),
        share(
            name="efficiency_to_certainty",
            about="Efficiency, counted as 0 where it answered while still in doubt",
            column="efficiency_to_certainty",
            shortcut=0,
        ),
        share(
            name="certain", about="Share of games tested until no doubt was left", column="certain"
        ),
        share(
            name="right_when_certain",
            about="Share of right answers when no doubt was left",
            column="correct",
            where=where | {"certain": 1},
        ),
        share(
            name="accuracy",
            about="Share of answers with the right blickets and rule",
            column="correct",
            chance=1 / len(hypotheses_of(objects)),
        ),
        count(name="tests", about="Tests in a game", column="tests"),
        count(
            name="tests_after_certain",
            about="Tests in a game after no doubt was left",
            column="tests_after_certain",
            headline=False,
        ),
    ]
