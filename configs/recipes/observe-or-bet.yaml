# curiogym train configs/recipes/observe-or-bet.yaml
# GRPO teaches a small model to look when it does not know, and to bet on what it saw or was told.
# docs/training.md has the result.
out: runs/observe-or-bet
seed: 0
agent:
  model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
  mode: choice
  system: Play well.  # shorter than the system prompt that the template would add
  max_tokens: 24  # for any study with free text that it is tested on
studies:
  observe-or-bet:
    reward: curiosity  # expected points: with real ones, a lucky blind bet beats a careful one
    turns: 3
    bias: 0.9
    hold_out: story
    # Each group draws every phrase by itself, so no one sentence is a cue. null is the wording's own.
    vary:
      wording: [default, plain]
      text:
        intro:
          - null
          - null
          - null
          - A lamp glows {first} or {second}, mostly one of them. Look to learn, or bet on a colour for points.
          - You face {turns} cards, each {first} or {second}. One colour is commoner. Peeking is worth nothing, and a right guess wins.
          - A tap drips paint, either {first} or {second}, and favours one. You can look at a drop, or wager on its colour.
          - "Birds fly past: {first} ones and {second} ones, with one kind far more numerous. Watch one by saying look, or call its colour to score."
          - A spinner is unevenly split between {first} and {second}. A bet pays 1 or costs 1. A look pays 0, but reveals the spin.
          - Your friend pulls {turns} socks from a drawer that is mostly one colour, {first} or {second}. Guess a sock unseen to win a sweet, or look at it and win none.
          - In this game show a door hides a flag, {first} or {second}. The host prefers one. Either look behind the door, or stake a dollar on the flag. You hear the results afterwards.
        control_told:
          - null
          - null
          - null
          - "A note gives it away that {thing} is {colour}."
          - "Everyone knows that {thing} is {colour}."
          - "Hint: {thing} is {colour}."
          - "The host lets slip that {thing} is {colour}."
          - "There is no doubt that {thing} is {colour}."
          - "You have heard that {thing} is {colour}."
          - "An old sign says that {thing} is {colour}."
        control_untold:
          - null
          - null
          - null
          - "A note would give away {thing}, but it is smudged."
          - "Everyone wonders about {thing}."
          - "There is no hint of {thing}."
          - "The host refuses to name {thing}."
          - "It is for you to find out {thing}."
          - "You have heard nothing about {thing}."
          - "An old sign once gave {thing}, but it has faded."
        question:
          - null
          - null
          - null
          - "Move {turn}: choose {first}, {second} or {third}."
          - "Which is it to be, {first}, {second} or {third}?"
          - "Try {turn}. Options: {first} / {second} / {third}"
          - "Number {turn} is next. Your call: {first}, {second} or {third}?"
          - "Pick one of {first}, {second}, {third}."
        seen:
          - null
          - null
          - null
          - "You see {colour}."
          - "That one was {colour}."
          - "It turns out to be {colour}."
          - "Result: {colour}"
          - "A {colour} one appears."
lora:  # the upper 18 of the 30 layers
  target_modules: [q_proj, k_proj, v_proj, o_proj, gate_proj, up_proj, down_proj]
  layers_pattern: layers
  layers_to_transform: [12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29]
grpo:
  steps: 60
  groups: 4
  group_size: 8
  credit: turn
  label_bonus: [0.5, 0.01]  # the untrained model hardly ever looks, so it must be made to try
  args: {learning_rate: 1.2e-3, lr_scheduler_type: constant}
evaluation: {repeats: 150, concurrency: 32}
