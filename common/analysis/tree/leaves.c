#include "analysis/tree/leaves.h"

/* The variants at one position, from the first that is a site. */
struct alleles {
    const struct variant *used; /* NULL if none is */
    const struct variant *end;
};

static struct alleles alleles_at(const struct chunk *chunk, int64_t position)
{
    struct alleles alleles = {0};
    for (uint32_t v = FIRST_FROM(chunk->variants, chunk->variant_count, position);
         v < chunk->variant_count && chunk->variants[v].position == position; v++) {
        if (!alleles.used && chunk->variants[v].site != NO_INDEX)
            alleles.used = &chunk->variants[v];
        alleles.end = &chunk->variants[v + 1];
    }
    return alleles;
}

static void write_allele(struct output *out, const struct chunk *chunk, struct alleles alleles,
                         uint32_t haplotype)
{
    const struct variant *shown = alleles.used;
    bool carries = false, called = true;
    for (const struct variant *variant = shown; variant != alleles.end; variant++) {
        if (variant->site == NO_INDEX) continue;
        if (chunk->missing && bit_at(chunk_bits(chunk, chunk->missing, haplotype), variant->site))
            called = false;
        if (!bit_at(chunk_bits(chunk, chunk->carriers, haplotype), variant->site)) continue;
        shown = variant;
        carries = true;
    }
    output_text(out, chunk->text + shown->id);
    output_text(out, carries  ? chunk->text + shown->allele
                     : called ? chunk->text + shown->base
                              : "NA");
    output_text(out, carries ? "1" : called ? "0" : "NA");
}

void write_leaves(struct output *out, const struct header *header, const struct chunk *chunk,
                  const struct roster *roster, const bool *wanted, int64_t position)
{
    struct alleles alleles = alleles_at(chunk, position);
    if (!alleles.used)
        report_warning("no SNP varies at %s:%lld, so its tree has no carriers", chunk->contig,
                       (long long)position + 1);
    const struct populations *populations = &header->populations;
    for (uint32_t h = 0; h < roster->count; h++) {
        if (!wanted[h] || !chunk->present[h]) continue;
        uint32_t population = populations->of_sample ? populations->of_sample[h / 2] : NO_INDEX;
        output_text(out, chunk->contig);
        output_integer(out, position + 1);
        output_text(out, roster->names[h]);
        output_text(out, population == NO_INDEX ? "NA" : populations->names.items[population]);
        if (alleles.used) write_allele(out, chunk, alleles, h);
        for (int i = 0; !alleles.used && i < 3; i++) output_text(out, "NA");
        output_end_row(out);
    }
}
