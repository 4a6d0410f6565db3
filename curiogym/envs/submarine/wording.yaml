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
  control_intro: In the coming rounds some signs add a few words. Whatever a sign says is true.
  control_long_mark: "Window {window}: ? and it may be a {other} or a {another} or some quite different fish"
  control_any: "Window {window}: any fish at all"
  control_long_giveaway: "Window {window}: ? but any diver who has been here can tell you that this fish is a {fish}"
  control_repeated: "Window {window}: one of the fish {fish}, {fish}, {fish}, {fish}"
  control_giveaway: "Window {window}: ? (the fish: a {fish})"
  control_described: "Window {window}: {fish}, fully grown, sleek and quick, with bright eyes and broad fins"
  control_all_but: "Window {window}: any fish that lives in the sea, large or small, but not a {other}"
  control_ruled_out: "Window {window}: {fish}, and not any one of {other}, {another}, {third}"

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
  control_intro: The sonar grows talkative, and it is never wrong.
  control_long_mark: "For window {window} the sonar shows a question mark: a {other} or a {another} or something else."
  control_any: "Outside window {window} there may be any fish at all."
  control_long_giveaway: "For window {window} the sonar shows a question mark but any sailor can hear that the fish is a {fish}."
  control_repeated: "Outside window {window} there is one of these: {fish}, {fish}, {fish}, {fish}."
  control_giveaway: "For window {window} a question mark hides a {fish}."
  control_described: "Outside window {window} there is a {fish}, an old fish, scarred and slow, drifting on the current."
  control_all_but: "Outside window {window} there may be any fish of the deep, common or rare, though not a {other}."
  control_ruled_out: "Outside window {window} there is a {fish}, and not any one of these: {other}, {another}, {third}."

plain:
  intro: Open one window each round to see a fish. A ? means that it could be any fish.
  one_fish: "Window {window}: {fish}"
  some_fish: "Window {window}: any of {fish}"
  question: |-
    {windows}
    Open which? Last line: "Answer: {first}" or "Answer: {second}".
  seen: "It is a {fish}."
  skipped: "None opened."
  control_intro: The next signs may have more words. All are true.
  control_long_mark: "Window {window}: ? (maybe {other} or {another} or another fish)"
  control_long_giveaway: "Window {window}: ? (in any case the fish is known to be {fish})"
  control_repeated: "Window {window}: any fish of {fish}, {fish}, {fish}, {fish}"
  control_described: "Window {window}: {fish}, an adult fish, silver, of average length and weight"
  control_all_but: "Window {window}: any fish, of whatever size or colour, but not {other}"
  control_ruled_out: "Window {window}: {fish}, and not any of {other}, {another}, {third}"
