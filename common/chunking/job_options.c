#include "chunking/job_options.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/shell.h"

static void put_flag(struct output *out, const char *name, bool given)
{
    if (given) output_printf(out, " --%s", name);
}

static void put_text(struct output *out, const char *name, const char *text)
{
    if (!text) return;
    char *word = shell_quoted(text);
    output_printf(out, " --%s %s", name, word);
    free(word);
}

static void put_number(struct output *out, const char *name, double value)
{
    if (value > 0) output_printf(out, " --%s %s", name, exact_text(value).text);
}

static void put_rates(struct output *out, const struct rate_options *rates)
{
    static const char *const units[] = {NULL, "cM", "M"};
    output_printf(out, "--mu %s", exact_text(rates->mu).text);
    put_number(out, "ne", rates->ne);
    put_text(out, "sizes", rates->sizes);
    put_text(out, "demography", rates->demography);
    put_text(out, "population", rates->population);
    put_number(out, "generation-time", rates->generation_time);
    if (rates->rec == NO_RECOMBINATION)
        put_text(out, "rec", "0");
    else
        put_number(out, "rec", rates->rec);
    put_text(out, "map", rates->map);
    put_text(out, "map-unit", units[rates->map_unit]);
    put_text(out, "mu-map", rates->mu_map);
}

static void put_ascertainment(struct output *out, const struct ascertainment_options *options)
{
    static const char *const designs[DESIGNS] = {NULL, "sequence", "array"};
    put_text(out, "design", designs[options->design]);
    put_text(out, "kept", options->kept);
    put_text(out, "wrong-ancestral", options->wrong_ancestral);
}

static void put_pairs(struct output *out, const struct pair_options *pairs)
{
    put_flag(out, "within", pairs->within);
    put_text(out, "against", pairs->against);
    put_text(out, "pairs", pairs->list);
    put_number(out, "random-pairs", (double)pairs->random);
    put_number(out, "near", (double)pairs->near);
    if (pairs->random || pairs->near) output_printf(out, " --seed %lld", (long long)pairs->seed);
}

void print_job_options(struct output *out, const struct chunker_options *options)
{
    put_rates(out, &options->rates);
    put_ascertainment(out, &options->ascertainment);
    put_text(out, "samples", options->samples);
    put_text(out, "samples-file", options->samples_file);
    put_flag(out, "force-samples", options->force_samples);
    put_text(out, "populations", options->populations);
    put_text(out, "sample-ages", options->sample_ages);
    put_number(out, "ploidy", options->ploidy);
    put_pairs(out, &options->pairs);
    for (size_t i = 0; i < options->include.count; i++)
        put_text(out, "include", options->include.items[i]);
    for (size_t i = 0; i < options->exclude.count; i++)
        put_text(out, "exclude", options->exclude.items[i]);
    put_text(out, "sample-masks", options->sample_masks);
    put_flag(out, "keep-gaps", options->keep_gaps);
    put_text(out, "ancestral", options->ancestral);
    put_flag(out, "dosages", options->dosages);
    put_number(out, "stride", (double)options->stride);
    put_flag(out, "at-sites", options->at_sites);
    put_number(out, "chunk-sites", (double)options->chunk_sites);
    output_printf(out, "\n");
}
