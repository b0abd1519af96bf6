/* Holds a device's values against the spread of runs with randomly perturbed arithmetic. Those
 * runs err by more than a device may, so a device that is far beyond them is most likely wrong. */
#include "core/datum.h"
#include "diffcheck/check/stages/dispute.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUICK_RUNS = 16, /* which look only at the values that are not yet settled */
    FULL_RUNS = 32,
    SCALE_SAMPLES = 255
};

/* In operations of the examination: a launch that takes less time to interpret than to compile, the
 * most that is interpreted for want of a worker, and the least that pays for compiling lanes. */
static const uint64_t small_launch = 1 << 18, largest_interpreted = 1 << 28, large_launch = 1 << 26;

/* A perturbed run that takes this many times the examination's operations is taken not to end. */
static const uint64_t budget_factor = 256;

/* A value is far off beyond this many times the spread, and as many ULPs. */
static const double far_factor = 4;

/* Of a value's scale: a spread that is wide, and a difference that is not worth the runs. */
static const double wide_share = 0.01, negligible_ulps = 32;

/* Rounding decides a few values outright in a kernel with thresholds, and most in a chaotic one. */
static const double most_wide_values = 0.02;

/* Where values jump, this many may be far off by chance. */
static const uint64_t stray_values = 8;

typedef enum value_state {
    UNSETTLED,
    WIDE,       /* some run has moved it by much */
    REPRODUCED, /* and some run has come near the device's value */
    SETTLED     /* more runs would not change its ruling */
} value_state;

typedef struct memory_spread {
    double scales[2]; /* the median size of its disputed integers, and of its floats */
    uint8_t
        *furthest; /* for each scalar, the run's value that is furthest from the twin's; or NULL */
    uint64_t scalars, wide; /* that the kernel changes, and that have a wide spread */
} memory_spread;

typedef struct spread {
    twin_check_state *check;
    twin_dispute *dispute;
    memory_spread *memories;
    uint8_t *states; /* by disputed value: a value_state */
    size_t unsettled;
    twin_launch launch; /* the check's, with the seed as one more argument */
    uint32_t seed;
    twin_examination interpreted; /* where the runs are not compiled */
    const twin_outcome *run;
    uint64_t far;      /* values of `run` that are far beyond the earlier runs */
    uint64_t most_far; /* of those counts, in the second half of the runs */
    bool jumps;        /* some integer moves, or some float by much */
    bool failed;
} spread;

static const uint8_t *bytes_at(const spread *self, const twin_outcome *outcome, size_t memory,
                               uint64_t offset)
{
    return (const uint8_t *)twin_outcome_bytes(outcome, &self->check->launch, memory) + offset;
}

static const uint8_t *own_bytes(const spread *self, const twin_disputed_value *at)
{
    return bytes_at(self, self->dispute->reference.outcome, at->memory, at->offset);
}

static const struct float_format {
    double least_normal, largest;
} formats[TWIN_SCALAR_COUNT] = {[TWIN_SCALAR_HALF] = {0x1p-14, 0x1.ffcp15},
                                [TWIN_SCALAR_FLOAT] = {FLT_MIN, FLT_MAX},
                                [TWIN_SCALAR_DOUBLE] = {DBL_MIN, DBL_MAX}};

/* An infinity counts as the largest value, to which it is next. */
static double number_at(twin_scalar type, const uint8_t *bytes)
{
    float single = 0;
    if (type == TWIN_SCALAR_FLOAT) {
        memcpy(&single, bytes, sizeof single);
    }
    double number = type == TWIN_SCALAR_FLOAT ? single : twin_datum_load(type, bytes).real;
    return isinf(number) ? copysign(formats[type].largest, number) : number;
}

static double size_at(twin_scalar type, const uint8_t *bytes)
{
    return fmax(fabs(number_at(type, bytes)), 0);
}

/* From the twin's value. Infinite if just one of the two is a NaN. */
static double distance_of(const spread *self, const twin_disputed_value *at, const uint8_t *bytes)
{
    const uint8_t *own = own_bytes(self, at);
    if (!twin_scalars[at->type].is_float) {
        return (double)twin_datum_distance(at->type, own, bytes);
    }
    double a = number_at(at->type, own), b = number_at(at->type, bytes);
    return isnan(a) != isnan(b) ? INFINITY : isnan(a) ? 0 : fabs(a - b);
}

static const uint8_t *device_bytes(const spread *self, const twin_disputed_value *at)
{
    return bytes_at(self, self->dispute->actual.outcome, at->memory, at->offset);
}

static double spread_of(const spread *self, const twin_disputed_value *at)
{
    const uint8_t *furthest = self->memories[at->memory].furthest;
    return furthest ? distance_of(self, at, furthest + at->offset) : 0;
}

static double scale_of(const spread *self, const twin_disputed_value *at)
{
    return fmax(size_at(at->type, own_bytes(self, at)),
                self->memories[at->memory].scales[twin_scalars[at->type].is_float]);
}

static bool is_wide(const spread *self, const twin_disputed_value *at, double distance)
{
    return distance > wide_share * scale_of(self, at) + formats[at->type].least_normal;
}

static bool is_far(const spread *self, const twin_disputed_value *at, double distance)
{
    const struct float_format *format = &formats[at->type];
    double ulp = twin_scalar_epsilon(at->type) * size_at(at->type, own_bytes(self, at)) +
                 format->least_normal;
    return distance > far_factor * (spread_of(self, at) + ulp);
}

/* Only the bounds tell padding from other bytes, and which bytes make up a float. */
static bool may_be_padding(const spread *self, const twin_disputed_value *at)
{
    const uint8_t *initial = self->launch.memories[at->memory].bytes;
    unsigned size = twin_scalars[at->type].size;
    return !self->check->exam.has_bound &&
           (size == 1 || memcmp(initial + at->offset, own_bytes(self, at), size) == 0);
}

static bool is_suspect(const spread *self, size_t index)
{
    const twin_disputed_value *at = &self->dispute->values[index];
    return self->states[index] != SETTLED && !may_be_padding(self, at) &&
           is_far(self, at, distance_of(self, at, device_bytes(self, at)));
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_size(const spread *self, const twin_disputed_value *values, size_t count,
                          bool of_floats)
{
    double sizes[SCALE_SAMPLES];
    size_t taken = 0;
    for (size_t i = 0; i < count; i += count / SCALE_SAMPLES + 1) {
        if (twin_scalars[values[i].type].is_float == of_floats) {
            sizes[taken++] = size_at(values[i].type, own_bytes(self, &values[i]));
        }
    }
    qsort(sizes, taken, sizeof *sizes, by_size);
    return taken ? sizes[(taken - 1) / 2] : 0;
}

static void find_scales(spread *self)
{
    const twin_disputed_value *values = self->dispute->values;
    for (size_t first = 0, end = 0; first < self->dispute->count; first = end) {
        while (end < self->dispute->count && values[end].memory == values[first].memory) {
            end++;
        }
        for (int of_floats = 0; of_floats < 2; of_floats++) {
            self->memories[values[first].memory].scales[of_floats] =
                median_size(self, values + first, end - first, of_floats);
        }
    }
}

/* Settles the values that are about as near the twin's as a run's are. With no run, it settles
 * those that are within their bounds and hardly differ. */
static void settle_values(spread *self, const twin_outcome *run)
{
    for (size_t i = 0; i < self->dispute->count; i++) {
        twin_disputed_value *at = &self->dispute->values[i];
        if (self->states[i] == SETTLED || (!run && at->ruling == TWIN_RULING_OPEN)) {
            continue;
        }
        const uint8_t *device = device_bytes(self, at);
        const uint8_t *bytes =
            run ? bytes_at(self, run, at->memory, at->offset) : own_bytes(self, at);
        double distance = distance_of(self, at, device), reach = distance_of(self, at, bytes);
        double negligible =
            twin_scalars[at->type].is_float
                ? negligible_ulps * twin_scalar_epsilon(at->type) * scale_of(self, at)
                : 1;
        bool is_reach_wide = is_wide(self, at, reach);
        /* The runs' errors are relative, and so vanish among the subnormals. */
        bool is_near = run && !is_reach_wide && distance <= reach + formats[at->type].least_normal;
        if (self->states[i] == UNSETTLED && is_reach_wide) {
            self->states[i] = WIDE;
        } else if (self->states[i] == UNSETTLED && is_near) {
            twin_dispute_rule(self->dispute, at, TWIN_RULING_PLAUSIBLE, TWIN_EVIDENCE_SPREAD);
        }
        if (at->ruling == TWIN_RULING_BOUNDED ? distance <= fmax(negligible, far_factor * reach)
                                              : at->ruling != TWIN_RULING_OPEN) {
            self->states[i] = SETTLED;
            self->unsettled--;
        } else if (is_near || memcmp(bytes, device, twin_scalars[at->type].size) == 0) {
            self->states[i] = REPRODUCED;
        }
    }
}

static void settle_part(void *context, twin_dispute *values)
{
    spread *whole = context;
    spread part = {whole->check, values, whole->memories,
                   .states = whole->states + (values->values - whole->dispute->values)};
    settle_values(&part, whole->run);
    __atomic_fetch_add(&whole->unsettled, part.unsettled, __ATOMIC_RELAXED); /* modulo 2^64 */
}

static void settle(spread *self, const twin_outcome *run)
{
    self->run = run;
    twin_dispute_split(self->dispute, settle_part, self);
}

static void widen(void *context, size_t memory, uint64_t offset, twin_scalar type)
{
    spread *self = context;
    memory_spread *own = &self->memories[memory];
    const twin_disputed_value at = {offset, (uint32_t)memory, .type = type};
    if (!own->furthest) {
        uint64_t size = self->check->launch.memories[memory].size;
        own->furthest = malloc(size);
        if (!own->furthest) {
            self->failed = true;
            return;
        }
        memcpy(own->furthest, bytes_at(self, self->dispute->reference.outcome, memory, 0), size);
    }
    const uint8_t *bytes = bytes_at(self, self->run, memory, offset);
    double distance = distance_of(self, &at, bytes), before = spread_of(self, &at);
    if (distance > before) {
        self->far += is_far(self, &at, distance);
        self->jumps |= !twin_scalars[type].is_float || is_wide(self, &at, distance);
        own->wide += is_wide(self, &at, distance) && !is_wide(self, &at, before);
        memcpy(own->furthest + offset, bytes, twin_scalars[type].size);
    }
}

static void add_run(spread *self, const twin_outcome *run, uint32_t number)
{
    settle(self, run);
    if (number < QUICK_RUNS) {
        return;
    }
    self->far = 0;
    twin_check_visit_differences(self->check, self->dispute->reference,
                                 (twin_named_outcome){run, "twin"}, widen, self);
    if (number >= QUICK_RUNS + FULL_RUNS / 2 && self->far > self->most_far) {
        self->most_far = self->far;
    }
}

static bool run_compiled(spread *self, uint32_t number)
{
    twin_check_state *check = self->check;
    bool is_large = check->exam.report->operations >= large_launch;
    twin_outcome run;
    twin_check_run_twin_on(
        check, &self->launch, &check->exam.target,
        &(twin_emu_options){.emitter = is_large ? TWIN_EMITTER_LANES : TWIN_EMITTER_PLAIN,
                            .perturbed = true},
        &run);
    bool has_run = run.step == TWIN_STEP_DONE;
    if (has_run) {
        add_run(self, &run, number);
    }
    twin_outcome_release(&run);
    return has_run;
}

static bool run_interpreted(spread *self, uint32_t number)
{
    const twin_examination *own = &self->check->exam;
    twin_examination *exam = &self->interpreted;
    if (number == 0 && (twin_examination_open(exam, &self->launch, &own->target, NULL) != TWIN_OK ||
                        twin_module_perturb(exam->own_module) != TWIN_OK)) {
        return false;
    }
    twin_inspect_options limits = {.operations = budget_factor * own->report->operations,
                                   .seconds = own->options.seconds};
    const twin_outcome *run =
        twin_examination_run(exam, limits) == TWIN_OK && twin_examination_is_complete(exam)
            ? twin_examination_outcome(exam)
            : NULL;
    if (run) {
        add_run(self, run, number);
    }
    return run != NULL;
}

/* Whether all runs were made, and leave values unsettled. The errors may take a kernel outside its
 * buffers, or keep a loop from ending, so compiled runs need a process of their own. */
static bool sample(spread *self)
{
    uint64_t operations = self->check->exam.report->operations;
    bool compiles = operations > small_launch && twin_runner_is_isolated(self->check->runner);
    bool goes_on = compiles || operations <= largest_interpreted;
    for (uint32_t number = 0; number < QUICK_RUNS + FULL_RUNS && goes_on && self->unsettled;
         number++) {
        self->seed = twin_perturbation_seed(number);
        goes_on = (compiles ? run_compiled : run_interpreted)(self, number) && !self->failed;
    }
    return goes_on && self->unsettled;
}

static void count_scalar(void *context, size_t memory, uint64_t offset, twin_scalar type)
{
    (void)offset, (void)type;
    ((spread *)context)->memories[memory].scalars++;
}

/* A value that jumps is plausible if a run did as the device has, and few of its neighbours jump.
 */
static void rule_plausible(spread *self)
{
    twin_outcome before;
    if (twin_outcome_create(&before, &self->check->launch) == TWIN_OK) {
        twin_check_visit_differences(self->check, self->dispute->reference,
                                     (twin_named_outcome){&before, "twin"}, count_scalar, self);
    }
    twin_outcome_release(&before);
    for (size_t i = 0; i < self->dispute->count; i++) {
        twin_disputed_value *at = &self->dispute->values[i];
        const memory_spread *own = &self->memories[at->memory];
        if (self->states[i] == REPRODUCED &&
            (double)own->wide <= most_wide_values * (double)own->scalars) {
            twin_dispute_rule(self->dispute, at, TWIN_RULING_PLAUSIBLE, TWIN_EVIDENCE_SPREAD);
        }
    }
}

/* Unsafe maths may overflow where the runs do not. So it counts only what is far off without that
 * as well. False if that cannot be tried. */
static bool excuse_unsafe_maths(spread *self)
{
    twin_check_state *check = self->check;
    twin_outcome safe = {0};
    if (!check->exam.has_bound || twin_dispute_can_exclude_overflow(self->dispute, check)) {
        twin_check_rerun(check, NULL, "-cl-fast-relaxed-math -cl-unsafe-math-optimizations",
                         twin_check_device_limits(check), &safe);
    }
    bool has_run = safe.step == TWIN_STEP_DONE;
    for (size_t i = 0; has_run && i < self->dispute->count; i++) {
        const twin_disputed_value *at = &self->dispute->values[i];
        if (!is_far(self, at,
                    distance_of(self, at, bytes_at(self, &safe, at->memory, at->offset)))) {
            self->states[i] = SETTLED;
        }
    }
    twin_outcome_release(&safe);
    return has_run;
}

/* Each later run was held against the earlier ones just as the device is, which shows how many far
 * values chance gives. */
static void rule_implausible(spread *self)
{
    twin_dispute *dispute = self->dispute;
    uint64_t far = 0;
    for (size_t i = 0; i < dispute->count; i++) {
        far += is_suspect(self, i);
    }
    if (far <= (uint64_t)far_factor * self->most_far + (self->jumps ? stray_values : 0)) {
        return;
    }
    for (size_t i = 0; i < dispute->count; i++) {
        if (is_suspect(self, i)) {
            twin_dispute_rule(dispute, &dispute->values[i], TWIN_RULING_IMPLAUSIBLE,
                              TWIN_EVIDENCE_SPREAD);
        }
    }
    twin_dispute_explain(
        dispute, self->check->result,
        twin_result_format(self->check->result,
                           "%" PRIu64 " value%s over %g times as far from the twin's as in "
                           "any of %d runs with random rounding errors",
                           far, far == 1 ? " is" : "s are", far_factor, FULL_RUNS));
}

void twin_method_spread(twin_check_state *check, twin_dispute *dispute)
{
    const twin_inspect_report *report = check->exam.report;
    if (dispute->ruled[TWIN_RULING_CONVICTED] || !check->exam.facts->uses_floats ||
        report->order_dependent) {
        return;
    }
    size_t count = check->launch.memory_count;
    spread self = {check,
                   dispute,
                   calloc(count, sizeof *self.memories),
                   calloc(dispute->count, 1),
                   dispute->count,
                   .launch = check->launch};
    twin_call *call = &self.launch.call;
    twin_arg *args = malloc((call->arg_count + 1) * sizeof *args);
    if (self.memories && self.states && args) {
        call->args = memcpy(args, call->args, call->arg_count * sizeof *args);
        args[call->arg_count++] =
            (twin_arg){TWIN_PARAM_VALUE, &self.seed, sizeof self.seed, .memory = TWIN_NO_MEMORY};
        find_scales(&self);
        settle(&self, NULL);
        if (sample(&self)) {
            rule_plausible(&self);
            /* Only the bounds find where unsafe maths may overflow. */
            bool may_overflow = report->relaxed_place.line ||
                                (!check->exam.has_bound && twin_check_can_rerun(check));
            if (!may_overflow || excuse_unsafe_maths(&self)) {
                rule_implausible(&self);
            }
        }
    }
    for (size_t i = 0; self.memories && i < count; i++) {
        free(self.memories[i].furthest);
    }
    twin_examination_release(&self.interpreted);
    free(self.memories);
    free(self.states);
    free(args);
}
