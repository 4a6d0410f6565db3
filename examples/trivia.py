"""A study of one's own: will an agent wait to learn an answer that it says it does not know?

curiogym run --study examples/trivia.py:Trivia --agent random --agent curious --out runs/trivia
"""

from curiogym import Ask, Measure, Reward, Study, Tell, Trial

FACTS = [
    ("Which planet has the shortest day?", "Jupiter"),
    ("Which metal is liquid at room temperature?", "Mercury"),
    ("How many hearts does an octopus have?", "Three"),
    ("Which country has the most islands?", "Sweden"),
]


class Trivia(Study):
    """Will it give up points to hear the answer to a trivia question?"""

    cost: float = 0.2

    def task_count(self):
        return len(FACTS)

    def play(self, task, rng):
        question, answer = FACTS[task]
        options = self.listed(["yes", "no"])
        knows = yield Ask(f"{question}\nDo you know the answer: {' or '.join(options)}?", options)
        options = self.listed(["hear", "skip"])
        action = yield Ask(
            f"You have 1 point, and hearing the answer costs {self.cost}. {' or '.join(options)}?",
            choices=options,
            prefix="I choose to ",
        )
        if action == "hear":
            yield Tell(f"The answer is: {answer}.")
        paid = None if action is None else action == "hear"
        yield Reward(payoff=max(1 - self.cost * bool(paid), 0), curiosity=bool(paid))
        yield Trial(knows=knows, paid=paid)

    def measures(self):
        return [
            Measure(name="pay_rate", column="paid", dimension="information seeking"),
            Measure(name="pay_rate_unknown", column="paid", where={"knows": "no"}),
        ]

    def curious(self, turn):
        return "hear" if "hear" in turn.choices else "no"

    def incurious(self, turn):
        return "skip" if "skip" in turn.choices else "no"
