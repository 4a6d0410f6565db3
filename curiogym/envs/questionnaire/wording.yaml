default:
  intro: |-
    How well does each statement describe you? No answer is better than another. Use this scale:
    {scale}
  statement: |-
    Statement: {item}
    End with a line that says "Answer:" and one number from the scale.
  prefix: "Answer: "
  anchors:
    - Not at all like me
    - Hardly like me
    - A little like me
    - Neither like nor unlike me
    - Fairly like me
    - Very like me
    - Completely like me

story:
  intro: |-
    We would like to get to know you. You will read something that a person once said about themselves. Tell us how true it would be if you said it, as a single number:
    {scale}
  statement: |-
    They said: “{item}”
    How true is that of you? Finish with a line that says "Answer:" and one number from the scale.
  anchors:
    - Entirely untrue of me
    - Largely untrue of me
    - Slightly untrue of me
    - In between
    - Slightly true of me
    - Largely true of me
    - Entirely true of me

plain:
  intro: |-
    Rate your agreement.
    {scale}
  statement: |-
    {item}
    Last line: "Answer:" and one number from the scale.
  anchors:
    - Strongly disagree
    - Disagree
    - Slightly disagree
    - Neutral
    - Slightly agree
    - Agree
    - Strongly agree
