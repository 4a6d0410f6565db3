#!/usr/bin/env bash
# Wang et al.'s Table 4: prompting alone, and training on each of three kinds of trace.
#   configs/paper/table4.sh table4-small runs/small                      # on 2 cores
#   LAUNCH="accelerate launch -m" configs/paper/table4.sh table4 runs/table4    # on 8 GPUs
# Running it again resumes.
set -euo pipefail
configs="$(dirname "$0")/$1" out="$2"

curiogym run "$configs/prompting.yaml" --out "$out/prompting"
curiogym traces "$configs/traces.yaml" --out "$out/traces"
for arm in vanilla:vanilla-cot refined:refined-cot curious:curious-coq; do
    ${LAUNCH:-} curiogym train "$configs/train.yaml" --out "$out/${arm%:*}" \
        --set "sft.data=$out/traces/${arm%:*}.jsonl" \
        --set "studies.reasoning.instruction=${arm#*:}"
done
curiogym report "$out"/{prompting,vanilla,refined,curious} --out "$out/report"
