/* Proves that a running loop never ends, by abstract interpretation from its present state.
 *
 * A step takes a work-item once round the loop, or a whole group to its next barrier, along every
 * path that its abstract state allows. If some number of steps leads from a state back into that
 * state, and no path reaches the kernel's end, the loop is endless. Until then the state is widened
 * by where it led. So counters and sums become unknown, and what comes round stays exact. */
#include "emu/sanitize/abstract.h"
#include "emu/sanitize/progress.h"

enum {
    MOST_CELLS = 64,
    MOST_CELLS_PER_OBJECT = 16,
    MOST_PATHS = 32, /* that wait to be followed, and loops at which paths are widened */
    VALUES_PER_EFFORT = 16
};

/* Objects are bits: 24 for global memory, 16 for local and 24 for private, modulo those numbers. */
static const uint64_t GLOBAL_OBJECTS = UINT64_C(0xffffff);
static const uint64_t SHARED_OBJECTS = UINT64_C(0xffffffffff);

/* A scalar in memory that the loop changes. */
typedef struct cell {
    const twin_vm_memory *memory;
    uint64_t index, object;
    unsigned size;
} cell;

typedef struct state {
    const twin_op *op;
    uint64_t clobbered;  /* objects whose contents are unknown */
    uint32_t splits;     /* of a state that is kept at a loop: the prover's, when it last passed */
    uint32_t cell_count; /* those past it hold what the machine's memory does */
    size_t reg_count;
    twin_abstract *regs;
    twin_abstract cells[MOST_CELLS];
} state;

typedef struct prover {
    twin_arena arena;
    const twin_machine *m;
    const twin_item *items;
    uint32_t item_count;
    const twin_op *head; /* where a step ends; NULL for any barrier */
    int64_t effort;      /* that is left, in operations */
    cell cells[MOST_CELLS];
    uint32_t cell_count;
    state *waiting[MOST_PATHS], *at_loops[MOST_PATHS];
    uint32_t waiting_count, loop_count;
    uint32_t splits; /* branches that went both ways */
    state *path, *arrived, *start, *now;
    twin_loop_proof proof;
} prover;

static state *new_state(prover *p, uint32_t items)
{
    state *s = TWIN_NEW(&p->arena, state);
    s->reg_count = (size_t)items * p->m->code->register_count;
    s->regs = TWIN_NEW_ARRAY(&p->arena, twin_abstract, s->reg_count);
    return s;
}

/* All but the registers. */
static void copy_memory(state *to, const state *from)
{
    to->op = from->op;
    to->clobbered = from->clobbered;
    to->cell_count = from->cell_count;
    memcpy(to->cells, from->cells, from->cell_count * sizeof *to->cells);
}

static void copy(prover *p, state *to, const state *from)
{
    copy_memory(to, from);
    memcpy(to->regs, from->regs, to->reg_count * sizeof *to->regs);
    p->effort -= (int64_t)(to->reg_count / VALUES_PER_EFFORT);
}

static twin_abstract stored_at(const cell *c)
{
    return twin_abstract_exact(twin_bytes_read(c->memory->data + c->index, c->size),
                               64 - 8 * c->size);
}

static twin_abstract *cells_of(const prover *p, state *s)
{
    for (; s->cell_count < p->cell_count; s->cell_count++) {
        s->cells[s->cell_count] = stored_at(&p->cells[s->cell_count]);
    }
    return s->cells;
}

/* Gives how many of its values grew. */
static size_t join(prover *p, state *into, state *other, bool widens)
{
    size_t grown = (other->clobbered & ~into->clobbered) != 0;
    into->clobbered |= other->clobbered;
    for (size_t i = 0; i < into->reg_count; i++) {
        grown += twin_abstract_join(&into->regs[i], &other->regs[i], widens);
    }
    for (uint32_t i = 0; i < p->cell_count; i++) {
        grown += twin_abstract_join(&cells_of(p, into)[i], &cells_of(p, other)[i], widens);
    }
    p->effort -= (int64_t)(into->reg_count / VALUES_PER_EFFORT);
    return grown;
}

static uint64_t object_of(const twin_machine *m, const twin_vm_region *region)
{
    if (region->space == TWIN_SPACE_PRIVATE || region->space == TWIN_SPACE_LOCAL) {
        ptrdiff_t number = region - m->regions;
        return UINT64_C(1) << (region->space == TWIN_SPACE_LOCAL ? 24 + number % 16
                                                                 : 40 + number % 24);
    }
    return region->memory ? UINT64_C(1) << (region->memory->id) % 24 : 0;
}

/* The cell for a scalar, or NULL. Then `*overlaps` tells whether another cell has some of its
 * bytes, and `*is_free` whether it could be given a new one. */
static twin_abstract *find_cell(prover *p, const cell *wanted, bool *overlaps, bool *is_free)
{
    uint32_t alike = 0;
    for (uint32_t i = 0; i < p->cell_count; i++) {
        const cell *c = &p->cells[i];
        alike += c->object == wanted->object;
        if (c->memory == wanted->memory && c->index < wanted->index + wanted->size &&
            wanted->index < c->index + c->size) {
            *overlaps = c->index != wanted->index || c->size != wanted->size;
            return *overlaps ? NULL : &cells_of(p, p->path)[i];
        }
    }
    *is_free = alike < MOST_CELLS_PER_OBJECT && p->cell_count < MOST_CELLS;
    return NULL;
}

/* What a store or an atomic leaves in place of `old`. */
static twin_abstract written(const twin_op *op, const twin_abstract *regs, twin_abstract old)
{
    if (op->inst->op == TWIN_IR_STORE) {
        return regs[op->b];
    }
    if ((old.known & regs[op->b].known & regs[op->c].known) != UINT64_MAX) {
        return twin_abstract_any(old.shift);
    }
    return twin_abstract_exact(
        twin_atomic_result(op->inst, old.bits, regs[op->b].bits, regs[op->c].bits), old.shift);
}

/* Gives the value that was there. */
static twin_abstract access_at(prover *p, const twin_op *op, const cell *at, bool writes)
{
    state *s = p->path;
    bool is_unknown = (s->clobbered & at->object) != 0;
    bool is_free = false;
    twin_abstract *kept = is_unknown ? NULL : find_cell(p, at, &is_unknown, &is_free);
    twin_abstract old = is_unknown ? twin_abstract_any(64 - 8 * at->size)
                        : kept     ? *kept
                                   : stored_at(at);
    twin_abstract value = writes ? written(op, s->regs, old) : old;
    if (kept) {
        *kept = value;
    } else if (writes && ((old.known & value.known) != UINT64_MAX || old.bits != value.bits)) {
        if (is_free) {
            p->cells[p->cell_count++] = *at;
            cells_of(p, s)[p->cell_count - 1] = value;
        } else {
            s->clobbered |= at->object;
        }
    }
    return old;
}

static void access(prover *p, const twin_item *item, const twin_op *op)
{
    const twin_access_site *site = &p->m->code->sites[op->number];
    twin_abstract *regs = p->path->regs;
    twin_abstract old = twin_abstract_any(64u - 8u * op->shift);
    bool has_base = twin_abstract_is_exact(&regs[op->a]);
    bool has_address = has_base && (!op->scale || twin_abstract_is_exact(&regs[op->c]));
    int64_t index = has_address ? twin_signed_of(regs[op->c].bits, op->index_shift) : 0;
    twin_location where;
    bool inside = twin_machine_locate(p->m, item, regs[op->a].bits + (uint64_t)index * op->scale,
                                      op->shift, &where);
    uint64_t object = has_base                               ? object_of(p->m, where.region)
                      : op->inst->space == TWIN_SPACE_GLOBAL ? GLOBAL_OBJECTS
                                                             : UINT64_MAX;
    if (has_address && inside) {
        old = access_at(p, op, &(cell){where.memory, where.index, object, op->shift}, site->writes);
        bool polls = site->is_atomic ? site->result_used : site->is_volatile && !site->writes;
        p->proof.polled = polls && !where.region->read_only ? where.region : p->proof.polled;
    } else if (site->writes) {
        p->path->clobbered |= object;
    }
    if (op->d) {
        regs[op->d] = old;
    }
}

/* The state in a list for `op`. If there is none yet, it is a copy of the present path. */
static state *state_at(prover *p, state **list, uint32_t *count, const twin_op *op, bool *is_new)
{
    for (uint32_t i = 0; i < *count; i++) {
        if (list[i]->op == op) {
            return list[i];
        }
    }
    if (*count == MOST_PATHS) {
        p->effort = 0;
        return list[0];
    }
    state *s = list[*count] = list[*count] ? list[*count] : new_state(p, 1);
    ++*count;
    copy(p, s, p->path);
    s->op = op;
    s->splits = p->splits;
    *is_new = true;
    return s;
}

/* Leaves the present path to be followed from `op` later, with the others that come there. */
static void defer(prover *p, const twin_op *op)
{
    bool is_new = false;
    state *s = state_at(p, p->waiting, &p->waiting_count, op, &is_new);
    if (!is_new) {
        join(p, s, p->path, false);
    }
}

/* An inner loop runs as it is while its branches are decided, and else up to a fixed point. False
 * if the path has reached that. */
static bool repeats(prover *p, const twin_op *op)
{
    bool is_new = false;
    state *seen = p->splits ? state_at(p, p->at_loops, &p->loop_count, op, &is_new) : NULL;
    if (!seen || seen->splits == p->splits) {
        return true;
    }
    seen->splits = p->splits;
    bool grew = join(p, seen, p->path, true) != 0;
    copy(p, p->path, seen);
    return grew;
}

/* Gives the next operation, or NULL if the path ends here. */
static const twin_op *execute(prover *p, const twin_item *item, const twin_op *op)
{
    const twin_op *ops = p->m->code->ops;
    twin_abstract *regs = p->path->regs;
    switch ((twin_opcode)op->code) {
    case TWIN_BC_LOAD ... TWIN_BC_STORE32:
    case TWIN_BC_LOAD_FOR_SWAP:
    case TWIN_BC_ATOMIC:
        access(p, item, op);
        return op + 1;
    case TWIN_BC_BRANCH ... TWIN_BC_BRANCH_FLT32: {
        twin_abstract test = twin_abstract_test(op, regs);
        if (twin_abstract_is_exact(&test)) {
            return (test.bits != 0) == op->sense ? ops + op->c : op + 1;
        }
        p->splits++;
        defer(p, ops + op->c);
        return op + 1;
    }
    case TWIN_BC_REPEAT:
        p->proof.loop = op > p->proof.loop && ops + op->c <= op ? op : p->proof.loop;
        return op == p->head || repeats(p, op) ? ops + op->c : NULL;
    case TWIN_BC_JUMP:
        return ops + op->c;
    case TWIN_BC_CALL:
        regs[op->d] = twin_abstract_exact((uint64_t)(op - ops) + 1, 0);
        return ops + op->c;
    case TWIN_BC_RETURN:
    case TWIN_BC_END:
        if (op->code == TWIN_BC_RETURN && twin_abstract_is_exact(&regs[op->a])) {
            return ops + regs[op->a].bits;
        }
        p->effort = 0;
        return NULL;
    case TWIN_BC_BARRIER ... TWIN_BC_YIELD:
        /* The work-items that are not followed run meanwhile. */
        p->path->clobbered |= p->head ? SHARED_OBJECTS : 0;
        return op + 1;
    case TWIN_BC_DECLARE ... TWIN_BC_ENTER:
        return op + 1;
    default:
        regs[op->d] = twin_abstract_value(p->m, item, op, regs);
        return op + 1;
    }
}

/* Goes on with the waiting path that is earliest in the code, unless the present one is earlier. */
static const twin_op *choose_path(prover *p, const twin_op *op)
{
    state **first = p->waiting;
    for (uint32_t i = 1; i < p->waiting_count; i++) {
        first = p->waiting[i]->op < (*first)->op ? &p->waiting[i] : first;
    }
    if (!p->waiting_count || (op && op < (*first)->op)) {
        return op;
    }
    if (op) {
        defer(p, op);
    }
    state *taken = *first;
    *first = p->waiting[--p->waiting_count];
    p->waiting[p->waiting_count] = p->path;
    p->path = taken;
    return taken->op;
}

/* Takes `path` to the end of a step, into `arrived`. False unless all its paths end at one place.
 */
static bool advance(prover *p, const twin_item *item)
{
    p->waiting_count = p->loop_count = p->splits = 0;
    p->arrived->op = NULL;
    const twin_op *op = execute(p, item, p->path->op);
    for (; p->effort > 0 && (op = choose_path(p, op)) != NULL; p->effort--) {
        if (p->head ? op != p->head : op->code != TWIN_BC_BARRIER) {
            op = execute(p, item, op);
            continue;
        }
        p->path->op = op;
        if (!p->arrived->op) {
            copy(p, p->arrived, p->path);
        } else if (p->arrived->op == op) {
            join(p, p->arrived, p->path, false);
        } else {
            return false;
        }
        op = NULL;
    }
    return p->effort > 0 && p->arrived->op;
}

static bool step(prover *p)
{
    size_t count = p->m->code->register_count;
    const twin_op *from = p->now->op;
    for (uint32_t i = 0; i < p->item_count; i++) {
        twin_abstract *regs = p->now->regs + i * count;
        copy_memory(p->path, p->now);
        memcpy(p->path->regs, regs, count * sizeof *regs);
        p->path->op = from;
        if (!advance(p, &p->items[i]) || (i && p->arrived->op != p->now->op)) {
            return false;
        }
        copy_memory(p->now, p->arrived);
        memcpy(regs, p->arrived->regs, count * sizeof *regs);
    }
    return true;
}

/* Takes steps until `now` is where `start` is. */
static bool iterate(prover *p)
{
    while (step(p)) {
        if (p->now->op == p->start->op) {
            return true;
        }
    }
    return false;
}

/* Gives `start` and `now` the machine's state after one iteration, which shows the values' types.
 */
static bool begin(prover *p, const twin_op *at, uint64_t clobbered, int64_t effort)
{
    size_t count = p->m->code->register_count;
    p->effort = effort;
    p->cell_count = p->now->cell_count = 0;
    p->now->op = p->start->op = at;
    p->now->clobbered = clobbered;
    for (size_t i = 0; i < p->now->reg_count; i++) {
        p->now->regs[i] = twin_abstract_exact(p->items[i / count].regs[i % count].bits, 0);
    }
    bool goes_on = iterate(p);
    copy(p, p->start, p->now);
    return goes_on;
}

/* The number of iterations after which most values are as they were; 0 if none could be made. */
static uint64_t find_period(prover *p)
{
    state *compared = new_state(p, p->item_count);
    size_t fewest = SIZE_MAX;
    uint64_t period = 0;
    for (uint64_t count = 1; fewest && iterate(p); count++) {
        copy(p, compared, p->start);
        size_t changed = join(p, compared, p->now, false);
        period = changed < fewest ? count : period;
        fewest = changed < fewest ? changed : fewest;
    }
    return period;
}

static bool has_invariant(prover *p, const twin_op *at, uint64_t period)
{
    do {
        copy(p, p->now, p->start);
        p->proof = (twin_loop_proof){.loop = at};
        for (uint64_t i = 0; i < period; i++) {
            if (!iterate(p)) {
                return false;
            }
        }
    } while (join(p, p->start, p->now, true));
    return true;
}

/* A loop that is endless whatever shared memory holds waits for nobody, so that is tried first. */
static bool prove(prover *p, const twin_op *at, int64_t effort)
{
    p->path = new_state(p, 1);
    p->arrived = new_state(p, 1);
    p->start = new_state(p, p->item_count);
    p->now = new_state(p, p->item_count);
    p->proof.loop = at;
    if (begin(p, at, SHARED_OBJECTS, effort) && has_invariant(p, at, 1)) {
        p->proof.polled = NULL;
        return true;
    }
    if (begin(p, at, 0, effort) && has_invariant(p, at, 1)) {
        return true;
    }
    uint64_t period = begin(p, at, 0, effort) ? find_period(p) : 0;
    return period > 1 && begin(p, at, 0, 8 * effort) && has_invariant(p, at, period);
}

static twin_loop_proof prove_guarded(prover *p, twin_machine *m, const twin_op *at, int64_t effort)
{
    jmp_buf escape;
    p->arena.escape = &escape;
    if (setjmp(escape)) {
        twin_machine_has(m, false);
    } else if (prove(p, at, effort)) {
        p->arena.escape = NULL;
        return p->proof;
    }
    p->arena.escape = NULL;
    return (twin_loop_proof){0};
}

twin_loop_proof twin_loop_prove(twin_machine *m, const twin_item *item, const twin_op *at,
                                int64_t effort)
{
    bool is_whole_group =
        at->code == TWIN_BC_BARRIER && !m->vm->uses_sub_groups && !m->vm->lockstep;
    for (uint32_t i = 0; is_whole_group && i < m->count; i++) {
        is_whole_group = m->items[i].at == item->at;
    }
    prover p = {.m = m,
                .items = is_whole_group ? m->items : item,
                .item_count = is_whole_group ? m->count : 1,
                .head = is_whole_group ? NULL : at};
    twin_loop_proof proof = prove_guarded(&p, m, at, effort);
    twin_arena_release(&p.arena);
    return proof;
}
