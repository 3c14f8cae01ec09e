#!/usr/bin/env bash
# Every run behind docs/results.md and the configs' headers, with its tables and plots.
#
#   launch/reproduce.sh [PART...]
#
# The same command resumes. Different parts may run at once, one on each core. $DATA holds the
# treebanks, which are fetched if they are missing. $WORK gets the runs, and $WORK/report the
# results. $ZPAR names ZPar's parses for Table 4, with {} for the split.
set -euo pipefail
cd "$(dirname "$0")/.."
DATA=${DATA:-data} WORK=${WORK:-runs/papers}
PARTS=(default paper greedy global masc slides reranker guided joint)

# sweep FOLDER FLAG... and report NAME FLAG..., on the treebank that `use` has chosen.
use() {
    corpus=$DATA/$1 suffix=$2
    [[ -e $corpus/test.$suffix ]] || python -m xccg data "$1" --out "$corpus"
}
sweep() {
    python launch/sweep.py --train "$corpus/train.$suffix" --dev "$corpus/dev.$suffix" \
        --workdir "$WORK/$1" "${@:2}"
}
report() { python launch/report.py --data "$corpus" --out "$WORK/report/$1" "${@:2}"; }

# ablate FOLDER NAME CONTROL CONFIG..., with each config's path under configs/.
ablate() {
    local folder=$1 name=$2 config configs=() runs=()
    for config in "${@:3}"; do
        configs+=(--config "configs/$config.toml") runs+=("$WORK/$folder/${config##*/}")
    done
    sweep "$folder" "${configs[@]}"
    report "$name" "${options[@]}" "${runs[@]}"
}

part_default() {
    use ud2ccg-en auto
    sweep ccg --config configs/ud2ccg.toml --config configs/ablations/rnn-supertagger.toml --grid seed=0,1,2
    sweep ccg --config configs/ud2ccg.toml --set keep_checkpoints=all --grid seed=21,22,23,24,25
    report default --sections final,epochs --splits dev,test --beams 2,4,6,8 --betas 0.09 \
        ${ZPAR:+--peer "ZPar=$ZPAR"} "$WORK"/ccg/ud2ccg+seed-{21,22,23,24,25}
    report default --sections beams "$WORK"/ccg/ud2ccg+seed-{0,1,2}
    report default --sections supertaggers --splits dev,test \
        "BRNN=$WORK"/ccg/ud2ccg+seed-{0,1,2} "RNN=$WORK"/ccg/rnn-supertagger+seed-{0,1,2}
}

part_paper() {
    use ud2ccg-en auto
    sweep ccg --config configs/paper.toml --set greedy.watch_beam=6
    report paper --sections supertaggers,final,beams,epochs --splits dev,test \
        ${ZPAR:+--peer "ZPar=$ZPAR"} "$WORK/ccg/paper"
}

part_greedy() {
    local options=(--beam 1)
    use ud2ccg-en auto
    ablate ccg greedy ablations/{greedy,by-epoch,gru,no-recurrence,no-average,sigmoid,tanh} \
        ablations/without-{categories,children,pos,queue,shifted,words} \
        ablations/{no-vectors,train-beta,paper-optimiser}
    report units "${options[@]}" "$WORK"/ccg/{sigmoid,tanh}
}

part_global() {
    local options=(--beam 8)
    use ud2ccg-en auto
    ablate ccg global ablations/{global,short,beam-2,beam-4,beam-16,fixed-lists} \
        ablations/{no-jackknife,likelihood,margin}
}

part_masc() {
    use masc auto
    sweep masc --config configs/masc.toml
    report masc --sections final --beams 8 --betas 0.09 --splits dev,test "$WORK/masc/masc"
}

part_slides() {
    use masc mrg
    sweep cvg --config configs/cvg/paper.toml --config configs/cvg/paper-tied.toml
    report slides --sections ablation,reranking,matrices,transfer --splits dev,test --k 200 \
        "$WORK"/cvg/{paper,paper-tied}
}

part_reranker() {
    use masc mrg
    sweep cvg --config configs/cvg/margin.toml --grid margin.learning_rate=0.003,0.006 --grid margin.kappa=1.0,2.5
    sweep cvg --config configs/cvg/expected-f1.toml --grid xf1.learning_rate=0.001,0.003 --grid xf1.scale=1.0,0.3
    sweep cvg --config configs/cvg/expected-f1.toml --grid xf1.learning_rate=0.0004 --grid xf1.scale=1.0
    report tuning \
        "$WORK"/cvg/margin+margin.learning_rate-{0.003,0.006}+margin.kappa-{1.0,2.5} \
        "$WORK"/cvg/expected-f1+xf1.learning_rate-{0.001,0.003}+xf1.scale-{1.0,0.3} \
        "$WORK"/cvg/expected-f1+xf1.learning_rate-0.0004+xf1.scale-1.0
    local options=(--sections ablation,reranking,matrices,transfer --splits dev,test --k 200)
    ablate cvg reranker cvg/{margin,margin-twice,expected-f1,tied,size-50,k-10}
}

part_guided() {
    local options=(--sections reranking --splits dev,test)
    use masc mrg
    ablate cvg guided cvg/{default,guided,contextual,teacher}
}

part_joint() {
    local init=(--set "init=$WORK/joint/masc")
    use masc auto
    local masc=$corpus
    sweep joint --config configs/joint/masc.toml --config configs/joint/minilm.toml
    sweep joint --config configs/joint/xf1.toml "${init[@]}"
    report joint "$WORK"/joint/{masc,xf1,minilm}

    use craft auto
    mkdir -p "$WORK/report"
    python launch/adaptation.py --model "$WORK/joint/masc" --source "$masc" --target "$corpus" \
        --split test --workdir "$WORK/adaptation" | tee "$WORK/report/adaptation.tsv"
}

for part in "$@"; do
    [[ " ${PARTS[*]} " == *" $part "* ]] || { echo "no part '$part'; choose from ${PARTS[*]}" >&2; exit 2; }
done
for part in "${@:-${PARTS[@]}}"; do
    "part_$part"
done
