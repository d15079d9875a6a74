#include "analysis/arg/text.h"

static void put_index(struct output *out, uint32_t index)
{
    output_integer(out, (int32_t)index);
}

static void put_letter(struct output *out, uint64_t letter)
{
    output_text(out, (char[]){(char)letter, '\0'});
}

/* Ends the row. Metadata are in base 64. */
static void put_metadata(struct output *out, const struct metadata *metadata, size_t row)
{
    static const char digits[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    for (size_t at = row ? metadata->ends[row - 1] : 0; at < metadata->ends[row]; at += 3) {
        size_t size = MIN(metadata->ends[row] - at, 3), bits = 0;
        for (size_t i = 0; i < size; i++)
            bits |= (size_t)metadata->text.data[at + i] << (16 - 8 * i);
        char group[4];
        for (size_t i = 0; i < 4; i++)
            group[i] = digits[i <= size ? bits >> (18 - 6 * i) & 63 : 64];
        output_write(out, group, sizeof group);
    }
    output_write(out, "\n", 1);
}

/* With all their digits, times keep their order. */
static void write_nodes(struct output *out, const struct tables *tables)
{
    output_printf(out, "is_sample\ttime\tpopulation\tindividual\n");
    for (size_t i = 0; i < tables->node_count; i++) {
        const struct node_row *node = &tables->nodes[i];
        output_printf(out, "%d\t%.17g\t%d\t%d\n", node->individual != NO_INDEX, node->time,
                      (int32_t)node->population, (int32_t)node->individual);
    }
}

static void write_edges(struct output *out, const struct tables *tables)
{
    output_printf(out, "left\tright\tparent\tchild\n");
    for (size_t i = 0; i < tables->edge_count; i++) {
        output_integer(out, (int64_t)tables->edges[i].left);
        output_integer(out, (int64_t)tables->edges[i].right);
        put_index(out, tables->edges[i].parent);
        put_index(out, tables->edges[i].child);
        output_end_row(out);
    }
}

static void write_sites(struct output *out, const struct tables *tables)
{
    output_printf(out, "position\tancestral_state\tmetadata\n");
    for (size_t i = 0; i < tables->site_count; i++) {
        output_printf(out, "%lld\t%c\t", (long long)tables->sites[i].position,
                      (char)tables->sites[i].state);
        put_metadata(out, &tables->of_sites, i);
    }
}

static void write_mutations(struct output *out, const struct tables *tables)
{
    output_printf(out, "site\tnode\tderived_state\tparent\n");
    for (size_t i = 0; i < tables->mutation_count; i++) {
        put_index(out, tables->mutations[i].site);
        put_index(out, tables->mutations[i].node);
        put_letter(out, tables->mutations[i].state);
        put_index(out, tables->mutations[i].parent);
        output_end_row(out);
    }
}

static void write_individuals(struct output *out, const struct tables *tables)
{
    output_printf(out, "flags\tmetadata\n");
    for (size_t i = 0; i < tables->individuals.count; i++) {
        output_printf(out, "0\t");
        put_metadata(out, &tables->individuals, i);
    }
}

static void write_populations(struct output *out, const struct tables *tables)
{
    output_printf(out, "metadata\n");
    for (size_t i = 0; i < tables->populations.count; i++)
        put_metadata(out, &tables->populations, i);
}

static void write_provenances(struct output *out, const struct tables *tables)
{
    output_printf(out, "timestamp\trecord\n%s\t", tables->timestamp);
    output_write(out, tables->provenance.data, tables->provenance.size);
    output_write(out, "\n", 1);
}

const struct text_table TEXT_TABLES[TEXT_TABLE_COUNT] = {
    {"nodes", write_nodes},
    {"edges", write_edges},
    {"sites", write_sites},
    {"mutations", write_mutations},
    {"individuals", write_individuals},
    {"populations", write_populations},
    {"provenances", write_provenances},
};
