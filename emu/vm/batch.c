/* Runs a group in batches. Lanes that branch apart wait for each other: those at the earliest
 * operation go first. A function's code comes before its callers', so that holds for calls too. */
#include "emu/vm/batch.h"

enum {
    FEWEST_ITEMS = 4,         /* in a group */
    MOST_REGISTERS = 1 << 15, /* of all its batches together */
    MOST_PRIVATE_BYTES = 1 << 18,
    ITERATIONS_BETWEEN_CLOCKS = 1 << 10,
    MOST_ITERATIONS = 1 << 20, /* a longer loop may be endless, which batches cannot tell */
    ROW_ALIGNMENT = 64
};

#define BITS_4(n) UINT64_C(1) << (n), UINT64_C(2) << (n), UINT64_C(4) << (n), UINT64_C(8) << (n)
#define BITS_16(n) BITS_4(n), BITS_4((n) + 4), BITS_4((n) + 8), BITS_4((n) + 12)
const twin_lane_mask twin_lane_bits[] = {BITS_16(0), BITS_16(16), BITS_16(32), BITS_16(48)};

struct twin_batches {
    twin_vm_batch *each;                  /* only one if work-items never pause */
    uint32_t (*ids)[3][TWIN_BATCH_LANES]; /* by batch, for a group of `size` */
    uint32_t size[3];
};

/* Lanes that are set aside, by falling position in the code. */
typedef struct waiting {
    struct part {
        const twin_op *op;
        twin_lane_mask lanes;
    } parts[TWIN_BATCH_LANES];
    uint32_t count;
} waiting;

static uint32_t batches_for(uint64_t items)
{
    return (uint32_t)((items + TWIN_BATCH_LANES - 1) / TWIN_BATCH_LANES);
}

bool twin_batches_suit(const twin_vm *vm)
{
    const twin_bytecode *code = &vm->code;
    uint64_t items = vm->group_items;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return false;
    }
#endif
    return !code->reads_atomics && !code->waits && !vm->uses_sub_groups && !vm->lockstep &&
           !code->meets && !code->has_narrow_scopes && items >= FEWEST_ITEMS &&
           vm->private_bytes <= MOST_PRIVATE_BYTES &&
           (uint64_t)code->register_count * (code->pauses ? batches_for(items) : 1) <=
               MOST_REGISTERS;
}

static uint64_t *make_lanes(twin_machine *m, size_t rows)
{
    uint64_t *bits = TWIN_NEW_ARRAY(&m->arena, uint64_t, (rows + 1) * TWIN_BATCH_LANES);
    return bits + -(uintptr_t)bits % ROW_ALIGNMENT / sizeof *bits;
}

static void make_rows(twin_machine *m, twin_vm_batch *batch)
{
    size_t count = m->code->register_count;
    uint64_t *bits = make_lanes(m, count);
    uint64_t *poison = TWIN_NEW_ARRAY(&m->arena, uint64_t, count * TWIN_BATCH_LANES);
    batch->rows = TWIN_NEW_ARRAY(&m->arena, twin_batch_register, count);
    batch->spare = make_lanes(m, 1);
    for (size_t i = 0; i < count; i++, bits += TWIN_BATCH_LANES) {
        batch->rows[i] = (twin_batch_register){
            .bits = bits, .alike = UINT64_MAX, .poison = poison + i * TWIN_BATCH_LANES};
        uint64_t given = m->items->regs[i].bits;
        for (size_t lane = 0; given && lane < TWIN_BATCH_LANES; lane++) {
            bits[lane] = given;
        }
    }
}

void twin_batches_make(twin_machine *m)
{
    uint32_t count = batches_for(m->vm->group_items);
    uint32_t at_once = m->code->pauses ? count : 1;
    struct twin_batches *all = TWIN_NEW(&m->arena, struct twin_batches);
    all->each = TWIN_NEW_ARRAY(&m->arena, twin_vm_batch, at_once);
    all->ids = twin_arena_alloc(&m->arena, count, sizeof *all->ids);
    for (uint32_t i = 0; i < at_once; i++) {
        make_rows(m, &all->each[i]);
        all->each[i].private_offset = (uint64_t)i * TWIN_BATCH_LANES * m->vm->private_bytes;
    }
    m->batches = all;
}

static void set_aside(waiting *w, const twin_op *op, twin_lane_mask lanes)
{
    uint32_t at = w->count;
    while (at && w->parts[at - 1].op < op) {
        at--;
    }
    if (at && w->parts[at - 1].op == op) {
        w->parts[at - 1].lanes |= lanes;
    } else if (lanes) {
        for (uint32_t i = w->count++; i > at; i--) {
            w->parts[i] = w->parts[i - 1];
        }
        w->parts[at] = (struct part){op, lanes};
    }
}

twin_item *twin_batch_item(twin_machine *m, const twin_vm_batch *batch, uint64_t lane,
                           const twin_op *op)
{
    twin_item *item = m->items;
    item->linear = item->team = batch->first + (uint32_t)lane;
    item->private_offset = batch->private_offset + lane * m->vm->private_bytes;
    for (int d = 0; d < 3; d++) {
        item->id[d] = batch->ids[d][lane];
    }
    item->regs[op->a] = twin_row_get(&batch->rows[op->a], lane);
    item->regs[op->b] = twin_row_get(&batch->rows[op->b], lane);
    item->regs[op->c] = twin_row_get(&batch->rows[op->c], lane);
    return item;
}

/* Gives the next operation of the lanes that are left in `now`. */
static const twin_op *take_branch(twin_machine *m, twin_vm_batch *batch, waiting *w,
                                  struct part *now)
{
    const twin_op *op = now->op;
    if ((batch->rows[op->a].poisoned | batch->rows[op->b].poisoned) & now->lanes) {
        twin_machine_require_singly(m);
    }
    twin_lane_mask jumping = twin_batch_branch(batch, op, now->lanes);
    if (jumping == now->lanes) {
        return m->code->ops + op->c;
    }
    if (jumping) {
        set_aside(w, m->code->ops + op->c, jumping);
        now->lanes &= ~jumping;
    }
    return op + 1;
}

/* The budget is looked at only after the group, in which a fault may yet be found. */
static void count_iteration(twin_machine *m, twin_vm_batch *batch, const twin_op *op)
{
    batch->iterations[op->depth]++;
    if (++batch->all_iterations % ITERATIONS_BETWEEN_CLOCKS == 0) {
        (m->run->limits.is_trial ? twin_machine_check_limits : twin_machine_check_time)(m);
        m->long_loop = m->stop || m->operations > m->run->limits.operations ? op : m->long_loop;
    }
    uint32_t most = m->code->pauses && (op->depth || op->inst->op == TWIN_IR_GOTO)
                        ? MOST_ITERATIONS / (m->count / TWIN_BATCH_LANES + 1)
                        : MOST_ITERATIONS;
    if (batch->all_iterations >= most) {
        twin_machine_require_singly(m);
    }
}

/* Gives the next operation of the lanes that go back to where the first does. */
static const twin_op *go_back(const twin_machine *m, const twin_vm_batch *batch, waiting *w,
                              struct part *now)
{
    const uint64_t *back = batch->rows[now->op->a].bits;
    uint64_t first = back[__builtin_ctzll(now->lanes)];
    TWIN_EACH_LANE (lane, now->lanes) {
        if (back[lane] != first) {
            set_aside(w, m->code->ops + back[lane], twin_lane_bits[lane]);
            now->lanes &= ~twin_lane_bits[lane];
        }
    }
    return m->code->ops + first;
}

/* Gives the next operation. Lanes that pause or end are taken out of `now`. */
static const twin_op *step(twin_machine *m, twin_vm_batch *batch, waiting *w, struct part *now)
{
    const twin_op *op = now->op;
    switch ((twin_opcode)op->code) {
    case TWIN_BC_LOAD ... TWIN_BC_STORE32:
    case TWIN_BC_LOAD_FOR_SWAP:
    case TWIN_BC_ATOMIC:
    case TWIN_BC_DECLARE:
    case TWIN_BC_CHECK:
        m->observer->access_batch(m, batch, op, now->lanes);
        return op + 1;
    case TWIN_BC_BRANCH ... TWIN_BC_BRANCH_FLT32:
        return take_branch(m, batch, w, now);
    case TWIN_BC_REPEAT:
        m->operations += (uint64_t)__builtin_popcountll(now->lanes) * op->scale;
        count_iteration(m, batch, op);
        return m->code->ops + op->c;
    case TWIN_BC_JUMP:
        return m->code->ops + op->c;
    case TWIN_BC_ENTER:
        batch->iterations[op->depth] = 0;
        return op + 1;
    case TWIN_BC_FENCE: /* it orders nothing without an atomic that is read */
        return op + 1;
    case TWIN_BC_CALL:
        m->operations += (uint64_t)__builtin_popcountll(now->lanes) * op->scale;
        twin_row_fill(&batch->rows[op->d], batch, now->lanes, twin_op_index(m, op) + 1);
        return m->code->ops + op->c;
    case TWIN_BC_RETURN:
        return go_back(m, batch, w, now);
    case TWIN_BC_BARRIER:
    case TWIN_BC_END:
        /* Iterations are counted for the whole batch, so its lanes must arrive at one time. */
        if (now->lanes != batch->all) {
            twin_machine_require_singly(m);
        }
        batch->at = twin_op_index(m, op) + 1;
        batch->is_done = op->code == TWIN_BC_END;
        now->lanes = 0;
        return op;
    default:
        twin_batch_value(m, batch, op, now->lanes);
        return op + 1;
    }
}

/* To its next barrier, which all lanes must reach together, or to its end. */
static void run_batch(twin_machine *m, twin_vm_batch *batch)
{
    waiting w;
    struct part now = {m->code->ops + batch->at, batch->all};
    w.count = 0;
    while (!m->stop && now.lanes) {
        now.op = step(m, batch, &w, &now);
        if (w.count && (!now.lanes || w.parts[w.count - 1].op <= now.op)) {
            set_aside(&w, now.op, now.lanes);
            now = w.parts[--w.count];
        }
    }
}

static void number_items(const twin_machine *m, struct twin_batches *all)
{
    if (memcmp(all->size, m->size, sizeof all->size) == 0) {
        return;
    }
    memcpy(all->size, m->size, sizeof all->size);
    for (uint32_t linear = 0; linear < m->count; linear++) {
        uint32_t rest = linear;
        for (int d = 0; d < 3; d++) {
            all->ids[linear / TWIN_BATCH_LANES][d][linear % TWIN_BATCH_LANES] = rest % m->size[d];
            rest /= m->size[d];
        }
    }
}

static void begin_batch(const twin_machine *m, twin_vm_batch *batch, uint32_t number)
{
    batch->first = number * TWIN_BATCH_LANES;
    batch->count =
        m->count - batch->first < TWIN_BATCH_LANES ? m->count - batch->first : TWIN_BATCH_LANES;
    batch->all = UINT64_MAX >> (TWIN_BATCH_LANES - batch->count);
    batch->ids = m->batches->ids[number];
    batch->at = m->code->entry;
    batch->all_iterations = 0;
}

/* Whether the group goes on past a barrier. */
static bool release(twin_machine *m, const twin_vm_batch *each, uint32_t count)
{
    const twin_op *barrier = &m->code->ops[each->at - 1];
    uint64_t flags = each->rows[barrier->a].bits[0];
    for (const twin_vm_batch *batch = each; batch < each + count; batch++) {
        if (batch->at != each->at || memcmp(batch->iterations + 1, each->iterations + 1,
                                            barrier->depth * sizeof *each->iterations) != 0) {
            return twin_machine_require_singly(m);
        }
        const twin_batch_register *given = &batch->rows[barrier->a];
        TWIN_EACH_LANE (lane, batch->all & ~given->alike ? batch->all : 1) {
            if (given->bits[lane] != flags && !each->is_done) {
                return twin_machine_require_singly(m);
            }
        }
    }
    if (!each->is_done) {
        m->observer->barrier(m, NULL, flags);
    }
    return !each->is_done;
}

void twin_batches_run(twin_machine *m)
{
    twin_vm_batch *each = m->batches->each;
    uint32_t count = batches_for(m->count);
    number_items(m, m->batches);
    for (uint32_t i = 0; i < count && !m->stop; i++) {
        twin_vm_batch *batch = m->code->pauses ? &each[i] : each;
        begin_batch(m, batch, i);
        run_batch(m, batch);
    }
    while (m->code->pauses && !m->stop && release(m, each, count)) {
        for (uint32_t i = 0; i < count && !m->stop; i++) {
            run_batch(m, &each[i]);
        }
    }
    twin_machine_check_limits(m);
}
