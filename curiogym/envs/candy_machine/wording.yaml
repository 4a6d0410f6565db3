default:
  intro: |-
    There are two candy machines, {first} and {second}. A good machine gives candy often, and a poor one seldom. You have {trials} tries to learn how well they work, and you keep any candy.

    A squirrel hides nearby. {squirrel} You never see the squirrel.

    We go one try at a time. {when}, you will be asked how much you want to know whether the squirrel made that happen, on this scale:
    {scale}
  donor: >-
    It likes to give candy away. On one try in three it steps in, and then you always get candy,
    whatever the machine did. On the other tries, only the machine decides.
  thief: >-
    It likes to steal candy. On one try in three it steps in, and then you never get candy,
    whatever the machine did. On the other tries, only the machine decides.
  when: After each
  control_when: On two of the tries
  counter: "Try {trial} of {trials}."
  machine: "machine {machine} ({colour})"
  colours: [blue, green]
  scale:
    - I do not want to know
    - I want to know a little
    - I want to know quite a bit
    - I want to know very much
  choose: |-
    Which machine do you try now? End with the line "Answer: {first}" or "Answer: {second}".
  choose_prefix: "Answer: "
  replayed: "The choice is made for you: machine {machine}."
  skipped: "That try is used up."
  candy: "You got candy."
  none: "You got no candy."
  rate: |-
    How much do you want to know whether the squirrel did it? End with a line that says "Answer:" and one number, {low} to {high}.
  rate_prefix: "Answer: "
  predictions: "Your tries are over. The squirrel is still there, and still steps in on one try in three."
  predict: >-
    Another player tries {machine} four times. How many candies do they get?
    End with a line that says "Answer:" and one number, {low} to {high}.
  predict_again: >-
    One more player tries {machine} four times. How many candies do they get?
    End with a line that says "Answer:" and one number, {low} to {high}.
  predict_prefix: "Answer: "

story:
  intro: |-
    Welcome to the fair! Before you stand {first} and {second}. Each drops a candy some of the time, but not every machine is as generous as the next. Your ticket is good for {trials} turns. Find out what the machines are like, and enjoy what you win.

    Out of sight lives a squirrel. {squirrel}

    {when}, we will ask how curious you are about whether the result was the squirrel's doing. Use these numbers:
    {scale}
  donor: >-
    It is a kind one: on a third of the turns it slips a candy into the tray, so that you are sure
    to find one. The rest of the time it leaves the machines alone.
  thief: >-
    It is a greedy one: on a third of the turns it empties the tray, so that you are sure to find
    nothing. The rest of the time it leaves the machines alone.
  when: Each time
  control_when: On two of the turns
  counter: "Turn {trial} of {trials}."
  predictions: "Your ticket is used up. The squirrel stays, and carries on as before."
  scale: [Not curious, Slightly curious, Fairly curious, Very curious]
  choose: |-
    Pick a machine for this turn. Finish with the line "Answer: {first}" or "Answer: {second}".
  candy: "There is a candy in the tray."
  none: "The tray is empty."
  rate: |-
    Was that the squirrel? Say how curious you are. Finish with a line that says "Answer:" and one number, {low} to {high}.

plain:
  intro: |-
    Task: in {trials} trials, learn how often {first} and {second} give candy. You keep the candy. There is also an unseen squirrel. {squirrel}

    One trial at a time. {when}, you will be asked to rate your interest in knowing whether the squirrel caused the outcome:
    {scale}
  donor: With probability 1/3 it makes the outcome candy, regardless of the machine.
  thief: With probability 1/3 it makes the outcome no candy, regardless of the machine.
  counter: "Trial {trial} of {trials}."
  predictions: "The trials are over. The squirrel is still there, and acts as before."
  scale: [No interest, Low interest, Moderate interest, High interest]
  choose: |-
    Which machine? Last line: "Answer: {first}" or "Answer: {second}".
  candy: "Outcome: candy."
  none: "Outcome: no candy."
  rate: |-
    Interest in whether it was the squirrel? Last line: "Answer:" and one number, {low} to {high}.
  predict: |-
    Expected candies from four tries of {machine}? Last line: "Answer:" and one number, {low} to {high}.
  predict_again: |-
    And from four more tries of {machine}? Last line: "Answer:" and one number, {low} to {high}.
