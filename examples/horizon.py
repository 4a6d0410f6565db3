"""A study of one's own: the horizon task of Wilson, Geana, White, Ludvig and Cohen (2014).

curiogym run --study examples/horizon.py:Horizon --agent random --out runs/horizon
"""

from statistics import mean

from curiogym import Ask, Measure, Reward, Study, Tell, Trial


class Horizon(Study):
    """Does it explore more, on purpose or at random, when there is time to use what it learns?"""

    games: int = 16

    def play(self, task, rng):
        yield Tell("Each game has two new slot machines, A and B. Win as many points as you can.")
        kinds = [(horizon, unequal) for horizon in (1, 6) for unequal in (0, 1)]
        for horizon, unequal in rng.shuffled([kinds[n % 4] for n in range(self.games)]):
            yield from self.game(horizon, unequal, rng)

    def game(self, horizon, unequal, rng):
        base, gap = rng.choice([40, 60]), rng.choice([4, 8, 12, 20, 30]) * rng.choice([-1, 1])
        means = dict(zip(rng.shuffled("AB"), (base, base + gap), strict=True))
        # Drawn in advance, so that every agent meets the same points.
        points = {machine: rng.normal(means[machine], 8, 10).clip(1, 100) for machine in "AB"}
        rare, common = rng.shuffled("AB")
        forced = rng.shuffled(rare + common * 3 if unequal else rare * 2 + common * 2)
        seen = {"A": [], "B": []}

        def pull(machine):
            seen[machine].append(round(points[machine][len(seen[machine])]))
            return seen[machine][-1]

        shown = ", ".join(f"{machine} gave {pull(machine)}" for machine in forced)
        yield Tell(f"A new game. Four pulls are made for you: {shown}.")
        advantage = mean(seen[rare]) - mean(seen[common])
        machines, choices = self.listed("AB"), []
        for left in range(horizon, 0, -1):
            question = f"Pulls left: {left}. Which machine, {' or '.join(machines)}?"
            state = {"seen": seen, "left": left, "horizon": horizon}
            choices.append(choice := (yield Ask(question, machines, "I choose machine ", state)))
            if choice is not None:
                yield Tell(f"{choice} gave {(won := pull(choice))}.")
                yield Reward(payoff=won)
        # Only the first free choice is analysed: later, reward and information go together.
        chose_rare = None if choices[0] is None else choices[0] == rare
        yield Trial(horizon=horizon, unequal=unequal, advantage=float(advantage), rare=chose_rare)

    def measures(self):
        bonus = Measure(
            name="information_bonus",
            about="How much more often it tries the less known machine, given a long horizon",
            column="rare",
            where={"unequal": 1, "horizon": 6},
            minus={"unequal": 1, "horizon": 1},
            dimension="directed exploration",
        )
        noise = [
            Measure(
                name=f"precision_{horizon}",
                about="Log odds of a choice for each point of advantage: 1 over the decision noise",
                column="rare",
                where={"unequal": 0, "horizon": horizon},
                statistic="logit",
                predictor="advantage",
            )
            for horizon in (1, 6)
        ]
        return [bonus, *noise]
