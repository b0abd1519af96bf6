/* Compares what the two sides printed. A call of printf prints one record, and work-items may
 * print theirs in any order, so the twin's records are a multiset that must spell the device's
 * text.
 */
#include "core/map.h"
#include "diffcheck/check/stages/stages.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The least CL_DEVICE_PRINTF_BUFFER_SIZE, of the embedded and the full profile. A device may
     * drop what does not fit, and may keep more bytes for a record than its text has. */
    LEAST_BUFFER_BYTES = 1 << 20,
    BYTES_PER_PRINTED_BYTE = 16,
    QUOTED_BYTES = 80
};

typedef enum likeness {
    SAME,
    DIFFERENT,
    UNKNOWN /* the same characters, but the records could not be told apart */
} likeness;

typedef struct multiset {
    twin_arena arena;
    twin_map counts; /* by record; the count is the pointer's value */
    size_t *lengths; /* the distinct ones */
    size_t length_count;
    uint64_t size;
    bool is_whole_lines; /* each record is one line, so no record starts another */
} multiset;

void twin_printed_join(twin_text *printed)
{
    size_t kept = 0;
    for (size_t i = 0; i < printed->length; i++) {
        printed->data[kept] = printed->data[i];
        kept += printed->data[i] != '\0';
    }
    printed->length = kept;
    if (printed->data) {
        printed->data[kept] = '\0';
    }
}

static bool add_record(multiset *set, const char *record, size_t length)
{
    void **count = twin_map_slot(&set->counts, &set->arena, record, length);
    size_t at = 0;
    while (at < set->length_count && set->lengths[at] != length) {
        at++;
    }
    size_t *lengths = at < set->length_count
                          ? set->lengths
                          : twin_arena_grow(&set->arena, set->lengths, at, sizeof length);
    if (!count || !lengths) {
        return false;
    }
    *count = (void *)((uintptr_t)*count + 1);
    lengths[at] = length;
    set->lengths = lengths;
    set->length_count += at == set->length_count;
    set->size++;
    set->is_whole_lines &= strcspn(record, "\n") + 1 == length;
    return true;
}

/* Takes the longest record that the text starts with out of the set. Gives its length, or 0. */
static size_t take_record(multiset *set, const char *text, size_t room)
{
    size_t best = 0;
    for (size_t i = 0; i < set->length_count; i++) {
        size_t length = set->lengths[i];
        if (length > best && length <= room && twin_map_get(&set->counts, text, length)) {
            best = length;
        }
    }
    if (best) {
        void **count = twin_map_slot(&set->counts, &set->arena, text, best);
        *count = (void *)((uintptr_t)*count - 1);
        set->size--;
    }
    return best;
}

/* A number with a point or an exponent, without its sign. */
typedef struct decimal {
    size_t length;           /* 0 if the text starts with none */
    long double value, unit; /* the second is that of its last digit */
} decimal;

static decimal read_decimal(const char *text)
{
    static const char digits[] = "0123456789";
    size_t whole = strspn(text, digits);
    size_t places = whole && text[whole] == '.' ? strspn(text + whole + 1, digits) : 0;
    size_t length = places ? whole + 1 + places : whole;
    long double value = 0;
    for (size_t i = 0; i < length; i++) {
        value = i == whole ? value : 10 * value + (text[i] - '0');
    }
    long exponent = 0;
    const char *rest = text + length;
    if (whole && tolower((unsigned char)rest[0]) == 'e' && (rest[1] == '+' || rest[1] == '-') &&
        isdigit((unsigned char)rest[2])) {
        exponent = strtol(rest + 1, NULL, 10);
        length += 2 + strspn(rest + 2, digits);
    }
    long double unit = powl(10, (long double)exponent - (long double)places);
    return (decimal){length > whole ? length : 0, value * unit, unit};
}

/* C99 leaves the accuracy of printf's conversions to the implementation (5.2.4.2.2), and a device
 * may print a float without making it a double. So a number may be off in its last digit, and in
 * those that a float does not have. Gives the length of the text that spells the record so, or 0.
 */
static size_t spells_rounded(const char *record, const char *text)
{
    const char *at = text;
    while (*record) {
        decimal ours = read_decimal(record);
        decimal theirs = read_decimal(at);
        long double slack = 1.5L * fmaxl(ours.unit, theirs.unit) + ours.value * 0x1p-24L;
        if (ours.length && theirs.length && fabsl(ours.value - theirs.value) <= slack) {
            record += ours.length;
            at += theirs.length;
        } else if (ours.length || *record++ != *at++) {
            return 0;
        }
    }
    return (size_t)(at - text);
}

/* As take_record(), for the first record that the text spells but for rounding. */
static size_t take_rounded(multiset *set, const twin_text *records, const char *text)
{
    for (size_t at = 0, length = 0; at < records->length; at += length + 1) {
        const char *record = records->data + at;
        length = strlen(record);
        size_t spelt =
            twin_map_get(&set->counts, record, length) ? spells_rounded(record, text) : 0;
        if (spelt) {
            take_record(set, record, length);
            return spelt;
        }
    }
    return 0;
}

static bool has_same_characters(const twin_text *records, const twin_text *text)
{
    int64_t surplus[UCHAR_MAX + 1] = {0};
    for (size_t i = 0; i < records->length; i++) {
        surplus[(unsigned char)records->data[i]]++;
    }
    for (size_t i = 0; i < text->length; i++) {
        surplus[(unsigned char)text->data[i]]--;
    }
    size_t character = 1;
    while (character <= UCHAR_MAX && !surplus[character]) {
        character++;
    }
    return character > UCHAR_MAX;
}

/* Work-items may intermix their characters (OpenCL C, printf Output Synchronization). The first
 * line for which they have done so still holds one whole record, with other characters in between.
 */
static bool may_be_intermixed(const twin_text *records, const char *line)
{
    const char *end = line + strcspn(line, "\n") + (strchr(line, '\n') != NULL);
    for (size_t at = 0; at < records->length; at += strlen(records->data + at) + 1) {
        const char *wanted = records->data + at;
        for (const char *given = line; *wanted && given < end; given++) {
            wanted += *wanted == *given;
        }
        if (!*wanted && records->data[at]) {
            return true;
        }
    }
    return false;
}

static const char *quote(twin_result *result, const char *text)
{
    size_t length = strcspn(text, "\n");
    return twin_result_format(result, "\"%.*s\"",
                              length < QUOTED_BYTES ? (int)length : QUOTED_BYTES, text);
}

/* `rest` is the device's text from where no record fits. */
static const char *describe(twin_result *result, const multiset *set, const twin_text *records,
                            const char *rest)
{
    const char *missing = twin_text_string(records);
    while (set->size && !twin_map_get(&set->counts, missing, strlen(missing))) {
        missing += strlen(missing) + 1;
    }
    if (*rest && set->size) {
        return twin_result_format(result, "the device prints %s, and the twin %s",
                                  quote(result, rest), quote(result, missing));
    }
    return twin_result_format(result, "only the %s prints %s", *rest ? "device" : "twin",
                              quote(result, *rest ? rest : missing));
}

static likeness compare(twin_result *result, const twin_text *records, const twin_text *text,
                        bool may_round, const char **difference)
{
    multiset set = {.is_whole_lines = true};
    bool is_whole = !records->failed && !text->failed;
    for (size_t at = 0, length = 0; is_whole && at < records->length; at += length + 1) {
        length = strlen(records->data + at);
        is_whole = !length || add_record(&set, records->data + at, length);
    }
    result->coverage.records = set.size;
    size_t done = 0;
    for (size_t length = 1; is_whole && length && done < text->length; done += length) {
        length = take_record(&set, text->data + done, text->length - done);
        if (!length && may_round) {
            length = take_rounded(&set, records, text->data + done);
        }
    }
    likeness found = is_whole ? SAME : UNKNOWN;
    *difference = "there was no memory to compare it";
    if (is_whole && (done < text->length || set.size)) {
        const char *rest = twin_text_string(text) + done;
        bool may_be_reordered = !set.is_whole_lines || may_be_intermixed(records, rest);
        found = may_be_reordered && has_same_characters(records, text) ? UNKNOWN : DIFFERENT;
        *difference = describe(result, &set, records, rest);
    }
    twin_arena_release(&set.arena);
    return found;
}

static bool variant_agrees(twin_check_state *check, twin_emu_options variant, const twin_text *text)
{
    twin_outcome outcome;
    const char *unused = NULL;
    twin_check_run_twin(check, &check->exam.target, &variant, &outcome);
    bool agrees = outcome.step == TWIN_STEP_DONE &&
                  compare(check->result, &outcome.printed, text, false, &unused) == SAME;
    twin_outcome_release(&outcome);
    return agrees;
}

/* Why a correct device may print something else, or NULL. */
static const char *freedom(twin_check_state *check, const twin_text *records)
{
    static const char *const open_spellings[] = {"nan", "NAN", "inf", "INF", "0x", "0X"};
    twin_examination *exam = &check->exam;
    size_t room = check->request->target->embedded ? LEAST_BUFFER_BYTES >> 10 : LEAST_BUFFER_BYTES;
    if (records->length * BYTES_PER_PRINTED_BYTE > room) {
        return "so much may overflow the device's buffer";
    }
    for (size_t i = 0; i < TWIN_COUNT(open_spellings); i++) {
        if (memmem(twin_text_string(records), records->length, open_spellings[i],
                   strlen(open_spellings[i]))) {
            return "a device may spell a NaN, an infinity, an address or a hexadecimal float its "
                   "own way";
        }
    }
    if (exam->facts->uses_sub_groups || exam->report->order_dependent ||
        exam->report->fault_count ||
        (exam->facts->uses_floats &&
         (twin_examination_bound(exam, NULL) != TWIN_OK || !exam->report->prints_exactly))) {
        return "rounding or the order of work-items may account for that";
    }
    return NULL;
}

static void judge(twin_check_state *check, const twin_text *records, const twin_text *text)
{
    twin_result *result = check->result;
    const char *difference = NULL;
    /* The search for rounded records is quadratic, and more than this is in doubt anyway. */
    bool may_round = check->exam.facts->uses_floats &&
                     records->length * BYTES_PER_PRINTED_BYTE <= LEAST_BUFFER_BYTES;
    likeness found = compare(result, records, text, may_round, &difference);
    if (found == SAME) {
        return;
    }
    twin_check_examine(check);
    if (check->kernel_state != TWIN_KERNEL_CLEAN ||
        variant_agrees(check, (twin_emu_options){.emitter = TWIN_EMITTER_PLAIN}, text) ||
        (check->exam.facts->uses_floats &&
         variant_agrees(check, (twin_emu_options){.unfused = true}, text))) {
        return;
    }
    const char *doubt =
        found == UNKNOWN ? "the records cannot be told apart: they are intermixed, or lack newlines"
                         : freedom(check, records);
    doubt = doubt ? doubt : twin_check_why_no_blame(check);
    if (doubt) {
        twin_result_give_up(result, TWIN_GAP_PRINTED, "%s, but %s", difference, doubt);
    } else {
        twin_result_report(result, TWIN_VERDICT_DEVICE_BUG, TWIN_FINDING_WRONG_RESULT,
                           result->place, "%s", difference);
    }
}

twin_status twin_stage_printed(twin_check_state *check)
{
    const twin_outcome *device = check->device;
    if (!check->exam.facts->uses_printf || !device || device->step != TWIN_STEP_DONE ||
        check->request->hand_written || twin_result_is_failure(check->result)) {
        return TWIN_OK;
    }
    /* An application's driver prints to the application's own stream, so a worker runs it again. */
    twin_outcome again = {0};
    if (device->printed_elsewhere && twin_runner_is_isolated(check->runner) &&
        twin_check_can_rerun(check)) {
        twin_check_rerun(check, NULL, NULL, twin_check_device_limits(check), &again);
        device = again.step == TWIN_STEP_DONE ? &again : device;
    }
    if (check->lanes.step != TWIN_STEP_DONE) {
        twin_result_give_up(
            check->result, TWIN_GAP_PRINTED,
            "what the kernel prints is not known, as the compiled twin did not run");
    } else if (!device->printed_elsewhere) {
        judge(check, &check->lanes.printed, &device->printed);
    } else if (check->lanes.printed.length) {
        twin_result_give_up(check->result, TWIN_GAP_PRINTED,
                            "what the device printed was not compared, as its driver runs in this "
                            "process; isolate the driver, or use cltwin check");
    }
    twin_outcome_release(&again);
    return TWIN_OK;
}
