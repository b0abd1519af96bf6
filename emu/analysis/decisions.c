/* The slice of a kernel that depends on its arguments alone, and the hash of what it decides. */
#include "emu/analysis/branches.h"

#include "core/datum.h"
#include "emu/ir/evaluate.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

enum {
    MOST_STEPS = 1024
};

/* A CONST, a PARAM, a LOAD from a parameter that is passed by value, or an operation on steps. */
typedef struct twin_argument_step {
    const twin_ir_inst *inst;
    uint32_t operands[3];
    uint64_t param, offset; /* of a PARAM or a LOAD */
} step;

typedef struct slicer {
    twin_branches *branches;
    twin_arena *arena;
    uint32_t *numbers; /* by id: 1 + its step's index, or 0 */
} slicer;

/* Floats are followed in double, since the hash needs no exact rounding. */
static bool evaluate(const twin_ir_inst *inst, const uint64_t args[3], uint64_t *out)
{
    double a, b, result;
    memcpy(&a, &args[0], sizeof a);
    memcpy(&b, &args[1], sizeof b);
    switch (inst->op) {
    case TWIN_IR_FEQ:
    case TWIN_IR_FNE:
        *out = (a == b) == (inst->op == TWIN_IR_FEQ);
        return true;
    case TWIN_IR_FLT:
    case TWIN_IR_FLE:
        *out = inst->op == TWIN_IR_FLT ? a < b : a <= b;
        return true;
    case TWIN_IR_FADD:
        result = a + b;
        break;
    case TWIN_IR_FSUB:
        result = a - b;
        break;
    case TWIN_IR_FMUL:
        result = a * b;
        break;
    case TWIN_IR_FABS:
        result = fabs(a);
        break;
    default:
        return inst->op != TWIN_IR_BITCAST && twin_ir_evaluate(inst, args, out);
    }
    memcpy(out, &result, sizeof result);
    return true;
}

/* Whether the address is that of `size` bytes within a parameter that is passed by value. */
static bool is_in_argument(const slicer *self, const twin_ir_inst *address, uint64_t size,
                           step *out)
{
    if (address->op == TWIN_IR_PTRADD && address->args[1]->op == TWIN_IR_CONST) {
        out->offset = address->args[1]->bits;
        address = address->args[0];
    }
    if (address->op != TWIN_IR_PARAM) {
        return false;
    }
    const twin_param *param = &self->branches->signature->params[address->bits];
    out->param = address->bits;
    return param->kind == TWIN_PARAM_VALUE && out->offset < param->layout->size &&
           size <= param->layout->size - out->offset;
}

/* Gives 1 + the index of the instruction's step, or 0 if it cannot have one. */
static uint32_t step_add(slicer *self, const twin_ir_inst *inst)
{
    twin_branches *branches = self->branches;
    step made = {.inst = inst};
    bool is_known = inst->type && inst->type != TWIN_IR_PTR && inst->arg_count <= 3;
    if (is_known && (inst->op == TWIN_IR_PARAM || inst->op == TWIN_IR_LOAD)) {
        is_known = is_in_argument(self, inst->op == TWIN_IR_LOAD ? inst->args[0] : inst,
                                  twin_ir_type_size(inst->type), &made);
    } else if (is_known && inst->op != TWIN_IR_CONST) {
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            const twin_ir_inst *operand = inst->args[i];
            is_known &= operand->op == TWIN_IR_CONST || self->numbers[operand->id];
        }
        is_known &= inst->arg_count && evaluate(inst, (uint64_t[3]){0}, &(uint64_t){0});
        for (uint32_t i = 0; is_known && i < inst->arg_count; i++) {
            const twin_ir_inst *operand = inst->args[i];
            made.operands[i] =
                operand->op == TWIN_IR_CONST ? step_add(self, operand) : self->numbers[operand->id];
        }
    }
    if (!is_known || branches->step_count == MOST_STEPS) {
        return 0;
    }
    TWIN_PUSH(self->arena, branches->steps, branches->step_count, made);
    return (uint32_t)branches->step_count;
}

static void slice(twin_ir_inst *inst, void *context)
{
    slicer *self = context;
    self->numbers[inst->id] = step_add(self, inst);
}

void twin_branches_slice(twin_branches *branches, twin_arena *arena, const twin_ir_func *ssa)
{
    slicer self = {branches, arena, TWIN_NEW_ARRAY(arena, uint32_t, ssa->inst_count)};
    for (size_t i = 0; i < ssa->param_count; i++) {
        slice(ssa->params[i], &self);
    }
    twin_ir_walk(&ssa->body, slice, &self);
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

static uint64_t leaf_value(const step *leaf, const twin_call *call)
{
    twin_ir_type type = leaf->inst->type;
    uint64_t bits = leaf->inst->op == TWIN_IR_CONST ? leaf->inst->bits : 0;
    if (leaf->inst->op != TWIN_IR_CONST) {
        memcpy(&bits, (const char *)call->args[leaf->param].value + leaf->offset,
               twin_ir_type_size(type));
    }
    if (type == TWIN_IR_F32) {
        float narrow;
        memcpy(&narrow, &bits, sizeof narrow);
        memcpy(&bits, &(double){narrow}, sizeof bits);
    }
    return bits;
}

static uint64_t decisions_hash(const twin_branches *branches, const twin_call *call)
{
    uint64_t values[1 + MOST_STEPS], hash = 0;
    values[0] = 0;
    for (size_t i = 0; i < branches->step_count; i++) {
        const step *each = &branches->steps[i];
        const uint32_t *at = each->operands;
        if (!at[0]) {
            values[1 + i] = leaf_value(each, call);
            continue;
        }
        uint64_t value = 0;
        evaluate(each->inst, (uint64_t[]){values[at[0]], values[at[1]], values[at[2]]}, &value);
        values[1 + i] = value;
        if (each->inst->type == TWIN_IR_BOOL) {
            hash = mix(hash, value);
        }
    }
    return hash;
}

/* The sign and the binary exponent. */
static uint64_t magnitude_of(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 52;
}

static uint64_t argument_hash(const twin_param *param, const twin_arg *arg, bool exactly)
{
    if (!arg->value) {
        return arg->size + arg->sampler;
    }
    if (exactly) {
        return XXH3_64bits(arg->value, arg->size);
    }
    if (param->layout->kind != TWIN_LAYOUT_SCALAR) {
        return 0;
    }
    return magnitude_of(twin_datum_load(param->layout->scalar, arg->value).real);
}

uint32_t twin_branches_path(const twin_branches *branches, const twin_call *call, uint64_t open,
                            bool exactly)
{
    uint64_t hash = decisions_hash(branches, call);
    for (size_t i = 0; i < call->arg_count; i++) {
        const twin_arg *arg = &call->args[i];
        if (arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE) {
            hash = mix(hash + arg->image.channel_order,
                       arg->memory + ((uint64_t)arg->image.channel_type << 32));
        } else if (i < 64 && (open >> i & 1)) {
            hash = mix(hash, argument_hash(&branches->signature->params[i], arg, exactly));
        }
    }
    for (uint32_t i = 0; (open & TWIN_STEERED_BY_RANGE) && i < call->range.dims; i++) {
        uint64_t end = call->range.offset[i] + call->range.global[i];
        hash = mix(hash, exactly ? end : magnitude_of((double)end));
    }
    return (uint32_t)hash;
}
