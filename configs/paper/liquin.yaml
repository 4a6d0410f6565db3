# Liquin et al.'s candy machine, with about as many participants as each of their groups:
#   curiogym run configs/paper/liquin.yaml --out runs/liquin
studies:
  candy-machine: {repeats: 28}  # in each of the two conditions
agents:  # Prices are examples, for a million tokens: check your provider's.
  gpt-4o: {model: "openai:gpt-4o", price: {input: 2.5, output: 10}}
  random: {}
  curious: {}
  incurious: {}
