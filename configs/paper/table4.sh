#!/usr/bin/env bash
# Wang et al.'s Table 4: prompting alone, and training on each of three kinds of trace.
#   configs/paper/table4.sh table4-small runs/small                      # on 2 cores
#   LAUNCH="accelerate launch -m" configs/paper/table4.sh table4 runs/table4    # on 8 GPUs
# Running it again resumes.
set -euo pipefail
configs="$(dirname "$0")/$1" out="$2"

arms=(vanilla:vanilla-cot refined:refined-cot curious:curious-coq)
train() {  # an arm, and then the command that trains it
    "${@:2}" "$configs/train.yaml" --out "$out/${1%:*}" \
        --set "sft.data=$out/traces/${1%:*}.jsonl" --set "studies.reasoning.instruction=${1#*:}"
}

# Nothing is paid for until every arm is known to be able to start.
for arm in "${arms[@]}"; do train "$arm" curiogym train --dry-run; done
curiogym run "$configs/prompting.yaml" --out "$out/prompting"
curiogym traces "$configs/traces.yaml" --out "$out/traces"
for arm in "${arms[@]}"; do train "$arm" ${LAUNCH:-} curiogym train; done
curiogym report "$out"/{prompting,vanilla,refined,curious} --out "$out/report"
