/* The short ways to a float's bound lead where the long way does. */
#include "emu/inspect/machine.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

static float random_float(unsigned *seed)
{
    static const float edges[] = {0,      -0.0f,   1,     -1,      3,        FLT_MIN,
                                  1e-41f, -1e-20f, 1e19f, FLT_MAX, INFINITY, NAN};
    size_t pick = (size_t)rand_r(seed) % (3 * TWIN_COUNT(edges));
    return pick < TWIN_COUNT(edges)
               ? edges[pick]
               : ldexpf((float)(rand_r(seed) - RAND_MAX / 2), rand_r(seed) % 40 - 50);
}

static twin_operand random_operand(unsigned *seed)
{
    float value = random_float(seed);
    twin_operand operand = {twin_bits_of_f32(value), TWIN_EXACT};
    float width = fabsf(random_float(seed));
    int kind = rand_r(seed) % 3;
    if (kind && isfinite(value - width) && isfinite(value + width)) {
        operand.bound =
            kind == TWIN_BOUND_RANGE
                ? (twin_bound){TWIN_BOUND_RANGE, .low = value - width, .high = value + width}
                : (twin_bound){TWIN_BOUND_PRODUCT, .low = value - (double)width, .high = value};
    }
    return operand;
}

Test(quick_bounds, are_those_of_the_general_rules)
{
    static const struct {
        twin_ir_op op;
        uint32_t arg_count;
    } ops[] = {{TWIN_IR_FADD, 2},   {TWIN_IR_FSUB, 2},    {TWIN_IR_FMUL, 2},
               {TWIN_IR_FMA, 3},    {TWIN_IR_FMULADD, 3}, {TWIN_IR_FDIV, 2},
               {TWIN_IR_SQRT, 1},   {TWIN_IR_FMIN, 2},    {TWIN_IR_FMAX, 2},
               {TWIN_IR_FABS, 1},   {TWIN_IR_INEXACT, 2}, {TWIN_IR_ABS_ERROR, 2},
               {TWIN_IR_EITHER, 2}, {TWIN_IR_FLT, 2},     {TWIN_IR_FLE, 2}};
    twin_ir_inst values[3] = {{.type = TWIN_IR_F32}, {.type = TWIN_IR_F32}, {.type = TWIN_IR_F32}};
    unsigned seed = 1;
    unsigned taken = 0;
    for (unsigned trial = 0; trial < 400000; trial++) {
        twin_freedom freedom = {.flushes = rand_r(&seed) % 3 == 0};
        bool squares = rand_r(&seed) % 8 == 0;
        twin_ir_inst *args[] = {&values[0], &values[!squares], &values[2]};
        twin_ir_inst inst = {.op = ops[trial % TWIN_COUNT(ops)].op,
                             .type = TWIN_IR_F32,
                             .flags = trial % 2 ? TWIN_IR_BUILTIN : 0,
                             .args = args,
                             .arg_count = ops[trial % TWIN_COUNT(ops)].arg_count};
        inst.type = inst.op == TWIN_IR_FLT || inst.op == TWIN_IR_FLE ? TWIN_IR_BOOL : inst.type;
        twin_operand given[3];
        twin_register regs[3];
        twin_bound bounds[4];
        for (int i = 0; i < 3; i++) {
            given[i] = i == 1 && squares ? given[0] : random_operand(&seed);
            regs[i] = (twin_register){.bits = given[i].bits};
            bounds[i] = given[i].bound;
        }
        uint64_t result =
            twin_compute(&inst, (uint64_t[]){regs[0].bits, regs[1].bits, regs[2].bits});
        twin_op op = {.code = (uint8_t)twin_opcode_of(&inst),
                      .b = inst.arg_count > 1,
                      .c = 2,
                      .d = 3,
                      .inst = &inst};
        if (!twin_quick_bound(&op, &freedom, regs, bounds, result)) {
            continue;
        }
        twin_bound general = twin_bound_operation(&inst, given, result, &freedom);
        if (bounds[3].kind != general.kind ||
            (general.kind != TWIN_BOUND_EXACT &&
             (bounds[3].low != general.low || bounds[3].high != general.high))) {
            cr_assert_fail("trial %u, %s: kind %d from %a to %a, not %d from %a to %a", trial,
                           twin_ir_op_name(inst.op), bounds[3].kind, bounds[3].low, bounds[3].high,
                           general.kind, general.low, general.high);
        }
        taken++;
    }
    cr_expect_gt(taken, 100000);
}
