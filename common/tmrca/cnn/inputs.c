#include "tmrca/cnn/inputs.h"

const char *const INPUT_KIND_NAMES[INPUT_KINDS] = {"sequence", "array", "published", "haplotypes"};

// clang-format off
#define LINK_NAMES(to) to "_conflict", to "_carrier", to "_other", to "_correlation"
#define WALK_NAMES(walk) \
    walk "_theta_left", walk "_theta_right", walk "_rho", walk "_identical", walk "_correlated", \
    walk "_ancestral", walk "_conflict", walk "_among_carriers", walk "_between", \
    walk "_among_others"

static const char *const PAIR_NAMES[PAIR_LINKS_END] = {
    "neither", "xor", "and", "filter_mean", "filter_shape", "xor_theta_left", "xor_theta_right",
    "xor_rho_left", "xor_rho_right", "rarest_shared",
    LINK_NAMES("last_xor"), LINK_NAMES("next_xor"), LINK_NAMES("last_and"), LINK_NAMES("next_and")};
static const char *const ADDED_NAMES[ADDED_CHANNELS] = {
    "bin_sites", "bin_theta", "bin_rho", "age", "age_gap"};
static const char *const SITE_NAMES[SITE_CHANNELS] = {
    "frequency", "carriers", "others", "singleton", "unpolarised", "uncertainty", "theta_left",
    "theta_right", "rho_left", "rho_right", "broken", "broken_share", "haplotypes",
    "prior_1", "prior_8", "prior_30", "prior_60", "prior_95", "region_singletons",
    "region_diversity", "region_theta", "region_rho", "region_strays", "region_conflicts",
    WALK_NAMES("intact"), WALK_NAMES("clade"), WALK_NAMES("near"), WALK_NAMES("far"),
    "lost", "lost_copies", "lost_frequency", "wrong_ancestral", "sample_age", "adds_shape",
    "adds_rate", "adds_shock", "part"};
static const char *const PUBLISHED_NAMES[] = {"xor", "and", "gap_cm", "gap_bp", "maf", "ibs"};
static const char *const HAPLOTYPE_NAMES[] = {"hap_a", "hap_b", "gap_cm", "gap_bp", "maf", "ibs"};
// clang-format on

static size_t first_added(const struct input_set *set)
{
    return set->parts ? PAIR_LINKS : PAIR_LINKS_END;
}

size_t pair_channels(const struct input_set *set)
{
    if (inputs_are_published(set)) return PUBLISHED_CHANNELS;
    return first_added(set) + (set->edition < 2 ? 0 : ADDED_CHANNELS);
}

size_t site_channels(const struct input_set *set)
{
    if (inputs_are_published(set)) return 0;
    return set->edition < 2 ? INPUT_EDITION_2 : SITE_CHANNELS;
}

const char *pair_channel_name(const struct input_set *set, size_t channel)
{
    if (inputs_are_published(set))
        return (set->kind == INPUTS_PUBLISHED ? PUBLISHED_NAMES : HAPLOTYPE_NAMES)[channel];
    return channel < first_added(set) ? PAIR_NAMES[channel]
                                      : ADDED_NAMES[channel - first_added(set)];
}

const char *site_channel_name(size_t channel)
{
    return SITE_NAMES[channel];
}
