/* Judges one step: holds the device's next record against the bound of the twin's value, and goes
 * on with the device's. */
#include "emu/replay/follower.h"

#include <math.h>

static const double VAGUE = 0.01;
static const double SLACK = 0x1p20; /* ULPs of a double, which only a float's limit comes to */

static bool is_sum(twin_ir_op op)
{
    return op == TWIN_IR_FADD || op == TWIN_IR_FSUB || op == TWIN_IR_ADD || op == TWIN_IR_SUB;
}

static bool is_tight(twin_ir_type type, const twin_bounded_value *value)
{
    twin_interval range;
    return twin_ir_type_is_float(type) && twin_float_interval(type, value, &range) &&
           range.high - range.low <= VAGUE * fabs(twin_float_of(type, value->bits));
}

/* Adding a term to a long sum loses nothing. Any other operation of the user's, and any built-in,
 * may take its operands to be further apart than they can be. */
uint8_t twin_depth_of(const twin_op *op, const uint8_t *depths, const twin_bounded_value *result)
{
    if (op->code == TWIN_BC_MOVE) {
        return depths[op->a];
    }
    const twin_ir_inst *inst = op->inst;
    const uint32_t regs[] = {op->a, op->b, op->c};
    unsigned cost = !(inst->flags & TWIN_IR_BUILTIN) || inst->op == TWIN_IR_INEXACT;
    unsigned deepest = 0, second = 0;
    for (uint32_t i = 0; i < inst->arg_count && i < TWIN_COUNT(regs); i++) {
        bool is_term = is_sum(inst->op) || (inst->op == TWIN_IR_FMULADD && i == 2);
        unsigned depth = depths[regs[i]] + (is_term ? 0 : cost);
        second = depth > deepest ? deepest : depth > second ? depth : second;
        deepest = depth > deepest ? depth : deepest;
    }
    unsigned depth = second + cost > deepest ? second + cost : deepest;
    bool says_nothing = result->bound.kind == TWIN_BOUND_ANY && !result->bound.is_stated &&
                        inst->type != TWIN_IR_BOOL;
    if (depth <= TWIN_MOST_DEPTH && !says_nothing) {
        return (uint8_t)depth;
    }
    return is_tight(inst->type, result) ? TWIN_MOST_DEPTH : TWIN_BLOWN_UP;
}

static bool allows_float(const twin_freedom *freedom, twin_ir_type type,
                         const twin_bounded_value *own, uint64_t bits)
{
    double value = twin_float_of(type, bits), normal = twin_float_least_normal(type);
    twin_interval range;
    if (!twin_float_interval(type, own, &range)) {
        return isnan(value);
    }
    if (value == 0 && twin_freedom_flushes(freedom, type) && range.low < normal &&
        range.high > -normal && (range.low != 0 || range.high != 0)) {
        return true;
    }
    bool has_one_sign = own->bound.kind == TWIN_BOUND_EXACT && !freedom->unsigned_zeros;
    return !has_one_sign && value >= range.low && value <= range.high;
}

static bool allows(const twin_freedom *freedom, twin_ir_type type, twin_bounded_value own,
                   uint64_t bits)
{
    if (bits == own.bits || own.bound.kind == TWIN_BOUND_ANY) {
        return true;
    }
    if (own.bound.kind == TWIN_BOUND_FLOAT_BITS) {
        twin_ir_type format = twin_float_type(twin_ir_type_size(type));
        own.bound = twin_bound_cast(type, format, &own);
        type = format;
    }
    if (twin_ir_type_is_float(type)) {
        return allows_float(freedom, type, &own, bits);
    }
    twin_bound range = twin_integer_range(type, &own);
    return ((bits - range.first) & twin_ir_type_mask(type)) <= range.span;
}

twin_bound twin_unrounded_around(twin_ir_type type, uint64_t bits)
{
    double value = twin_float_of(type, bits);
    double reach = twin_float_ulp(type, value) * (type == TWIN_IR_F64 ? 1 : 0.5);
    return isfinite(value) ? (twin_bound){.kind = TWIN_BOUND_UNROUNDED,
                                          .low = value - reach,
                                          .high = value + reach}
                           : TWIN_UNBOUNDED;
}

/* A product that the device has recorded may still be fused with a later sum. */
static twin_bound bound_after(twin_ir_type type, const twin_bounded_value *own, uint64_t bits,
                              bool is_legal)
{
    if (own->bound.kind != TWIN_BOUND_UNROUNDED) {
        return TWIN_EXACT;
    }
    twin_bound near = twin_unrounded_around(type, bits);
    double low = fmax(near.low, own->bound.low), high = fmin(near.high, own->bound.high);
    if (!is_legal) {
        return near;
    }
    if (near.kind == TWIN_BOUND_ANY ||
        fabs(twin_float_of(type, bits)) < twin_float_least_normal(type) || low > high) {
        return own->bound;
    }
    return (twin_bound){.kind = TWIN_BOUND_UNROUNDED, .low = low, .high = high};
}

static void depart(twin_follower *f, twin_first_departure first, bool is_allowed)
{
    twin_replay *replay = f->replay;
    const twin_machine *m = &f->t.m;
    const twin_item *item = f->t.item->base;
    if (replay->report.has_departure) {
        return;
    }
    for (int d = 0; d < 3; d++) {
        first.work_item[d] = m->first_id[d] + item->id[d];
        first.group[d] = m->group_id[d];
    }
    first.selected = f->selected;
    first.item = item->linear;
    first.record = f->item->next;
    first.stamp = f->item->stamp;
    replay->report.is_doubtful = is_allowed || (first.point != TWIN_NO_POINT &&
                                                replay->recording.points[first.point].is_unordered);
    replay->first = first;
    replay->report.has_departure = true;
    if (f->history) {
        f->history->is_over = true;
    }
}

/* Whether the twin knows its path, and has `count` more records that make sense. */
static bool can_read(const twin_follower *f, uint32_t count)
{
    const twin_item_trace *trace = &f->item->trace;
    uint32_t next = f->item->next;
    if (f->is_lost || f->t.open_forks || f->t.item->unexplored_count || !trace->count ||
        (trace->is_cut && trace->count - next < count)) {
        return false;
    }
    const twin_recording *recording = &f->replay->recording;
    return next == trace->count ||
           (trace->records[next].point < recording->point_count &&
            recording->points[trace->records[next].point].kind < TWIN_POINT_CONDITION);
}

static bool is_next(const twin_follower *f, uint32_t ahead, uint32_t point)
{
    const twin_followed_item *item = f->item;
    return item->trace.count - item->next > ahead &&
           item->trace.records[item->next + ahead].point == point;
}

static bool needs_slack(twin_ir_type type, const twin_bounded_value *own, uint64_t actual)
{
    twin_interval range;
    if (type != TWIN_IR_F64 || !twin_float_interval(type, own, &range)) {
        return false;
    }
    double value = twin_f64_of(own->bits), width = range.high - range.low;
    return width > SLACK * twin_float_ulp(type, value) &&
           fabs(twin_f64_of(actual) - value) > width / (SLACK / 16);
}

static void judge(twin_follower *f, const twin_op *op, uint32_t point, twin_departure_kind kind,
                  uint64_t actual)
{
    twin_ir_type type = twin_access_type(op);
    twin_bounded_value own = twin_item_value(f->t.item, op->b);
    bool is_legal = allows(&f->t.bounds->freedom, type, own, actual);
    bool says_nothing = f->item->depths[op->b] == TWIN_BLOWN_UP ||
                        (own.bound.kind == TWIN_BOUND_ANY && !own.bound.is_stated);
    bool are_nans = twin_ir_type_is_float(type) && isnan(twin_float_of(type, own.bits)) &&
                    isnan(twin_float_of(type, actual));
    if (!is_legal || (f->replay->is_strict && needs_slack(type, &own, actual))) {
        depart(f, (twin_first_departure){kind, .point = point, type, own, actual}, is_legal);
    } else if (says_nothing && actual != own.bits && !are_nans) {
        twin_follower_skip(f, point);
    }
    f->given = (twin_bounded_value){actual, bound_after(type, &own, actual, is_legal)};
    f->given_depth = !twin_bound_is_exact(&f->given.bound);
}

static void judge_address(twin_follower *f, const twin_op *op, uint32_t point, uint64_t actual)
{
    const twin_machine *m = &f->t.m;
    twin_bounded_value own = twin_item_value(f->t.item, op->b);
    const twin_vm_region *region = twin_machine_region(m, own.bits);
    size_t number = (size_t)(region - m->regions);
    if (!region->memory || !twin_bound_is_exact(&own.bound)) {
        return;
    }
    f->shifts[number] = f->has_shift[number] ? f->shifts[number] : actual - own.bits;
    f->has_shift[number] = true;
    actual -= f->shifts[number] + region->address;
    own.bits -= region->address;
    if (actual != own.bits) {
        depart(
            f,
            (twin_first_departure){TWIN_DEPARTURE_VALUE, .point = point, TWIN_IR_I64, own, actual},
            false);
    }
}

bool twin_follower_reach(twin_follower *f, const twin_op *op, uint32_t point)
{
    twin_point_kind kind = f->replay->recording.points[point].kind;
    uint32_t count = op->shift == sizeof(uint64_t) ? 2 : 1;
    if (!can_read(f, count)) {
        twin_follower_skip(f, point);
        return false;
    }
    if (kind == TWIN_POINT_CONDITION) {
        judge(f, op, point, TWIN_DEPARTURE_BRANCH, is_next(f, 0, point + 1));
        return true;
    }
    if (!is_next(f, 0, point) || !is_next(f, count - 1, point)) {
        depart(f, (twin_first_departure){TWIN_DEPARTURE_PATH, .point = point}, false);
        return false;
    }
    const twin_trace_record *record = &f->item->trace.records[f->item->next];
    uint64_t bits = record->bits | (count > 1 ? (uint64_t)record[1].bits << 32 : 0);
    const twin_register *own = &f->t.item->regs[op->b];
    if (kind == TWIN_POINT_ASSUMPTION && bits != own->bits) {
        twin_follower_skip(f, point);
        return false;
    }
    /* The device may hold anything in place of an undefined value, and another thing next time. */
    if (kind == TWIN_POINT_VALUE && own->poison) {
        f->given = (twin_bounded_value){own->bits, TWIN_UNBOUNDED};
        f->given_depth = TWIN_BLOWN_UP;
    } else if (kind == TWIN_POINT_VALUE) {
        judge(f, op, point, TWIN_DEPARTURE_VALUE, bits & twin_ir_type_mask(twin_access_type(op)));
    } else if (kind == TWIN_POINT_ADDRESS) {
        judge_address(f, op, point, bits);
    }
    f->item->next += count;
    f->replay->report.records += count;
    return true;
}

void twin_follower_finish_item(twin_follower *f)
{
    bool has_more = f->item->next < f->item->trace.count;
    if (has_more && can_read(f, 1)) {
        depart(f, (twin_first_departure){TWIN_DEPARTURE_PATH, .point = TWIN_NO_POINT}, false);
    } else if (has_more || f->item->trace.is_cut) {
        twin_follower_skip(f, TWIN_NO_POINT);
    }
    f->has_lost_item |= has_more || f->item->trace.is_cut;
}
