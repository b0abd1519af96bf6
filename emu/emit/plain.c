/* The plain emitter: one work-item at a time, and the IR's control flow as it is. Only functions
 * with barriers are inlined, and what lives across a barrier is kept in the work-item's frame. */
#include "emu/emit/writer.h"

#include "emu/analysis/liveness.h"

#include <string.h>

enum {
    LONGEST_NESTED_EXPRESSION = 100
};

typedef struct plain {
    twin_c_writer *w;
    const twin_ir_func *func;
    twin_step *step; /* NULL in a helper */
    twin_liveness live;
    const char **values; /* by id: the C for it */
    const char **vars;
    uint32_t *effects_before; /* by position */
} plain;

static void write_block(plain *p, const twin_ir_block *block);

static bool is_ordered(const twin_ir_inst *inst)
{
    return twin_ir_op_is(inst->op, TWIN_OP_EFFECT) || (inst->flags & TWIN_IR_VOLATILE);
}

static void mark_effect(twin_ir_inst *inst, void *context)
{
    plain *p = context;
    twin_span extent = p->live.extent[inst->id];
    if (is_ordered(inst)) {
        p->effects_before[extent.start + 1] = 1;
        p->effects_before[extent.end + 1] = 1;
    }
}

static bool in_frame(const plain *p, twin_span span)
{
    return p->step && twin_span_has_barrier(&p->live, span);
}

/* Declares a value or a variable, and returns the C for it. */
static const char *declare(plain *p, twin_ir_type type, const char *name, twin_span span,
                           const char *initial)
{
    twin_c_writer *w = p->w;
    if (!in_frame(p, span)) {
        twin_write(w, "%s %s%s%s;", twin_ir_type_name(type), name, initial ? " = " : "",
                   initial ? twin_bare(w, initial) : "");
        return name;
    }
    twin_step_add_field(w, p->step, twin_ir_type_name(type), name);
    if (initial) {
        twin_write(w, "frame->%s = %s;", name, twin_bare(w, initial));
    }
    return twin_string(w, "frame->%s", name);
}

/* A value that is used once, with no effect on the way there, is written as part of its user. */
static void define(plain *p, const twin_ir_inst *inst, const char *code)
{
    twin_span span = p->live.value[inst->id];
    if (p->live.uses[inst->id] == 0) {
        twin_write(p->w, inst->type == TWIN_IR_VOID ? "%s;" : "(void)%s;", code);
    } else if (p->live.uses[inst->id] == 1 && strlen(code) < LONGEST_NESTED_EXPRESSION &&
               p->effects_before[span.start] == p->effects_before[span.end]) {
        p->values[inst->id] = code;
    } else {
        p->values[inst->id] =
            declare(p, inst->type, twin_string(p->w, "t%u", inst->id), span, code);
    }
}

static const char *const *operands(plain *p, const twin_ir_inst *inst)
{
    const char **args = TWIN_NEW_ARRAY(p->w->arena, const char *, inst->arg_count);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        const char *fixed = twin_fixed_value(p->w, p->func, inst->args[i]);
        args[i] = fixed ? fixed : p->values[inst->args[i]->id];
    }
    return args;
}

const char *twin_call_code(twin_c_writer *w, const twin_ir_inst *call, const char *const *args,
                           const char *const *results)
{
    size_t result_count = call->callee->result_count;
    const char *code = twin_string(w, "%s%s%s(item", result_count == 1 ? results[0] : "",
                                   result_count == 1 ? " = " : "", twin_func_name(w, call->callee));
    for (uint32_t i = 0; i < call->arg_count; i++) {
        code = twin_string(w, "%s, %s", code, twin_bare(w, args[i]));
    }
    for (size_t i = 0; result_count > 1 && i < result_count; i++) {
        code = twin_string(w, "%s, &%s", code, results[i]);
    }
    return twin_string(w, "%s);", code);
}

static void write_call(plain *p, const twin_ir_inst *call, const char *const *args)
{
    const twin_ir_func *callee = call->callee;
    const char **results = TWIN_NEW_ARRAY(p->w->arena, const char *, callee->result_count);
    twin_span *spans = TWIN_NEW_ARRAY(p->w->arena, twin_span, callee->result_count);
    for (const twin_ir_inst *use = call->next; use && use->op == TWIN_IR_RESULT; use = use->next) {
        spans[use->bits] = p->live.value[use->id];
    }
    for (size_t i = 0; i < callee->result_count; i++) {
        results[i] = declare(p, callee->results[i]->type, twin_string(p->w, "t%ur%zu", call->id, i),
                             spans[i], NULL);
    }
    twin_write(p->w, "%s", twin_call_code(p->w, call, args, results));
    for (const twin_ir_inst *use = call->next; use && use->op == TWIN_IR_RESULT; use = use->next) {
        p->values[use->id] = results[use->bits];
    }
}

static void write_construct(plain *p, const twin_ir_inst *inst, const char *const *args)
{
    twin_c_writer *w = p->w;
    if (inst->op == TWIN_IR_IF) {
        twin_write(w, "if (%s) {", twin_bare(w, args[0]));
    } else if (inst->op == TWIN_IR_LOOP) {
        twin_write_loop(w);
    } else {
        twin_write(w, "{");
    }
    write_block(p, &inst->body);
    if (inst->otherwise.first) {
        twin_write(w, "} else {");
        write_block(p, &inst->otherwise);
    }
    twin_write(w, "}");
    if (p->values[inst->id]) {
        twin_write(w, "%s:;", p->values[inst->id]);
    }
}

static void write_inst(plain *p, const twin_ir_inst *inst)
{
    twin_c_writer *w = p->w;
    const char *const *args = operands(p, inst);
    twin_write_source(w, inst);
    switch (inst->op) {
    case TWIN_IR_ADDR:
    case TWIN_IR_RESULT:
        break;
    case TWIN_IR_GET:
        define(p, inst, p->vars[inst->var->id]);
        break;
    case TWIN_IR_SET:
        twin_write(w, "%s = %s;", p->vars[inst->var->id], twin_bare(w, args[0]));
        break;
    case TWIN_IR_IF:
    case TWIN_IR_BLOCK:
    case TWIN_IR_LOOP:
        write_construct(p, inst, args);
        break;
    case TWIN_IR_BREAK:
        p->values[inst->target->id] = twin_string(w, "end%u", inst->target->id);
        twin_write(w, "goto end%u;", inst->target->id);
        break;
    case TWIN_IR_LABEL:
        twin_write(w, "label%u:;", inst->id);
        break;
    case TWIN_IR_GOTO:
        twin_write(w, "goto label%u;", inst->target->id);
        break;
    case TWIN_IR_CALL:
        write_call(p, inst, args);
        break;
    case TWIN_IR_BARRIER:
    case TWIN_IR_SUB_GROUP_BARRIER:
        twin_write_pause(w, p->step, inst);
        break;
    default:
        define(p, inst, twin_scalar_code(w, inst, args));
    }
}

static void write_block(plain *p, const twin_ir_block *block)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        write_inst(p, inst);
    }
}

static void write_body(void *context)
{
    plain *p = context;
    const twin_ir_func *func = p->func;
    for (size_t i = 0; i < func->var_count; i++) {
        if (p->live.var[i].end) {
            p->vars[i] = declare(p, func->vars[i]->type, twin_var_name(p->w, func->vars[i]),
                                 p->live.var[i], NULL);
        }
    }
    write_block(p, &func->body);
}

static void prepare(plain *p, twin_c_writer *w, const twin_ir_func *original)
{
    twin_arena *arena = w->arena;
    const twin_ir_func *func =
        twin_passes_for_plain(arena, original, w->input->traits, w->input->stripping);
    *p = (plain){.w = w,
                 .func = func,
                 .values = TWIN_NEW_ARRAY(arena, const char *, func->inst_count),
                 .vars = TWIN_NEW_ARRAY(arena, const char *, func->var_count)};
    twin_liveness_find(&p->live, arena, func);
    p->effects_before = TWIN_NEW_ARRAY(arena, uint32_t, p->live.end + 1);
    twin_ir_walk(&func->body, mark_effect, p);
    for (uint32_t at = 1; at <= p->live.end; at++) {
        p->effects_before[at] += p->effects_before[at - 1];
    }
}

/* One result is returned. Several go through pointers. */
static void write_helper(twin_c_writer *w, const twin_ir_func *original)
{
    plain p;
    prepare(&p, w, original);
    const twin_ir_func *func = p.func;
    twin_write_callees(w, func);
    twin_text_format(w->out, "static %s%s %s(const tw_item *item",
                     original->builtin && !original->outline ? "inline " : "",
                     func->result_count == 1 ? twin_ir_type_name(func->results[0]->type) : "void",
                     twin_func_name(w, func));
    for (size_t i = 0; i < func->param_count; i++) {
        twin_text_format(w->out, ", %s %s", twin_ir_type_name(func->params[i]->type),
                         twin_fixed_value(w, func, func->params[i]));
    }
    for (size_t i = 0; func->result_count > 1 && i < func->result_count; i++) {
        twin_text_format(w->out, ", %s *result%zu", twin_ir_type_name(func->results[i]->type), i);
    }
    twin_write(w, ")");
    twin_write(w, "{");
    twin_write_objects(w, func, NULL);
    write_body(&p);
    for (size_t i = 0; i < func->result_count; i++) {
        const char *value = p.vars[func->results[i]->id];
        if (func->result_count == 1) {
            twin_write(w, "return %s;", value);
        } else {
            twin_write(w, "*result%zu = %s;", i, value);
        }
    }
    twin_write(w, "}\n");
}

static void write_if_new(twin_ir_inst *inst, void *context)
{
    twin_c_writer *w = context;
    if (inst->op == TWIN_IR_CALL && !w->written[inst->callee->id]) {
        w->written[inst->callee->id] = true;
        write_helper(w, inst->callee);
    }
}

void twin_write_callees(twin_c_writer *w, const twin_ir_func *func)
{
    twin_ir_walk(&func->body, write_if_new, w);
}

void twin_write_plain(twin_c_writer *w, const twin_ir_func *entry, const char *name,
                      const char *linkage)
{
    plain p;
    prepare(&p, w, entry);
    twin_step step = {.name = name,
                      .func = p.func,
                      .width = 1,
                      .rows = 1,
                      .resumes = p.live.barriers_before[p.live.end] > 0,
                      .linkage = linkage};
    p.step = &step;
    twin_write_step(w, &step, write_body, &p);
}
