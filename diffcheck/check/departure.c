/* A departure in words. */
#include "diffcheck/check/departure.h"

#include <inttypes.h>

static const char *const causes[TWIN_CAUSE_COUNT] = {
    [TWIN_CAUSE_NO_EFFECT] = "the variable kept its old value",
    [TWIN_CAUSE_FUSED] = "this product was fused under FP_CONTRACT OFF",
    [TWIN_CAUSE_REGROUPED_SUM] = "this sum was regrouped",
    [TWIN_CAUSE_REGROUPED_PRODUCT] = "this product was regrouped",
    [TWIN_CAUSE_32_BITS] = "this was computed in 32 bits",
    [TWIN_CAUSE_16_BITS] = "this was computed in half precision",
    [TWIN_CAUSE_FLUSHED] = "a subnormal number was flushed to zero"};

static void add_ids(twin_text *out, const char *what, const uint64_t ids[3], uint32_t dims)
{
    twin_text_format(out, "%s %s%" PRIu64, what, dims > 1 ? "(" : "", ids[0]);
    for (uint32_t d = 1; d < dims; d++) {
        twin_text_format(out, ", %" PRIu64 "%s", ids[d], d + 1 == dims ? ")" : "");
    }
}

static void add_values(twin_text *out, const twin_departure *departure)
{
    if (departure->kind == TWIN_DEPARTURE_PATH) {
        twin_text_format(out, "the device goes on at %s, the twin at %s\n", departure->actual,
                         departure->reference);
    } else if (departure->kind != TWIN_DEPARTURE_STORE) {
        twin_text_format(out, "`%s` is %s on the device, %s on the twin", departure->name,
                         departure->actual, departure->reference);
        twin_text_format(out, departure->allowed ? " [allowed: %s]\n" : "%s\n",
                         departure->allowed ? departure->allowed : "");
    }
    for (size_t i = 0; i < departure->operand_count; i++) {
        twin_text_format(out, "%s%s = %s%s", i ? ", " : "from ", departure->operands[i].name,
                         departure->operands[i].value,
                         i + 1 == departure->operand_count ? "\n" : "");
    }
    if (departure->cause) {
        twin_text_format(out, "cause: %s\n", causes[departure->cause]);
    }
}

const char *twin_departure_text(twin_result *result, const twin_departure *departure, uint32_t dims)
{
    twin_text text = {0};
    bool is_store = departure->kind == TWIN_DEPARTURE_STORE;
    add_ids(&text,
            is_store ? "the twin stores a value that differs here, in work-item"
                     : "the device first departs here, in work-item",
            departure->work_item, dims);
    add_ids(&text, " of group", departure->group, dims);
    if (departure->iteration) {
        twin_text_format(&text, ", iteration %" PRIu64, departure->iteration);
    }
    twin_text_add(&text, departure->is_after_loop ? ", by the end of the loop" : "");
    twin_text_add(&text, is_store || departure->is_repeat
                             ? "\n"
                             : ", in a recorded run that gave other bits than the first\n");
    add_values(&text, departure);
    const char *kept = twin_result_format(result, "%s", twin_text_string(&text));
    result->failed |= text.failed;
    twin_text_release(&text);
    return kept;
}
