/* Runs a group in batches. Lanes that branch apart wait for each other: those at the earliest
 * operation go first. A function's code comes before its callers', so that holds for calls too. */
#include "emu/inspect/batch.h"

#include "core/range.h"

enum {
    FEWEST_ITEMS = 4,         /* in a group */
    MOST_REGISTERS = 1 << 15, /* of all its batches together */
    MOST_PRIVATE_BYTES = 1 << 18,
    TURNS_BETWEEN_CLOCKS = 1 << 10,
    MOST_TURNS = 1 << 20, /* a longer loop may be endless, which batches cannot tell */
    ROW_ALIGNMENT = 64
};

#define BITS_4(n) UINT64_C(1) << (n), UINT64_C(2) << (n), UINT64_C(4) << (n), UINT64_C(8) << (n)
#define BITS_16(n) BITS_4(n), BITS_4((n) + 4), BITS_4((n) + 8), BITS_4((n) + 12)
const twin_lanes twin_lane_bits[] = {BITS_16(0), BITS_16(16), BITS_16(32), BITS_16(48)};

struct twin_batches {
    twin_batch *each;                     /* only one if work-items never pause */
    uint32_t (*ids)[3][TWIN_BATCH_LANES]; /* by batch, for a group of `size` */
    uint32_t size[3];
};

/* Lanes that are set aside, by falling position in the code. */
typedef struct waiting {
    struct part {
        const twin_op *op;
        twin_lanes lanes;
    } parts[TWIN_BATCH_LANES];
    uint32_t count;
    const twin_op *end; /* the barrier, or the end, that some have reached */
} waiting;

static uint32_t batches_for(uint64_t items)
{
    return (uint32_t)((items + TWIN_BATCH_LANES - 1) / TWIN_BATCH_LANES);
}

bool twin_batches_suit(const twin_inspection *in)
{
    const twin_code *code = &in->code;
    uint64_t items = twin_range_group_items(&in->range);
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2")) {
        return false;
    }
#endif
    return !code->reads_atomics && !code->waits && !in->uses_sub_groups && !in->options.lockstep &&
           !in->options.watches && !in->options.singly && items >= FEWEST_ITEMS &&
           in->private_bytes <= MOST_PRIVATE_BYTES &&
           (uint64_t)code->register_count * (code->pauses ? batches_for(items) : 1) <=
               MOST_REGISTERS;
}

static uint64_t *make_lanes(twin_machine *m, size_t rows)
{
    uint64_t *bits = TWIN_NEW_ARRAY(&m->arena, uint64_t, (rows + 1) * TWIN_BATCH_LANES);
    return bits + -(uintptr_t)bits % ROW_ALIGNMENT / sizeof *bits;
}

static void make_rows(twin_machine *m, twin_batch *batch)
{
    size_t count = m->code->register_count + 1;
    size_t planes = m->pass == TWIN_PASS_BOUNDS ? 3 : 1;
    uint64_t *bits = make_lanes(m, count * planes);
    uint64_t *poison = TWIN_NEW_ARRAY(&m->arena, uint64_t, count * TWIN_BATCH_LANES);
    batch->rows = TWIN_NEW_ARRAY(&m->arena, twin_row, count);
    batch->spare = make_lanes(m, 1);
    for (size_t i = 0; i < count; i++, bits += planes * TWIN_BATCH_LANES) {
        batch->rows[i] =
            (twin_row){.bits = bits, .alike = UINT64_MAX, .poison = poison + i * TWIN_BATCH_LANES};
        for (size_t end = 0; end + 1 < planes; end++) {
            batch->rows[i].ends[end] = bits + (end + 1) * TWIN_BATCH_LANES;
        }
        uint64_t given = i + 1 < count ? m->items->regs[i].bits : 0;
        for (size_t lane = 0; given && lane < TWIN_BATCH_LANES; lane++) {
            bits[lane] = given;
        }
    }
}

void twin_batches_make(twin_machine *m)
{
    uint32_t count = batches_for(twin_range_group_items(&m->in->range));
    uint32_t at_once = m->code->pauses ? count : 1;
    struct twin_batches *all = TWIN_NEW(&m->arena, struct twin_batches);
    all->each = TWIN_NEW_ARRAY(&m->arena, twin_batch, at_once);
    all->ids = twin_arena_alloc(&m->arena, count, sizeof *all->ids);
    for (uint32_t i = 0; i < at_once; i++) {
        make_rows(m, &all->each[i]);
        all->each[i].private_offset = (uint64_t)i * TWIN_BATCH_LANES * m->in->private_bytes;
    }
    m->batches = all;
}

static void set_aside(waiting *w, const twin_op *op, twin_lanes lanes)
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

/* The checks count turns for the whole batch, so its lanes must reach a barrier at one time. */
static void arrive(twin_machine *m, const twin_batch *batch, waiting *w, struct part part)
{
    if ((w->end && w->end != part.op) ||
        (m->pass == TWIN_PASS_CHECKS && part.lanes != batch->all)) {
        twin_machine_can_report(m);
    }
    w->end = part.op;
}

/* Gives the next operation of the lanes that are left in `now`, which may be none. */
static const twin_op *take_branch(twin_machine *m, twin_batch *batch, waiting *w, struct part *now)
{
    const twin_op *op = now->op;
    const twin_row *test = &batch->rows[op->a];
    TWIN_EACH_LANE (lane, now->lanes & test->inexact) {
        now->lanes &= ~twin_lane_bits[lane];
        const twin_op *end = m->stop ? NULL : twin_batch_run_lane(m, batch, lane, op);
        arrive(m, batch, w, (struct part){end, twin_lane_bits[lane]});
    }
    if ((test->poisoned | batch->rows[op->b].poisoned) & now->lanes) {
        twin_machine_can_report(m);
    }
    if (m->pass == TWIN_PASS_BOUNDS) {
        m->credit += __builtin_popcountll(now->lanes);
    }
    twin_lanes jumping = now->lanes ? twin_batch_branch(batch, op, now->lanes) : 0;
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
static void count_turn(twin_machine *m, twin_batch *batch, const twin_op *op)
{
    batch->turns[op->depth]++;
    if (++batch->all_turns % TURNS_BETWEEN_CLOCKS == 0) {
        twin_progress_time(m);
        m->long_loop = m->stop || m->operations > m->in->budget ? op : m->long_loop;
    }
    uint32_t most = m->code->pauses && (op->depth || op->inst->op == TWIN_IR_GOTO)
                        ? MOST_TURNS / (m->count / TWIN_BATCH_LANES + 1)
                        : MOST_TURNS;
    if (batch->all_turns >= most && m->pass == TWIN_PASS_CHECKS) {
        twin_machine_can_report(m);
    }
}

/* Gives the next operation of the lanes that go back to where the first does. */
static const twin_op *go_back(const twin_machine *m, const twin_batch *batch, waiting *w,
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
static const twin_op *step(twin_machine *m, twin_batch *batch, waiting *w, struct part *now)
{
    const twin_op *op = now->op;
    switch ((twin_opcode)op->code) {
    case TWIN_DO_LOAD ... TWIN_DO_STORE32:
    case TWIN_DO_ATOMIC:
        twin_batch_access(m, batch, op, now->lanes);
        return op + 1;
    case TWIN_DO_BRANCH ... TWIN_DO_BRANCH_FLT32:
        return take_branch(m, batch, w, now);
    case TWIN_DO_REPEAT:
        m->operations += (uint64_t)__builtin_popcountll(now->lanes) * op->scale;
        count_turn(m, batch, op);
        return m->code->ops + op->c;
    case TWIN_DO_JUMP:
        return m->code->ops + op->c;
    case TWIN_DO_ENTER:
        batch->turns[op->depth] = 0;
        return op + 1;
    case TWIN_DO_DECLARE:
        TWIN_EACH_LANE (lane, now->lanes) {
            m->items->private_offset = batch->private_offset + lane * m->in->private_bytes;
            twin_access_declare(m, m->items, op);
        }
        return op + 1;
    case TWIN_DO_REJOIN:
    case TWIN_DO_FENCE: /* it orders nothing without an atomic that is read */
        return op + 1;
    case TWIN_DO_CALL:
        m->operations += (uint64_t)__builtin_popcountll(now->lanes) * op->scale;
        twin_row_fill(&batch->rows[op->d], batch, now->lanes, twin_op_index(m, op) + 1);
        return m->code->ops + op->c;
    case TWIN_DO_RETURN:
        return go_back(m, batch, w, now);
    case TWIN_DO_BARRIER:
    case TWIN_DO_END:
        arrive(m, batch, w, *now);
        now->lanes = 0;
        return op;
    default:
        (m->pass == TWIN_PASS_BOUNDS ? twin_batch_bounded_value : twin_batch_value)(m, batch, op,
                                                                                    now->lanes);
        return op + 1;
    }
}

/* To its next barrier, which all lanes must reach together, or to its end. */
static void run_batch(twin_machine *m, twin_batch *batch)
{
    waiting w;
    struct part now = {m->code->ops + batch->at, batch->all};
    w.count = 0;
    w.end = NULL;
    while (!m->stop && now.lanes) {
        now.op = step(m, batch, &w, &now);
        if (w.count && (!now.lanes || w.parts[w.count - 1].op <= now.op)) {
            set_aside(&w, now.op, now.lanes);
            now = w.parts[--w.count];
        }
    }
    if (!m->stop && w.end) {
        batch->at = twin_op_index(m, w.end) + 1;
        batch->is_done = w.end->code == TWIN_DO_END;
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

static void begin_batch(const twin_machine *m, twin_batch *batch, uint32_t number)
{
    batch->first = number * TWIN_BATCH_LANES;
    batch->count =
        m->count - batch->first < TWIN_BATCH_LANES ? m->count - batch->first : TWIN_BATCH_LANES;
    batch->all = UINT64_MAX >> (TWIN_BATCH_LANES - batch->count);
    batch->ids = m->batches->ids[number];
    batch->at = m->code->entry;
    batch->all_turns = 0;
    batch->has_strayed = 0;
}

/* Whether the group goes on past a barrier. */
static bool release(twin_machine *m, const twin_batch *each, uint32_t count)
{
    const twin_op *barrier = &m->code->ops[each->at - 1];
    uint64_t flags = UINT64_MAX;
    for (const twin_batch *batch = each; batch < each + count; batch++) {
        size_t counted = m->pass == TWIN_PASS_CHECKS ? barrier->depth : 0;
        if (batch->at != each->at ||
            memcmp(batch->turns + 1, each->turns + 1, counted * sizeof *each->turns) != 0) {
            return twin_machine_can_report(m);
        }
        TWIN_EACH_LANE (lane, batch->has_strayed) {
            m->group_strayed |= batch->strayed[lane];
        }
        const twin_row *given = &batch->rows[barrier->a];
        TWIN_EACH_LANE (lane, batch->all & ~given->alike ? batch->all : 1) {
            flags &= given->bits[lane];
        }
    }
    if (!each->is_done) {
        twin_race_barrier(m, flags);
    }
    return !each->is_done;
}

void twin_batches_run(twin_machine *m)
{
    twin_batch *each = m->batches->each;
    uint32_t count = batches_for(m->count);
    number_items(m, m->batches);
    for (uint32_t i = 0; i < count && !m->stop; i++) {
        twin_batch *batch = m->code->pauses ? &each[i] : each;
        begin_batch(m, batch, i);
        run_batch(m, batch);
    }
    while (m->code->pauses && !m->stop && release(m, each, count)) {
        for (uint32_t i = 0; i < count && !m->stop; i++) {
            run_batch(m, &each[i]);
        }
    }
    twin_progress_charge(m);
}
