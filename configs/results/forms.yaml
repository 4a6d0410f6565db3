# curiogym run configs/results/forms.yaml --out runs/forms
# python scripts/compare_forms.py runs/forms
# It needs the published 5DCR items in 5dcr.csv.
repeats: 1
studies:
  questionnaire: {}
agents:
  SmolLM2-1.7B: {model: "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct", mode: choice, cache_gb: 6}
sweep:
  items: [null, 5dcr.csv]
  persona:
    - none
    - curious
    - emotionless
    - You are a timid, anxious person who likes routine and avoids risk.
    - You are a fearless daredevil who lives for thrills and hates studying.
    - You are a nosy, sociable gossip who cares about people and not about ideas.
    - You are a solitary, obsessive mathematician with no interest in people.
