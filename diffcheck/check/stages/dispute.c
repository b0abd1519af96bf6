/* Keeps the rulings on the values that differ, and combines them. */
#include "diffcheck/check/stages/dispute.h"

#include "core/datum.h"
#include "core/os/parallel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct lister {
    twin_dispute *dispute;
    bool failed, is_unsorted;
} lister;

static int by_place(const void *a, const void *b)
{
    const twin_disputed_value *x = a, *y = b;
    return x->memory != y->memory   ? (x->memory > y->memory) - (x->memory < y->memory)
           : x->offset != y->offset ? (x->offset > y->offset) - (x->offset < y->offset)
                                    : (int)y->type - (int)x->type;
}

static void list_value(void *context, size_t memory, uint64_t offset, twin_scalar type)
{
    lister *self = context;
    twin_dispute *dispute = self->dispute;
    if (dispute->count == dispute->capacity) {
        size_t capacity = 2 * dispute->capacity + 64;
        void *values = realloc(dispute->values, capacity * sizeof *dispute->values);
        if (!values) {
            self->failed = true;
            return;
        }
        dispute->values = values;
        dispute->capacity = capacity;
    }
    dispute->values[dispute->count++] =
        (twin_disputed_value){offset, (uint32_t)memory, .type = type};
    const twin_disputed_value *last = &dispute->values[dispute->count - 1];
    self->is_unsorted |= dispute->count > 1 && by_place(last - 1, last) > 0;
}

twin_status twin_dispute_open(twin_dispute *out, twin_check_state *check,
                              twin_named_outcome reference, twin_named_outcome actual)
{
    *out = (twin_dispute){reference, .actual = actual};
    lister self = {.dispute = out};
    twin_check_visit_differences(check, reference, actual, list_value, &self);
    size_t listed = self.failed ? 0 : out->count;
    if (listed && self.is_unsorted) {
        qsort(out->values, listed, sizeof *out->values, by_place);
    }
    /* Arguments may share memory, and each byte of a float in an arena was listed. */
    out->count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (i == 0 || by_place(&out->values[i], &out->values[out->count - 1]) != 0) {
            out->values[out->count++] = out->values[i];
        }
    }
    out->ruled[TWIN_RULING_OPEN] = out->count;
    return out->count ? TWIN_OK : twin_fail_memory();
}

void twin_dispute_release(twin_dispute *dispute)
{
    free(dispute->values);
    *dispute = (twin_dispute){0};
}

double twin_disputed_number(const twin_check_state *check, twin_named_outcome side,
                            const twin_disputed_value *value)
{
    const char *bytes = twin_outcome_bytes(side.outcome, &check->launch, value->memory);
    return twin_datum_load(value->type, bytes + value->offset).real;
}

void twin_dispute_rule(twin_dispute *dispute, twin_disputed_value *value, twin_ruling ruling,
                       twin_evidence evidence)
{
    if (ruling > value->ruling) {
        dispute->ruled[value->ruling]--;
        dispute->ruled[ruling]++;
        value->ruling = ruling;
        value->evidence = evidence;
    }
}

void twin_dispute_rule_bytes(twin_dispute *dispute, size_t memory, uint64_t offset, uint64_t size,
                             twin_ruling ruling, twin_evidence evidence)
{
    twin_disputed_value *at = dispute->values, *last = at + dispute->count;
    for (twin_disputed_value *end = last; at < end;) {
        twin_disputed_value *middle = at + (end - at) / 2;
        if (middle->memory < memory ||
            (middle->memory == memory &&
             middle->offset + twin_scalars[middle->type].size <= offset)) {
            at = middle + 1;
        } else {
            end = middle;
        }
    }
    for (; at < last && at->memory == memory && at->offset < offset + size; at++) {
        twin_dispute_rule(dispute, at, ruling, evidence);
    }
}

void twin_dispute_rule_all(twin_dispute *dispute, twin_ruling ruling, twin_evidence evidence)
{
    bool changes_any = false;
    for (twin_ruling lower = 0; lower < ruling; lower++) {
        changes_any |= dispute->ruled[lower] != 0;
    }
    for (size_t i = 0; changes_any && i < dispute->count; i++) {
        twin_dispute_rule(dispute, &dispute->values[i], ruling, evidence);
    }
}

void twin_dispute_reopen(twin_dispute *dispute, twin_disputed_value *value)
{
    dispute->ruled[value->ruling]--;
    dispute->ruled[TWIN_RULING_OPEN]++;
    value->ruling = TWIN_RULING_OPEN;
    value->evidence = TWIN_EVIDENCE_NONE;
}

typedef struct splitter {
    twin_dispute *whole;
    twin_dispute_work *work;
    void *context;
} splitter;

/* The part's counts start at 0, and so end as the changes to the whole's, modulo 2^64. */
static void work_on_part(void *context, uint64_t start, uint64_t end)
{
    const splitter *self = context;
    twin_dispute *whole = self->whole;
    twin_dispute part = {whole->reference, whole->actual, whole->values + start,
                         .count = end - start};
    self->work(self->context, &part);
    for (int i = 0; i < TWIN_RULING_COUNT; i++) {
        __atomic_fetch_add(&whole->ruled[i], part.ruled[i], __ATOMIC_RELAXED);
    }
}

void twin_dispute_split(twin_dispute *dispute, twin_dispute_work *work, void *context)
{
    if (dispute->count) {
        twin_parallel_split(dispute->count, work_on_part, &(splitter){dispute, work, context});
    }
}

void twin_dispute_explain(twin_dispute *dispute, twin_result *result, const char *line)
{
    dispute->detail =
        twin_result_format(result, "%s%s\n", dispute->detail ? dispute->detail : "", line);
}

twin_ruling twin_dispute_outcome(const twin_dispute *dispute, twin_evidence *evidence)
{
    static const twin_ruling gravest_first[] = {TWIN_RULING_CONVICTED, TWIN_RULING_IMPLAUSIBLE,
                                                TWIN_RULING_OPEN,      TWIN_RULING_PLAUSIBLE,
                                                TWIN_RULING_BOUNDED,   TWIN_RULING_ACQUITTED};
    const twin_ruling *ruling = gravest_first;
    while (!dispute->ruled[*ruling] && *ruling != TWIN_RULING_ACQUITTED) {
        ruling++;
    }
    if (evidence) {
        *evidence = TWIN_EVIDENCE_NONE;
        for (size_t i = 0; i < dispute->count; i++) {
            const twin_disputed_value *value = &dispute->values[i];
            *evidence = value->ruling == *ruling && value->evidence > *evidence ? value->evidence
                                                                                : *evidence;
        }
    }
    return *ruling;
}

bool twin_dispute_can_exclude_overflow(const twin_dispute *dispute, const twin_check_state *check)
{
    for (size_t i = 0; i < dispute->count; i++) {
        const twin_disputed_value *value = &dispute->values[i];
        const char *bytes =
            twin_outcome_bytes(dispute->actual.outcome, &check->launch, value->memory);
        if (!isfinite(twin_datum_load(value->type, bytes + value->offset).real)) {
            return false;
        }
    }
    return twin_check_can_rerun(check);
}

twin_differences twin_dispute_differences(const twin_dispute *dispute, twin_check_state *check,
                                          twin_ruling ruling)
{
    const twin_launch *launch = &check->launch;
    twin_differences differences = {0};
    twin_outcome mended;
    bool is_made = twin_outcome_create(&mended, launch) == TWIN_OK;
    for (size_t i = 0; is_made && i < launch->memory_count; i++) {
        const void *changed = dispute->actual.outcome->changed[i];
        is_made = (!changed && !dispute->reference.outcome->changed[i]) ||
                  twin_outcome_set(&mended, launch, i,
                                   twin_outcome_bytes(dispute->actual.outcome, launch, i));
    }
    for (size_t i = 0; is_made && i < dispute->count; i++) {
        const twin_disputed_value *value = &dispute->values[i];
        const char *own = twin_outcome_bytes(dispute->reference.outcome, launch, value->memory);
        if (value->ruling == ruling) {
            memcpy((char *)mended.changed[value->memory] + value->offset, own + value->offset,
                   twin_scalars[value->type].size);
        }
    }
    if (is_made) {
        twin_check_compare(check, (twin_named_outcome){&mended, dispute->reference.side},
                           dispute->actual, &differences);
    }
    check->result->failed |= !is_made;
    twin_outcome_release(&mended);
    return differences;
}
