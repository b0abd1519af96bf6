/* Proves that work-items keep to their own parts of a buffer, where every offset is an affine
 * function of their ids. The launch is known, so the coefficients are numbers. All of it is modulo
 * 2^32, as the offsets are. */
#include "emu/instrument/sharing.h"

#include <stdlib.h>

enum {
    IDS = 6, /* the local ids, and then the group's */
    DEEPEST_EXPRESSION = 12,
    MOST_ACCESSES = 256
};

typedef struct affine {
    bool is_known;
    uint32_t constant, factors[IDS];
} affine;

static affine number(uint64_t value)
{
    return (affine){true, .constant = (uint32_t)value};
}

static bool is_number(affine x)
{
    return x.is_known && memcmp(x.factors, number(0).factors, sizeof x.factors) == 0;
}

/* x + y * scale */
static affine combine(affine x, affine y, uint32_t scale)
{
    x.is_known &= y.is_known;
    x.constant += y.constant * scale;
    for (int i = 0; i < IDS; i++) {
        x.factors[i] += y.factors[i] * scale;
    }
    return x;
}

static affine of_query(const twin_vm *vm, twin_ir_op op, uint64_t d)
{
    const twin_range *range = &vm->range;
    affine x = number(0);
    switch (op) {
    case TWIN_IR_GLOBAL_ID:
        x.constant = (uint32_t)range->offset[d];
        x.factors[d] = 1;
        x.factors[3 + d] = (uint32_t)range->local[d];
        return x;
    case TWIN_IR_LOCAL_ID:
    case TWIN_IR_GROUP_ID:
        x.factors[op == TWIN_IR_LOCAL_ID ? d : 3 + d] = 1;
        return x;
    case TWIN_IR_GLOBAL_SIZE:
        return number(range->global[d]);
    case TWIN_IR_NUM_GROUPS:
        return number(vm->groups[d]);
    case TWIN_IR_LOCAL_SIZE:
        return range->global[d] % range->local[d] ? (affine){0} : number(range->local[d]);
    default:
        return (affine){0};
    }
}

static affine evaluate(const twin_vm *vm, const twin_ir_inst *value, int depth)
{
    if (depth-- == 0 || (value->type != TWIN_IR_I32 && value->type != TWIN_IR_I64)) {
        return (affine){0};
    }
    twin_ir_inst *const *args = value->args;
    const twin_call *call = &vm->launch->call;
    switch (value->op) {
    case TWIN_IR_CONST:
        return number(value->bits);
    case TWIN_IR_PARAM:
        return call->args[value->bits].kind == TWIN_PARAM_VALUE
                   ? number(twin_bytes_read(call->args[value->bits].value, sizeof(uint32_t)))
                   : (affine){0};
    case TWIN_IR_TRUNC ... TWIN_IR_SEXT:
        return evaluate(vm, args[0], depth);
    case TWIN_IR_ADD:
    case TWIN_IR_SUB:
        return combine(evaluate(vm, args[0], depth), evaluate(vm, args[1], depth),
                       value->op == TWIN_IR_ADD ? 1 : UINT32_MAX);
    case TWIN_IR_SHL:
        return args[1]->op == TWIN_IR_CONST && args[1]->bits < 32
                   ? combine(number(0), evaluate(vm, args[0], depth), 1u << args[1]->bits)
                   : (affine){0};
    case TWIN_IR_MUL: {
        affine x = evaluate(vm, args[0], depth), y = evaluate(vm, args[1], depth);
        return is_number(y)   ? combine(number(0), x, y.constant)
               : is_number(x) ? combine(number(0), y, x.constant)
                              : (affine){0};
    }
    case TWIN_IR_GLOBAL_ID ... TWIN_IR_NUM_GROUPS:
        return args[0]->op == TWIN_IR_CONST && args[0]->bits < 3
                   ? of_query(vm, value->op, args[0]->bits)
                   : (affine){0};
    default:
        return (affine){0};
    }
}

static affine offset_of(const twin_vm *vm, const twin_ir_inst *access)
{
    twin_address at = twin_address_of(access);
    affine start = number(twin_root_region(vm, at.root)->offset + (uint64_t)at.displacement);
    return at.base ? combine(start, evaluate(vm, at.base, DEEPEST_EXPRESSION), 1) : start;
}

typedef struct axis {
    uint64_t step, count;
} axis;

static int by_step(const void *first, const void *second)
{
    const axis *x = first, *y = second;
    return (x->step > y->step) - (x->step < y->step);
}

/* Gives the least distance between two work-items' offsets, or 0 if it is not known. `span` gets
 * the greatest. */
static uint64_t least_distance(const twin_vm *vm, affine offset, uint64_t *span)
{
    axis axes[IDS];
    for (int i = 0; i < IDS; i++) {
        axes[i] = (axis){(uint64_t)llabs((int32_t)offset.factors[i]),
                         i < 3 ? vm->range.local[i] : vm->groups[i - 3]};
    }
    qsort(axes, IDS, sizeof *axes, by_step);
    uint64_t least = INT32_MAX;
    *span = 0;
    for (const axis *a = axes; a < axes + IDS; a++) {
        uint64_t gap = a->step > *span ? a->step - *span : 0;
        least = a->count > 1 && gap < least ? gap : least;
        *span += a->step * (a->count - 1);
    }
    return *span < INT32_MAX ? least : 0;
}

bool twin_accesses_are_disjoint(const twin_vm *vm, const twin_shared_memory *memory)
{
    uint32_t starts[MOST_ACCESSES];
    const twin_ir_inst *const *accesses = memory->accesses;
    affine first = offset_of(vm, accesses[0]);
    uint64_t span, distance = least_distance(vm, first, &span);
    for (size_t i = 0; i < memory->access_count; i++) {
        affine own = offset_of(vm, accesses[i]);
        if (i == MOST_ACCESSES || !is_number(combine(own, first, UINT32_MAX))) {
            return false;
        }
        starts[i] = own.constant;
        for (size_t k = 0; k <= i; k++) {
            int32_t ahead = (int32_t)(starts[i] - starts[k]);
            uint64_t apart = (uint64_t)llabs(ahead);
            uint64_t lower = twin_touched_bytes(accesses[ahead < 0 ? i : k]);
            uint64_t upper = twin_touched_bytes(accesses[ahead < 0 ? k : i]);
            bool is_within = apart + upper <= distance && lower <= distance;
            bool is_beyond = apart >= span + lower && apart + span + upper <= UINT32_MAX;
            bool writes = accesses[i]->op != TWIN_IR_LOAD || accesses[k]->op != TWIN_IR_LOAD;
            if (writes && !is_within && !is_beyond) {
                return false;
            }
        }
    }
    return true;
}
