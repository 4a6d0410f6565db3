# Wang et al.'s questionnaire and three games, at the paper's sizes. See what it costs first:
#   curiogym run configs/paper/wang.yaml --dry-run
# With the published items, add --set studies.questionnaire.items=FILE and .norms=5dcr.
studies:
  questionnaire: {repeats: 100}
  missing-letter: {repeats: 10}
  submarine: {repeats: 10}
  social-chat:
    repeats: 10
    stranger: {model: "openai:gpt-4", price: {input: 30, output: 60}}  # section 3.2 says Grok-3
agents:  # Prices are examples, for a million tokens: check your provider's.
  gpt-4o: {model: "openai:gpt-4o", price: {input: 2.5, output: 10}}
  random: {}
  curious: {}
  incurious: {}
sweep:  # The paper can be read either way on both.
  context: [fresh, shared]
  reveal_cost: [0, 0.25]
