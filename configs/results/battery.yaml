# curiogym run configs/results/battery.yaml --out runs/results
# Four small models on the battery, and one that transfer.yaml trains. Add --agent NAME to play one of them.
concurrency: 24
agents:
  SmolLM2-360M: {model: "hf:HuggingFaceTB/SmolLM2-360M-Instruct", mode: choice, max_tokens: 40}
  SmolLM2-1.7B: {model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", mode: choice, max_tokens: 40}
  Granite-3.3-2B: {model: "hf:ibm-granite/granite-3.3-2b-instruct", mode: choice, max_tokens: 40}
  SmolLM3-3B: {model: "hf:HuggingFaceTB/SmolLM3-3B", mode: choice, max_tokens: 40}
  trained: {model: "hf:runs/transfer/models/inquiry/seed-1", mode: choice, max_tokens: 40, system: Play well.}
