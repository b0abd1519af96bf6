/* Adds a random error wherever a device may round otherwise than the twin, as Monte Carlo
 * arithmetic does (Verificarlo, Verrou).
 *   before:  inexact(a / b, 2.5)
 *   after:   q = a / b;  jitter(q, q * 10 * epsilon, seed)
 * The errors are several times as large as the legal ones, so that a few runs cross every threshold
 * that a device could. Each is a hash of the seed, the instruction and the value, so a run depends
 * on no order of work-items, and equal values stay equal. */
#include "emu/passes/perturb.h"

#include "core/random.h"
#include "emu/emu.h"
#include "emu/passes/rewrite.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The low bits of a seed say what kind of run it is. */
enum {
    IGNORED_BITS = 31, /* how many low bits of a value, as a float, its error does not depend on */
    FLUSHES = 32,
    NEGATES_ZEROS = 64,
    IS_ACCURATE = 128, /* it uses little of the generous limits, as most devices do */
    KIND_BITS = 8
};

/* In epsilons. A limit above the last is far wider than real errors, and is taken as it is. */
static const double sum_error = 1, product_error = 4, limit_factor = 4, most_raised_limit = 1024;

/* The first runs are the accurate ones. */
static const uint32_t accurate_runs = 8;
static const double most_accurate_limit = 64, accurate_share = 1.0 / 128;

/* Real devices seldom err at random. So in a quarter of the runs an instruction's error depends
 * only on its value's sign, and in another quarter on its exponent and two more bits. */
uint32_t twin_perturbation_seed(uint32_t run)
{
    static const uint32_t ignored_bits[] = {0, 31, 0, 21};
    return (uint32_t)twin_random_bits(0, run) << KIND_BITS |
           (run < accurate_runs ? IS_ACCURATE : 0) | (run % 3 == 1 ? FLUSHES : 0) |
           (run % 2 ? NEGATES_ZEROS : 0) | ignored_bits[run % TWIN_COUNT(ignored_bits)];
}

typedef struct perturber {
    twin_ir_rewriter base;
    twin_freedom freedom;
    bool regroups;           /* sums may err all one way, and by the size of their terms */
    twin_ir_func *jitter[2]; /* for float and for double */
    twin_ir_inst *seed;
    uint64_t sites;
} perturber;

static twin_ir_inst *real(twin_ir_builder *b, twin_ir_type type, double value)
{
    float narrow = (float)value;
    uint64_t bits = 0;
    memcpy(&bits, type == TWIN_IR_F32 ? (void *)&narrow : &value, twin_ir_type_size(type));
    return twin_ir_const(b, type, bits);
}

static twin_ir_inst *binary(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x, twin_ir_inst *y)
{
    return twin_ir_build2(b, op, op >= TWIN_IR_EQ && op <= TWIN_IR_FLE ? TWIN_IR_BOOL : x->type, x,
                          y);
}

static twin_ir_inst *times(twin_ir_builder *b, twin_ir_inst *x, double factor)
{
    return binary(b, TWIN_IR_FMUL, x, real(b, x->type, factor));
}

static twin_ir_inst *choose(twin_ir_builder *b, twin_ir_inst *condition, twin_ir_inst *x,
                            twin_ir_inst *y)
{
    return twin_ir_build3(b, TWIN_IR_SELECT, x->type, condition, x, y);
}

static twin_ir_inst *has_bit(twin_ir_builder *b, twin_ir_inst *seed, uint64_t bit)
{
    return twin_ir_build2(b, TWIN_IR_NE, TWIN_IR_BOOL,
                          twin_ir_with_const(b, TWIN_IR_AND, seed, bit),
                          twin_ir_const(b, TWIN_IR_I32, 0));
}

static twin_ir_inst *is_smaller(twin_ir_builder *b, twin_ir_inst *x, double limit)
{
    return binary(b, TWIN_IR_FLT, twin_ir_build1(b, TWIN_IR_FABS, x->type, x),
                  real(b, x->type, limit));
}

static twin_ir_inst *mixed(twin_ir_builder *b, twin_ir_inst *x)
{
    x = twin_ir_with_const(b, TWIN_IR_MUL, x, 0x9E3779B1);
    x = binary(b, TWIN_IR_XOR, x, twin_ir_with_const(b, TWIN_IR_LSHR, x, 15));
    return twin_ir_with_const(b, TWIN_IR_MUL, x, 0x85EBCA77);
}

/* jitter(x, size, seed) is a finite x plus from -1 to 1 times the size. */
static twin_ir_func *add_jitter(twin_arena *arena, twin_ir_module *module, twin_ir_type type)
{
    twin_ir_func *func = twin_ir_func_add(arena, module, "jitter");
    twin_ir_builder *b = &(twin_ir_builder){arena, func, .block = &func->body};
    twin_ir_inst *x = twin_ir_param_add(b, type, "x");
    twin_ir_inst *size = twin_ir_param_add(b, type, "size");
    twin_ir_inst *seed = twin_ir_param_add(b, TWIN_IR_I32, "seed");
    twin_ir_var *result = twin_ir_var_add(b, type, NULL);
    TWIN_PUSH(arena, func->results, func->result_count, result);
    func->builtin = true;

    twin_ir_inst *bits = twin_ir_build1(b, TWIN_IR_BITCAST, TWIN_IR_I32,
                                        twin_ir_convert(b, TWIN_IR_FCONV, TWIN_IR_F32, x));
    twin_ir_inst *hash =
        mixed(b, binary(b, TWIN_IR_XOR, binary(b, TWIN_IR_LSHR, bits, seed), seed));
    twin_ir_inst *unit = times(b, twin_ir_build1(b, TWIN_IR_STOF, type, hash), 0x1p-31);
    twin_ir_inst *moved = binary(b, TWIN_IR_FADD, x, binary(b, TWIN_IR_FMUL, unit, size));
    twin_ir_inst *moves = binary(b, TWIN_IR_AND, is_smaller(b, x, INFINITY),
                                 binary(b, TWIN_IR_FNE, size, real(b, type, 0)));
    twin_ir_set(b, result, choose(b, moves, moved, x));
    return func;
}

typedef enum bias {
    MAY_BE_BIASED,
    UNBIASED
} bias;

static twin_ir_inst *site_seed(perturber *p)
{
    return twin_ir_with_const(&p->base.b, TWIN_IR_XOR, p->seed,
                              (uint32_t)twin_random_bits(1, p->sites++) << KIND_BITS);
}

static twin_ir_inst *jitter(perturber *p, twin_ir_inst *x, twin_ir_inst *size, bias kind)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_inst *seed = site_seed(p);
    seed =
        kind == UNBIASED ? twin_ir_with_const(b, TWIN_IR_AND, seed, ~(uint32_t)IGNORED_BITS) : seed;
    twin_ir_inst *call = twin_ir_build3(b, TWIN_IR_CALL, TWIN_IR_VOID, x, size, seed);
    call->callee = p->jitter[x->type == TWIN_IR_F64];
    return twin_ir_build1(b, TWIN_IR_RESULT, x->type, call);
}

static double epsilon(twin_ir_type type)
{
    return type == TWIN_IR_F32 ? FLT_EPSILON : type == TWIN_IR_F64 ? DBL_EPSILON : 0x1p-10;
}

/* Off by up to some epsilons of itself, where `is_inexact` holds or is NULL. */
static twin_ir_inst *nudge(perturber *p, twin_ir_inst *x, double epsilons, twin_ir_inst *is_inexact,
                           bias kind)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_inst *size = times(b, x, epsilons * epsilon(x->type));
    return jitter(p, x, is_inexact ? choose(b, is_inexact, size, real(b, x->type, 0)) : size, kind);
}

static twin_ir_inst *is_inexact_product(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y)
{
    twin_ir_inst *negated = twin_ir_build1(b, TWIN_IR_FNEG, x->type, binary(b, TWIN_IR_FMUL, x, y));
    return binary(b, TWIN_IR_FNE, twin_ir_build3(b, TWIN_IR_FMA, x->type, x, y, negated),
                  real(b, x->type, 0));
}

static twin_ir_inst *is_inexact_sum(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y)
{
    twin_ir_inst *sum = binary(b, TWIN_IR_FADD, x, y);
    twin_ir_inst *loses_y = binary(b, TWIN_IR_FNE, binary(b, TWIN_IR_FSUB, sum, x), y);
    return binary(b, TWIN_IR_OR, loses_y,
                  binary(b, TWIN_IR_FNE, binary(b, TWIN_IR_FSUB, sum, y), x));
}

/* A device must round a lone sum as the twin does. But a change in a term, however small, can tip
 * that rounding, which few runs would show if it were left alone. */
static twin_ir_inst *perturb_sum(perturber *p, twin_ir_inst *inst)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_inst *x = inst->args[0], *y = inst->args[1];
    y = inst->op == TWIN_IR_FSUB ? twin_ir_build1(b, TWIN_IR_FNEG, y->type, y) : y;
    if (!p->regroups) {
        return nudge(p, binary(b, TWIN_IR_FADD, x, y), sum_error, is_inexact_sum(b, x, y),
                     UNBIASED);
    }
    x = nudge(p, x, sum_error, NULL, MAY_BE_BIASED);
    return binary(b, TWIN_IR_FADD, x, nudge(p, y, product_error, NULL, MAY_BE_BIASED));
}

/* Whether or not the twin fuses a product, a device may do the opposite. */
static twin_ir_inst *perturb_product(perturber *p, twin_ir_inst *inst)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_inst *x = inst->args[0], *y = inst->args[1];
    twin_ir_inst *is_inexact = p->regroups ? NULL : is_inexact_product(b, x, y);
    twin_ir_inst *factor = nudge(p, x, product_error, is_inexact, MAY_BE_BIASED);
    if (inst->op == TWIN_IR_FMUL) {
        return binary(b, TWIN_IR_FMUL, factor, y);
    }
    twin_ir_inst *addend = inst->args[2];
    if (!is_inexact) {
        return twin_ir_build3(b, TWIN_IR_FMULADD, x->type, factor, y,
                              nudge(p, addend, sum_error, NULL, MAY_BE_BIASED));
    }
    is_inexact =
        binary(b, TWIN_IR_OR, is_inexact, is_inexact_sum(b, binary(b, TWIN_IR_FMUL, x, y), addend));
    return nudge(p, twin_ir_build3(b, TWIN_IR_FMULADD, x->type, factor, y, addend), sum_error,
                 is_inexact, UNBIASED);
}

/* A device may keep a half in float, or round it towards zero. */
static twin_ir_inst *perturb_half(perturber *p, twin_ir_inst *inst)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_inst *x = inst->args[0];
    twin_rewrite_keep(&p->base, inst);
    twin_ir_inst *is_inexact =
        binary(b, TWIN_IR_FNE, twin_ir_convert(b, TWIN_IR_FCONV, x->type, inst), x);
    twin_ir_inst *moved =
        nudge(p, x, 2 * epsilon(TWIN_IR_F16) / epsilon(x->type), is_inexact, MAY_BE_BIASED);
    return twin_ir_convert(b, TWIN_IR_FCONV, TWIN_IR_F16, moved);
}

static twin_ir_inst *perturb_limit(perturber *p, twin_ir_inst *inst)
{
    twin_ir_builder *b = &p->base.b;
    twin_ir_type type = inst->type == TWIN_IR_F16 ? TWIN_IR_F32 : inst->type;
    twin_ir_inst *x = twin_ir_convert(b, TWIN_IR_FCONV, type, inst->args[0]);
    twin_ir_inst *size = twin_ir_convert(b, TWIN_IR_FCONV, type, inst->args[1]);
    twin_ir_inst *is_accurate = has_bit(b, p->seed, IS_ACCURATE);
    if (inst->op == TWIN_IR_INEXACT) {
        twin_ir_inst *most =
            choose(b, is_accurate, real(b, type, most_accurate_limit),
                   binary(b, TWIN_IR_FMAX, size, real(b, type, most_raised_limit)));
        twin_ir_inst *ulps = binary(b, TWIN_IR_FMIN, times(b, size, limit_factor), most);
        size = binary(b, TWIN_IR_FMUL, x, times(b, ulps, epsilon(inst->type)));
    } else if (inst->text && type == TWIN_IR_F64) {
        /* The specification gives products of doubles a float's tolerance, which no device uses. */
        size = times(b, size, DBL_EPSILON / FLT_EPSILON);
    } else {
        size = choose(b, is_accurate, times(b, size, accurate_share), size);
    }
    return twin_ir_convert(b, TWIN_IR_FCONV, inst->type, jitter(p, x, size, MAY_BE_BIASED));
}

static twin_ir_inst *flushed(perturber *p, twin_ir_inst *x)
{
    twin_ir_builder *b = &p->base.b;
    if (twin_freedom_flushes(&p->freedom, x->type)) {
        twin_ir_inst *is_subnormal = is_smaller(b, x, x->type == TWIN_IR_F32 ? FLT_MIN : DBL_MIN);
        x = choose(b, binary(b, TWIN_IR_AND, has_bit(b, p->seed, FLUSHES), is_subnormal),
                   times(b, x, 0), x);
    }
    if (p->freedom.unsigned_zeros) {
        twin_ir_inst *zero = choose(b, has_bit(b, p->seed, NEGATES_ZEROS), real(b, x->type, -0.0),
                                    real(b, x->type, 0));
        x = choose(b, binary(b, TWIN_IR_FEQ, x, zero), zero, x);
    }
    return x;
}

/* A built-in's operands are flushed, but its own arithmetic is left to its limit. */
static void flush_operands(perturber *p, twin_ir_inst *inst)
{
    bool computes =
        (inst->op >= TWIN_IR_FEQ && inst->op <= TWIN_IR_MATH && inst->op != TWIN_IR_SELECT) ||
        inst->op == TWIN_IR_FCONV || (inst->op == TWIN_IR_CALL && inst->callee->builtin);
    for (uint32_t i = 0; computes && i < inst->arg_count; i++) {
        twin_ir_type type = inst->args[i]->type;
        inst->args[i] =
            type == TWIN_IR_F32 || type == TWIN_IR_F64 ? flushed(p, inst->args[i]) : inst->args[i];
    }
}

static void pass_seed(perturber *p, twin_ir_inst *call)
{
    twin_ir_inst **args = TWIN_NEW_ARRAY(p->base.b.arena, twin_ir_inst *, call->arg_count + 1);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        args[i] = call->args[i];
    }
    /* The calls of a built-in err each in its own way. */
    args[call->arg_count++] = call->callee->builtin ? site_seed(p) : p->seed;
    call->args = args;
}

static twin_ir_inst *perturb(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    perturber *p = (perturber *)rewriter;
    bool is_users = !rewriter->b.func->builtin;
    if (is_users) {
        flush_operands(p, inst);
    }
    if (inst->op == TWIN_IR_FMULADD || (is_users && inst->op == TWIN_IR_FMUL)) {
        return perturb_product(p, inst);
    }
    if (is_users && (inst->op == TWIN_IR_FADD || inst->op == TWIN_IR_FSUB)) {
        return perturb_sum(p, inst);
    }
    if (is_users && inst->op == TWIN_IR_FCONV && inst->type == TWIN_IR_F16) {
        return perturb_half(p, inst);
    }
    if ((inst->op == TWIN_IR_INEXACT && !inst->text) ||
        (inst->op == TWIN_IR_ABS_ERROR && twin_ir_type_is_float(inst->type))) {
        return perturb_limit(p, inst);
    }
    if (inst->op == TWIN_IR_EITHER) {
        twin_ir_builder *b = &rewriter->b;
        return choose(b, has_bit(b, mixed(b, site_seed(p)), UINT32_C(1) << 31), inst->args[0],
                      inst->args[1]);
    }
    if (inst->op == TWIN_IR_CALL) {
        pass_seed(p, inst);
    }
    return twin_rewrite_keep(rewriter, inst);
}

static const twin_signature *with_seed(twin_arena *arena, const twin_signature *signature)
{
    twin_signature *copy = twin_arena_copy(arena, signature, sizeof *signature);
    twin_param *params = TWIN_NEW_ARRAY(arena, twin_param, signature->param_count + 1);
    for (size_t i = 0; i < signature->param_count; i++) {
        params[i] = signature->params[i];
    }
    params[copy->param_count++] =
        (twin_param){.name = "seed", .kind = TWIN_PARAM_VALUE, .type_name = "uint"};
    copy->params = params;
    return copy;
}

const twin_ir_module *twin_pass_perturb(twin_arena *arena, const twin_ir_module *module,
                                        twin_freedom freedom)
{
    twin_ir_module *copy =
        twin_ir_module_copy(arena, module, TWIN_NEW_ARRAY(arena, twin_traits, module->func_count));
    perturber p = {.freedom = freedom, .regroups = freedom.reorders || freedom.truncates};
    p.jitter[0] = add_jitter(arena, copy, TWIN_IR_F32);
    p.jitter[1] = add_jitter(arena, copy, TWIN_IR_F64);
    /* A call is verified against its callee, so every function gets its parameter first. */
    for (size_t i = 0; i < module->func_count; i++) {
        twin_ir_param_add(&(twin_ir_builder){arena, .func = copy->funcs[i]}, TWIN_IR_I32, "seed");
    }
    for (size_t i = 0; i < module->func_count; i++) {
        twin_ir_func *func = copy->funcs[i];
        p.seed = func->params[func->param_count - 1];
        twin_rewrite(&p.base, arena, func, perturb, __func__);
    }
    for (size_t i = 0; i < module->kernel_count; i++) {
        copy->kernels[i].signature = with_seed(arena, module->kernels[i].signature);
    }
    return copy;
}
