/* Compares what two runs left in every buffer and image, and so the device with the twin. */
#include "diffcheck/check/departure.h"
#include "diffcheck/check/stages/stages.h"

#include <inttypes.h>
#include <string.h>

twin_comparison twin_check_comparison(const twin_check_state *check, size_t arg)
{
    const twin_check_request *request = check->request;
    const twin_param *param = &request->signature->params[arg];
    const twin_arg *given = &check->launch.call.args[arg];
    twin_arg_check known = request->args ? request->args[arg] : (twin_arg_check){0};
    return (twin_comparison){
        .name = param->name,
        .layout = known.layout ? known.layout : param->layout,
        .image = given->kind == TWIN_PARAM_IMAGE ? &given->image : NULL,
        .initial = (const char *)check->launch.memories[given->memory].bytes + given->offset,
        .size = given->size,
        .tolerance = known.tolerance ? *known.tolerance : request->options.tolerance,
        .tolerates_integers = known.tolerance != NULL,
    };
}

static bool is_input(const twin_param *param)
{
    return param->is_const || param->space == TWIN_SPACE_CONSTANT ||
           (param->kind == TWIN_PARAM_IMAGE && param->access == TWIN_ACCESS_READ);
}

/* Bytes that several arguments share are compared as the types that the kernel can write them as,
 * once for each. */
static bool is_covered(const twin_check_state *check, size_t index)
{
    const twin_param *params = check->request->signature->params;
    const twin_arg *args = check->launch.call.args;
    const twin_arg *arg = &args[index];
    for (size_t i = 0; i < check->launch.call.arg_count; i++) {
        const twin_arg *other = &args[i];
        if (i == index || other->kind != TWIN_PARAM_BUFFER || other->memory != arg->memory ||
            other->offset > arg->offset || other->offset + other->size < arg->offset + arg->size) {
            continue;
        }
        bool is_repeat = i < index && is_input(&params[i]) == is_input(&params[index]) &&
                         strcmp(params[i].type_name, params[index].type_name) == 0;
        if (is_repeat || (is_input(&params[index]) && !is_input(&params[i]))) {
            return true;
        }
    }
    return false;
}

static const char *ulps_text(twin_result *result, const twin_sample *sample)
{
    return sample->has_ulps ? twin_result_format(result, " (%" PRIu64 " ULP%s)", sample->ulps,
                                                 sample->ulps == 1 ? "" : "s")
                            : "";
}

static const char *allowed_text(twin_result *result, const twin_sample *sample)
{
    return sample->allowed ? twin_result_format(result, " [allowed: %s]", sample->allowed) : "";
}

static const char *sample_text(twin_result *result, const twin_difference *difference,
                               const twin_sample *sample)
{
    return twin_result_format(result, "%s is %s %s, %s %s%s%s", sample->path, sample->actual,
                              twin_side_phrase(result, difference->actual_side), sample->reference,
                              twin_side_phrase(result, difference->reference_side),
                              ulps_text(result, sample), allowed_text(result, sample));
}

static const char *further_samples(twin_result *result, const twin_difference *difference)
{
    const char *lines = NULL;
    for (size_t i = 1; i < difference->sample_count; i++) {
        lines = twin_result_format(result, "%s%s\n", lines ? lines : "",
                                   sample_text(result, difference, &difference->samples[i]));
    }
    const twin_sample *last = &difference->samples[difference->sample_count - 1];
    if (lines && difference->worst.has_ulps && difference->worst.offset > last->offset) {
        lines = twin_result_format(result, "%sfurthest: %s\n", lines,
                                   sample_text(result, difference, &difference->worst));
    }
    return lines;
}

twin_finding twin_check_describe_difference(twin_check_state *check,
                                            const twin_difference *difference)
{
    twin_result *result = check->result;
    return (twin_finding){
        .kind = TWIN_FINDING_WRONG_RESULT,
        .verdict = TWIN_VERDICT_MISMATCH,
        .place = check->request->signature->place,
        .message = twin_result_format(
            result, "%s; %" PRIu64 " of %" PRIu64 " elements of `%s` differ%s: %s",
            sample_text(result, difference, &difference->samples[0]), difference->differing,
            difference->compared, difference->buffer, difference->differing == 1 ? "s" : "",
            difference->pattern),
        .detail = further_samples(result, difference),
        .difference = twin_arena_copy(&result->arena, difference, sizeof *difference),
        .variable = difference->buffer,
    };
}

void twin_check_report_differences(twin_check_state *check, const twin_differences *differences,
                                   twin_verdict verdict, const char *detail)
{
    twin_check_report_differences_at(check, differences, verdict, detail, NULL);
}

void twin_check_report_differences_at(twin_check_state *check, const twin_differences *differences,
                                      twin_verdict verdict, const char *detail,
                                      const twin_departure *departure)
{
    for (size_t i = 0; i < differences->count; i++) {
        twin_finding finding =
            twin_check_describe_difference(check, &differences->items[i].difference);
        finding.verdict = verdict;
        finding.place = departure ? departure->place : finding.place;
        if (departure && i == 0) {
            finding.departure = departure;
            finding.detail = twin_result_format(
                check->result, "%s%s",
                twin_departure_text(check->result, departure, check->launch.call.range.dims),
                finding.detail ? finding.detail : "");
        }
        if (verdict == TWIN_VERDICT_MATCH) {
            finding.kind = TWIN_FINDING_NOTE;
            finding.place = (twin_place){0};
            finding.detail = NULL;
        }
        if (detail && i + 1 == differences->count) {
            finding.detail = twin_result_format(check->result, "%s%s",
                                                finding.detail ? finding.detail : "", detail);
        }
        twin_result_add(check->result, &finding);
    }
}

static void list_difference(twin_result *result, twin_differences *list, size_t arg,
                            const twin_difference *difference)
{
    void *items = twin_arena_grow(&result->arena, list->items, list->count, sizeof *list->items);
    result->failed |= !items;
    if (items) {
        list->items = items;
        list->items[list->count++] = (struct twin_arg_difference){arg, *difference};
    }
}

typedef struct scalar_filter {
    twin_scalar_visitor *visit; /* or NULL */
    void *context;
    size_t memory;
    twin_unset_part part;
    const twin_inspection *bounded; /* or NULL */
} scalar_filter;

static void visit_as_stored(const scalar_filter *filter, uint64_t offset, twin_scalar type)
{
    if (filter->bounded && !twin_scalars[type].is_float) {
        twin_allowance stored = twin_inspection_allowance(filter->bounded, filter->memory, offset);
        if (stored.is_float && stored.size >= twin_scalars[type].size) {
            offset = stored.offset;
            type = stored.size == 2   ? TWIN_SCALAR_HALF
                   : stored.size == 4 ? TWIN_SCALAR_FLOAT
                                      : TWIN_SCALAR_DOUBLE;
        }
    }
    filter->visit(filter->context, filter->memory, offset, type);
}

static bool skips_scalar(void *context, uint64_t offset, twin_scalar type)
{
    scalar_filter *filter = context;
    if (filter->part.unset && twin_unset_covers(&filter->part, offset, type)) {
        return true;
    }
    if (filter->visit) {
        visit_as_stored(filter, filter->part.start + offset, type);
    }
    return filter->visit != NULL;
}

static twin_agreement compare(twin_check_state *check, twin_named_outcome reference,
                              twin_named_outcome actual, scalar_filter filter,
                              twin_differences *out)
{
    const twin_launch *launch = &check->launch;
    twin_agreement agreement = TWIN_OUTPUTS_UNKNOWN;
    check->result->coverage.compared = 0;
    if (out) {
        *out = (twin_differences){0};
    }
    for (size_t i = 0; i < launch->call.arg_count; i++) {
        const twin_arg *arg = &launch->call.args[i];
        if (!twin_arg_has_memory(arg) || is_covered(check, i)) {
            continue;
        }
        twin_comparison comparison = twin_check_comparison(check, i);
        comparison.reference =
            (const char *)twin_outcome_bytes(reference.outcome, launch, arg->memory) + arg->offset;
        comparison.actual =
            (const char *)twin_outcome_bytes(actual.outcome, launch, arg->memory) + arg->offset;
        comparison.reference_side = reference.side;
        comparison.actual_side = actual.side;
        filter.memory = arg->memory;
        filter.part = (twin_unset_part){twin_check_unset(check, arg->memory), arg->offset};
        comparison.stops_early = !out;
        comparison.allows = skips_scalar;
        comparison.context = &filter;
        twin_difference difference;
        twin_agreement own = twin_compare(&comparison, check->result, &difference);
        check->result->coverage.compared += difference.compared;
        agreement = own > agreement ? own : agreement;
        if (out && own == TWIN_OUTPUTS_DIFFERENT) {
            list_difference(check->result, out, i, &difference);
        }
    }
    return agreement;
}

twin_agreement twin_check_compare(twin_check_state *check, twin_named_outcome reference,
                                  twin_named_outcome actual, twin_differences *out)
{
    return compare(check, reference, actual, (scalar_filter){0}, out);
}

void twin_check_visit_differences(twin_check_state *check, twin_named_outcome reference,
                                  twin_named_outcome actual, twin_scalar_visitor *visit,
                                  void *context)
{
    compare(check, reference, actual,
            (scalar_filter){visit, context,
                            .bounded = check->exam.has_bound ? check->exam.inspection : NULL},
            NULL);
}

bool twin_check_differ(twin_check_state *check, const twin_outcome *reference,
                       const twin_outcome *actual)
{
    return twin_check_compare(check, (twin_named_outcome){reference, "twin"},
                              (twin_named_outcome){actual, "device"},
                              NULL) == TWIN_OUTPUTS_DIFFERENT;
}

void twin_check_acquit(twin_check_state *check, twin_agreement agreement, twin_evidence evidence)
{
    twin_result *result = check->result;
    if (agreement == TWIN_OUTPUTS_UNKNOWN && !check->exam.facts->uses_printf) {
        twin_result_skip(result, "the kernel has no buffer or image to compare");
        return;
    }
    bool has_twins_bits = agreement != TWIN_OUTPUTS_CLOSE && evidence == TWIN_EVIDENCE_BITS;
    result->agreement = has_twins_bits ? TWIN_OUTPUTS_IDENTICAL : TWIN_OUTPUTS_CLOSE;
    result->evidence = agreement == TWIN_OUTPUTS_CLOSE ? TWIN_EVIDENCE_TOLERANCE : evidence;
    result->changed_nothing = has_twins_bits && !check->twin->printed.length;
    for (size_t i = 0; i < check->twin->memory_count; i++) {
        result->changed_nothing &= !check->twin->changed[i];
    }
    if (result->changed_nothing && !twin_result_is_failure(result)) {
        twin_result_note(result, "the kernel changed no buffer, on either side");
    }
}

twin_status twin_stage_outputs(twin_check_state *check)
{
    if (!check->device || check->device->step != TWIN_STEP_DONE) {
        return TWIN_OK;
    }
    twin_named_outcome twin = {check->twin, "twin"};
    twin_named_outcome device = {check->device, "device"};
    twin_agreement agreement = twin_check_compare(check, twin, device, NULL);
    if (agreement == TWIN_OUTPUTS_DIFFERENT) {
        twin_check_explain_difference(check, twin, device);
    } else {
        twin_check_acquit(check, agreement, TWIN_EVIDENCE_BITS);
    }
    return TWIN_OK;
}
