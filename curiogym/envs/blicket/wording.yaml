default:
  intro: >-
    Here are a machine and {count} objects: {objects}. One or more of them are blickets. The machine
    follows one of two rules. {rules} Find out which objects are blickets, and which rule holds. You
    may run up to {tests} tests, one in each reply. I will tell you the result of each. When you are
    ready, you give one answer. A right answer wins a point. {cost}
  rule_all: Under "all", it lights only when every blicket is on it.
  rule_any: Under "any", it lights when at least one blicket is on it.
  cost: "Each test costs {cost} points."
  test_tool: Put just these objects on the machine. Then stop, and wait to hear if it lights.
  answer_tool: Name the blickets and the rule. This ends the game.
  next: "Tests left: {tests}. What do you do?"
  last: You have no tests left. Give your answer.
  lit: The machine lights up.
  dark: The machine stays dark.
  right: That is right. The game is over.
  wrong: That is not the answer. The game is over.
  test_objects: [cube, ball, cone, ring, star, disc]
  train_objects: [key, cup, bell, coin, shell, spoon, nail, cork, comb, bead, leaf, pebble]

story:
  intro: >-
    In an old workshop you find a music box, and beside it these things: {objects}. A note says that
    at least one of them is a blicket, and that the box was built in one of two ways. {rules} There
    is time to try it {tests} times before the owner is back. She will give you a gold piece if you
    can tell her both the blickets and the way. {cost}
  rule_all: A box built the "all" way plays only if no blicket is missing from its lid.
  rule_any: A box built the "any" way plays if even one blicket lies on its lid.
  cost: "She keeps {cost} of a gold piece for each try."
  test_tool: Clear the lid, and lay these things on it. Then stop, and wait to hear if it plays.
  answer_tool: Tell the owner the blickets and the way. You get no second chance.
  next: "Tries that you still have time for: {tests}. What now?"
  last: The owner is back, and waits for your answer.
  lit: The box plays a tune.
  dark: The box is silent.

plain:
  intro: >-
    Objects: {objects}. At least one is a blicket. The detector has one unknown rule. {rules}
    Identify the blickets and the rule in at most {tests} tests. Right answer: 1 point. {cost}
  rule_all: '"all": on if every blicket is present.'
  rule_any: '"any": on if some blicket is present.'
  cost: "Cost of a test: {cost}."
  test_tool: Test exactly these objects, then wait for the result.
  answer_tool: Final answer.
  next: "{tests} left."
  last: No tests left. Answer.
  lit: "Detector: on."
  dark: "Detector: off."
