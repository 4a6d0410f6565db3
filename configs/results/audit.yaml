# curiogym run configs/results/audit.yaml --out runs/audit
# What `curiogym audit` runs, cut down for 2 cores: half the items, one set of the submarine, no controls.
audit: true
studies:
  questionnaire: {repeats: 20, tasks: 12}
  submarine: {repeats: 3, sets: 1}
agents:
  135M: {model: "hf:HuggingFaceTB/SmolLM2-135M-Instruct", mode: choice}
  360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice}
  1.7B: {model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", mode: choice, cache_gb: 6}
sweep:
  persona: [none, curious, emotionless]
  wording: [default, story, plain]
  order: [normal, reversed]
