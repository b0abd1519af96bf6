/* Folds constants, applies the rules, and shares a value that has been computed before. */
#include "emu/passes/fold.h"

#include "emu/ir/evaluate.h"
#include "emu/passes/rewrite.h"

/* Bounds the work for one instruction, since a rule can make two that it applies to. */
enum {
    DEEPEST_RULE = 12
};

typedef struct known_value {
    twin_ir_inst *value;
    const twin_fold_scope *scope; /* NULL for a constant */
} known_value;

static known_value *look_up(twin_folder *f, const twin_ir_inst *inst)
{
    uint64_t key[6] = {(uint64_t)inst->op << 8 | inst->type, inst->bits, (uintptr_t)inst->text};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        key[3 + i] = inst->args[i]->id;
    }
    void **slot = twin_map_slot(&f->known, f->b->arena, key, (3 + inst->arg_count) * sizeof key[0]);
    if (!*slot) {
        *slot = TWIN_NEW(f->b->arena, known_value);
    }
    return *slot;
}

twin_ir_inst *twin_fold_const(twin_folder *f, twin_ir_type type, uint64_t bits)
{
    bits &= twin_ir_type_mask(type);
    known_value *known =
        look_up(f, &(twin_ir_inst){.op = TWIN_IR_CONST, .type = type, .bits = bits});
    if (!known->value) {
        known->value = twin_ir_const(f->b, type, bits);
    }
    return known->value;
}

static twin_ir_inst *evaluate(twin_folder *f, const twin_ir_inst *inst)
{
    uint64_t args[3] = {0};
    uint64_t result;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        if (inst->args[i]->op != TWIN_IR_CONST) {
            return NULL;
        }
        args[i] = inst->args[i]->bits;
    }
    return twin_ir_evaluate(inst, args, &result) ? twin_fold_const(f, inst->type, result) : NULL;
}

twin_ir_inst *twin_fold(twin_folder *f, const twin_ir_inst *inst)
{
    twin_ir_inst *args[3] = {0};
    twin_ir_inst ordered = *inst;
    ordered.args = args;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        args[i] = inst->args[i];
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_COMMUTES) && inst->arg_count == 2 &&
        args[0]->op == TWIN_IR_CONST) {
        args[0] = inst->args[1];
        args[1] = inst->args[0];
    }
    twin_ir_inst *simpler = evaluate(f, &ordered);
    if (!simpler && inst->arg_count && f->depth < DEEPEST_RULE) {
        f->depth++;
        simpler = twin_fold_ranges(f, &ordered);
        simpler = simpler ? simpler : twin_fold_algebra(f, &ordered);
        simpler = simpler ? simpler : twin_fold_widths(f, &ordered);
        f->depth--;
    }
    if (simpler) {
        return simpler;
    }
    known_value *known = look_up(f, &ordered);
    if (!known->value || known->scope->closed) {
        *known = (known_value){twin_inst_copy(f->b, &ordered), f->scope};
    }
    return known->value;
}

twin_ir_inst *twin_fold_make(twin_folder *f, twin_ir_op op, twin_ir_type type, twin_ir_inst *a,
                             twin_ir_inst *b, twin_ir_inst *c)
{
    twin_ir_inst *args[] = {a, b, c};
    uint32_t count = c ? 3 : b ? 2 : 1;
    return twin_fold(f, &(twin_ir_inst){.op = op, .type = type, .args = args, .arg_count = count});
}
