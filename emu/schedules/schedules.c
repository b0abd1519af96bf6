/* Decides which schedules to run, and draws the answer from them. Before a device is found wrong,
 * the invariant that it breaks has to survive other roundings, a search and more schedules. */
#include "emu/emit/support/float_mode.h"
#include "emu/schedules/survey.h"

enum {
    FEWEST_SCHEDULES = 16,
    USUAL_SCHEDULES = 48,
    MOST_SCHEDULES = 256,
    DEVICE_ATTEMPTS = 3 * TWIN_WITNESS_TACTICS,
    FEWEST_ROUNDINGS = 8,
    FEWEST_CONTROLS = 16,
    MOST_CONTROLS = 64,

    /* Operations: for what is worth a try, and for what decides the verdict. */
    SMALL_BUDGET = 1 << 27,
    LARGE_BUDGET = 1 << 29
};

typedef struct judge {
    twin_survey survey;
    twin_schedules_report *report;
    uint64_t next_schedule;
    bool is_beyond_search; /* a search has run out of its budget */
    size_t witness;        /* the row that a search has found, or 0 */
} judge;

static bool sample(judge *j, uint64_t schedule, twin_rounding rounding)
{
    twin_stop stop = twin_survey_sample(&j->survey, schedule, rounding);
    j->report->has_fault |= stop == TWIN_STOP_FAULT && !rounding;
    return !stop;
}

/* False if the fewest that will do are beyond the budget, or do not end. */
static bool sample_first(judge *j)
{
    twin_survey *s = &j->survey;
    uint64_t share = s->request->budget / FEWEST_SCHEDULES;
    while (s->output_count < FEWEST_SCHEDULES) {
        if (s->spent > share * (s->output_count + 1) ||
            (!sample(j, j->next_schedule++, TWIN_ROUNDING_OWN) && !s->output_count) ||
            j->report->has_fault) {
            return false;
        }
    }
    return true;
}

static void sample_more(judge *j, uint64_t schedules, uint64_t budget)
{
    uint64_t end = j->survey.spent + budget;
    while (j->next_schedule < schedules && j->survey.spent < end) {
        sample(j, j->next_schedule++, TWIN_ROUNDING_OWN);
    }
}

/* Runs up to half of the schedules from `first` on again, with other roundings. */
static void sample_roundings(judge *j, uint64_t first)
{
    static const twin_rounding roundings[] = {TWIN_ROUNDING_ONE_WAY,      TWIN_ROUNDING_ONE_WAY,
                                              TWIN_ROUNDING_UNFUSED,      TWIN_ROUNDING_BY_VALUE,
                                              TWIN_ROUNDING_BY_OPERATION, TWIN_ROUNDING_BY_VALUE,
                                              TWIN_ROUNDING_BY_OPERATION};
    uint64_t end = j->survey.spent + SMALL_BUDGET;
    for (uint64_t i = first; j->survey.in.has_rounding && 2 * i < j->next_schedule + first &&
                             (i < FEWEST_ROUNDINGS || j->survey.spent < end);
         i++) {
        sample(j, i, roundings[i % TWIN_COUNT(roundings)]);
    }
}

static bool is_identical(const twin_survey *s, size_t row)
{
    for (const twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        for (uint64_t i = 0; c->keys && i < c->count; i++) {
            if (memcmp(twin_column_bytes(s, c, row, i), twin_column_bytes(s, c, s->output_count, i),
                       twin_scalars[c->first.type].size) != 0) {
                return false;
            }
        }
    }
    return true;
}

static void mark_only(twin_survey *s, twin_cell cell)
{
    for (twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        for (uint64_t i = 0; i < c->count; i++) {
            c->is_covered[i] =
                c->first.arg == cell.arg && twin_column_cell(c, i).offset == cell.offset;
        }
    }
}

/* Whether the answer is CONSISTENT with every value accounted for, or WITNESS. */
static bool assess(judge *j)
{
    twin_survey *s = &j->survey;
    twin_broken_invariant *broken = &j->report->broken;
    twin_columns_make(s);
    j->report->count = s->output_count;
    j->report->answer = TWIN_SCHEDULES_WITNESS;
    for (size_t row = 0; row < s->output_count; row++) {
        if (s->outputs[row].rounding <= TWIN_ROUNDING_UNFUSED && is_identical(s, row)) {
            return true;
        }
    }
    j->report->answer = TWIN_SCHEDULES_BROKEN;
    if (twin_invariants_test(s, broken)) {
        return false;
    }
    if (twin_totals_test(s, broken) || twin_ranges_test(s, broken)) {
        mark_only(s, broken->cells[0]);
        return false;
    }
    j->report->answer = TWIN_SCHEDULES_CONSISTENT;
    bool is_covered = true;
    for (twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        for (uint64_t i = 0; c->keys && i < c->count; i++) {
            c->is_covered[i] |=
                j->witness && twin_column_agrees(c, twin_column_bytes(s, c, j->witness, i),
                                                 twin_column_bytes(s, c, s->output_count, i));
            is_covered &= c->is_covered[i];
        }
    }
    return is_covered;
}

/* Searches for the device's order, and keeps the schedule that reproduces the most of its output.
 * Gives whether that has settled the answer, or else `is_settled`. */
static bool seek_witness(judge *j, uint64_t budget, bool is_settled)
{
    twin_survey *s = &j->survey;
    uint64_t end = s->in.operations + budget, missed = UINT64_MAX;
    size_t rows = s->output_count;
    for (unsigned attempt = 0; missed && attempt < TWIN_WITNESS_TACTICS; attempt++) {
        twin_witness search = twin_witness_search(s, s->output_count, attempt, end);
        j->is_beyond_search |= search.is_stopped;
        if (__builtin_popcountll(search.missed) < __builtin_popcountll(missed)) {
            missed = search.missed;
            j->witness = s->output_count;
            twin_survey_keep(s, UINT64_MAX);
        }
    }
    return s->output_count > rows ? assess(j) : is_settled;
}

/* Those of `suspects` that all of some attempts miss. It is stopped if any of them was. */
static twin_witness search_for(twin_survey *s, size_t row, uint64_t suspects, unsigned attempts,
                               uint64_t end)
{
    twin_witness search = {.missed = suspects};
    for (unsigned attempt = 0; search.missed && !search.is_stopped && attempt < attempts;
         attempt++) {
        twin_witness next = twin_witness_search(s, row, attempt, end);
        bool is_worse =
            (next.missed & ~search.missed & TWIN_WITNESS_STUCK) && attempt && !next.is_stopped;
        next.missed &= search.missed;
        search = is_worse ? search : next;
    }
    return search;
}

/* The search is greedy, so what it misses of the device's output says nothing unless it never
 * misses that in the schedules' own. */
static bool is_out_of_order(twin_survey *s, twin_broken_invariant *out)
{
    uint64_t end = s->in.operations + LARGE_BUDGET;
    twin_witness search = search_for(s, s->output_count, UINT64_MAX, TWIN_WITNESS_TACTICS, end);
    bool is_stuck = search.missed & TWIN_WITNESS_STUCK;
    uint64_t suspects = search.is_stopped ? 0 : is_stuck ? TWIN_WITNESS_STUCK : search.missed;
    size_t controls = 0;
    for (; suspects && controls < MOST_CONTROLS && controls < s->output_count; controls++) {
        twin_witness control =
            search_for(s, s->output_count - 1 - controls, suspects, TWIN_WITNESS_TACTICS, end);
        if (control.is_stopped) {
            break;
        }
        suspects &= ~control.missed;
    }
    twin_witness again = search_for(s, s->output_count, controls < FEWEST_CONTROLS ? 0 : suspects,
                                    DEVICE_ATTEMPTS, s->in.operations + LARGE_BUDGET);
    suspects = again.missed;
    if (!suspects || again.is_stopped) {
        return false;
    }
    *out = (twin_broken_invariant){.kind = TWIN_INVARIANT_ORDER};
    size_t column = (size_t)__builtin_ctzll(suspects);
    twin_broken_add(out, s, &s->columns[is_stuck ? search.obstacle : column], s->output_count,
                    search.indices[is_stuck ? 0 : column]);
    return true;
}

static void decide(judge *j)
{
    twin_survey *s = &j->survey;
    twin_schedules_report *report = j->report;
    sample_more(j, USUAL_SCHEDULES, SMALL_BUDGET);
    bool is_settled = assess(j);
    uint64_t budget = is_settled ? SMALL_BUDGET / 2 : LARGE_BUDGET;
    if (report->answer != TWIN_SCHEDULES_WITNESS) {
        is_settled = seek_witness(j, budget, is_settled);
    }
    if (report->answer == TWIN_SCHEDULES_WITNESS || (is_settled && j->is_beyond_search)) {
        return;
    }
    if (s->in.has_rounding) {
        sample_roundings(j, 0);
        is_settled = assess(j);
        if (!is_settled && !j->witness && !j->is_beyond_search) {
            is_settled = seek_witness(j, budget, is_settled);
        }
    }
    if (!is_settled || s->has_novelties) {
        uint64_t first = j->next_schedule;
        sample_more(j, MOST_SCHEDULES, SMALL_BUDGET);
        sample_roundings(j, first);
        assess(j);
    }
    if (report->answer == TWIN_SCHEDULES_CONSISTENT && !j->is_beyond_search &&
        is_out_of_order(s, &report->broken)) {
        report->answer = TWIN_SCHEDULES_BROKEN;
        mark_only(s, report->broken.cells[0]);
    }
}

/* Unset bytes get a value that shows where they are left, or are copied to. */
static void copy_launch(twin_survey *s)
{
    size_t count = s->request->launch->memory_count;
    twin_memory *memories =
        twin_arena_copy(&s->arena, s->request->launch->memories, count * sizeof *memories);
    s->launch = *s->request->launch;
    s->launch.memories = memories;
    s->stores = TWIN_NEW_ARRAY(&s->arena, twin_store_facts, count);
    for (size_t i = 0; i < count; i++) {
        twin_memory *memory = &memories[i];
        s->stores[i].is_rewritten = twin_arena_alloc(&s->arena, memory->size, 1);
        if (memory->unset) {
            uint8_t *bytes = memory->bytes =
                twin_arena_copy(&s->arena, memory->bytes, memory->size);
            for (uint64_t at = 0; at < memory->size; at++) {
                bytes[at] = twin_byte_is_unset(memory->unset, at) ? TWIN_UNSET_BYTE : bytes[at];
            }
        }
    }
}

static void run(void *context)
{
    judge *j = context;
    twin_survey *s = &j->survey;
    const twin_schedules_request *request = s->request;
    copy_launch(s);
    twin_arena_require(
        &s->arena, twin_interleaver_load(&s->in, request->module, &s->launch, request->deadline));
    s->group_order = TWIN_NEW_ARRAY(&s->arena, uint64_t, s->in.vm.group_count);
    if (sample_first(j)) {
        decide(j);
    }
    if (j->report->has_fault && j->report->answer != TWIN_SCHEDULES_WITNESS) {
        j->report->answer = TWIN_SCHEDULES_UNKNOWN;
    }
    for (const twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        for (uint64_t i = 0; j->report->answer && i < c->count; i++) {
            if (c->is_covered[i] || j->report->answer == TWIN_SCHEDULES_WITNESS) {
                request->visit(request->context, twin_column_cell(c, i));
            }
        }
    }
}

twin_status twin_schedules_judge(const twin_schedules_request *request, twin_schedules_report *out)
{
    judge j = {.survey.request = request, .report = out};
    *out = (twin_schedules_report){0};
    if (request->operations > request->budget / FEWEST_SCHEDULES) {
        return TWIN_OK;
    }
    u32 mode = tw_float_mode_swap(TW_FLOAT_MODE);
    twin_status status = twin_arena_guard(&j.survey.arena, run, &j);
    tw_float_mode_swap(mode);
    twin_interleaver_release(&j.survey.in);
    twin_arena_release(&j.survey.scratch);
    twin_arena_release(&j.survey.arena);
    return status;
}
