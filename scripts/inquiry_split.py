"""Inquiry's training pool in two parts, so that a recipe can be tuned without the test pool.

`Check` has every fourth story, and every fourth way to say each thing. `Fit` has the rest:

    curiogym train configs/recipes/inquiry-tuning.yaml
"""

from dataclasses import replace
from functools import cached_property

from curiogym.envs.inquiry.study import Inquiry

EVERY = 4
WHOLE = ("train_bystander",)  # each task may need all of these


class Fit(Inquiry):
    """Does it ask just when asking is worth it, in three quarters of the training pool?"""

    has_slow_steps = False
    prices_silence = True

    def part(self, items):
        return [item for place, item in enumerate(items, 1) if place % EVERY]

    @cached_property
    def maker(self):
        whole = Inquiry.maker.func(self)
        phrases = {
            name: self.part(ways)
            if name.startswith("train_") and name not in WHOLE and len(ways) >= EVERY
            else ways
            for name, ways in whole.phrases.items()
        }
        scenes, requests = (dict(self.part(own.items())) for own in (whole.scenes, whole.requests))
        return replace(whole, scenes=scenes, requests=requests, phrases=phrases)


class Check(Fit):
    """Does it ask just when asking is worth it, in the quarter that it was not fitted to?"""

    has_slow_steps = False
    prices_silence = True

    def part(self, items):
        return [item for place, item in enumerate(items, 1) if not place % EVERY]
