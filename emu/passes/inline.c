/* Copies a function out of its module, with calls replaced by their callees' bodies.
 * Assumes that there is no recursion. */
#include "emu/passes/passes.h"

#include "core/map.h"
#include "emu/passes/rewrite.h"

enum {
    SMALL_FUNCTION = 60
};

typedef struct inliner {
    twin_ir_builder b;
    const twin_traits *traits;
    twin_inlining inlining;
    twin_ir_block addresses;
    twin_map address_of; /* by the object's own address */
} inliner;

/* One copy of one function. The tables are by the ids of the original. */
typedef struct instance {
    bool builtin;
    twin_ir_inst **values;
    twin_ir_var **vars;
    twin_ir_object **objects;
    twin_ir_inst **gotos;
    size_t goto_count;
    twin_ir_var **results; /* directly after a call that was inlined */
} instance;

static twin_ir_var **copy_function(inliner *in, const twin_ir_func *func,
                                   twin_ir_inst *const *args);

static twin_ir_inst *value_of(inliner *in, instance *self, const twin_ir_inst *value)
{
    if (value->op == TWIN_IR_CONST) {
        return twin_ir_const(&in->b, value->type, value->bits);
    }
    return self->values[value->id];
}

static twin_ir_object *object_of(const instance *self, twin_ir_object *object)
{
    return object->space == TWIN_SPACE_PRIVATE ? self->objects[object->id] : object;
}

static twin_ir_inst *address_of(inliner *in, twin_ir_object *object)
{
    uintptr_t key = (uintptr_t)object;
    void **slot = twin_map_slot(&in->address_of, in->b.arena, &key, sizeof key);
    if (!*slot) {
        twin_ir_builder top = {.arena = in->b.arena, .func = in->b.func, .block = &in->addresses};
        twin_ir_inst *address = twin_ir_build0(&top, TWIN_IR_ADDR, TWIN_IR_PTR);
        address->object = object;
        address->space = object->space;
        *slot = address;
    }
    return *slot;
}

static bool is_inlined(const inliner *in, const twin_ir_func *callee)
{
    const twin_traits *traits = &in->traits[callee->id];
    switch (in->inlining) {
    case TWIN_INLINE_ALL:
        return true;
    case TWIN_INLINE_LANES:
        return !twin_traits_serial(in->traits, callee);
    case TWIN_INLINE_TEXELS:
        return !twin_traits_serial(in->traits, callee) || twin_converts_texels(callee);
    case TWIN_INLINE_CHECKED:
    case TWIN_INLINE_SANITIZED:
        return traits->grouped || traits->signals || callee->builtin ||
               (traits->size <= SMALL_FUNCTION && !traits->jumps);
    default:
        return traits->grouped;
    }
}

static void inline_call(inliner *in, instance *self, const twin_ir_inst *call)
{
    twin_ir_inst **args = TWIN_NEW_ARRAY(in->b.arena, twin_ir_inst *, call->arg_count);
    for (uint32_t i = 0; i < call->arg_count; i++) {
        args[i] = value_of(in, self, call->args[i]);
    }
    const twin_ir_site *outer = in->b.site;
    in->b.site = call->site ? call->site : outer;
    self->results = copy_function(in, call->callee, args);
    in->b.site = outer;
}

static void copy_into(inliner *in, instance *self, twin_ir_block *to, const twin_ir_block *from);

static void copy_plainly(inliner *in, instance *self, const twin_ir_inst *inst)
{
    twin_ir_inst *copy = twin_inst_copy(&in->b, inst);
    self->values[inst->id] = copy;
    copy->flags |= self->builtin ? TWIN_IR_BUILTIN : 0;
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        copy->args[i] = value_of(in, self, inst->args[i]);
    }
    switch (inst->op) {
    case TWIN_IR_GET:
    case TWIN_IR_SET:
        copy->var = self->vars[inst->var->id];
        break;
    case TWIN_IR_DECLARE:
        copy->object = object_of(self, inst->object);
        break;
    case TWIN_IR_BREAK:
        copy->target = self->values[inst->target->id];
        break;
    case TWIN_IR_GOTO:
        TWIN_PUSH(in->b.arena, self->gotos, self->goto_count, copy);
        break;
    case TWIN_IR_LABEL:
        in->b.func->has_labels = true;
        break;
    default:
        copy_into(in, self, &copy->body, &inst->body);
        copy_into(in, self, &copy->otherwise, &inst->otherwise);
    }
}

static void copy_into(inliner *in, instance *self, twin_ir_block *to, const twin_ir_block *from)
{
    twin_ir_block *outer = in->b.block;
    in->b.block = to;
    for (const twin_ir_inst *inst = from->first; inst; inst = inst->next) {
        if (inst->op == TWIN_IR_ADDR) {
            self->values[inst->id] = address_of(in, object_of(self, inst->object));
        } else if ((inst->op == TWIN_IR_CHECK || inst->op == TWIN_IR_PART) &&
                   in->inlining != TWIN_INLINE_SANITIZED && in->inlining != TWIN_INLINE_ALL) {
            self->values[inst->id] = inst->type ? value_of(in, self, inst->args[0]) : NULL;
        } else if (inst->op == TWIN_IR_CALL && is_inlined(in, inst->callee)) {
            inline_call(in, self, inst);
        } else if (inst->op == TWIN_IR_RESULT && self->results) {
            self->values[inst->id] = twin_ir_get(&in->b, self->results[inst->bits]);
        } else {
            self->results = NULL;
            copy_plainly(in, self, inst);
        }
    }
    in->b.block = outer;
}

/* Returns the variables that hold its results. */
static twin_ir_var **copy_function(inliner *in, const twin_ir_func *func, twin_ir_inst *const *args)
{
    twin_arena *arena = in->b.arena;
    instance self = {.builtin = func->builtin,
                     .values = TWIN_NEW_ARRAY(arena, twin_ir_inst *, func->inst_count),
                     .vars = TWIN_NEW_ARRAY(arena, twin_ir_var *, func->var_count),
                     .objects = TWIN_NEW_ARRAY(arena, twin_ir_object *, func->object_count)};
    for (size_t i = 0; i < func->param_count; i++) {
        self.values[func->params[i]->id] = args[i];
    }
    for (size_t i = 0; i < func->var_count; i++) {
        self.vars[i] = twin_ir_var_add(&in->b, func->vars[i]->type, func->vars[i]->name);
    }
    for (size_t i = 0; i < func->object_count; i++) {
        twin_ir_object *copy = twin_ir_private_add(&in->b, NULL, 0, 1);
        uint32_t id = copy->id;
        *copy = *func->objects[i];
        copy->id = id;
        self.objects[i] = copy;
    }
    twin_ir_var **results = TWIN_NEW_ARRAY(arena, twin_ir_var *, func->result_count);
    for (size_t i = 0; i < func->result_count; i++) {
        results[i] = self.vars[func->results[i]->id];
        twin_ir_set(&in->b, results[i], twin_ir_build0(&in->b, TWIN_IR_UNSET, results[i]->type));
    }
    copy_into(in, &self, in->b.block, &func->body);
    for (size_t i = 0; i < self.goto_count; i++) {
        self.gotos[i]->target = self.values[self.gotos[i]->target->id];
    }
    return results;
}

twin_ir_func *twin_pass_inline(twin_arena *arena, const twin_ir_func *func,
                               const twin_traits *traits, twin_inlining inlining)
{
    twin_ir_func *copy = TWIN_NEW(arena, twin_ir_func);
    *copy = (twin_ir_func){.name = func->name, .id = func->id, .builtin = func->builtin};
    twin_ir_block body = {0};
    inliner in = {.b = {.arena = arena, .func = copy, .block = &body},
                  .traits = traits,
                  .inlining = inlining};
    for (size_t i = 0; i < func->param_count; i++) {
        twin_ir_param_add(&in.b, func->params[i]->type, func->param_names[i]);
    }
    copy->results = copy_function(&in, func, copy->params);
    copy->result_count = func->result_count;
    twin_block_move(&copy->body, &in.addresses);
    twin_block_move(&copy->body, &body);
    twin_pass_verify(arena, copy, __func__);
    return copy;
}
