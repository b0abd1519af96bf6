/* Calls: of functions, of the built-ins that stand for one operation, and of printf. */
#include "emu/lower/state.h"

#include <string.h>

static twin_ir_inst *part_or_scalar(twin_value value, unsigned i)
{
    return value.parts[value.count == 1 ? 0 : i];
}

static twin_ir_op operation_of(twin_lowering *f, const twin_function *function)
{
    twin_ir_op op;
    if (!twin_ir_op_find(function->op_name, &op)) {
        twin_arena_fail(f->b.arena, TWIN_ERR_INTERNAL, "internal error: the IR has no `%s`",
                        function->op_name);
    }
    return op;
}

static twin_value apply_operation(twin_lowering *f, const twin_function *function,
                                  const twin_value *args)
{
    const twin_type *type = function->type;
    twin_ir_op op = operation_of(f, function);
    bool has_pointer = type->count && type->params[0]->kind == TWIN_TYPE_POINTER;
    twin_space space = has_pointer ? type->params[0]->base->space : TWIN_SPACE_PRIVATE;
    if (op == TWIN_IR_SPACE_OF && space != TWIN_SPACE_GENERIC) {
        return twin_value_of(f, twin_ir_const(&f->b, TWIN_IR_I32, space));
    }
    twin_value out = twin_value_new(f, twin_lower_width(type->base));
    twin_value operands = twin_value_new(f, (unsigned)type->count);
    for (unsigned i = 0; i == 0 || i < out.count; i++) {
        for (unsigned a = 0; a < operands.count; a++) {
            operands.parts[a] = part_or_scalar(args[a], i);
        }
        twin_ir_inst *inst =
            twin_ir_build(&f->b, op, twin_lower_type(type->base), operands.parts, operands.count);
        inst->text = function->text;
        inst->space = space;
        if (out.count) {
            out.parts[i] = inst;
        }
    }
    return out;
}

static twin_value call_function(twin_lowering *f, const twin_function *function,
                                const twin_token *at, const twin_value *args, twin_ir_inst *result)
{
    twin_ir_func *callee = twin_lower_callee(f, function, at);
    twin_value operands = twin_value_new(f, (unsigned)callee->param_count);
    unsigned used = 0;
    if (result) {
        operands.parts[used++] = result;
    }
    for (size_t a = 0; a < function->type->count; a++) {
        for (unsigned i = 0; i < args[a].count; i++) {
            operands.parts[used++] = args[a].parts[i];
        }
    }
    twin_ir_inst *call = twin_ir_build(&f->b, TWIN_IR_CALL, TWIN_IR_VOID, operands.parts, used);
    call->callee = callee;
    twin_value out = twin_value_new(f, (unsigned)callee->result_count);
    for (unsigned i = 0; i < out.count; i++) {
        out.parts[i] = twin_ir_build1(&f->b, TWIN_IR_RESULT, callee->results[i]->type, call);
        out.parts[i]->bits = i;
    }
    return out;
}

static twin_value apply(twin_lowering *f, const twin_function *function, const twin_token *at,
                        const twin_value *args, twin_ir_inst *result)
{
    if (function->form == TWIN_FUNCTION_OP) {
        return apply_operation(f, function, args);
    }
    if (function->form == TWIN_FUNCTION_BODY) {
        return call_function(f, function, at, args, result);
    }
    size_t count = function->type->count;
    twin_value out = twin_value_new(f, twin_lower_width(function->type->base));
    twin_value *scalars = TWIN_NEW_ARRAY(f->b.arena, twin_value, count);
    for (unsigned i = 0; i < out.count; i++) {
        for (size_t a = 0; a < count; a++) {
            scalars[a] = twin_value_of(f, part_or_scalar(args[a], i));
        }
        out.parts[i] = apply(f, function->scalar, at, scalars, NULL).parts[0];
    }
    return out;
}

static twin_ir_inst *printf_word(twin_lowering *f, twin_ir_inst *part, const twin_type *type)
{
    twin_ir_builder *b = &f->b;
    if (part->type == TWIN_IR_PTR) {
        return twin_ir_build2(b, TWIN_IR_PTRDIFF, TWIN_IR_I64, part,
                              twin_ir_const(b, TWIN_IR_PTR, 0));
    }
    if (!twin_ir_type_is_float(part->type)) {
        return twin_lower_resize(f, part, TWIN_IR_I64, twin_type_is_signed(type));
    }
    return twin_ir_convert(b, TWIN_IR_FCONV, TWIN_IR_F64, part);
}

static twin_value call_printf(twin_lowering *f, const twin_expr *call, const twin_value *args)
{
    twin_types *types = f->unit->parsed->tree->types;
    const twin_type *integer = twin_type_scalar(types, TWIN_SCALAR_ULONG);
    uint64_t count = 0;
    for (size_t a = 1; a < call->arg_count; a++) {
        count += args[a].count;
    }
    twin_lvalue words = twin_lower_temporary(f, twin_type_array(types, integer, count ? count : 1));
    uint64_t offset = 0;
    for (size_t a = 1; a < call->arg_count; a++) {
        for (unsigned i = 0; i < args[a].count; i++, offset += sizeof(uint64_t)) {
            twin_ir_inst *word = printf_word(f, args[a].parts[i], call->args[a]->type);
            twin_lvalue slot = twin_lvalue_part(f, &words, offset, integer);
            twin_lvalue_store(f, &slot, twin_value_of(f, word));
        }
    }
    return twin_value_of(f,
                         twin_ir_build3(&f->b, TWIN_IR_PRINTF, TWIN_IR_I32, args[0].parts[0],
                                        words.address, twin_ir_const(&f->b, TWIN_IR_I32, count)));
}

/* The callee may change a record, so it gets a copy. */
static twin_value lower_argument(twin_lowering *f, const twin_expr *arg)
{
    if (arg->type->kind != TWIN_TYPE_RECORD) {
        return twin_lower_expr(f, arg);
    }
    twin_lvalue copy = twin_lower_temporary(f, arg->type);
    twin_lower_into(f, &copy, arg);
    return twin_value_of(f, copy.address);
}

/* Whether it is a built-in that computes with floats, and does not only move them. */
static bool computes_with_floats(const twin_function *function)
{
    static const char *const movers[] = {"select", "shuffle", "broadcast", "vstore",
                                         "image",  "atomic",  "expect"};
    bool computes = false;
    for (size_t a = 0; function->builtin && a < function->type->count; a++) {
        computes |= twin_ir_type_is_float(twin_lower_type(function->type->params[a]));
    }
    for (size_t i = 0; computes && i < TWIN_COUNT(movers); i++) {
        computes = !strstr(function->name, movers[i]);
    }
    return computes;
}

static twin_value finite_parts(twin_lowering *f, twin_value value)
{
    twin_value out = twin_value_new(f, value.count);
    for (unsigned i = 0; i < out.count; i++) {
        out.parts[i] = twin_lower_finite(f, value.parts[i]);
    }
    return out;
}

twin_value twin_lower_call(twin_lowering *f, const twin_expr *call, const twin_lvalue *result)
{
    twin_value *args = TWIN_NEW_ARRAY(f->b.arena, twin_value, call->arg_count);
    for (size_t a = 0; a < call->arg_count; a++) {
        f->builtin_argument = call->function->builtin ? call->args[a] : NULL;
        args[a] = lower_argument(f, call->args[a]);
    }
    twin_lower_check_arguments(f, call->function, args);
    if (call->function->type->variadic) {
        twin_lower_check_format(f, call);
        return call_printf(f, call, args);
    }
    bool computes = !f->builtin && computes_with_floats(call->function);
    for (size_t a = 0; computes && a < call->arg_count; a++) {
        args[a] = finite_parts(f, args[a]);
    }
    twin_value out = apply(f, call->function, call->at, args, result ? result->address : NULL);
    return computes ? finite_parts(f, out) : out;
}
