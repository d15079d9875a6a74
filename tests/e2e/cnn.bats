#!/usr/bin/env bats
# cnn-tmrca, cnn-train and cnn-explain.

load common

setup() {
    need_tool cnn-tmrca
    cd "$BATS_TEST_TMPDIR" || return
}

setup_file() {
    if left_out cnn-tmrca; then return; fi
    export PAIRS=$BATS_FILE_TMPDIR/pairs TRUTH=$BATS_FILE_TMPDIR/truth
    pairs --random-pairs 12 -o "$PAIRS"
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" -o "$TRUTH" "$PAIRS"
}

pairs() {
    vcf2pairs --mu 1.25e-8 --map "$EXAMPLES/data/genetic.map" \
        --demography "$EXAMPLES/data/demography.tsv" "$@" "$EXAMPLES/data/data.vcf.gz"
}

# error TRUTH: the mean absolute error in the logarithm of the stream on standard input.
error() {
    pairs-view | column tmrca | paste - <(pairs-view "$1" | column tmrca) |
        awk '{ sum += sqrt(log($1 / $2) ^ 2) } END { print sum / NR }'
}

# furthest A B: the greatest ratio between the TMRCAs of two tables.
furthest() {
    paste <(column tmrca "$1") <(column tmrca "$2") |
        awk '{ r = $1 > $2 ? $1 / $2 : $2 / $1; if (r > most) most = r } END { print most }'
}

# A few small steps, validated on the training data.
train() {
    cnn-train --validation "$TRUTH" --windows 2 --pairs 2 --sites 200 "$@" "$TRUTH"
}

@test "the sequence model beats the filter, with honest intervals and breakpoints" {
    pairs --random-pairs 100 -o many
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" -o truth many
    cnn-tmrca -o refined many 2>said
    [ ! -s said ]
    holds "$(error truth <refined) < 0.97 * $(gsmc-forward many | gsmc-backward | error truth)"
    pairs-view refined >table
    read -r covered expected changes < <(
        paste <(pairs-view truth | column tmrca) <(column lower table) <(column upper table) \
            <(column breakpoint table) |
            awk '{ inside += $2 <= $1 && $1 <= $3; sum += $4; changes += $1 != last; last = $1 }
                 END { print inside / NR, sum, changes }'
    )
    holds "$covered > 0.9 && $covered < 0.99 && $expected > 0.8 * $changes && $expected < 1.25 * $changes"
}

@test "results depend on neither the filter before, tiles, threads nor the other pairs" {
    pairs --random-pairs 70 -o many
    cnn-tmrca many | pairs-view >plain
    gsmc-forward many | gsmc-backward | cnn-tmrca --tile 301 -t 2 | pairs-view | cmp - plain
    cnn-tmrca --tile 16 "$PAIRS" | pairs-view | cmp - <(cnn-tmrca "$PAIRS" | pairs-view)
    for shard in 1 2; do
        pairs --random-pairs 70 --shard $shard/2 | cnn-tmrca | pairs-view | tail -n +2
    done | sort | cmp - <(tail -n +2 plain | sort)
}

@test "chunks and grids leave the results at sites alone" {
    cnn-tmrca "$PAIRS" | pairs-view | sort -s -k3,4 >whole
    pairs --random-pairs 12 --chunk-sites 600 | cnn-tmrca | pairs-view | sort -s -k3,4 | cmp - whole
    pairs --random-pairs 12 --stride 1000 -o grid
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" -o truth grid
    holds "$(cnn-tmrca grid | error truth) < $(gsmc-forward grid | gsmc-backward | error truth)"
    total() { pairs-view | column breakpoint | awk '{ sum -= log(1.002 - $1) } END { print sum }'; }
    holds "($(cnn-tmrca grid | total) / $(cnn-tmrca "$PAIRS" | total) - 1) ^ 2 < 0.01"
}

@test "--piecewise gives each segment its mean" {
    pairs --random-pairs 1 -o one
    cnn-tmrca one | pairs-view >smooth
    cnn-tmrca --piecewise --threshold 0.3 one | pairs-view >steps
    paste <(column tmrca smooth) <(column tmrca steps) <(column breakpoint steps) | awk '
        function close_segment() { if ((sum / n / level - 1) ^ 2 > 1e-4) exit 1; segments++ }
        NR > 1 && $3 >= 0.3 { close_segment(); sum = n = 0 }
        n && $2 != level { exit 1 }
        { sum += $1; n++; level = $2 }
        END { close_segment(); exit segments < 5 }'
}

@test "the kernels' shape for GPUs agrees with the processor's" {
    cnn-tmrca "$PAIRS" | pairs-view >own
    COALPIPE_KERNELS=gpu cnn-tmrca "$PAIRS" | pairs-view >other
    holds "$(furthest own other) < 1.006"
}

# Not --uninitialized: after a write to part of a buffer, Oclgrind 21.10 takes the rest for undefined.
@test "training in the shape for GPUs is clean under Oclgrind" {
    command -v oclgrind || skip "no Oclgrind"
    ! ldd "$(command -v cnn-train)" | grep libasan || skip "Oclgrind and ASan cannot share a process"
    printf '%s\n' "inputs sequence" "loss gamma" "site conv 2" "site conv 12 relu" "pair conv 4" \
        "pair pick" "pair conv 4 width 3 relu residual" "pair conv 3 relu" >towers
    printf '%s\n' "inputs published" "loss paper" "pair norm" "pair conv 4 width 5 dilation 2" \
        "pair norm" "pair conv 3 relu" >norms
    for layers in towers norms; do
        COALPIPE_KERNELS=gpu oclgrind --data-races --check-api --log found cnn-train \
            --architecture $layers --steps 1 --epoch 1 --windows 1 --pairs 1 --sites 40 \
            --validation "$TRUTH" -o $layers.model "$TRUTH"
        cmp found /dev/null
    done
}

@test "an array is refused as sequence, and its own model reads it better" {
    gzip -dc "$EXAMPLES/data/data.vcf.gz" | awk '/^#/ || gsub(/1\||\|1/, "&") > 3 && NR % 2 == 0' >array.vcf
    vcf2pairs --mu 1.25e-8 --map "$EXAMPLES/data/genetic.map" --random-pairs 40 \
        --design array --demography "$EXAMPLES/data/demography.tsv" array.vcf -o array
    true-tmrca -g "$EXAMPLES/data/genealogy.tsv.gz" -o truth array
    refused 1 "--model array" cnn-tmrca array
    cnn-tmrca -m array -o estimates array
    holds "$(error truth <estimates) < 0.7 * $(cnn-tmrca --allow-thinned array | error truth)"
    mean() { pairs-view "$1" | column tmrca | awk '{ sum += $1 } END { print sum / NR }'; }
    holds "($(mean estimates) / $(mean truth) - 1) ^ 2 < 0.1 ^ 2"
    vcf2pairs --random-pairs 1 array.vcf -o unscaled
    refused 1 "--demography" cnn-tmrca -m array unscaled
}

@test "real dosages are decoded by the imputed model alone" {
    need_real_data
    vcf2pairs --dosages --random-pairs 3 "$REAL_DATA/other/imputed_AP.vcf.gz" -o dosages
    refused 1 "--model imputed" cnn-tmrca dosages
    holds "$(cnn-tmrca -m imputed dosages | pairs-view | column tmrca | sort -u | wc -l) > 20"
}

@test "bad models, devices and streams are named, and leave no file" {
    echo "text" >text
    refused 1 "not a model file" cnn-tmrca -m text "$PAIRS"
    refused 1 "absent" cnn-tmrca -m absent "$PAIRS"
    refused 1 "--list-devices" cnn-tmrca --device 99 "$PAIRS"
    mkdir none
    OCL_ICD_VENDORS=$PWD/none refused 1 "pocl-opencl-icd" cnn-tmrca "$PAIRS"
    gsmc-forward "$PAIRS" -o checkpoints
    refused 1 "gsmc-backward" cnn-tmrca -o result checkpoints
    head -c 20000 "$PAIRS" >short
    refused 1 "short" cnn-tmrca -o result short
    refused 1 "true-tmrca" cnn-train -o result "$PAIRS"
    refused 1 "--validation" cnn-train -o result "$TRUTH"
    refused 2 "--piecewise" cnn-tmrca --threshold 0.5 "$PAIRS"
    [ ! -e result ]
    HOME=/dev/null XDG_CACHE_HOME=/dev/null POCL_CACHE_DIR=/dev/null/cache \
        cnn-tmrca --list-devices 2>err || grep -F POCL_CACHE_DIR err
    cnn-tmrca --list-devices | column default | grep -x yes
}

@test "training lowers the loss, and a resumed run ends where a whole one does" {
    printf '%s\r\n' "# small" "inputs sequence" "site conv 24" "pair conv 8" "pair pick" \
        "pair conv 8 width 3 relu residual" "pair conv 3 relu" >layers
    options=(--architecture layers --epoch 20 --schedule constant)
    train "${options[@]}" --steps 60 -o whole >log
    holds "$(column validation_loss log | tail -n 1) < 0.8 * $(column validation_loss log | head -n 1)"
    train "${options[@]}" --steps 40 --checkpoint saved -o part
    train "${options[@]}" --steps 60 --checkpoint saved --resume -t 2 -o resumed >log
    [ "$(column step log)" = 60 ]
    cmp whole resumed
    cnn-tmrca --describe -m whole | grep -x "trained haplotypes 40 40"
    pairs -s S1,S2 | cnn-tmrca -m whole 2>said >/dev/null
    grep "haplotypes is 4, but the model was trained on 40 to 40" said
}

@test "fine-tuning stops early, and keeps the best parameters" {
    train --init sequence --rate 0.2 --schedule constant --epoch 2 --patience 2 -o tuned >log
    [ "$(column best log | xargs)" = "yes no no" ]
    cnn-tmrca -m tuned "$PAIRS" | pairs-view | cmp - <(cnn-tmrca "$PAIRS" | pairs-view)
}

@test "the published network trains with the paper's loss and sampling" {
    train --architecture published --epoch 8 --steps 32 -o published >log
    holds "$(column loss log | tail -n 1) < $(column loss log | sed -n 2p)"
    cnn-tmrca --describe -m published | grep -x "parameters 125543"
    pairs --random-pairs 2 -o two
    cnn-tmrca -m published two | pairs-view >table
    cnn-tmrca -m published --tile 500 two | pairs-view | cmp - table
    [ "$(cnn-explain -m published -a probe two | column channel | tail -n 1)" -le 8 ]
}

@test "cnn-explain finds that near sites, XOR and allele frequencies matter" {
    cnn-explain --bin 10 "$PAIRS" >saliency
    holds "$(awk '$3 == "xor" && $4 == 0 { near += $5 } $3 == "xor" && $4 == 50 { far += $5 }
                  END { print near / far }' saliency) > 5"
    holds "$(cnn-explain -a probe "$PAIRS" | awk '$2 == "xor" && $3 ^ 2 > 0.25' | wc -l) > 0"
    [ "$(cnn-explain -a perturbation --shift 0 "$PAIRS" | column change | xargs)" = "0 0" ]
    [ "$(cnn-explain -a perturbation "$PAIRS" | column change | grep -cvx 0)" = 2 ]
}
