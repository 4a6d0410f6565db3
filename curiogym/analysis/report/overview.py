"""The report's opening: what each agent says of itself, beside what it does."""

from collections.abc import Sequence

from curiogym.analysis.formats import counted, number, percent
from curiogym.analysis.groups import Group
from curiogym.analysis.paired import compare, contenders
from curiogym.analysis.report.blocks import Figure, Part, Section
from curiogym.analysis.report.figures import interval_plot, note_panel
from curiogym.analysis.report.points import Colours, measure_points
from curiogym.analysis.report.svg import Drawing
from curiogym.envs.core.measure import Measure

MAX_DESCRIBED = 3
MAX_SHOWN = 10


def overview_section(groups: Sequence[Group], colours: Colours) -> Section:
    chosen = contenders(groups)
    labels = list(dict.fromkeys(group.label for group in chosen))
    text = [
        paragraph
        for label in labels[:MAX_DESCRIBED]
        for paragraph in _describe(label, [g for g in chosen if g.label == label], groups)
    ]
    if len(labels) > MAX_DESCRIBED:
        text.append(f"The sections below have all {len(labels)} agents and conditions.")
    shown = [g for g in groups if g in set(chosen) or g.agent_spec.model == "random"]
    figures = []
    named = (measure.dimension for group in groups for measure in group.measures.values())
    if dimensions := list(dict.fromkeys(filter(None, named))):
        panels = [panel for dimension in dimensions for panel in _panels(dimension, shown, colours)]
        caption = "For each kind of curiosity: self-report, and the game that tests it."
        figures = [Figure("overview", "What it says, and what it does", panels, caption)]
    return Section("overview", "In brief", "", [Part(text=text, figures=figures)])


def _panels(dimension: str, groups: Sequence[Group], colours: Colours) -> list[Drawing]:
    panels = []
    for verb, says in (("says", True), ("does", False)):
        title = f"{dimension.capitalize()}: {verb}"
        found = [
            (group, measure)
            for group in groups
            for measure in group.measures.values()
            if measure.dimension == dimension and group.study_spec.is_self_report == says
        ]
        if not found:
            panels.append(note_panel(title, "No study in this run measures it."))
            continue
        study, measure = found[0][0].study, found[0][1]
        own = [group for group in groups if group.study == study]
        points = measure_points(measure.name, own, colours, MAX_SHOWN)
        about = f"{study}: {measure.about or measure.name}"
        panels.append(interval_plot(title, points, measure.range, about))
    return panels


def _describe(label: str, own: Sequence[Group], groups: Sequence[Group]) -> list[str]:
    """Paragraphs that state the scores, and compare them only with chance, where that was run."""
    says: list[str] = []
    does: list[str] = []
    unlike: list[str] = []
    unsure: list[str] = []
    for group in own:
        chance = next((g for g in groups if _is_chance_for(g, group)), None)
        for name, measure in group.measures.items():
            value = group.scores[name].estimate.value
            if value is None or not (measure.dimension or measure.phrase):
                continue
            (says if group.study_spec.is_self_report else does).append(_phrase(measure, value))
            if chance and not group.study_spec.is_self_report and measure.bounds != (0, None):
                gap = compare(group, chance, measure)
                if gap.low is not None and gap.high is not None:
                    (unsure if gap.low <= 0 <= gap.high else unlike).append(group.study)
    trials, failed = sum(len(group.trials) for group in own), sum(group.failed for group in own)
    failures = f" {counted(failed, 'episode')} failed, and no score has them." if failed else ""
    if not trials:
        return [f"{label} has finished no episode.{failures}"]
    lost = sum(
        int((group.trials["invalid"] | group.trials["truncated"]).sum())
        for group in own
        if len(group.trials)
    )
    sentences = [
        does and f"In the games, {label} {_listed(does)}.",
        unlike and f"That differs from random play in {_listed(unlike)}.",
        unsure and f"It cannot be told from random play in {_listed(unsure)}.",
        not (says or does) and f"The scores of {label} are below.",
        (lost or own[0].kind != "people")
        and f"{percent(lost / trials)} of trials had an answer that was unreadable or cut off.",
        failures.strip(),
    ]
    opening = [f"{label} gave self-ratings of {_listed(says)}."] if says else []
    return [
        *opening,
        *filter(None, [" ".join(str(sentence) for sentence in sentences if sentence)]),
    ]


def _is_chance_for(other: Group, group: Group) -> bool:
    is_random = other.agent_spec.model == "random"
    return is_random and other is not group and other.study_spec == group.study_spec


def _phrase(measure: Measure, value: float) -> str:
    phrase = measure.phrase or f"scored {{value}} on {measure.name}"
    return phrase.replace("{value}", number(value, 1 if measure.phrase else 2)).replace(
        "{percent}", percent(value)
    )


def _listed(items: Sequence[str]) -> str:
    items = list(dict.fromkeys(items))
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
