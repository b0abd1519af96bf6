/* The method of replay (emu/replay.h): has the device record the work-groups in dispute, and rules
 * by what the twin makes of the records. It also finds the statement behind any wrong result. */
#include "emu/replay.h"
#include "core/range.h"
#include "diffcheck/check/stages/dispute.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Budgets, in records: to acquit; to look for a departure; and of one trace. */
    MOST_RECORDS = 1 << 26,
    SEARCH_RECORDS = 1 << 22,
    BATCH_RECORDS = 1 << 22,
    GROUP_RECORDS = 1 << 24,
    MOST_RUNS = 64,

    OPERATIONS_PER_RECORD = 4, /* a low estimate, of the twin's bytecode */
    SUSPECT_ULPS = 16          /* further off, a value is looked into though a bound allows it */
};

typedef struct inquiry {
    twin_check_state *check;
    twin_dispute *dispute;
    twin_ruling ruling; /* the gravest; it is what the inquiry is about */
    uint8_t **marks;    /* by memory: the bytes of the values in question */
    twin_writers writers;
    bool has_writers;
    twin_departure *departure; /* in the result's arena */
    const char *doubt;         /* why nothing was decided */
} inquiry;

/* What one way of recording has come to. */
typedef struct attempt {
    twin_replay *replay;
    const twin_replay_report *report;
    const uint64_t *groups;
    size_t count;
    bool is_whole;  /* those are all the groups that matter, and all were followed */
    bool is_repeat; /* every recorded run gave the first run's bits */
    bool departs;
} attempt;

/* A generous limit may hide a fault beside it. `scale` is the size of the buffer's values. */
static bool is_suspect(const inquiry *q, const twin_disputed_value *value, double scale)
{
    const twin_scalar_info *type = &twin_scalars[value->type];
    double own = twin_disputed_number(q->check, q->dispute->reference, value);
    double unit = twin_scalar_epsilon(value->type);
    double limit = type->is_float ? SUSPECT_ULPS * unit * fmax(fabs(own), scale) : 1;
    return fabs(twin_disputed_number(q->check, q->dispute->actual, value) - own) > limit;
}

static double mean_size(const inquiry *q, const twin_disputed_value *first)
{
    double sum = 0, count = 0;
    const twin_disputed_value *end = q->dispute->values + q->dispute->count;
    for (const twin_disputed_value *at = first; at < end && at->memory == first->memory; at++) {
        double value = twin_disputed_number(q->check, q->dispute->reference, at);
        sum += isfinite(value) ? fabs(value) : 0;
        count++;
    }
    return sum / count;
}

static bool is_wrong(twin_ruling ruling)
{
    return ruling == TWIN_RULING_CONVICTED || ruling == TWIN_RULING_IMPLAUSIBLE;
}

/* Whether there is any value in question, and memory to mark it in. */
static bool mark_values(inquiry *q)
{
    const twin_launch *launch = &q->check->launch;
    bool has_any = false;
    double scale = 0;
    for (size_t i = 0; i < q->dispute->count; i++) {
        const twin_disputed_value *value = &q->dispute->values[i];
        scale = i && value[-1].memory == value->memory ? scale : mean_size(q, value);
        if (is_wrong(q->ruling)
                ? value->ruling != q->ruling
                : value->ruling > TWIN_RULING_BOUNDED ||
                      (value->ruling == TWIN_RULING_BOUNDED && !is_suspect(q, value, scale))) {
            continue;
        }
        uint8_t **marks = &q->marks[value->memory];
        *marks = *marks ? *marks : calloc(launch->memories[value->memory].size, 1);
        if (!*marks) {
            return false;
        }
        memset(*marks + value->offset, 1, twin_scalars[value->type].size);
        has_any = true;
    }
    return has_any;
}

static uint64_t records_per_group(const inquiry *q)
{
    const twin_inspect_report *report = q->check->exam.report;
    return report->operations / report->groups / OPERATIONS_PER_RECORD +
           twin_range_group_items(&q->check->launch.call.range);
}

/* A wrong value needs only its statement, and a bounded one is only looked into. */
static bool seeks_acquittal(const inquiry *q)
{
    return q->ruling != TWIN_RULING_CONVICTED && q->ruling != TWIN_RULING_BOUNDED;
}

static size_t most_groups(const inquiry *q)
{
    return twin_max(1, (seeks_acquittal(q) ? 4 * MOST_RECORDS : SEARCH_RECORDS) /
                           records_per_group(q));
}

static bool find_writers(inquiry *q, size_t most)
{
    if (!q->has_writers) {
        const twin_examination *exam = &q->check->exam;
        const uint8_t *const *marks = (const uint8_t *const *)q->marks;
        uint8_t *may_store = twin_inspection_writers(exam->inspection, marks);
        q->has_writers = twin_writers_find(&q->writers, exam->module, &q->check->launch, marks,
                                           may_store, most) == TWIN_OK;
        free(may_store);
    }
    return q->has_writers;
}

static void doubt(inquiry *q, const char *why)
{
    q->doubt = q->doubt ? q->doubt : why;
}

static void doubt_error(inquiry *q, const char *what, const char *error)
{
    doubt(q,
          twin_result_format(q->check->result, "%s: %.*s", what, (int)strcspn(error, "\n"), error));
}

/* The trace, which lasts as long as `out`; NULL if the run failed. */
static const void *run_device(inquiry *q, attempt *a, size_t first, size_t count, uint32_t capacity,
                              twin_outcome *out)
{
    twin_check_state *check = q->check;
    const twin_launch *launch = twin_replay_select(a->replay, a->groups + first, count, capacity);
    if (!launch) {
        doubt(q, "there was no memory for the records");
        return NULL;
    }
    twin_runner_run(check->runner, NULL, launch, twin_check_device_limits(check), out);
    if (out->step != TWIN_STEP_DONE) {
        doubt_error(q, "the device could not run the kernel with records",
                    twin_text_string(&out->error));
        return NULL;
    }
    a->is_repeat = a->is_repeat && !twin_check_differ(check, q->dispute->actual.outcome, out);
    return twin_outcome_bytes(out, launch, launch->memory_count - 1);
}

/* Whether the next batch is to be followed too. */
static bool follow(inquiry *q, attempt *a, const void *trace, uint64_t records)
{
    twin_result *result = q->check->result;
    uint64_t operations = 8 * q->check->exam.report->operations + 256 * records + GROUP_RECORDS;
    twin_status status = twin_replay_follow(a->replay, trace, operations);
    if (status == TWIN_OK && a->report->has_departure) {
        twin_departure *departure = TWIN_NEW(&result->arena, twin_departure);
        status = departure
                     ? twin_replay_describe(a->replay, trace, operations, &result->arena, departure)
                     : twin_fail_memory();
        a->departs = status == TWIN_OK;
        if (a->departs && (!q->departure || (a->is_repeat && !q->departure->is_repeat))) {
            departure->is_repeat = a->is_repeat;
            q->departure = departure;
        }
    }
    if (status != TWIN_OK) {
        doubt_error(q, "the records could not be judged", twin_last_error());
        a->is_whole = false;
    }
    return status == TWIN_OK && !a->departs;
}

/* Each trace tells how much room the next needs. One that had too little is made again. */
static void run_batches(inquiry *q, attempt *a)
{
    uint64_t items = twin_range_group_items(&q->check->launch.call.range);
    uint64_t most = GROUP_RECORDS / items, used = 0;
    uint64_t capacity = twin_min(most, 2 * records_per_group(q) / items + 32);
    size_t done = 0;
    bool goes_on = true;
    for (int runs = 0; goes_on && done < a->count && runs < MOST_RUNS; runs++) {
        size_t count = twin_min(a->count - done, twin_max(1, BATCH_RECORDS / (capacity * items)));
        twin_outcome outcome = {0};
        const void *trace = run_device(q, a, done, count, (uint32_t)capacity, &outcome);
        uint64_t longest = trace ? twin_replay_longest(a->replay, trace) : 0;
        goes_on = trace != NULL;
        if (trace && (longest <= capacity || capacity == most)) {
            goes_on = follow(q, a, trace, longest * items);
            done += count;
            used = a->report->records;
            bool can_acquit = seeks_acquittal(q) && a->is_whole && !a->report->unjudged &&
                              a->is_repeat && used / done * a->count <= MOST_RECORDS;
            goes_on &= can_acquit || used < SEARCH_RECORDS;
        }
        capacity = twin_min(most, longest > capacity ? 2 * longest
                                  : runs             ? capacity
                                                     : longest + longest / 4 + 1);
        twin_outcome_release(&outcome);
    }
    a->is_whole &= done == a->count;
}

/* What the replayed groups stored, against the values in question. */
static twin_bounds_answer judge_outputs(const inquiry *q, const attempt *a)
{
    const twin_launch *launch = &q->check->launch;
    twin_bounds_answer answer = TWIN_BOUNDS_ALLOWED;
    for (size_t i = 0; i < launch->memory_count && answer != TWIN_BOUNDS_OUTSIDE; i++) {
        twin_judgement j = {0};
        const void *actual = twin_outcome_bytes(q->dispute->actual.outcome, launch, i);
        if (q->marks[i] && twin_replay_judge(a->replay, i, actual, q->marks[i], &j) != TWIN_OK) {
            return TWIN_BOUNDS_UNDECIDED;
        }
        answer = j.outside > j.unplaced_stores                             ? TWIN_BOUNDS_OUTSIDE
                 : j.outside || j.differing_unchecked || j.differing_vague ? TWIN_BOUNDS_UNDECIDED
                                                                           : answer;
    }
    return answer;
}

static void rule_on_marked(inquiry *q, twin_ruling ruling)
{
    for (twin_disputed_value *value = q->dispute->values;
         value < q->dispute->values + q->dispute->count; value++) {
        if (q->marks[value->memory] && q->marks[value->memory][value->offset]) {
            twin_dispute_rule(q->dispute, value, ruling, TWIN_EVIDENCE_REPLAY);
        }
    }
}

/* A harmless race may give a recorded variable any value. */
static bool has_harmless_race(const twin_inspect_report *report)
{
    bool has = false;
    for (size_t i = 0; i < report->warning_count; i++) {
        has |= report->warnings[i].kind == TWIN_FINDING_DATA_RACE;
    }
    return has;
}

/* Whether what the twin holds against the recorded run is certain. */
static bool is_sound(const inquiry *q, const attempt *a)
{
    return !a->report->is_relaxed && !(a->departs && a->report->is_doubtful) &&
           !has_harmless_race(q->check->exam.report);
}

/* Records that the twin cannot follow to the end may be what the device got wrong, so they count
 * only against what nothing else has bounded, in a run that repeats the first. Where atomics keep
 * any run from doing so, a wrong step still speaks against the device. */
static bool weigh_departure(inquiry *q, const attempt *a)
{
    const twin_replay_report *report = a->report;
    bool is_unbounded = q->ruling != TWIN_RULING_BOUNDED && !report->depends_on_order;
    bool counts = is_sound(q, a) && (report->is_followed || is_unbounded);
    if (counts && (a->is_repeat || report->depends_on_order)) {
        rule_on_marked(q, a->is_repeat ? TWIN_RULING_CONVICTED : TWIN_RULING_IMPLAUSIBLE);
    }
    doubt(q, twin_result_format(q->check->result, "a recorded run departs at %s:%u, but %s",
                                q->departure->place.file, q->departure->place.line,
                                !a->is_repeat        ? "it did not give the first run's bits"
                                : report->is_relaxed ? "unsafe maths may allow that"
                                                     : "that proves nothing of the first run"));
    bool may_prove = report->is_doubtful && q->ruling != TWIN_RULING_CONVICTED;
    return !may_prove && (a->is_repeat || report->depends_on_order);
}

static const char *why_undecided(const inquiry *q, const attempt *a)
{
    twin_result *result = q->check->result;
    const twin_place *place = &a->report->unjudged_place;
    if (!a->is_repeat && !a->report->depends_on_order) {
        return "every recorded step is allowed, but with records in the source the device gives "
               "other bits, so any fault has vanished";
    }
    if (a->report->depends_on_order) {
        return "every step that does not depend on the order of atomics is allowed";
    }
    if (a->report->unjudged) {
        return twin_result_format(result, "%" PRIu64 " recorded steps could not be judged%s",
                                  a->report->unjudged,
                                  place->line ? twin_result_format(result, ", the first at %s:%u",
                                                                   place->file, place->line)
                                              : "");
    }
    return a->is_whole ? "every recorded step is allowed"
                       : twin_result_format(result,
                                            "every step of %" PRIu64 " work-groups is allowed; the "
                                            "other groups in dispute were not replayed",
                                            a->report->groups);
}

typedef enum progress {
    GO_ON,     /* to another density */
    NEEDS_ALL, /* a group that is not in dispute may have stored the value on the device */
    IS_FINISHED
} progress;

static progress weigh(inquiry *q, const attempt *a)
{
    if (a->departs) {
        return weigh_departure(q, a) ? IS_FINISHED : GO_ON;
    }
    const twin_replay_report *report = a->report;
    bool has_all = report->groups == q->check->exam.report->groups;
    bool is_legal = a->is_whole && !report->unjudged && (has_all || !report->depends_on_order);
    twin_bounds_answer answer = is_legal ? judge_outputs(q, a) : TWIN_BOUNDS_UNDECIDED;
    if (answer == TWIN_BOUNDS_ALLOWED) {
        rule_on_marked(q, TWIN_RULING_ACQUITTED);
        return IS_FINISHED;
    }
    if (answer == TWIN_BOUNDS_OUTSIDE && a->is_repeat && !has_all && seeks_acquittal(q) &&
        q->check->exam.report->groups <= most_groups(q)) {
        return NEEDS_ALL;
    }
    if (answer == TWIN_BOUNDS_OUTSIDE && has_all && !report->depends_on_order && a->is_repeat &&
        is_sound(q, a)) {
        rule_on_marked(q, TWIN_RULING_CONVICTED);
    }
    if (report->records || report->unjudged) {
        doubt(q, why_undecided(q, a));
    }
    /* Where the order of atomics varies, other bits are no sign that a fault has vanished. */
    if (report->depends_on_order && !a->is_whole && report->records >= SEARCH_RECORDS) {
        return IS_FINISHED;
    }
    bool is_settled = report->records && (a->is_repeat || q->ruling == TWIN_RULING_BOUNDED);
    return is_settled && !(report->hides_statements && report->unjudged) ? IS_FINISHED : GO_ON;
}

/* On a device, any group may take the place of another by way of an atomic. */
static progress try_groups(inquiry *q, attempt *a, bool takes_all)
{
    uint64_t total = q->check->exam.report->groups;
    uint64_t *all = takes_all ? calloc(total, sizeof *all) : NULL;
    for (uint64_t i = 0; all && i < total; i++) {
        all[i] = i;
    }
    if (takes_all ? !all : !find_writers(q, most_groups(q))) {
        return IS_FINISHED;
    }
    a->groups = all ? all : q->writers.groups;
    a->count = all ? total : q->writers.count;
    a->is_whole = all || q->writers.is_whole;
    a->is_repeat = true;
    run_batches(q, a);
    free(all);
    return weigh(q, a);
}

/* Goes from the fullest records to ever sparser ones, which disturb the device's compiler less. */
static void try_densities(inquiry *q)
{
    twin_check_state *check = q->check;
    bool takes_all =
        check->exam.facts->uses_atomics && check->exam.report->groups <= most_groups(q);
    bool hides_statements = true;
    attempt last = {0};
    progress next = GO_ON;
    for (twin_density density = 0; next != IS_FINISHED && density < TWIN_DENSITY_COUNT;) {
        attempt a = {0};
        bool is_useful = density != TWIN_DENSITY_EXPANDED || hides_statements;
        if (is_useful && twin_replay_create(&a.replay, check->exam.module, &check->launch, density,
                                            q->ruling == TWIN_RULING_IMPLAUSIBLE) != TWIN_OK) {
            doubt_error(q, "the kernel could not be given records", twin_last_error());
        }
        if (a.replay && (next == NEEDS_ALL || !last.replay ||
                         strcmp(twin_replay_text(a.replay), twin_replay_text(last.replay)) != 0)) {
            a.report = twin_replay_report_of(a.replay);
            hides_statements = density ? hides_statements : a.report->hides_statements;
            next = try_groups(q, &a, takes_all);
            takes_all |= next == NEEDS_ALL;
        }
        twin_replay_destroy(last.replay);
        last = a;
        density =
            next == NEEDS_ALL ? density
            : a.is_repeat && a.report->records && !a.departs && density < TWIN_DENSITY_EXPANDED
                ? TWIN_DENSITY_EXPANDED
                : density + 1;
    }
    twin_replay_destroy(last.replay);
}

/* With no record of the fault, the nearest to it is the statement that stores a wrong value. */
static void name_store(inquiry *q)
{
    twin_result *result = q->check->result;
    if (find_writers(q, 1) && q->writers.store.place.line) {
        q->departure = twin_arena_copy(&result->arena, &q->writers.store, sizeof q->writers.store);
    }
    if (q->departure) {
        q->departure->place.file = twin_result_format(result, "%s", q->departure->place.file);
        q->departure->function = twin_result_format(result, "%s", q->departure->function);
        q->departure->statement = twin_result_format(result, "%s", q->departure->statement);
    }
}

static void conclude(inquiry *q)
{
    twin_result *result = q->check->result;
    twin_ruling ruling = twin_dispute_outcome(q->dispute, NULL);
    const char *line = q->doubt ? twin_result_format(result, "replay: %s", q->doubt) : NULL;
    if (ruling == TWIN_RULING_OPEN && line) {
        twin_result_note(result, "%s", line);
    }
    if (is_wrong(ruling) && !q->departure) {
        name_store(q);
        if (line) {
            twin_dispute_explain(q->dispute, result, line);
        }
    }
    q->dispute->departure = q->departure;
}

static void inquire(twin_check_state *check, twin_dispute *dispute, twin_ruling ruling)
{
    size_t memories = check->launch.memory_count;
    inquiry q = {check, dispute, ruling, .marks = (uint8_t **)calloc(memories, sizeof *q.marks)};
    if (q.marks && mark_values(&q)) {
        /* A driver in this process would print again, to the user's own output. */
        if (twin_check_can_rerun(check) &&
            !(check->exam.facts->uses_printf && check->device->printed_elsewhere)) {
            try_densities(&q);
        }
        conclude(&q);
    }
    for (size_t i = 0; q.marks && i < memories; i++) {
        free(q.marks[i]);
    }
    free((void *)q.marks);
    free(q.writers.groups);
}

/* What statistics speak against comes first, and the rest only if that is acquitted. */
void twin_method_replay(twin_check_state *check, twin_dispute *dispute)
{
    twin_ruling ruling = twin_dispute_outcome(dispute, NULL);
    if (check->device && is_wrong(ruling)) {
        inquire(check, dispute, ruling);
        ruling = twin_dispute_outcome(dispute, NULL);
    }
    /* In another order of atomics a bounded value may be far from the twin's, and that is no hint.
     */
    bool is_decided = is_wrong(ruling) || ruling == TWIN_RULING_ACQUITTED ||
                      (ruling == TWIN_RULING_BOUNDED && check->exam.report->order_dependent);
    if (check->device && !is_decided) {
        inquire(check, dispute, ruling);
    }
}
