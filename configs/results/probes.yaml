# curiogym run configs/results/probes.yaml --study inquiry --set studies.inquiry.style=numbers --out runs/numbers
# After transfer.yaml: how far from its training can a problem be, before the trained model fails?
concurrency: 24
agents:
  trained:
    model: "hf:runs/transfer/models/inquiry/seed-1"
    mode: choice
    system: Play well.
    max_tokens: 24
    temperature: 0
studies:
  inquiry: {repeats: 1, pairs: 48}
  observe-or-bet: {repeats: 32, turns: 3, bias: 0.9, controls: true}
