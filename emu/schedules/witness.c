/* Looks for a schedule that gives a wanted output, greedily.
 *
 * All work-items wait before their first atomic. Each in turn is tried: it runs, with those that it
 * releases from barriers, until it has made a store that the output confirms. If it makes a final
 * store that the output contradicts instead, that is undone, and it waits for another turn. */
#include "emu/schedules/survey.h"

/* How little speaks for a trial. It is kept only if there is no better one. */
typedef enum doubt {
    QUIET, /* its atomics changed nothing */
    CONFIRMED,
    UNCONFIRMED,
    UNTIMELY, /* see `tactic` */
    REFUTED
} doubt;

/* Attempts take these in turn. A cell that is stored to many times does not show when each store
 * came, and equal values do not show who stored them. */
typedef enum tactic {
    LAST_STORE_LATE,  /* a store of such a cell's last value is untimely */
    QUIET_FIRST,      /* likewise, and quiet trials go before all others */
    LAST_STORE_EARLY, /* it is confirmed, and a store over it is untimely */
} tactic;

typedef struct searcher {
    twin_step_policy policy;
    twin_survey *survey;
    size_t row;
    tactic tactic;
    twin_task *waiting, *paused; /* before an atomic: all, and those of the trial at hand */
    uint64_t waiting_count, paused_count;
    twin_witness found;
    bool is_confirmed, has_changed, is_untimely, is_refuted; /* the trial at hand */
} searcher;

static bool pauses(twin_step_policy *policy)
{
    return ((searcher *)policy)->is_confirmed;
}

static void judge_store(searcher *self, const twin_column *c, uint64_t index, const uint8_t *value)
{
    const twin_survey *s = self->survey;
    uint64_t at = c->start + index * c->stride;
    const twin_vm_memory *memory = &s->in.vm.memories[c->memory];
    const uint8_t *wanted = twin_column_bytes(s, c, self->row, index);
    bool agrees = twin_column_agrees(c, value, wanted);
    if (s->stores[c->memory].is_rewritten[at]) {
        bool is_early = self->tactic == LAST_STORE_EARLY;
        self->is_confirmed |= is_early && agrees;
        self->is_untimely |=
            is_early ? !agrees && twin_column_agrees(c, memory->data + at, wanted) : agrees;
    } else if (agrees) {
        self->is_confirmed = true;
    } else if (twin_column_agrees(c, value, memory->initial + at)) {
        self->is_untimely = true;
    } else if (!self->is_refuted) {
        self->is_refuted = true;
        self->found.obstacle = (size_t)(c - s->columns);
        self->found.indices[0] = index;
    }
}

static void writes(twin_step_policy *policy, twin_machine *m, const twin_op *op,
                   const twin_location *where, uint64_t bits)
{
    searcher *self = (searcher *)policy;
    const twin_survey *s = self->survey;
    self->has_changed |= op->code == TWIN_BC_ATOMIC &&
                         bits != twin_bytes_read(where->memory->data + where->index, op->shift);
    m->operations += s->column_count;
    for (const twin_column *c = s->columns; c < s->columns + s->column_count; c++) {
        if (c->memory != where->memory->id || !c->varies || where->index + op->shift <= c->start) {
            continue;
        }
        uint64_t index = (where->index + op->shift - 1 - c->start) / c->stride;
        uint64_t within = c->start + index * c->stride - where->index;
        if (index < c->count && within < op->shift &&
            within + twin_scalars[c->first.type].size <= op->shift) {
            judge_store(self, c, index, (const uint8_t *)&bits + within);
        }
    }
    twin_machine_stop(m, self->is_refuted ? TWIN_STOP_RESTART : TWIN_RUNNING);
}

/* Runs all that are ready, until they pause or end. */
static doubt run_ready(searcher *self)
{
    twin_interleaver *in = &self->survey->in;
    bool is_blocked = false;
    self->paused_count = 0;
    self->has_changed = self->is_untimely = self->is_refuted = false;
    while (in->ready_count && !in->stop) {
        twin_task task = twin_interleaver_take(in, 0);
        twin_interleaver_step(in, &task);
        in->operations += in->code.register_count;
        if (task.has_paused) {
            self->paused[self->paused_count++] = task;
            is_blocked |= in->is_spinning && !self->has_changed && !self->is_confirmed;
        }
    }
    return in->stop || is_blocked ? REFUTED
           : self->is_untimely    ? UNTIMELY
           : !self->has_changed   ? QUIET
           : self->is_confirmed   ? CONFIRMED
                                  : UNCONFIRMED;
}

/* Undoes the trial if it is more doubtful than allowed. */
static doubt try_task(searcher *self, twin_task task, doubt allowed)
{
    twin_interleaver *in = &self->survey->in;
    self->is_confirmed = false;
    in->undo_size = 0;
    twin_interleaver_push(in, task);
    doubt found = run_ready(self);
    if (found > allowed) {
        twin_interleaver_undo(in);
        in->ready_count = 0;
        in->stop = in->stop > TWIN_STOP_FAULT ? in->stop : TWIN_RUNNING;
    }
    return found;
}

/* `waiting` is a ring like the interleaver's. Those that a kept trial leaves paused go next. */
static bool take_turns(searcher *self)
{
    twin_interleaver *in = &self->survey->in;
    const doubt least = self->tactic == QUIET_FIRST ? QUIET : CONFIRMED;
    doubt allowed = least;
    uint64_t first = 0, refusals = 0;
    while (self->waiting_count && allowed != REFUTED && !in->stop) {
        twin_task task = self->waiting[first++ & in->ready_mask];
        doubt found = try_task(self, task, allowed);
        if (found > allowed) {
            self->waiting[(first + self->waiting_count - 1) & in->ready_mask] = task;
            refusals = (refusals + 1) % self->waiting_count;
            allowed += refusals == 0;
            continue;
        }
        self->waiting_count += self->paused_count - 1;
        while (self->paused_count) {
            self->waiting[--first & in->ready_mask] = self->paused[--self->paused_count];
        }
        refusals = 0;
        allowed = !self->is_confirmed ? allowed : found == UNTIMELY ? found : least;
    }
    return !self->waiting_count;
}

static void compare(searcher *self)
{
    const twin_survey *s = self->survey;
    for (size_t k = 0; k < s->column_count && k < TWIN_WITNESS_COLUMNS; k++) {
        const twin_column *c = &s->columns[k];
        const uint8_t *own = s->in.vm.memories[c->memory].data + c->start;
        uint64_t i = 0;
        while (i < c->count &&
               twin_column_agrees(c, own + i * c->stride, twin_column_bytes(s, c, self->row, i))) {
            i++;
        }
        self->found.indices[k] = i;
        self->found.missed |= (uint64_t)(c->varies && i < c->count) << k;
    }
}

twin_witness twin_witness_search(twin_survey *s, size_t row, unsigned attempt, uint64_t end)
{
    twin_interleaver *in = &s->in;
    if (in->capacity < in->vm.group_count || in->operations >= end) {
        return (twin_witness){true, .missed = UINT64_MAX};
    }
    s->tasks = s->tasks ? s->tasks : TWIN_NEW_ARRAY(&s->arena, twin_task, 2 * (in->ready_mask + 1));
    searcher self = {{pauses, writes},
                     s,
                     row,
                     (tactic)(attempt % TWIN_WITNESS_TACTICS),
                     s->tasks,
                     s->tasks + in->ready_mask + 1,
                     .is_confirmed = true};
    twin_interleaver_reset(in, end - in->operations);
    in->policy = &self.policy;
    in->rounding = TWIN_ROUNDING_OWN;
    in->item_order = 0;
    for (uint64_t group = 0; group < in->capacity && !in->stop; group++) {
        twin_interleaver_start(in, group, group);
    }
    run_ready(&self);
    for (uint64_t i = 0; i < self.paused_count; i++) {
        uint64_t other =
            attempt >= TWIN_WITNESS_TACTICS ? twin_random_bits(attempt, i) % (i + 1) : i;
        self.waiting[i] = self.waiting[other];
        self.waiting[other] = self.paused[i];
    }
    self.waiting_count = self.paused_count;
    in->keeps_undo = true;
    bool is_found = take_turns(&self);
    in->keeps_undo = false;
    twin_survey_end_run(s);
    if (is_found && !in->stop) {
        compare(&self);
    } else {
        self.found.is_stopped = in->stop > TWIN_STOP_FAULT;
        self.found.missed = UINT64_MAX;
    }
    return self.found;
}
