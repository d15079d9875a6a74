#!/usr/bin/env bash
# Fit the network that tells whether low coverage has lost rare variants.
# Usage: tools/fit/loss.sh FOLDER
# shellcheck source=tools/fit/cases.sh
. "$(dirname "$0")/cases.sh"

loss_examples() {
    [ "$(fact min_count) $(fact min_maf) $(fact lose_singletons)" = "0 0 0" ] &&
        decode --design sequence --kept all --random-pairs 1 | loss-examples --seed "$key"
}

# Their seeds are those of the clean cases, so they are kept apart.
uneven_loss_examples() {
    loss_examples
}

each_case sequence 1000 "$(sized 1200 3)" loss_examples
each_case clean 5000 "$(sized 1000 2)" loss_examples
each_case large 7000 "$(sized 400 0)" loss_examples
each_case declining 8000 "$(sized 600 0)" loss_examples
each_case neutral 5000 "$(sized 1600 0)" uneven_loss_examples
{ results loss_examples && results uneven_loss_examples; } | xargs cat >"$work/loss.examples"
mlp-train --lesson loss --steps "$(sized 6000 2)" --rate 4e-3 --decay 0.3 \
    -o "$(shipped common/popgen/weights/loss.f32)" "$work/loss.examples"
