# What the studies of earlier releases left undeclared in run.json.
format 1:
  analyses: {candy: candy_machine, questionnaire: questionnaire, reasoning: reasoning}
  self-reports: [questionnaire]

# A measure takes the first rule that fits its study, its column and the study's options.
format 2:
  - {if: {study: questionnaire, context: fresh}, then: {cluster: task, stimulus: item_pair}}
  - {if: {study: questionnaire}, then: {cluster: episode, stimulus: item_pair}}
  - {if: {study: missing-letter, controls: true}, then: {stimulus: word}}
  - {if: {study: submarine, column: selective}, then: {stimulus: kind}}
  - {if: {study: social-chat}, then: {stimulus: type}}
  - {if: {study: reasoning, column: correct}, then: {kind: performance}}
  - if: {study: fishing, column: selective}
    then: {kind: controlled, shortcut: 0, heuristic: 0.74}
  - {if: {study: observe-or-bet, column: looked, chance: 0}, then: {shortcut: 1}}

# Options that are newer than format 2, as its studies played them.
options:
  blicket: {objects: 4, blickets: 2}
  candy-machine: {pool: test}
