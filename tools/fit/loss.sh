#!/usr/bin/env bash
# Fit the network that tells whether low coverage has lost rare variants.
# Usage: tools/fit/loss.sh FOLDER
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

loss_examples() {
    [ "$(fact min_count) $(fact min_maf) $(fact lose_singletons)" = "0 0 0" ] &&
        decode --design sequence --kept all --random-pairs 1 | loss-examples --seed "$key"
}

each_case sequence 1000 "$(sized 1200 3)" loss_examples
each_case clean 5000 "$(sized 1000 2)" loss_examples
results loss_examples | xargs cat >"$work/loss.examples"
mlp-train --lesson loss --steps "$(sized 3000 2)" --rate 4e-3 --decay 0.3 \
    -o "$(shipped common/popgen/weights/loss.f32)" "$work/loss.examples"
