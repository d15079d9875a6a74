#include "analysis/ldsc/panel_map.h"

int panel_map_read(struct panel_map *map, const char *path, enum map_unit unit)
{
    *map = (struct panel_map){0};
    if (genetic_map_read(&map->file, path, unit) < 0) return -1;
    report_note("%s is read in the layout of %s, as %s", path, map->file.layout, map->file.unit);
    return 0;
}

void panel_map_free(struct panel_map *map)
{
    genetic_map_free(&map->file);
}

int panel_map_start(struct panel_map *map, const char *chromosome)
{
    if (map->contig && map->file.nameless)
        return fail("%s names no chromosome, but the panel has several: score one at a time",
                    map->file.name);
    if ((map->contig = genetic_map_find(&map->file, chromosome))) return 0;
    return fail("%s has no map of chromosome %s; it has %s", map->file.name, chromosome,
                names_in_brief(&map->file.contigs).text);
}

void panel_map_place(struct panel_map *map, struct panel_snp *snp)
{
    int64_t position = MIN(MAX(snp->position - 1, 0), MOST_POSITION - 1);
    bool covered = position >= map->contig->covered.start && position < map->contig->covered.end;
    map->covered += covered;
    map->beyond += !covered;
    snp->cm = 100 * contig_map_morgans(map->contig, position);
}

int panel_map_finish(const struct panel_map *map)
{
    if (!map->covered) return fail("%s covers none of the panel's SNPs", map->file.name);
    if (map->beyond)
        report_note("%zu SNPs lie beyond %s, where it goes on at its mean rate", map->beyond,
                    map->file.name);
    return 0;
}
