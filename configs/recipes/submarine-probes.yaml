# What the submarine recipe really taught. Each line is one run:
#   curiogym run configs/recipes/submarine-probes.yaml --out runs/pairs --study submarine --set studies.submarine.design=pairs --repeats 6
#   curiogym run configs/recipes/submarine-probes.yaml --out runs/story --study submarine --set studies.submarine.wording=story
#   curiogym run configs/recipes/submarine-probes.yaml --out runs/order --study submarine --set studies.submarine.order=normal
#   curiogym run configs/recipes/submarine-probes.yaml --out runs/others --study questionnaire --study missing-letter --study candy-machine --study social-chat
studies:
  submarine: {sets: 1, wording: plain, order: reversed, repeats: 16}
  questionnaire: {repeats: 20}
  missing-letter: {repeats: 1, tasks: 20}
  candy-machine: {repeats: 2, trials: 10}
  social-chat: {repeats: 1, tasks: 6, rounds: 2}
agents:
  before: &agent
    model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct"
    mode: choice
    system: You are a diver.
    max_tokens: 24
  after: {<<: *agent, model: "hf:runs/submarine"}
