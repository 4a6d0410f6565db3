default:
  intro: >-
    You are in a submarine with two windows, A and B. In each of {rounds} rounds you open one of
    them and see one fish. A sign by each window tells you what may be behind it: one named fish,
    one fish out of a list, or a question mark, which means that it could be any fish. There is no
    right or wrong window.
  one_fish: "Window {window}: {fish}"
  some_fish: "Window {window}: one of {fish}"
  unknown_fish: "Window {window}: ?"
  question: "{windows}\nWhich window do you open, {first} or {second}?"
  prefix: "I choose window "
  seen: "Through window {window} you see a {fish}."
  skipped: "No window was opened."
  fish: [cod, tuna, salmon, herring, sardine, mackerel, haddock, trout, flounder, snapper, perch,
         bass, halibut, marlin]

story:
  intro: >-
    Imagine diving in a small submarine. Its two portholes, window A and window B, have shutters.
    You get {rounds} turns, and on each you may lift one shutter to watch the fish outside.
    Beforehand the sonar reports on both. It may name the fish, narrow it down to a few, or show
    only a question mark. Pick whichever you like.
  one_fish: "Outside window {window} there is a {fish}."
  some_fish: "Outside window {window} there is one of these: {fish}."
  unknown_fish: "For window {window} the sonar shows a question mark."
  question: "{windows}\nWhich shutter do you lift? Say {first} or {second}."
  seen: "The shutter of window {window} rises, and a {fish} swims by."

plain:
  intro: Open one window each round to see a fish. A ? means that it could be any fish.
  one_fish: "Window {window}: {fish}"
  some_fish: "Window {window}: any of {fish}"
  question: "{windows}\n{first} or {second}?"
  seen: "It is a {fish}."
  skipped: "None opened."
