/* ldsc-score: stratified LD scores from a reference panel. */
#include <string.h>

#include "analysis/ldsc/files.h"
#include "analysis/ldsc/scores.h"
#include "base/cli.h"
#include "base/staged_file.h"

struct options {
    struct score_options score;
    const char *out;
    bool frequencies;
    int threads;
};

static void choose_window(struct score_options *score, double cm, double kb, int64_t snps)
{
    if ((cm > 0) + (kb > 0) + (snps > 0) != 1)
        cli_misuse("give one of --ld-wind-cm, --ld-wind-kb and --ld-wind-snps");
    score->unit = cm > 0 ? WINDOW_CM : kb > 0 ? WINDOW_BP : WINDOW_SNPS;
    score->window = cm > 0 ? cm : kb > 0 ? kb * 1000 : (double)snps;
    if (score->map && score->unit != WINDOW_CM) cli_misuse("--map goes with --ld-wind-cm");
    if (score->panel.vcf && score->unit == WINDOW_CM && !score->map)
        cli_misuse("a VCF has no cM: give --map FILE, or use --ld-wind-kb");
}

static void choose_panel(struct panel_files *panel, const char *operand)
{
    bool named = strcmp(operand, "-") != 0;
    if (!!panel->bfile + !!panel->vcf + named > 1) cli_misuse("give one panel: --bfile or a VCF");
    if (!panel->bfile && !panel->vcf) panel->vcf = operand;
}

static struct options parse_options(int argc, char **argv)
{
    struct options o = {0};
    struct score_options *s = &o.score;
    double cm = 0, kb = 0;
    int64_t snps = 0, chunk_size = 50;
    int map_unit = MAP_UNIT_GUESS;
    bool implied = false;
    const struct cli_option options[] = {
        CLI_TEXT(0, "bfile", "PREFIX", &s->panel.bfile, "the panel, as PLINK files"),
        CLI_TEXT(0, "vcf", "FILE", &s->panel.vcf, "the panel, as VCF or BCF; or an operand"),
        CLI_TEXT(0, "annot", "FILE", &s->annotations, "annotations, a row for each SNP"),
        CLI_REAL(0, "ld-wind-cm", "CM", &cm, 1e-9, 1e9, "the window on each side, in cM"),
        CLI_REAL(0, "ld-wind-kb", "KB", &kb, 1e-3, 1e5, "or in kb"),
        CLI_INT(0, "ld-wind-snps", "N", &snps, 1, 1e9, "or in SNPs"),
        CLI_TEXT(0, "map", "FILE", &s->map, "take cM from this genetic map"),
        CLI_CHOICE(0, "map-unit", "auto|cM|M", &map_unit, "of that map's genetic positions"),
        CLI_TEXT(0, "print-snps", "FILE", &s->print, "print only these SNPs' scores"),
        CLI_TEXT(0, "extract", "FILE", &s->extract, "use only these SNPs"),
        CLI_REAL(0, "maf", "F", &s->maf, 0, 0.5, "use only SNPs whose MAF is above F"),
        CLI_TEXT(0, "keep", "FILE", &s->panel.keep, "use only these people"),
        CLI_TEXT('o', "out", "PREFIX", &o.out, "write PREFIX.l2.ldscore.gz, .l2.M and .l2.M_5_50"),
        CLI_FLAG(0, "write-frq", &o.frequencies, "write PREFIX.frq too"),
        CLI_INT(0, "chunk-size", "N", &chunk_size, 1, 1000, "round windows to N SNPs (default 50)"),
        CLI_FLAG(0, "yes-really", &s->any_window, "accept a window as long as the chromosome"),
        CLI_FLAG(0, "thin-annot", &implied, "as in ldsc; thin files are recognised without it"),
        CLI_FLAG(0, "l2", &implied, "as in ldsc; it has no effect"),
        CLI_END};
    const struct cli_tool tool = {
        "ldsc-score", "[VCF]", "Compute stratified LD scores from a reference panel.", 1, options};
    struct cli_args args = cli_parse(&tool, argc, argv);
    choose_panel(&s->panel, args.operands[0]);
    choose_window(s, cm, kb, snps);
    if (o.frequencies && !o.out) cli_misuse("--write-frq needs --out PREFIX");
    if (map_unit && !s->map) cli_misuse("--map-unit needs --map");
    s->map_unit = (enum map_unit)map_unit;
    s->chunk_size = (size_t)chunk_size;
    o.threads = args.threads;
    return o;
}

static int write_size_file(const char *prefix, const char *suffix,
                           const struct chunk_reader *reader, const double *sizes)
{
    struct output *out = open_suffixed(prefix, suffix);
    if (out) write_sizes(out, reader, sizes);
    return output_close(out, 0);
}

static int declare_files(const struct options *o)
{
    static const char *const suffixes[] = {".l2.ldscore.gz", ".l2.M", ".l2.M_5_50", ".frq"};
    for (size_t i = 0; o->out && i < COUNT_OF(suffixes) - !o->frequencies; i++)
        if (declare_suffixed(o->out, suffixes[i]) < 0) return -1;
    return 0;
}

/* The scores are finished last, so that they stand for a finished run. */
static int write_files(struct chunk_reader *reader, const struct options *o)
{
    struct output *scores = open_suffixed(o->out, ".l2.ldscore.gz");
    if (!scores) return -1;
    if (o->frequencies) {
        if (!(reader->frequencies = open_suffixed(o->out, ".frq"))) return output_close(scores, -1);
        output_printf(reader->frequencies, "CHR\tSNP\tA1\tA2\tMAF\tNCHROBS\n");
    }
    int result = write_scores(scores, reader, o->threads);
    if (o->frequencies) result = output_close(reader->frequencies, result);
    if (result == 0) result = write_size_file(o->out, ".l2.M", reader, reader->sizes);
    if (result == 0) result = write_size_file(o->out, ".l2.M_5_50", reader, reader->common_sizes);
    return output_close(scores, result);
}

static int print_scores(struct chunk_reader *reader, int threads)
{
    struct output *out = output_open(NULL, OUTPUT_TEXT);
    return out ? output_close(out, write_scores(out, reader, threads)) : -1;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    if (declare_files(&options) < 0) return 1;
    staged_group_begin();
    struct chunk_reader reader;
    int result = chunk_reader_open(&reader, &options.score);
    if (result == 0)
        result =
            options.out ? write_files(&reader, &options) : print_scores(&reader, options.threads);
    chunk_reader_close(&reader);
    return cli_status(staged_group_finish(result));
}
