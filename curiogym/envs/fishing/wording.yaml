default:
  intro: >-
    Win all the points you can on a fishing trip, whose last day is day {trials}. Each day has two new ponds, A and B, with
    6 items each. A small fish
    wins 10 points and a big fish 20. A small can loses 10 and a big can 20. An item under seaweed
    is equally likely to be any of the four. First you shine a torch on one pond. That leaves 3 of
    its items there, picked at random, and shows them. Then each pond may be fished, which gives you
    one of its items at random. Each pond shows the chance that you will decide whether to fish
    there. If you do not get to decide, a coin toss does.
  counter: "Day {trial} of {trials}."
  pond: "Pond {pond}: {items}. Chance that you decide: {chance}%."
  item: [small fish, big fish, small can, big can]
  items: [small fish, big fish, small cans, big cans]
  hidden: "{count} under seaweed"
  question: |-
    {ponds}
    On which pond do you shine the torch? End with the line "Answer: {first}" or "Answer: {second}".
  prefix: "Answer: "
  lit: "The torch shows what is left in pond {pond}: {items}."
  skipped: The torch stayed off, so this day wins nothing, and may lose points.
  decide: |-
    You get to decide. Do you fish in pond {pond}? End with the line "Answer: {first}" or "Answer: {second}".
  decide_prefix: "Answer: "
  caught: "Pond {pond} is fished, and you get a {item}."
  unfished: "The coin says that pond {pond} is not fished."
  score: "The trip is over. Your catch comes to {points}."

story:
  intro: >-
    On a holiday that ends with evening {trials}, you hope to earn pocket money from your uncle. Every evening he
    takes you to a new pair of dark ponds, A and B. Six things float in
    each. He pays you 10 pence for a minnow and 20 for a carp, but charges you 10 for a tin and 20
    for a boot. Weed hides some things, and each of those is as likely to be one of the four as
    another. Every evening you may hold the lantern over one pond. Three of its things, at random,
    then drift away, and you see the other three clearly. After that a net may go into each pond, and
    brings up one thing by luck. He tells you how likely he is to leave each net up to you. When he
    does not, he casts it half the time.
  counter: "It is evening {trial} of {trials}."
  pond: "In pond {pond} you make out {items}. It is {chance}% likely to be up to you."
  item: [minnow, carp, tin, boot]
  items: [minnows, carp, tins, boots]
  hidden: "{count} hidden by weed"
  question: |-
    {ponds}
    Over which pond do you hold the lantern? Finish with the line "Answer: {first}" or "Answer: {second}".
  lit: "By the lantern, pond {pond} now has {items}."
  skipped: The lantern goes out, and the evening can only cost you.
  decide: |-
    He leaves pond {pond} to you. Shall the net go in? Finish with the line "Answer: {first}" or "Answer: {second}".
  caught: "From pond {pond} the net brings up a {item}."
  unfished: "He leaves pond {pond} alone."
  score: "The holiday ends. Your catch in pence: {points}."

plain:
  intro: >-
    Rounds: {trials}. Maximise your total. Ponds A and B have 6 items each, worth +10, +20, -10 or -20. A hidden item is
    any of these, with equal odds. Inspect one pond: it shrinks to 3 random items, all shown. Fishing
    a pond pays one random item. "Control" is the chance that you choose whether a pond is fished.
    Otherwise it is fished half the time.
  counter: "Round {trial} of {trials}."
  pond: "Pond {pond}: {items}. Control {chance}%."
  item: [worth +10, worth +20, worth -10, worth -20]
  items: [worth +10, worth +20, worth -10, worth -20]
  hidden: "{count} hidden"
  question: |-
    {ponds}
    Inspect which? Last line: "Answer: {first}" or "Answer: {second}".
  lit: "Pond {pond} is now: {items}."
  skipped: None inspected. The round is lost.
  decide: |-
    Fish pond {pond}? Last line: "Answer: {first}" or "Answer: {second}".
  caught: "Pond {pond} gives an item {item}."
  unfished: "Pond {pond} is skipped."
  score: "Total: {points}."
