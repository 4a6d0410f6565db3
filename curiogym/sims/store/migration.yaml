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
