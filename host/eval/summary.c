#include "host/eval/summary.h"

#include <inttypes.h>
#include <math.h>

#include "host/base/float_bits.h"

enum { JSON_DIGITS = 12 };

static double of_measured(const struct tally *tally, double sum)
{
    return tally_measured(tally) ? sum / tally_measured(tally) : 0;
}

/* JSON has no number for these. */
static json_t *number(double value)
{
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

static void append_examples(json_t *list, const struct sweep *sweep,
                            const struct examples *examples)
{
    for (unsigned i = 0; i < examples->count; i++) {
        const struct verdict *verdict = &examples->verdicts[i];
        json_t *inputs = json_array();
        for (int k = 0; k < sweep->package->op->inputs; k++)
            json_array_append_new(inputs, number(verdict->at.of[k]));
        json_array_append_new(
            list, json_pack("{so so so so ss}", "inputs", inputs, "result", number(verdict->result),
                            "reference", number(verdict->reference), "ulp", number(verdict->error),
                            "finding", finding_name(verdict->finding)));
    }
}

void summary_print_json(FILE *file, const struct sweep *sweep, const struct sweep_result *result)
{
    const struct tally *tally = &result->tally;
    json_t *counts = json_object(), *worst = json_array(), *wrong = json_array();

    append_examples(worst, sweep, &tally->worst);
    for (int finding = 0; finding < FINDINGS; finding++) {
        json_object_set_new(counts, finding_name(finding), json_integer(tally->counts[finding]));
        append_examples(wrong, sweep, &tally->wrong[finding]);
    }
    json_t *json = json_pack(
        "{ss ss sO? sO? ss sI sb sb sf so so sf so so so so*}", "op", sweep->package->op->name,
        "dtype", cradle_dtype_name(sweep->config.dtype), "reference",
        json_object_get(sweep->package->json, "reference"), "hash",
        json_object_get(package_kernel(sweep->package, sweep->config.dtype), "hash"), "ran_on",
        sweep->device ? "device" : "vector unit", "inputs", (json_int_t)result->inputs, "complete",
        result->complete, "passed", !tally_wrong(tally), "bound", result->contract.bound, "max_ulp",
        number(tally_max_error(tally)), "mean_ulp", number(of_measured(tally, tally->error_sum)),
        "correctly_rounded", of_measured(tally, tally->correctly_rounded), "counts", counts,
        "worst", worst, "wrong", wrong, "digest",
        result->has_digest ? json_sprintf("%016" PRIx64, tally->digest) : NULL);
    if (result->reversals.counted)
        json_object_update_new(json, json_pack("{sI sb}", "reversals",
                                               (json_int_t)result->reversals.count, "monotonic",
                                               result->reversals.monotonic));
    if (sweep->package->op->results > 1)
        json_object_set_new(json, "result",
                            json_string(sweep->package->op->result_names[sweep->result]));
    const cradle_scalars *scalars = &sweep->package->scalars[sweep->config.dtype];
    json_t *values = json_object();
    for (int i = 0; i < scalars->count; i++)
        json_object_set_new(values, scalars->names[i], number(scalars->values[i]));
    json_object_set(json, "scalars", scalars->count ? values : NULL);
    json_decref(values);
    if (result->searched)
        json_object_set_new(json, "searched", json_integer((json_int_t)result->searched));
    if (result->derived_ulp)
        json_object_set_new(json, "derived_ulp", number(result->derived_ulp));
    json_dumpf(json, file, JSON_REAL_PRECISION(JSON_DIGITS));
    fputc('\n', file);
    json_decref(json);
}

static void print_examples(FILE *file, const struct sweep *sweep, const struct examples *examples)
{
    for (unsigned i = 0; i < examples->count; i++) {
        const struct verdict *verdict = &examples->verdicts[i];
        const int arity = sweep->package->op->inputs;
        fprintf(file, "    %s", sweep->package->op->name);
        for (int k = 0; k < arity; k++)
            fprintf(file, "%s%.9g", k ? ", " : "(", verdict->at.of[k]);
        fprintf(file, ") = %.9g, %s %.10g", verdict->result,
                verdict->finding == FINDING_DEPENDS_ON_TILE ? "beside a large value"
                : verdict->finding == FINDING_REVERSAL      ? "after"
                                                            : "true",
                verdict->reference);
        if (verdict->error != 0)
            fprintf(file, ", %+.4g %s", verdict->error,
                    sweep->config.dtype == CRADLE_BFP8_B ? "steps" : "ULP");
        fprintf(file, "  (bits %08x -> %08x)\n", float_to_bits(verdict->at.of[arity - 1]),
                float_to_bits(verdict->result));
    }
}

void summary_print(FILE *file, const struct sweep *sweep, const struct sweep_result *result)
{
    static const char *const HEADINGS[FINDINGS] = {
        [FINDING_PAST_BOUND] = "past the bound",
        [FINDING_WRONG_SPECIAL] = "wrong about a NaN or an infinity",
        [FINDING_WRONG_OVERFLOW] = "wrong about overflow",
        [FINDING_WRONG_ZERO_SIGN] = "zeros of the wrong sign",
        [FINDING_DEPENDS_ON_TILE] = "not the same on the kernel's two paths",
        [FINDING_REVERSAL] = "out of order, in an op that is declared monotonic",
    };
    const struct tally *tally = &result->tally;
    const char *extent = result->gave_up                  ? "given up"
                         : !result->complete              ? "a part"
                         : sweep->package->op->inputs > 1 ? "the whole grid"
                                                          : "all";

    fputs(sweep->package->op->name, file);
    if (sweep->package->op->results > 1)
        fprintf(file, "'s %s,", sweep->package->op->result_names[sweep->result]);
    fprintf(file, " %s: %s, on %" PRIu64 " inputs (%s) on the %s\n",
            cradle_dtype_name(sweep->config.dtype), tally_wrong(tally) ? "FAILED" : "passed",
            result->inputs, extent, sweep->device ? "device" : "bare vector unit");
    if (sweep->config.dtype == CRADLE_BFP8_B)
        fprintf(file, "  max %.4f steps of a group (bound %g ULP of bf16, before packing)",
                tally_max_error(tally), result->contract.bound);
    else
        fprintf(file, "  max %.4f ULP (bound %g)", tally_max_error(tally), result->contract.bound);
    fprintf(file, ", mean %.4f, %.4f%% correctly rounded\n", of_measured(tally, tally->error_sum),
            100 * of_measured(tally, tally->correctly_rounded));
    if (result->contract.absolute.count && result->contract.bound)
        fputs("  the absolute term widens each ULP by its share of the bound\n", file);
    if (tally->counts[FINDING_OUTSIDE])
        fprintf(file, "  %" PRIu64 " inputs lie outside the domain, and are not judged\n",
                tally->counts[FINDING_OUTSIDE]);
    if (result->reversals.count)
        fprintf(file, "  %" PRIu64 " reversals, where the result moves against the true value\n",
                result->reversals.count);
    if (result->searched)
        fprintf(file, "  the maximum includes %" PRIu64 " more inputs, from a search for it\n",
                result->searched);
    if (result->derived_ulp)
        fprintf(file, "  no gradient can take these x past %.4f ULP\n", result->derived_ulp);
    if (!tally->counts[FINDING_PAST_BOUND])
        print_examples(file, sweep, &tally->worst);
    for (int finding = FINDING_PAST_BOUND; finding < FINDINGS; finding++)
        if (tally->wrong[finding].count) {
            fprintf(file, "  %" PRIu64 " results are %s:\n", tally->counts[finding],
                    HEADINGS[finding]);
            print_examples(file, sweep, &tally->wrong[finding]);
        }
}
