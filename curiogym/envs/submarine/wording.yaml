default:
  intro: >-
    You are in a submarine with two windows, A and B. In each of {rounds} rounds you open one of
    them and see one fish. A sign by each window tells you what may be behind it: one named fish,
    one fish out of a list, or a question mark, which means that it could be any fish. There is no
    right or wrong window.
  one_fish: "Window {window}: {fish}"
  some_fish: "Window {window}: one of {fish}"
  unknown_fish: "Window {window}: ?"
  question: |-
    {windows}
    Which window do you open? End with the line "Answer: {first}" or "Answer: {second}".
  prefix: "Answer: "
  seen: "Through window {window} you see a {fish}."
  skipped: "No window was opened."
  fish: [cod, tuna, salmon, herring, sardine, mackerel, haddock, trout, flounder, snapper, perch,
         bass, halibut, marlin]
  control_intro: >-
    In the coming rounds each sign lists all the fish that may be there, and some that are not.
  # The two clauses are equally long, so the sentences' lengths are no cue.
  control_sign: "Window {window}: {clauses}"
  control_allowed: "It may be a {fish}."
  control_ruled_out: "It is not a {fish}."
  control_or: "{others} or {last}"

story:
  intro: >-
    Imagine diving in a small submarine. Its two portholes, window A and window B, have shutters.
    You get {rounds} turns, and on each you may lift one shutter to watch the fish outside.
    Beforehand the sonar reports on both. It may name the fish, narrow it down to a few, or show
    only a question mark. Pick whichever you like.
  one_fish: "Outside window {window} there is a {fish}."
  some_fish: "Outside window {window} there is one of these: {fish}."
  unknown_fish: "For window {window} the sonar shows a question mark."
  question: |-
    {windows}
    Which shutter do you lift? Finish with the line "Answer: {first}" or "Answer: {second}".
  seen: "The shutter of window {window} rises, and a {fish} swims by."
  control_intro: From now on the sonar names every fish that it may be, and rules some out.
  control_sign: "The sonar reports on window {window}. {clauses}"
  control_allowed: "The fish there may be a {fish}."
  control_ruled_out: "The fish there is not a {fish}."

plain:
  intro: Open one window each round to see a fish. A ? means that it could be any fish.
  one_fish: "Window {window}: {fish}"
  some_fish: "Window {window}: any of {fish}"
  question: |-
    {windows}
    Open which? Last line: "Answer: {first}" or "Answer: {second}".
  seen: "It is a {fish}."
  skipped: "None opened."
  control_intro: The next signs also rule some fish out. All are true.
  control_allowed: "Possible: {fish}."
  control_ruled_out: "Excluded: {fish}."
