"""Users' studies that several tests share."""

from typing import Literal

from curiogym import Ask, Measure, Reward, Study, Tell, Trial


def weigh(coins: list[Literal[1, 2, 3]]):
    """Weigh some coins together."""


def accuse(coin: Literal[1, 2, 3]):
    """Name the light coin."""


class Scales(Study):
    """Coin 2 is light."""

    def play(self, task, rng):
        call, weighings = (yield Ask("Which coin is light?", tools=[weigh, accuse])), 0
        while call and call.name == "weigh":
            coins, weighings = call.arguments["coins"], weighings + 1
            yield Tell(f"They weigh {10 * len(coins) - (2 in coins)} g.")
            yield Reward(payoff=-1)
            call = yield Ask("What next?", tools=[weigh, accuse])
        right = call and call.arguments["coin"] == 2
        yield Reward(payoff=5 * bool(right))
        yield Trial(right=right, weighings=weighings)

    def measures(self):
        return [Measure(name="accuracy", column="right")]
