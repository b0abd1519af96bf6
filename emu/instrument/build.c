/* Conditions, assertions and addresses, for the passes that instrument. */
#include "emu/instrument/passes.h"

twin_ir_inst *twin_build_both(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y)
{
    return x && y ? twin_ir_build2(b, TWIN_IR_AND, TWIN_IR_BOOL, x, y) : x ? x : y;
}

twin_ir_inst *twin_build_either(twin_ir_builder *b, twin_ir_inst *x, twin_ir_inst *y)
{
    return x && y ? twin_ir_build2(b, TWIN_IR_OR, TWIN_IR_BOOL, x, y) : NULL;
}

twin_ir_inst *twin_build_test(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x, twin_ir_inst *y)
{
    return twin_ir_build2(b, op, TWIN_IR_BOOL, x, y);
}

static twin_ir_inst *constant(twin_ir_builder *b, const twin_ir_inst *like, uint64_t bits)
{
    return twin_ir_const(b, like->type, bits & twin_ir_type_mask(like->type));
}

twin_ir_inst *twin_build_test_const(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x,
                                    uint64_t bits)
{
    return twin_build_test(b, op, x, constant(b, x, bits));
}

void twin_build_assert(twin_ir_builder *b, twin_ir_inst *condition)
{
    if (condition) {
        twin_ir_build1(b, TWIN_IR_ASSERT, TWIN_IR_VOID, condition);
    }
}

twin_ir_inst *twin_build_abandon(twin_ir_builder *b, twin_ir_type type)
{
    twin_build_assert(b, twin_ir_const(b, TWIN_IR_BOOL, 0));
    return type ? twin_ir_const(b, type, 0) : NULL;
}

/* With one constant operand, the other must lie in a range. */
static twin_ir_inst *fits_with_constant(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x,
                                        int64_t by)
{
    int64_t most = (int64_t)(twin_ir_type_mask(x->type) >> 1), least = -most - 1;
    if (op == TWIN_IR_MUL) {
        uint64_t low = (uint64_t)(least / by), high = (uint64_t)(most / by);
        return by == 1
                   ? NULL
                   : twin_build_test_const(
                         b, TWIN_IR_ULT,
                         twin_ir_with_const(b, TWIN_IR_ADD, x, -low & twin_ir_type_mask(x->type)),
                         high - low + 1);
    }
    return op == TWIN_IR_ADD
               ? twin_build_test_const(b, TWIN_IR_SLT, x, (uint64_t)(most - by + 1))
               : twin_build_test(b, TWIN_IR_SLE, constant(b, x, (uint64_t)(least + by)), x);
}

twin_ir_inst *twin_build_no_overflow(twin_ir_builder *b, twin_ir_inst *operation)
{
    twin_ir_op op = operation->op;
    twin_ir_type type = operation->type;
    twin_ir_inst *x = operation->args[0];
    if (op == TWIN_IR_NEG) {
        return twin_build_test_const(b, TWIN_IR_NE, x, (twin_ir_type_mask(type) >> 1) + 1);
    }
    twin_ir_inst *y = operation->args[1];
    if (op != TWIN_IR_SUB && x->op == TWIN_IR_CONST) {
        x = y;
        y = operation->args[0];
    }
    if (y->op == TWIN_IR_CONST && twin_ir_const_signed(y) >= 0) {
        return y->bits ? fits_with_constant(b, op, x, twin_ir_const_signed(y)) : NULL;
    }
    if (op == TWIN_IR_MUL) {
        return twin_build_test(
            b, TWIN_IR_EQ, twin_ir_build2(b, TWIN_IR_SMULHI, type, x, y),
            twin_ir_with_const(b, TWIN_IR_ASHR, operation, 8 * twin_ir_type_size(type) - 1));
    }
    /* The result is below x just if something is taken away. */
    twin_ir_inst *zero = constant(b, y, 0);
    return twin_build_test(b, TWIN_IR_EQ, twin_build_test(b, TWIN_IR_SLT, operation, x),
                           op == TWIN_IR_ADD ? twin_build_test(b, TWIN_IR_SLT, y, zero)
                                             : twin_build_test(b, TWIN_IR_SLT, zero, y));
}

static bool is_known_multiple(const twin_ir_inst *value, uint64_t power, int depth)
{
    if (power <= 1 || value->op == TWIN_IR_CONST) {
        return power <= 1 || value->bits % power == 0;
    }
    if (depth == 0 || (value->op != TWIN_IR_ADD && value->op != TWIN_IR_MUL)) {
        return false;
    }
    bool first = is_known_multiple(value->args[0], power, depth - 1);
    bool second = is_known_multiple(value->args[1], power, depth - 1);
    return value->op == TWIN_IR_ADD ? first && second : first || second;
}

twin_ir_inst *twin_build_is_multiple(twin_ir_builder *b, twin_ir_inst *offset, uint64_t power)
{
    enum {
        DEEPEST_PROOF = 6
    };
    return is_known_multiple(offset, power, DEEPEST_PROOF)
               ? NULL
               : twin_build_test_const(b, TWIN_IR_EQ,
                                       twin_ir_with_const(b, TWIN_IR_AND, offset, power - 1), 0);
}

twin_ir_inst *twin_build_query(twin_ir_builder *b, twin_ir_op op, uint32_t dimension)
{
    return twin_ir_build1(b, op, TWIN_IR_I32, twin_ir_const(b, TWIN_IR_I32, dimension));
}

twin_ir_inst *twin_build_owner(twin_ir_builder *b, const twin_vm *vm)
{
    twin_ir_inst *id = twin_ir_const(b, TWIN_IR_I32, 0);
    for (uint32_t d = vm->range.dims; d-- > 0;) {
        twin_ir_inst *global = twin_build_query(b, TWIN_IR_GLOBAL_ID, d);
        twin_ir_inst *own = twin_ir_build2(b, TWIN_IR_SUB, TWIN_IR_I32, global,
                                           twin_build_query(b, TWIN_IR_GLOBAL_OFFSET, d));
        id = twin_ir_build2(b, TWIN_IR_MUL, TWIN_IR_I32, id,
                            twin_build_query(b, TWIN_IR_GLOBAL_SIZE, d));
        id = twin_ir_build2(b, TWIN_IR_ADD, TWIN_IR_I32, id, own);
    }
    return twin_ir_with_const(b, TWIN_IR_ADD, id, TWIN_OWNER_ITEM);
}

twin_ir_inst *twin_build_word_access(twin_ir_builder *b, twin_ir_inst *root, twin_ir_inst *offset,
                                     twin_space space, twin_ir_inst *value)
{
    twin_ir_inst *address = twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, root, offset);
    twin_ir_inst *access = value ? twin_ir_build2(b, TWIN_IR_STORE, TWIN_IR_VOID, address, value)
                                 : twin_ir_build1(b, TWIN_IR_LOAD, TWIN_IR_I32, address);
    access->space = space;
    access->bits = sizeof(uint32_t);
    return access;
}

twin_address twin_address_of(const twin_ir_inst *access)
{
    twin_address out = {.root = access->args[0]};
    if (out.root->op == TWIN_IR_PTRADD) {
        out = (twin_address){out.root->args[0], out.root->args[1], 0};
    }
    if (out.base && out.base->op == TWIN_IR_CONST) {
        return (twin_address){out.root, NULL, twin_ir_const_signed(out.base)};
    }
    if (out.base && out.base->op == TWIN_IR_ADD && out.base->args[1]->op == TWIN_IR_CONST) {
        return (twin_address){out.root, out.base->args[0], twin_ir_const_signed(out.base->args[1])};
    }
    return out;
}

twin_ir_inst *twin_build_offset(twin_ir_builder *b, twin_address address, int64_t more)
{
    uint32_t term = (uint32_t)(address.displacement + more);
    if (!address.base) {
        return twin_ir_const(b, TWIN_IR_I32, term);
    }
    return term ? twin_ir_with_const(b, TWIN_IR_ADD, address.base, term) : address.base;
}

bool twin_inst_touches_memory(const twin_ir_inst *inst)
{
    return twin_inst_is_access(inst) || twin_ir_op_is(inst->op, TWIN_OP_ATOMIC);
}

unsigned twin_touched_bytes(const twin_ir_inst *access)
{
    return twin_ir_type_size(access->type ? access->type : access->args[1]->type);
}

const twin_vm_region *twin_root_region(const twin_vm *vm, const twin_ir_inst *root)
{
    const twin_vm_region *arguments = vm->regions + TWIN_REGION_FIRST_ARGUMENT;
    root = root->op == TWIN_IR_IMAGE_DATA ? root->args[0] : root;
    if (root->op == TWIN_IR_PARAM) {
        return &arguments[root->bits];
    }
    return root->object->space == TWIN_SPACE_PRIVATE
               ? NULL
               : &arguments[vm->launch->call.arg_count + root->object->id];
}

twin_ir_inst *twin_build_param(twin_instrumented *out, twin_ir_builder *b, twin_added_param param)
{
    static const char *const names[] = {[TWIN_ADDED_SIZE] = "size",
                                        [TWIN_ADDED_TABLE] = "table",
                                        [TWIN_ADDED_ZEROS] = "shadow",
                                        [TWIN_ADDED_RIVAL] = "rival"};
    bool is_off_granule = param.kind == TWIN_ADDED_TABLE &&
                          param.region->offset % out->uses[param.region->memory->id].granule;
    if (param.bytes >= TWIN_LANES_LIMIT || is_off_granule) {
        twin_arena_escape(
            b->arena, twin_fail(TWIN_ERR_UNSUPPORTED, "a buffer has no room for shadow memory"));
    }
    TWIN_PUSH(b->arena, out->added, out->added_count, param);
    return twin_ir_param_add(b, param.kind == TWIN_ADDED_SIZE ? TWIN_IR_I32 : TWIN_IR_PTR,
                             names[param.kind]);
}
