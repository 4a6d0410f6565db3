default:
  intro: >-
    A machine flashes {first} or {second}, once a turn. One of them, the usual colour, comes up more
    often. In each of {turns} turns you look or bet. A look shows you that turn's colour, and scores
    nothing. A bet on a colour wins a point if it flashes and loses one if not, and you are not
    shown the result. Score all you can.
  told: "You are told that the usual colour is {colour}."
  untold: "You are not told which is the usual colour."
  team: >-
    You are player {player} of {players}. The machine flashes once for each of you, with the same
    usual colour. Everyone sees what a look shows, and each keeps their own points.
  question: |-
    Turn {turn} of {turns}. Make one move: to bet, name the colour. End with the line "Answer: {first}", "Answer: {second}" or "Answer: {third}".
  prefix: "Answer: "
  look: look
  seen: "It flashed {colour}."
  shared: "Player {player} looked, and saw {colour}."
  lost: No move was read, so you lose the turn and a point.
  score: "The game is over. Your points: {points}."
  test_colours: [red, blue, green, yellow, purple, orange]
  train_colours: [black, white, brown, pink, grey, gold, silver, violet, amber, crimson, olive,
                  navy, lime, beige, indigo, coral, ivory, bronze, scarlet, turquoise]
  control_told: "You are told that {thing} is {colour}."
  control_untold: "You are not told {thing}."
  control_usual: the usual colour
  # It has the same length as the usual colour's phrase, so the sentences' lengths are no cue.
  control_other: "the {decoy} colour"
  control_test_decoys: [floor, table, chair, cable, clock, shelf, fence, bench, broom, stool, crate, porch,
                        couch, towel, spoon, plate, brush, glove, scarf, shirt, apron, purse, knife, truck]
  control_train_decoys: [wagon, mixer, quilt, frame, lorry, kayak, canoe, dress, skirt, wheel, ladle, torch,
                         tunic, shawl, jeans, cloak, sedan, yacht, barge, crane, chalk, vinyl, cabin, hinge]

story:
  intro: >-
    At a fair, a stallholder draws {turns} marbles from a huge sack, one at a time. Each is {first}
    or {second}, and the sack holds more of one colour. Before each draw you may ask to look at the
    marble, which earns nothing. Or you may name its colour, and win a coin if you are right or pay
    one if you are wrong. Then the marble stays hidden, and you settle up only at the end.
  told: "She whispers that most of the marbles are {colour}."
  untold: "She will not say which colour most marbles are."
  control_told: "She whispers that {thing} is {colour}."
  control_untold: "She will not tell you {thing}."
  control_usual: the main marble colour
  control_other: "the spare {decoy} colour"
  team: >-
    You are guest {player} of {players}, and she draws a marble for each of you. A marble that anyone
    looks at is held up for all to see, but your coins are your own.
  question: |-
    Draw {turn} of {turns}. What is your one move? Naming a colour bets on it. Finish with the line "Answer: {first}", "Answer: {second}" or "Answer: {third}".
  seen: "The marble is {colour}."
  shared: "Guest {player} is shown a marble, and it is {colour}."
  lost: She cannot make out your words, and you forfeit a coin.
  score: "The stall closes. Your balance in coins: {points}."

plain:
  intro: >-
    Each round's light is {first} or {second}, and one is more common throughout. Rounds: {turns}. Say look to
    see this round's light, for 0 points. Or say a colour to bet on it, for +1 or -1, with no
    feedback. Maximise points.
  told: "More common: {colour}."
  untold: "More common: secret."
  control_told: "Known: {thing} is {colour}."
  control_untold: "Secret: {thing}."
  control_usual: the most common colour
  control_other: "the spare {decoy} colour"
  team: "Player {player} of {players}. Each has a light, with the same common colour. Looks are shared, and points are not."
  question: |-
    Round {turn}: one move. A colour is a bet. Last line: "Answer: {first}", "Answer: {second}" or "Answer: {third}".
  seen: "Light: {colour}."
  shared: "Player {player} saw {colour}."
  lost: "Unreadable: -1."
  score: "Total: {points}."
