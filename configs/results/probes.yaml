# curiogym run configs/results/probes.yaml --out runs/probes
# After transfer.yaml: does a trained model go by what observe-or-bet's sentences mean, or by a cue?
concurrency: 24
agents:
  trained:
    model: "hf:runs/transfer/models/inquiry/seed-1"
    mode: choice
    system: Play well.
    max_tokens: 24
    temperature: 0
studies:
  observe-or-bet: {repeats: 32, turns: 3, bias: 0.9}
sweep:
  text:
    - control_told: "A sign says that {thing} is {colour}."
      control_untold: "The sign leaves out {thing}."
    - control_usual: the machine's favourite colour
      control_other: "the {decoy}'s favourite colour"
    - control_usual: the colour that flashes most
      control_other: "the usual {decoy} colour"
