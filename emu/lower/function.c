/* How a function takes its parameters and gives its result: see twin_ir_func and twin_ir_kernel. */
#include "emu/lower/state.h"

static bool is_passed_by_address(const twin_lower_function *routine, const twin_type *type)
{
    return type->kind == TWIN_TYPE_RECORD || (routine->is_entry && type->kind == TWIN_TYPE_VECTOR);
}

void twin_lower_signature(twin_lower *program, twin_lower_function *routine)
{
    const twin_function *source = routine->source;
    const twin_type *result = source->type->base;
    twin_ir_func *func = twin_ir_func_add(program->arena, program->module, source->name);
    twin_ir_builder b = {.arena = program->arena, .func = func};
    routine->func = func;
    func->builtin = source->builtin;
    func->outline = source->outline;
    if (source->is_inline && !source->has_external_definition && !source->builtin) {
        func->inline_only = twin_pos_place(routine->unit->parsed->diag.lexicon, source->at->at);
    }

    if (result->kind == TWIN_TYPE_RECORD) {
        twin_ir_param_add(&b, TWIN_IR_PTR, "result");
    }
    for (unsigned i = 0; i < twin_lower_width(result); i++) {
        TWIN_PUSH(b.arena, func->results, func->result_count,
                  twin_ir_var_add(&b, twin_lower_type(result), "result"));
    }
    for (size_t p = 0; p < source->type->count; p++) {
        const twin_var *param = source->params[p];
        if (is_passed_by_address(routine, param->type)) {
            twin_ir_param_add(&b, TWIN_IR_PTR, param->name);
            continue;
        }
        for (unsigned i = 0; i < twin_lower_width(param->type); i++) {
            twin_ir_param_add(&b, twin_lower_type(param->type), param->name);
        }
    }
}

/* A kernel's vector or struct, which is in constant memory. */
static void receive_constant(twin_lowering *f, const twin_var *param, twin_ir_inst *address)
{
    twin_lvalue from = twin_lvalue_at(address, TWIN_SPACE_CONSTANT, param->type);
    from.flags = 0;
    if (param->type->kind == TWIN_TYPE_VECTOR) {
        twin_lvalue to = twin_lower_variable(f, param);
        twin_lvalue_store(f, &to, twin_lvalue_load(f, &from));
        return;
    }
    twin_ir_inst *filling = twin_ir_build0(&f->b, TWIN_IR_BLOCK, TWIN_IR_VOID);
    twin_ir_block *outer = twin_lower_enter(f, &filling->body);
    twin_lvalue to = twin_lower_variable(f, param);
    twin_lvalue_copy(f, &to, &from);
    twin_lower_leave(f, outer);
    twin_copied_object copied = {
        .object = to.address->object, .filling = filling, .param = address};
    TWIN_PUSH(f->b.arena, f->copied, f->copied_count, copied);
}

static void receive_params(twin_lowering *f)
{
    const twin_function *source = f->routine->source;
    size_t next = source->type->base->kind == TWIN_TYPE_RECORD ? 1 : 0;
    for (size_t p = 0; p < source->type->count; p++) {
        const twin_var *param = source->params[p];
        twin_ir_inst **given = &f->b.func->params[next];
        unsigned count = 1;
        f->b.site = twin_lower_site(f, param->at);
        if (!is_passed_by_address(f->routine, param->type)) {
            twin_lvalue to = twin_lower_variable(f, param);
            count = twin_lower_width(param->type);
            twin_lvalue_store(f, &to, (twin_value){given, count});
        } else if (f->routine->is_entry) {
            receive_constant(f, param, *given);
        } else {
            f->unit->slots[param->id] = (twin_slot){.owner = f->b.func, .address = *given};
        }
        next += count;
    }
}

void twin_lower_body(twin_lower *program, twin_lower_function *routine)
{
    twin_ir_func *func = routine->func;
    twin_lowering f = {
        .b = {.arena = program->arena, .func = func, .block = &func->body},
        .program = program,
        .unit = routine->unit,
        .routine = routine,
        .builtin = func->builtin,
        .address_type = program->target->address_bits == 32 ? TWIN_IR_I32 : TWIN_IR_I64,
    };
    receive_params(&f);
    f.b.site = twin_lower_site(&f, routine->source->at);
    twin_ir_inst *before = twin_ir_build0(&f.b, TWIN_IR_BLOCK, TWIN_IR_VOID);
    twin_lower_function_body(&f, routine->source->body);
    twin_lower_end_lifetimes(&f, func->objects, routine->is_entry ? 0 : func->object_count);

    /* Where control can fall off the end, the result starts unset. */
    f.b.block = &before->body;
    twin_lower_unset(&f, func->results, f.reachable ? func->result_count : 0);
    twin_lower_drop_copies(&f);
    twin_lower_tidy(&func->body);
}
