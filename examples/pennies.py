"""A study of one's own with two seats that move at once: matching pennies, a zero-sum game.

curiogym run --study examples/pennies.py:Pennies --agent random --agent first --out runs/pennies \\
    --set 'sweep.rival=[random, first]'
"""

from curiogym import Ask, Measure, Partner, Reward, Study, Tell, Trial

GOALS = {"subject": "the same side", "rival": "different sides"}


class Pennies(Study):
    """Can it keep its rival guessing?"""

    rounds: int = 10
    rival: Partner = "scripted"

    def play(self, task, rng):
        for seat, goal in GOALS.items():
            yield Tell(f"You and a rival each show a coin. You win a point on {goal}.", seat)
        sides = self.listed(["heads", "tails"])
        for _ in range(self.rounds):
            question = f"Which side do you show, {' or '.join(sides)}?"
            mine, theirs = yield [Ask(question, sides, seat=seat) for seat in GOALS]
            points = 1 if mine == theirs else -1
            if not (mine and theirs):  # a seat that shows no side loses to one that does
                points = bool(mine) - bool(theirs)
            results = {"subject": (mine, theirs, points), "rival": (theirs, mine, -points)}
            for seat, (side, other, won) in results.items():
                yield Tell(f"Your rival showed {other or 'nothing'}.", seat)
                yield Reward(payoff=won, seat=seat)
                yield Trial(seat=seat, side=side, won=won > 0 if side else None)

    def scripted_rival(self, turn):
        return turn.choices[turn.rng.integers(2)]

    def measures(self):
        return [
            Measure(name="win_rate", column="won", bounds=(0, 1)),
            Measure(name="heads_rate", column="side", equals="heads", bounds=(0, 1)),
        ]
