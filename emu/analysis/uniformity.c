/* Uniformity analysis: an optimistic fixed point of each value's shape and each construct's
 * divergence. Strides are exact in the type's own wrapping arithmetic. */
#include "emu/analysis/uniformity.h"

enum {
    LARGEST_STRIDE = 1 << 24,
    /* An idle first lane's offset must not wrap: see TWIN_LANES_LIMIT. */
    LARGEST_POINTER_STRIDE = 512,
    /* With a smaller divisor, the quotient would change within too many vectors. */
    SMALLEST_NEAR_DIVISOR = 16
};

typedef struct finder {
    twin_uniformity *out;
    const twin_warp *warp;
    uint32_t *depth; /* by id, of constructs */
    bool *var_of_row;
    bool changed;
} finder;

static const twin_lane_shape uniform = {.kind = TWIN_LANES_AFFINE};
static const twin_lane_shape varying = {.kind = TWIN_LANES_VARYING};

bool twin_lane_shape_is_vector(twin_lane_shape shape)
{
    return shape.kind >= TWIN_LANES_NEAR;
}

bool twin_lane_shape_is_flat(twin_lane_shape shape)
{
    return !twin_lane_shape_is_vector(shape) && shape.stride == 0;
}

bool twin_lane_shape_is_uniform(twin_lane_shape shape)
{
    return twin_lane_shape_is_flat(shape) && !shape.by_row;
}

/* The shape of a result with operands `a` and `b`, whose stride is `stride` and whose kind is at
 * best `kind`. */
static twin_lane_shape derive(twin_lane_shape a, twin_lane_shape b, twin_lane_shape_kind kind,
                              int64_t stride)
{
    kind = a.kind > kind ? a.kind : kind;
    kind = b.kind > kind ? b.kind : kind;
    if (kind == TWIN_LANES_VARYING || stride > LARGEST_STRIDE || stride < -LARGEST_STRIDE) {
        return varying;
    }
    return (twin_lane_shape){kind, kind == TWIN_LANES_AFFINE && (a.by_row || b.by_row),
                             a.guessed || b.guessed, stride};
}

/* The shape of a choice between `a` and `b` that is mostly the same across a vector. */
static twin_lane_shape either(twin_lane_shape a, twin_lane_shape b, twin_lane_shape_kind kind)
{
    if (a.stride == b.stride) {
        return derive(a, b, kind, a.stride);
    }
    /* An index that is mirrored at a border mostly runs forwards. */
    if (a.stride == -b.stride) {
        return derive(a, b, TWIN_LANES_NEAR, a.stride < 0 ? b.stride : a.stride);
    }
    return a.stride && b.stride ? varying : derive(a, b, TWIN_LANES_NEAR, a.stride + b.stride);
}

/* A step that is known only at run time, such as the increment of BLAS, is mostly 1. */
static twin_lane_shape scaled(twin_lane_shape a, twin_lane_shape b, const twin_ir_inst *inst)
{
    const twin_ir_inst *by = inst->args[1];
    if (inst->op == TWIN_IR_MUL && by->op != TWIN_IR_CONST &&
        (twin_lane_shape_is_uniform(a) || twin_lane_shape_is_uniform(b))) {
        a.guessed = true;
        return derive(a, b, TWIN_LANES_NEAR, a.stride + b.stride);
    }
    if (by->op != TWIN_IR_CONST || (inst->op == TWIN_IR_SHL && by->bits > 24)) {
        return varying;
    }
    int64_t factor = inst->op == TWIN_IR_SHL ? INT64_C(1) << by->bits : twin_ir_const_signed(by);
    return factor > LARGEST_STRIDE || factor < -LARGEST_STRIDE
               ? varying
               : derive(a, uniform, TWIN_LANES_AFFINE, a.stride * factor);
}

/* The quotient of an index by a row's length is mostly flat, and the remainder mostly affine. */
static twin_lane_shape divided(twin_lane_shape a, twin_lane_shape b, const twin_ir_inst *inst,
                               bool remainder)
{
    const twin_ir_inst *by = inst->args[1];
    uint64_t divisor = by->bits;
    if (inst->op == TWIN_IR_LSHR || inst->op == TWIN_IR_ASHR) {
        divisor = UINT64_C(1) << (by->bits & 63);
    } else if (inst->op == TWIN_IR_AND) {
        divisor = (by->bits + 1) & ~by->bits;
    }
    if (b.stride || (by->op == TWIN_IR_CONST && divisor < SMALLEST_NEAR_DIVISOR)) {
        return varying;
    }
    return derive(a, b, TWIN_LANES_NEAR, remainder ? a.stride : 0);
}

static bool is_id(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_GLOBAL_ID || inst->op == TWIN_IR_LOCAL_ID ||
           inst->op == TWIN_IR_LOCAL_LINEAR_ID || inst->op == TWIN_IR_LANE;
}

static twin_lane_shape shape_of_id(const finder *f, const twin_ir_inst *inst)
{
    bool linear = inst->arg_count == 0;
    return (twin_lane_shape){.kind = TWIN_LANES_AFFINE,
                             .by_row = f->warp->rows > 1 && (linear || inst->args[0]->bits == 1),
                             .stride = linear || inst->args[0]->bits == 0};
}

/* For an I32, I64 or PTR result of operands of which one has a stride. */
static twin_lane_shape shape_of_index(const finder *f, const twin_ir_inst *inst)
{
    twin_lane_shape a = f->out->value[inst->args[0]->id];
    twin_lane_shape b = inst->arg_count > 1 ? f->out->value[inst->args[1]->id] : uniform;
    switch (inst->op) {
    case TWIN_IR_ADD:
        return derive(a, b, TWIN_LANES_AFFINE, a.stride + b.stride);
    case TWIN_IR_PTRADD:
        return b.stride > LARGEST_POINTER_STRIDE || b.stride < -LARGEST_POINTER_STRIDE
                   ? varying
                   : derive(a, b, TWIN_LANES_AFFINE, a.stride + b.stride);
    case TWIN_IR_SUB:
        return derive(a, b, TWIN_LANES_AFFINE, a.stride - b.stride);
    case TWIN_IR_NEG:
        return derive(a, b, TWIN_LANES_AFFINE, -a.stride);
    case TWIN_IR_MUL:
    case TWIN_IR_SHL:
        return scaled(a, b, inst);
    case TWIN_IR_TRUNC:
        return a;
    case TWIN_IR_ZEXT:
    case TWIN_IR_SEXT:
        return derive(a, b, is_id(inst->args[0]) ? TWIN_LANES_AFFINE : TWIN_LANES_NEAR, a.stride);
    case TWIN_IR_SMIN:
    case TWIN_IR_UMIN:
    case TWIN_IR_SMAX:
    case TWIN_IR_UMAX:
        return either(a, b, TWIN_LANES_NEAR);
    case TWIN_IR_SREM:
    case TWIN_IR_UREM:
    case TWIN_IR_AND:
        return divided(a, b, inst, true);
    case TWIN_IR_SDIV:
    case TWIN_IR_UDIV:
    case TWIN_IR_LSHR:
    case TWIN_IR_ASHR:
        return divided(a, b, inst, false);
    default:
        return varying;
    }
}

static twin_lane_shape shape_of(const finder *f, const twin_ir_inst *inst)
{
    const twin_lane_shape *shapes = f->out->value;
    if (inst->op == TWIN_IR_GET) {
        return derive(f->out->var[inst->var->id], uniform, TWIN_LANES_AFFINE,
                      f->out->var[inst->var->id].stride);
    }
    if (is_id(inst)) {
        return shape_of_id(f, inst);
    }
    if (!twin_ir_op_is(inst->op, TWIN_OP_PURE) && inst->op != TWIN_IR_LOAD &&
        inst->op != TWIN_IR_FENCE) {
        return varying;
    }
    twin_lane_shape all = uniform;
    bool strides = false;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        all = derive(all, shapes[inst->args[i]->id], TWIN_LANES_AFFINE, 0);
        strides |= shapes[inst->args[i]->id].stride != 0;
    }
    bool indexes =
        inst->type == TWIN_IR_I32 || inst->type == TWIN_IR_I64 || inst->type == TWIN_IR_PTR;
    if (inst->op == TWIN_IR_SELECT && indexes) {
        twin_lane_shape test = shapes[inst->args[0]->id];
        twin_lane_shape chosen =
            either(shapes[inst->args[1]->id], shapes[inst->args[2]->id],
                   twin_lane_shape_is_flat(test) ? TWIN_LANES_AFFINE : TWIN_LANES_NEAR);
        chosen.by_row |= chosen.kind == TWIN_LANES_AFFINE && test.by_row;
        return chosen;
    }
    if (!strides) {
        return all;
    }
    return indexes ? shape_of_index(f, inst) : varying;
}

static void raise_flag(finder *f, bool *flag)
{
    f->changed |= !*flag;
    *flag = true;
}

static void follow_set(finder *f, const twin_ir_inst *set)
{
    if (set->args[0]->op == TWIN_IR_UNSET) {
        return;
    }
    twin_lane_shape *known = &f->out->var[set->var->id];
    twin_lane_shape value = f->out->value[set->args[0]->id];
    bool blends = !set->var->carried && f->out->diverges[set->var->join->id];
    twin_lane_shape joined = either(known->kind == TWIN_LANES_UNKNOWN ? value : *known, value,
                                    blends ? TWIN_LANES_NEAR : TWIN_LANES_AFFINE);
    f->changed |= joined.kind != known->kind || joined.by_row != known->by_row ||
                  joined.stride != known->stride || joined.guessed != known->guessed;
    *known = joined;
}

static void follow_rows(finder *f, const twin_ir_inst *inst)
{
    bool of_row =
        f->out->value[inst->id].by_row || (inst->op == TWIN_IR_GET && f->var_of_row[inst->var->id]);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        of_row |= f->out->of_row[inst->args[i]->id];
    }
    f->out->of_row[inst->id] = of_row;
    if (of_row && inst->op == TWIN_IR_SET) {
        raise_flag(f, &f->var_of_row[inst->var->id]);
    }
}

/* `divergent` is the depth of the innermost divergent construct, or 0. Returns the least depth of a
 * divergent construct that a BREAK in this block leaves. */
static uint32_t follow(finder *f, const twin_ir_block *block, uint32_t depth, uint32_t divergent)
{
    twin_uniformity *out = f->out;
    uint32_t reach = UINT32_MAX;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        uint32_t left = UINT32_MAX;
        out->value[inst->id] = shape_of(f, inst);
        follow_rows(f, inst);
        if (inst->op == TWIN_IR_SET) {
            follow_set(f, inst);
        } else if (inst->op == TWIN_IR_BREAK) {
            if (divergent >= f->depth[inst->target->id]) {
                raise_flag(f, &out->diverges[inst->target->id]);
                left = f->depth[inst->target->id];
            }
        } else if (inst->op == TWIN_IR_IF &&
                   !twin_lane_shape_is_uniform(out->value[inst->args[0]->id])) {
            raise_flag(f, &out->diverges[inst->id]);
        }
        if (inst->body.first || inst->otherwise.first) {
            uint32_t inner = out->diverges[inst->id] ? depth + 1 : divergent;
            f->depth[inst->id] = depth + 1;
            uint32_t first = follow(f, &inst->body, depth + 1, inner);
            uint32_t second = follow(f, &inst->otherwise, depth + 1, inner);
            left = first < second ? first : second;
            out->breaks_out[inst->id] = left <= depth;
        }
        reach = left < reach ? left : reach;
    }
    return reach;
}

void twin_uniformity_find(twin_uniformity *out, twin_arena *arena, const twin_ir_func *func,
                          const twin_warp *warp)
{
    *out = (twin_uniformity){.value = TWIN_NEW_ARRAY(arena, twin_lane_shape, func->inst_count),
                             .var = TWIN_NEW_ARRAY(arena, twin_lane_shape, func->var_count),
                             .diverges = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                             .of_row = TWIN_NEW_ARRAY(arena, bool, func->inst_count),
                             .breaks_out = TWIN_NEW_ARRAY(arena, bool, func->inst_count)};
    finder f = {.out = out,
                .warp = warp,
                .var_of_row = TWIN_NEW_ARRAY(arena, bool, func->var_count),
                .depth = TWIN_NEW_ARRAY(arena, uint32_t, func->inst_count)};
    for (uint32_t id = 0; id < func->inst_count; id++) {
        out->value[id] = uniform;
    }
    do {
        f.changed = false;
        follow(&f, &func->body, 0, 0);
    } while (f.changed);
}
