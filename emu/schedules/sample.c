/* Runs the launch in one seeded schedule, and keeps its output. */
#include "emu/schedules/survey.h"

enum {
    WARP = 32,
    CONTENDED_COST = 4, /* times the serial run's, past which no work-item is preempted */
    MOST_COST = 64,
    SPARE_OPERATIONS = 1 << 18,

    /* What else a run is charged: to switch work-items, to round otherwise, and to judge it. */
    OPERATIONS_PER_DRAW = 16,
    ROUNDING_FACTOR = 8,
    OPERATIONS_PER_VARYING_BYTE = 64
};

typedef enum order {
    ASCENDING,
    DESCENDING,
    SHUFFLED,
    SHUFFLED_WARPS
} order;

typedef struct style {
    order groups, items;
    uint32_t residents; /* groups at once; 0 for as many as fit */
    uint32_t window; /* the next work-item is any of the first so many that are ready; 0: of all */
    uint32_t period; /* a work-item is preempted at one in so many atomics; 0 for none */
} style;

/* The orders that drivers keep, and the opposite ones. Each is tried once. */
static const style regular[] = {
    {ASCENDING, ASCENDING, 1, 1, 0}, {DESCENDING, DESCENDING, 1, 1, 0},
    {ASCENDING, ASCENDING, 0, 1, 1}, {DESCENDING, DESCENDING, 0, 1, 1},
    {ASCENDING, ASCENDING, 1, 1, 1}, {DESCENDING, ASCENDING, 1, 1, 0},
};

/* These take turns afterwards. */
static const style irregular[] = {
    {SHUFFLED, SHUFFLED, 0, 0, 0},       {SHUFFLED, SHUFFLED, 0, 0, 1},
    {SHUFFLED, SHUFFLED, 1, 0, 0},       {SHUFFLED, SHUFFLED_WARPS, 0, WARP, 1},
    {SHUFFLED, SHUFFLED, 0, 0, 8},       {SHUFFLED, ASCENDING, 2, 1, 0},
    {ASCENDING, SHUFFLED, 4, 0, 2},      {SHUFFLED, SHUFFLED, 0, 1, 64},
    {SHUFFLED, SHUFFLED_WARPS, 2, 1, 1}, {SHUFFLED, SHUFFLED, 0, 0, 2},
    {SHUFFLED, SHUFFLED, 1, 0, 4},
};

typedef struct sampler {
    twin_step_policy policy;
    twin_survey *survey;
    style style;
    uint64_t stream, draws;
    uint64_t calm_from; /* the count of operations at which preemption ends */
} sampler;

static uint64_t draw_below(sampler *self, uint64_t limit)
{
    unsigned __int128 bits = twin_random_bits(self->stream, self->draws++);
    return (uint64_t)(bits * limit >> 64);
}

/* Retries of a compare-and-swap, and waits for a lock, grow with the square of the contenders. */
static bool pauses(twin_step_policy *policy)
{
    sampler *self = (sampler *)policy;
    return self->style.period && self->survey->in.operations < self->calm_from &&
           draw_below(self, self->style.period) == 0;
}

static void writes(twin_step_policy *policy, twin_machine *m, const twin_op *op,
                   const twin_location *where, uint64_t bits)
{
    sampler *self = (sampler *)policy;
    const twin_vm_memory *memory = where->memory;
    if (self->style.period || memory->id >= self->survey->launch.memory_count) {
        return;
    }
    twin_store_facts *use = &self->survey->stores[memory->id];
    twin_cas_kind swap = m->code->sites[op->number].swap;
    use->store_sizes |= op->shift;
    use->has_integers |= swap != TWIN_CAS_FLOAT_SUM && swap != TWIN_CAS_TAKE &&
                         !twin_ir_type_is_float(op->inst->args[1]->type);
    uint64_t old = twin_bytes_read(memory->data + where->index, op->shift);
    if (old != bits && old != twin_bytes_read(memory->initial + where->index, op->shift)) {
        memset(use->is_rewritten + where->index, true, op->shift);
    }
}

static void order_groups(sampler *self)
{
    uint64_t *groups = self->survey->group_order;
    uint64_t count = self->survey->in.vm.group_count;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t other = self->style.groups == SHUFFLED ? draw_below(self, i + 1) : i;
        groups[i] = groups[other];
        groups[other] = self->style.groups == DESCENDING ? count - 1 - i : i;
    }
}

static void order_items(sampler *self)
{
    static const uint32_t masks[] = {[SHUFFLED] = UINT32_MAX, [SHUFFLED_WARPS] = -(uint32_t)WARP};
    self->survey->in.item_order =
        self->style.items == DESCENDING
            ? UINT32_MAX
            : (uint32_t)draw_below(self, UINT32_MAX) & masks[self->style.items];
}

static void run(sampler *self)
{
    twin_interleaver *in = &self->survey->in;
    const uint64_t *groups = self->survey->group_order;
    uint64_t started = 0;
    order_groups(self);
    do {
        order_items(self);
        twin_interleaver_start(in, started, groups[started]);
    } while (++started < in->capacity && started != self->style.residents && !in->stop);
    while (in->ready_count && !in->stop) {
        uint64_t window = self->style.window;
        window = window && window < in->ready_count ? window : in->ready_count;
        twin_task task = twin_interleaver_take(in, draw_below(self, window));
        twin_interleaver_step(in, &task);
        self->survey->has_retries |= in->is_spinning;
        if (task.has_paused) {
            twin_interleaver_push(in, task);
        } else if (!task.group->ready_count && started < in->vm.group_count) {
            order_items(self);
            twin_interleaver_start(in, (uint64_t)(task.group - in->residents), groups[started++]);
        }
    }
}

void twin_survey_end_run(twin_survey *s)
{
    s->in.policy = NULL;
    if (s->in.stop == TWIN_STOP_TIME) {
        twin_arena_escape(&s->arena, twin_fail(TWIN_ERR_TIMEOUT, "the schedules took too long"));
    } else if (s->in.stop == TWIN_STOP_MEMORY) {
        twin_arena_escape(&s->arena, twin_fail_memory());
    }
}

twin_stop twin_survey_sample(twin_survey *s, uint64_t schedule, twin_rounding rounding)
{
    twin_interleaver *in = &s->in;
    uint64_t before = in->operations;
    uint64_t serial = s->output_count ? s->serial_operations : s->request->operations;
    sampler self = {{pauses, writes},
                    s,
                    schedule < TWIN_COUNT(regular) ? regular[schedule]
                                                   : irregular[schedule % TWIN_COUNT(irregular)],
                    .stream = twin_random_mix(schedule),
                    .calm_from = before + CONTENDED_COST * serial + SPARE_OPERATIONS};
    twin_interleaver_reset(in, MOST_COST * (serial + SPARE_OPERATIONS));
    in->policy = &self.policy;
    in->rounding = rounding;
    in->seed = schedule;
    run(&self);
    twin_survey_end_run(s);
    s->spent += (in->operations - before) * (rounding ? ROUNDING_FACTOR : 1) +
                OPERATIONS_PER_DRAW * self.draws;
    s->serial_operations = s->output_count ? serial : in->operations - before;
    s->has_retries |= s->output_count && in->operations - before > 2 * serial;
    if (!in->stop) {
        twin_survey_keep(s, schedule);
        s->outputs[s->output_count - 1].is_preempted = self.style.period != 0;
    }
    return in->stop;
}

void twin_survey_keep(twin_survey *s, uint64_t schedule)
{
    const uint8_t **memories = TWIN_NEW_ARRAY(&s->arena, const uint8_t *, s->launch.memory_count);
    for (size_t i = 0; i < s->launch.memory_count; i++) {
        const twin_vm_memory *memory = &s->in.vm.memories[i];
        memories[i] = s->output_count ? s->outputs[0].memories[i] : memory->initial;
        if (memory->is_written && memcmp(memories[i], memory->data, memory->size) != 0) {
            memories[i] = twin_arena_copy(&s->arena, memory->data, memory->size);
        }
        if (memory->is_written && memcmp(memories[i], s->request->actual[i], memory->size) != 0) {
            s->spent += OPERATIONS_PER_VARYING_BYTE * memory->size;
        }
    }
    TWIN_PUSH(&s->arena, s->outputs, s->output_count,
              ((twin_output){memories, schedule, s->in.rounding, true}));
}
