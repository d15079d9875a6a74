#include "analysis/ldsc/results.h"

#include <math.h>
#include <stdlib.h>

#include "base/number.h"

static const struct estimate NO_ESTIMATE = {NAN, NAN};

static void put_exact(struct output *out, double value)
{
    output_text(out, exact_text(value).text);
}

static void put_exact_estimate(struct output *out, struct estimate estimate)
{
    put_exact(out, estimate.value);
    put_exact(out, estimate.error);
}

static void put_estimate(struct output *out, struct estimate estimate)
{
    output_real(out, estimate.value);
    output_real(out, estimate.error);
}

static void put_test(struct output *out, struct estimate estimate)
{
    output_real(out, estimate.value / estimate.error);
    output_real(out, normal_p(estimate.value / estimate.error));
}

/* The share of the statistics' inflation that the intercept accounts for. */
static struct estimate confounding_ratio(const struct fit *fit, struct estimate intercept)
{
    if (fit->fixed_intercept || fit->mean_chi2 <= 1) return NO_ESTIMATE;
    intercept.value -= 1;
    return estimate_times(intercept, 1 / (fit->mean_chi2 - 1));
}

void write_heritabilities(struct output *out, const struct study *study)
{
    output_printf(out, "trait\tsnps\th2\th2_se\tintercept\tintercept_se\tmean_chi2\tlambda_gc\t"
                       "ratio\tratio_se\th2_liability\th2_liability_se\n");
    for (const struct trait *trait = study->traits; trait < study->traits + study->count; trait++) {
        const struct fit *fit = &trait->fit;
        struct estimate h2 = fit_sum(fit, study->reference->sizes, NULL);
        struct estimate intercept = fit_parameter(fit, fit->width - 1);
        if (fit->fixed_intercept) intercept.error = NAN;
        output_text(out, trait->name);
        output_integer(out, (int64_t)fit->snps);
        put_estimate(out, h2);
        put_estimate(out, intercept);
        output_real(out, fit->mean_chi2);
        output_real(out, fit->lambda_gc);
        put_estimate(out, confounding_ratio(fit, intercept));
        put_estimate(out, estimate_times(h2, study->liability));
        output_end_row(out);
    }
}

/* The change in per-SNP heritability, as a share of its mean, for one standard deviation of the
 * annotation (Gazal et al. 2017). There is none for a constant, or without heritability. */
static struct estimate tau_star(const struct study *study, const struct fit *fit, size_t column)
{
    const struct overlap *overlap = study->overlap;
    double h2 = fit_row_sum(fit, 0, study->reference->sizes);
    if (!overlap || overlap->deviations[column] == 0 || h2 <= 0) return NO_ESTIMATE;
    return estimate_times(fit_parameter(fit, column),
                          overlap->deviations[column] * overlap->snps / h2);
}

void write_coefficients(struct output *out, const struct study *study)
{
    output_printf(out, "trait\tannotation\ttau\ttau_se\ttau_star\ttau_star_se\tz\tp\n");
    for (const struct trait *trait = study->traits; trait < study->traits + study->count; trait++)
        for (size_t c = 0; c < study->reference->columns; c++) {
            struct estimate tau = fit_parameter(&trait->fit, c);
            output_text(out, trait->name);
            output_text(out, study->reference->names.items[c]);
            put_estimate(out, tau);
            put_estimate(out, tau_star(study, &trait->fit, c));
            put_test(out, tau);
            output_end_row(out);
        }
}

void write_meta_analysis(struct output *out, const struct study *study)
{
    struct estimate *estimates = NEW(struct estimate, study->count);
    output_printf(out, "annotation\ttraits\ttau_star\ttau_star_se\tz\tp\tbetween_traits_sd\n");
    for (size_t c = 0; c < study->reference->columns; c++) {
        size_t count = 0;
        for (size_t t = 0; t < study->count; t++) {
            estimates[count] = tau_star(study, &study->traits[t].fit, c);
            count += estimates[count].error > 0;
        }
        double variance = NAN;
        struct estimate mean = count ? random_effects(estimates, count, &variance) : NO_ESTIMATE;
        output_text(out, study->reference->names.items[c]);
        output_integer(out, (int64_t)count);
        put_estimate(out, mean);
        put_test(out, mean);
        output_real(out, sqrt(variance));
        output_end_row(out);
    }
    free(estimates);
}

/* Tests the difference in per-SNP heritability between the annotation and the other SNPs. */
static double enrichment_p(const struct study *study, const struct fit *fit, size_t column)
{
    size_t columns = study->reference->columns;
    const double *sizes = study->reference->sizes;
    const double *shared = study->overlap->products + column * columns;
    double outside = study->overlap->snps - sizes[column];
    if (outside == 0) return NAN;
    double *contrast = NEW(double, columns);
    for (size_t k = 0; k < columns; k++)
        contrast[k] = shared[k] / sizes[column] - (sizes[k] - shared[k]) / outside;
    struct estimate difference = fit_sum(fit, contrast, NULL);
    free(contrast);
    return student_p(difference.value / difference.error, (double)fit->blocks);
}

void write_results(struct output *out, const struct study *study, const struct fit *fit)
{
    const struct reference *reference = study->reference;
    const struct overlap *overlap = study->overlap;
    output_printf(out,
                  "Category\tProp._SNPs\tProp._h2\tProp._h2_std_error\tEnrichment\t"
                  "Enrichment_std_error\tEnrichment_p%s\n",
                  study->coefficients ? "\tCoefficient\tCoefficient_std_error\tCoefficient_z-score"
                                      : "");
    for (size_t c = 0; c < reference->columns; c++) {
        double snps = reference->sizes[c] / overlap->snps;
        struct estimate h2 =
            fit_sum(fit, overlap->products + c * reference->columns, reference->sizes);
        bool meaningful = study->all_enrichments || !overlap->centred[c];
        output_text(out, reference->names.items[c]);
        put_exact(out, snps);
        put_exact_estimate(out, h2);
        put_exact(out, meaningful ? h2.value / snps : NAN);
        put_exact(out, meaningful ? h2.error / snps : NAN);
        put_exact(out, meaningful ? enrichment_p(study, fit, c) : NAN);
        if (study->coefficients) {
            struct estimate tau = fit_parameter(fit, c);
            put_exact_estimate(out, tau);
            put_exact(out, tau.value / tau.error);
        }
        output_end_row(out);
    }
}

/* ldsc's matrices are separated by spaces. */
static void put_matrix_cell(struct output *out, double value, bool ends_row)
{
    output_printf(out, "%.17e%c", value, ends_row ? '\n' : ' ');
}

void write_covariance(struct output *out, const struct study *study, const struct fit *fit)
{
    size_t columns = study->reference->columns;
    const double *without = fit->rows + fit->width;
    for (size_t i = 0; i < columns; i++)
        for (size_t j = 0; j < columns; j++)
            put_matrix_cell(out,
                            jackknife_covariance(without + i, without + j, fit->blocks, fit->width),
                            j + 1 == columns);
}

void write_deleted_totals(struct output *out, const struct study *study, const struct fit *fit)
{
    for (size_t row = 1; row <= fit->blocks; row++)
        put_matrix_cell(out, fit_row_sum(fit, row, study->reference->sizes), true);
}

void write_deleted_coefficients(struct output *out, const struct study *study,
                                const struct fit *fit)
{
    size_t columns = study->reference->columns;
    for (size_t row = 1; row <= fit->blocks; row++)
        for (size_t c = 0; c < columns; c++)
            put_matrix_cell(out, fit->rows[row * fit->width + c], c + 1 == columns);
}
