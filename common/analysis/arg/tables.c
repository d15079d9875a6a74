#include "analysis/arg/tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/cli.h"

static void put(struct bytes *json, const char *text)
{
    bytes_append(json, text, strlen(text));
}

static void put_string(struct bytes *json, const char *text)
{
    put(json, "\"");
    for (; *text; text++) {
        char escaped[sizeof "\\u0000"] = {*text};
        if (*text == '"' || *text == '\\' || (uint8_t)*text < ' ')
            snprintf(escaped, sizeof escaped, "\\u%04x", (uint8_t)*text);
        put(json, escaped);
    }
    put(json, "\"");
}

static void end_object(struct metadata *metadata)
{
    put(&metadata->text, "}");
    PUSH(metadata->ends, metadata->count, metadata->capacity, metadata->text.size);
}

static void add_names(struct metadata *metadata, const struct strings *names)
{
    for (size_t i = 0; i < names->count; i++) {
        put(&metadata->text, "{\"name\":");
        put_string(&metadata->text, names->items[i]);
        end_object(metadata);
    }
}

void tables_init(struct tables *tables, const struct header *header, const char *contig)
{
    uint32_t haplotypes = header_haplotypes(header), *of_sample = header->populations.of_sample;
    *tables = (struct tables){xstrdup(contig), .length = 1, .present = NEW(bool, haplotypes)};
    for (uint32_t h = 0; h < haplotypes; h++)
        PUSH(tables->nodes, tables->node_count, tables->node_capacity,
             (struct node_row){haplotype_age(header, h), of_sample ? of_sample[h / 2] : NO_INDEX,
                               h / 2});
}

void tables_free(struct tables *tables)
{
    FREE_ALL(tables->contig, tables->present, tables->nodes, tables->edges, tables->sites,
             tables->mutations, tables->of_sites.text.data, tables->of_sites.ends,
             tables->individuals.text.data, tables->individuals.ends, tables->populations.text.data,
             tables->populations.ends, tables->of_contig.data, tables->provenance.data);
    *tables = (struct tables){0};
}

void tables_add_site(struct tables *tables, int64_t position, char state, const char *id,
                     bool inferred)
{
    PUSH(tables->sites, tables->site_count, tables->site_capacity,
         (struct site_row){(double)position, (uint8_t)state});
    put(&tables->of_sites.text, "{\"id\":");
    put_string(&tables->of_sites.text, id);
    put(&tables->of_sites.text, inferred ? ",\"inferred\":true" : "");
    end_object(&tables->of_sites);
}

static void drop_absent(struct tables *tables, uint32_t haplotypes)
{
    uint32_t *numbers = NEW(uint32_t, tables->node_count), kept = 0;
    for (size_t node = 0; node < tables->node_count; node++)
        if (node >= haplotypes || tables->present[node])
            tables->nodes[numbers[node] = kept++] = tables->nodes[node];
    tables->node_count = kept;
    for (size_t e = 0; e < tables->edge_count; e++) {
        tables->edges[e].parent = numbers[tables->edges[e].parent];
        tables->edges[e].child = numbers[tables->edges[e].child];
    }
    for (size_t m = 0; m < tables->mutation_count; m++)
        tables->mutations[m].node = numbers[tables->mutations[m].node];
    free(numbers);
}

static void describe_pipe(struct tables *tables, const struct header *header, const char *command)
{
    struct bytes *json = &tables->provenance;
    put(json, "{\"schema_version\":\"1.0.0\",\"software\":{\"name\":\"coalpipe\",\"version\":"
              "\"" COALPIPE_VERSION "\"},\"environment\":{},\"parameters\":{\"commands\":[");
    for (size_t i = 0; i < header->commands.count; i++) {
        put_string(json, header->commands.items[i]);
        put(json, ",");
    }
    put_string(json, command);
    char *rates = xformat("],\"mutation_rate\":%.9g,\"ne\":%.9g}}", header->mu, header->ne);
    put(json, rates);
    free(rates);
    struct tm now;
    strftime(tables->timestamp, sizeof tables->timestamp, "%FT%TZ",
             gmtime_r(&(time_t){time(NULL)}, &now));
}

int tables_finish(struct tables *tables, const struct header *header, const char *command)
{
    if (MAX(MAX(tables->node_count, tables->edge_count), tables->mutation_count) > MOST_ROWS)
        return fail("%s needs more than the %d rows that tskit's tables hold: take it in parts, or "
                    "give --bridge",
                    tables->contig, MOST_ROWS);
    drop_absent(tables, header_haplotypes(header));
    add_names(&tables->individuals, &header->samples);
    add_names(&tables->populations, &header->populations.names);
    put(&tables->of_contig, "{\"contig\":");
    put_string(&tables->of_contig, tables->contig);
    put(&tables->of_contig, "}");
    describe_pipe(tables, header, command);
    return 0;
}
