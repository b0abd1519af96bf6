/* The IR's tables, and building it. */
#include "emu/ir/ir.h"

#include <string.h>

static const struct {
    const char *name;
    unsigned properties;
} ops[TWIN_IR_OP_COUNT] = {
#define OP(id, name, shape, properties) {name, properties},
#include "emu/ir/ops.def"
#undef OP
};

static const struct {
    const char *name;
    unsigned size;
} types[] = {
    [TWIN_IR_VOID] = {"void", 0}, [TWIN_IR_BOOL] = {"b1", 1}, [TWIN_IR_I8] = {"u8", 1},
    [TWIN_IR_I16] = {"u16", 2},   [TWIN_IR_I32] = {"u32", 4}, [TWIN_IR_I64] = {"u64", 8},
    [TWIN_IR_F16] = {"f16", 2},   [TWIN_IR_F32] = {"f32", 4}, [TWIN_IR_F64] = {"f64", 8},
    [TWIN_IR_PTR] = {"ptr", 8},
};

const char *twin_ir_op_name(twin_ir_op op)
{
    return ops[op].name;
}

bool twin_ir_op_find(const char *name, twin_ir_op *out)
{
    for (int op = 0; op < TWIN_IR_OP_COUNT; op++) {
        if (strcmp(ops[op].name, name) == 0) {
            *out = (twin_ir_op)op;
            return true;
        }
    }
    return false;
}

bool twin_ir_op_is(twin_ir_op op, unsigned properties)
{
    return (ops[op].properties & properties) != 0;
}

const char *twin_ir_type_name(twin_ir_type type)
{
    return types[type].name;
}

unsigned twin_ir_type_size(twin_ir_type type)
{
    return types[type].size;
}

bool twin_ir_type_is_float(twin_ir_type type)
{
    return type == TWIN_IR_F16 || type == TWIN_IR_F32 || type == TWIN_IR_F64;
}

uint64_t twin_ir_type_mask(twin_ir_type type)
{
    if (type == TWIN_IR_BOOL) {
        return 1;
    }
    return types[type].size == 8 ? UINT64_MAX : (UINT64_C(1) << (8 * types[type].size)) - 1;
}

int64_t twin_ir_const_signed(const twin_ir_inst *constant)
{
    uint64_t sign = (twin_ir_type_mask(constant->type) >> 1) + 1;
    return (int64_t)((constant->bits ^ sign) - sign);
}

twin_ir_func *twin_ir_func_add(twin_arena *arena, twin_ir_module *module, const char *name)
{
    twin_ir_func *func = TWIN_NEW(arena, twin_ir_func);
    func->name = name;
    func->id = (uint32_t)module->func_count;
    TWIN_PUSH(arena, module->funcs, module->func_count, func);
    return func;
}

static twin_ir_inst *create(twin_ir_builder *b, twin_ir_op op, twin_ir_type type)
{
    twin_ir_inst *inst = TWIN_NEW(b->arena, twin_ir_inst);
    inst->op = op;
    inst->type = type;
    inst->id = b->func->inst_count++;
    return inst;
}

twin_ir_inst *twin_ir_param_add(twin_ir_builder *b, twin_ir_type type, const char *name)
{
    twin_ir_func *func = b->func;
    twin_ir_inst *param = create(b, TWIN_IR_PARAM, type);
    size_t name_count = func->param_count;
    param->bits = func->param_count;
    TWIN_PUSH(b->arena, func->param_names, name_count, name);
    TWIN_PUSH(b->arena, func->params, func->param_count, param);
    return param;
}

twin_ir_var *twin_ir_var_add(twin_ir_builder *b, twin_ir_type type, const char *name)
{
    twin_ir_var *var = TWIN_NEW(b->arena, twin_ir_var);
    *var = (twin_ir_var){.type = type, .name = name, .id = (uint32_t)b->func->var_count};
    TWIN_PUSH(b->arena, b->func->vars, b->func->var_count, var);
    return var;
}

twin_ir_object *twin_ir_private_add(twin_ir_builder *b, const char *name, uint64_t size,
                                    uint64_t align)
{
    twin_ir_object *object = TWIN_NEW(b->arena, twin_ir_object);
    *object = (twin_ir_object){.name = name,
                               .space = TWIN_SPACE_PRIVATE,
                               .size = size,
                               .align = align,
                               .site = b->site,
                               .id = (uint32_t)b->func->object_count};
    TWIN_PUSH(b->arena, b->func->objects, b->func->object_count, object);
    return object;
}

void twin_ir_append(twin_ir_block *block, twin_ir_inst *inst)
{
    inst->next = NULL;
    *(block->last ? &block->last->next : &block->first) = inst;
    block->last = inst;
}

twin_ir_inst *twin_ir_const(twin_ir_builder *b, twin_ir_type type, uint64_t bits)
{
    twin_ir_inst *constant = create(b, TWIN_IR_CONST, type);
    constant->bits = bits & twin_ir_type_mask(type);
    return constant;
}

twin_ir_inst *twin_ir_build(twin_ir_builder *b, twin_ir_op op, twin_ir_type type,
                            twin_ir_inst *const *args, size_t arg_count)
{
    twin_ir_inst *inst = create(b, op, type);
    inst->site = b->site;
    inst->arg_count = (uint32_t)arg_count;
    if (arg_count) {
        inst->args = twin_arena_copy(b->arena, args, arg_count * sizeof(twin_ir_inst *));
    }
    twin_ir_append(b->block, inst);
    return inst;
}

twin_ir_inst *twin_ir_build0(twin_ir_builder *b, twin_ir_op op, twin_ir_type type)
{
    return twin_ir_build(b, op, type, NULL, 0);
}

twin_ir_inst *twin_ir_build1(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x)
{
    return twin_ir_build(b, op, type, &x, 1);
}

twin_ir_inst *twin_ir_build2(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x,
                             twin_ir_inst *y)
{
    return twin_ir_build(b, op, type, (twin_ir_inst *[]){x, y}, 2);
}

twin_ir_inst *twin_ir_build3(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x,
                             twin_ir_inst *y, twin_ir_inst *z)
{
    return twin_ir_build(b, op, type, (twin_ir_inst *[]){x, y, z}, 3);
}

twin_ir_inst *twin_ir_convert(twin_ir_builder *b, twin_ir_op op, twin_ir_type type, twin_ir_inst *x)
{
    return x->type == type ? x : twin_ir_build1(b, op, type, x);
}

twin_ir_inst *twin_ir_with_const(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x, uint64_t bits)
{
    return twin_ir_build2(b, op, x->type, x, twin_ir_const(b, x->type, bits));
}

twin_ir_inst *twin_ir_shift_bytes(twin_ir_builder *b, twin_ir_op op, twin_ir_inst *x,
                                  unsigned bytes)
{
    return bytes ? twin_ir_with_const(b, op, x, UINT64_C(8) * bytes) : x;
}

twin_ir_inst *twin_ir_get(twin_ir_builder *b, twin_ir_var *var)
{
    twin_ir_inst *get = twin_ir_build0(b, TWIN_IR_GET, var->type);
    get->var = var;
    return get;
}

twin_ir_inst *twin_ir_set(twin_ir_builder *b, twin_ir_var *var, twin_ir_inst *value)
{
    twin_ir_inst *set = twin_ir_build1(b, TWIN_IR_SET, TWIN_IR_VOID, value);
    set->var = var;
    return set;
}

twin_ir_inst *twin_ir_break(twin_ir_builder *b, twin_ir_inst *target)
{
    twin_ir_inst *jump = twin_ir_build0(b, TWIN_IR_BREAK, TWIN_IR_VOID);
    jump->target = target;
    return jump;
}

void twin_ir_walk(const twin_ir_block *block, void (*visit)(twin_ir_inst *inst, void *context),
                  void *context)
{
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        visit(inst, context);
        twin_ir_walk(&inst->body, visit, context);
        twin_ir_walk(&inst->otherwise, visit, context);
    }
}

const char *twin_ir_own_math(const char *text)
{
    static const char own[] = "own ";
    return strncmp(text, own, sizeof own - 1) == 0 ? text + sizeof own - 1 : NULL;
}
