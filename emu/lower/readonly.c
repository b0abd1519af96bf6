/* Removes each work-item's private copy of constant data: a struct that the kernel takes by value,
 * or a private array with a constant initialiser, whose address is used for nothing but loads.
 *   before:  fill(table); ... load [private] table + i
 *   after:                ... load [constant] data + i */
#include "emu/lower/state.h"

typedef struct candidate {
    const twin_copied_object *copied;
    twin_ir_block filling;
    bool escapes;
} candidate;

typedef struct survey {
    twin_lowering *f;
    candidate **by_object; /* by the private object's id */
    candidate **by_value;  /* by the id of an address inside it */
} survey;

static void follow(twin_ir_inst *inst, void *context)
{
    survey *s = context;
    if (inst->op == TWIN_IR_ADDR && inst->object->space == TWIN_SPACE_PRIVATE) {
        s->by_value[inst->id] = s->by_object[inst->object->id];
    }
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        candidate *c = s->by_value[inst->args[i]->id];
        if (c && (inst->op == TWIN_IR_PTRADD || inst->op == TWIN_IR_PART)) {
            s->by_value[inst->id] = c;
        } else if (c && inst->op != TWIN_IR_CHECK &&
                   (inst->op != TWIN_IR_LOAD || inst->flags & TWIN_IR_VOLATILE)) {
            c->escapes = true;
        }
    }
}

static void redirect(twin_ir_inst *inst, void *context)
{
    survey *s = context;
    twin_ir_builder *b = &s->f->b;
    if (inst->op == TWIN_IR_LOAD) {
        const candidate *c = s->by_value[inst->args[0]->id];
        inst->space = c && !c->escapes ? TWIN_SPACE_CONSTANT : inst->space;
    } else if (inst->op == TWIN_IR_ADDR) {
        const candidate *c = s->by_value[inst->id];
        if (c && !c->escapes && c->copied->param) {
            twin_ir_inst *args[] = {c->copied->param, twin_ir_const(b, TWIN_IR_I64, 0)};
            inst->op = TWIN_IR_PTRADD;
            inst->object = NULL;
            inst->arg_count = TWIN_COUNT(args);
            inst->args = (twin_ir_inst **)twin_arena_copy(b->arena, (void *)args, sizeof args);
        }
    }
}

static void move_objects(const survey *s)
{
    twin_lowering *f = s->f;
    twin_ir_func *func = f->b.func;
    size_t kept = 0;
    for (size_t i = 0; i < func->object_count; i++) {
        twin_ir_object *object = func->objects[i];
        const candidate *c = s->by_object[i];
        if (!c || c->escapes) {
            object->id = (uint32_t)kept;
            func->objects[kept++] = object;
        } else if (c->copied->init) {
            object->space = TWIN_SPACE_CONSTANT;
            twin_lower_add_object(f->program, f->unit, object, c->copied->init);
        }
    }
    func->object_count = kept;
}

void twin_lower_drop_copies(twin_lowering *f)
{
    if (!f->copied_count) {
        return;
    }
    twin_ir_func *func = f->b.func;
    candidate *candidates = TWIN_NEW_ARRAY(f->b.arena, candidate, f->copied_count);
    survey s = {.f = f,
                .by_object = TWIN_NEW_ARRAY(f->b.arena, candidate *, func->object_count),
                .by_value = TWIN_NEW_ARRAY(f->b.arena, candidate *, func->inst_count)};
    for (size_t i = 0; i < f->copied_count; i++) {
        const twin_copied_object *copied = &f->copied[i];
        candidates[i] = (candidate){.copied = copied, .filling = copied->filling->body};
        copied->filling->body = (twin_ir_block){0};
        s.by_object[copied->object->id] = &candidates[i];
    }
    twin_ir_walk(&func->body, follow, &s);
    twin_ir_walk(&func->body, redirect, &s);
    move_objects(&s);
    for (size_t i = 0; i < f->copied_count; i++) {
        if (candidates[i].escapes) {
            f->copied[i].filling->body = candidates[i].filling;
        }
    }
}
