"""How our questionnaire form agrees with the published items, across personas.

    python scripts/compare_forms.py runs/forms

It reads a run of configs/results/forms.yaml. A rating is the expected one under the model's label
probabilities, so there is no sampling noise.
"""

import sys

import pandas as pd

import curiogym


def expected_ratings(folder):
    results = curiogym.load(folder)
    trials = results.trials["questionnaire"]

    def expected(episode):
        chances = results.episode(episode)["turns"][0]["label_probabilities"]
        return sum(int(label) * p for label, p in chances.items()) / sum(chances.values())

    rating = trials["episode"].map(expected)
    keyed = rating.where(trials["reversed"] == 0, 8 - rating)
    return trials.assign(
        keyed=keyed, form=trials["items"].isna().map({True: "ours", False: "5dcr"})
    )


def main(folder):
    table = expected_ratings(folder)
    means = table.pivot_table("keyed", ["subscale", "persona"], "form")
    by_subscale = means.groupby("subscale").apply(
        lambda each: pd.Series(
            {
                "r": each["ours"].corr(each["5dcr"]),
                "ours minus 5dcr": (each["ours"] - each["5dcr"]).mean(),
                "range of 5dcr": each["5dcr"].max() - each["5dcr"].min(),
            }
        )
    )
    print(by_subscale.round(2), end="\n\n")
    ours = table[table["form"] == "ours"].join(means["5dcr"], on=["subscale", "persona"])
    by_item = ours.groupby(["subscale", "item"]).apply(
        lambda each: pd.Series(
            {"r": each["keyed"].corr(each["5dcr"]), "offset": (each["keyed"] - each["5dcr"]).mean()}
        )
    )
    print(by_item.round(2))


if __name__ == "__main__":
    main(sys.argv[1])
