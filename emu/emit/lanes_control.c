/* Writes control flow for lanes. A uniform branch stays a branch. A divergent one runs under the
 * execution mask `on`: a work-item that takes a BREAK is masked off until the end of its target,
 * and code is skipped where the mask is empty. A short stretch with many accesses is written twice,
 * with and without masks, since most warps have every lane active. */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

enum {
    MOST_WITHOUT_A_TEST = 24 /* instructions that cost less than a badly predicted branch */,
    MOST_COPIED = 2400,          /* instructions times vectors, in all that is written twice */
    INSTRUCTIONS_PER_ACCESS = 24 /* in a stretch with fewer accesses, masks hardly count */
};

/* Where to jump once the mask is empty: the end of the innermost divergent arm or construct. */
typedef struct exit_label {
    const char *name;
    const twin_ir_block *block; /* that ends there */
    bool used;
} exit_label;

typedef struct control {
    twin_lanes_emitter *l;
    const char **vars;    /* NULL until it is declared */
    const char **targets; /* by id: a construct's label, or the mask of those that have left it */
    exit_label *idle;
    uint32_t labels, copied;
} control;

static void write_block(control *c, const twin_ir_block *block);

static const char *new_label(control *c, const char *role)
{
    return twin_string(c->l->w, "%s%u", role, ++c->labels);
}

static const char *part_of(control *c, const char *mask, uint32_t part)
{
    return twin_lanes_part(c->l, mask, part, c->l->parts);
}

/* Writes `to = pattern` for each part, with $a for `on`, $b for `other` and $c for `test`. */
static void assign_masks(control *c, const char *to, const char *pattern, const char *other,
                         const twin_ir_inst *test)
{
    for (uint32_t part = 0; part < c->l->parts; part++) {
        const char *args[] = {twin_lanes_mask(c->l, part), other ? part_of(c, other, part) : "",
                              test ? twin_lanes_vector(c->l, test, part) : ""};
        twin_write(c->l->w, "%s = %s;", part_of(c, to, part),
                   twin_expand(c->l->w, pattern, NULL, args));
    }
}

/* Declares `count` variables that live over `span`, and gives the name that they share. */
static const char *declare(control *c, const char *type, const char *name, uint32_t count,
                           twin_span span)
{
    twin_lanes_emitter *l = c->l;
    bool in_frame = twin_lanes_crosses_barrier(l, span);
    const char *list = "";
    for (uint32_t i = 0; i < count; i++) {
        const char *part = twin_lanes_part(l, name, i, count);
        list = twin_string(l->w, "%s%s%s", list, i ? ", " : "", part);
    }
    if (in_frame) {
        twin_step_add_field(l->w, &l->step, type, list);
        return twin_string(l->w, "frame->%s", name);
    }
    twin_write(l->w, "%s %s;", type, list);
    return name;
}

static const char *declare_mask(control *c, const char *role, const twin_ir_inst *construct)
{
    return declare(c, "vmask", twin_string(c->l->w, "%s%u", role, construct->id), c->l->parts,
                   c->l->live.extent[construct->id]);
}

static void skip_if_idle(control *c)
{
    twin_write(c->l->w, "if (!%s) goto %s;", twin_lanes_any(c->l, 0, c->l->parts), c->idle->name);
    c->idle->used = true;
}

static void write_label(control *c, const exit_label *label)
{
    if (label->used) {
        twin_write(c->l->w, "%s:;", label->name);
    }
}

static bool runs_without_a_test(const twin_ir_block *arm)
{
    int count = 0;
    for (const twin_ir_inst *inst = arm->first; inst; inst = inst->next) {
        if (inst->op != TWIN_IR_SET && inst->op != TWIN_IR_BREAK &&
            (!twin_inst_is_cheap(inst) || ++count > MOST_WITHOUT_A_TEST)) {
            return false;
        }
    }
    return true;
}

static void write_arm(control *c, const twin_ir_inst *branch, const twin_ir_block *arm)
{
    twin_lanes_emitter *l = c->l;
    exit_label *outer = c->idle;
    exit_label idle = {.name = new_label(c, arm == &branch->body ? "then" : "else"), .block = arm};
    bool tested = !runs_without_a_test(arm);
    c->idle = &idle;
    l->full = false;
    if (tested) {
        twin_write(l->w, "if (%s) {", twin_lanes_any(l, 0, l->parts));
    }
    write_block(c, arm);
    write_label(c, &idle);
    if (tested) {
        twin_write(l->w, "}");
    }
    c->idle = outer;
}

static void write_divergent_if(control *c, const twin_ir_inst *inst)
{
    bool breaks_out = c->l->uniformity.breaks_out[inst->id];
    const char *after = declare_mask(c, "after", inst);
    const char *others = inst->otherwise.first ? declare_mask(c, "others", inst) : after;
    if (others != after || breaks_out) {
        assign_masks(c, others, "$a & ~$c", NULL, inst->args[0]);
    }
    if (!breaks_out) {
        assign_masks(c, after, "$a", NULL, NULL);
    }
    assign_masks(c, "on", "$a & $c", NULL, inst->args[0]);
    write_arm(c, inst, &inst->body);
    if (others != after) {
        if (breaks_out) {
            assign_masks(c, after, "$a", NULL, NULL);
        }
        assign_masks(c, "on", "$b", others, NULL);
        write_arm(c, inst, &inst->otherwise);
    }
    assign_masks(c, "on", breaks_out ? "$a | $b" : "$b", after, NULL);
}

static void write_braces(control *c, const twin_ir_inst *inst)
{
    twin_lanes_emitter *l = c->l;
    bool full = l->full;
    if (inst->op == TWIN_IR_IF) {
        twin_write(l->w, "if (%s) {", twin_lanes_name(l, inst->args[0], 0));
    } else if (inst->op == TWIN_IR_LOOP) {
        twin_write_loop(l->w);
        l->full = full && !l->uniformity.diverges[inst->id] && !l->uniformity.breaks_out[inst->id];
    } else {
        twin_write(l->w, "{");
    }
    write_block(c, &inst->body);
    if (inst->otherwise.first) {
        l->full = full;
        twin_write(l->w, "} else {");
        write_block(c, &inst->otherwise);
    }
    twin_write(l->w, "}");
}

/* Unless a BREAK inside goes further out, the mask after the construct is the mask before it. */
static void write_divergent_target(control *c, const twin_ir_inst *inst)
{
    twin_lanes_emitter *l = c->l;
    bool breaks_out = l->uniformity.breaks_out[inst->id];
    exit_label *outer = c->idle;
    exit_label idle = {.name = new_label(c, "end"),
                       .block = inst->op == TWIN_IR_BLOCK ? &inst->body : NULL};
    const char *after = declare_mask(c, "after", inst);
    assign_masks(c, after, breaks_out ? "TW_NONE" : "$a", NULL, NULL);
    c->targets[inst->id] = breaks_out ? after : NULL;
    c->idle = &idle;
    write_braces(c, inst);
    write_label(c, &idle);
    c->idle = outer;
    l->full = false;
    assign_masks(c, "on", breaks_out ? "$a | $b" : "$b", after, NULL);
}

static void write_construct(control *c, const twin_ir_inst *inst, bool ends_anyway)
{
    twin_lanes_emitter *l = c->l;
    bool full = l->full;
    bool diverges = l->uniformity.diverges[inst->id];
    const twin_ir_inst *outer = l->loop;
    l->loop = inst->op == TWIN_IR_LOOP ? inst : outer;
    c->targets[inst->id] = NULL;
    if (diverges && inst->op == TWIN_IR_LOOP) {
        twin_write_remark(l->w, inst,
                          "work-items can leave this loop at different times, so a vector runs it "
                          "for as long as its slowest does");
    }
    if (!diverges) {
        write_braces(c, inst);
        if (c->targets[inst->id]) {
            twin_write(l->w, "%s:;", c->targets[inst->id]);
        }
    } else if (inst->op == TWIN_IR_IF) {
        write_divergent_if(c, inst);
    } else {
        write_divergent_target(c, inst);
    }
    l->loop = outer;
    l->full = full && !l->uniformity.breaks_out[inst->id];
    if (diverges && l->uniformity.breaks_out[inst->id] && !ends_anyway) {
        skip_if_idle(c);
    }
}

static void write_break(control *c, const twin_ir_inst *inst, bool ends_anyway)
{
    twin_lanes_emitter *l = c->l;
    const char **target = &c->targets[inst->target->id];
    if (!l->uniformity.diverges[inst->target->id]) {
        *target = *target ? *target : new_label(c, "end");
        twin_write(l->w, "goto %s;", *target);
        return;
    }
    if (*target) {
        assign_masks(c, *target, "$a | $b", *target, NULL);
    }
    assign_masks(c, "on", "TW_NONE", NULL, NULL);
    if (!ends_anyway) {
        twin_write(l->w, "goto %s;", c->idle->name);
        c->idle->used = true;
    }
}

/* The SET of a phi changes only the lanes that are active on this path. */
static void write_set(control *c, const twin_ir_inst *set)
{
    twin_lanes_emitter *l = c->l;
    const twin_ir_var *var = set->var;
    twin_lane_shape shape = l->uniformity.var[var->id];
    uint32_t count = twin_lanes_count(l, shape);
    bool first = !c->vars[var->id];
    bool blends = !first && !l->full && !var->carried && l->uniformity.diverges[var->join->id];
    if (first) {
        c->vars[var->id] = declare(c, twin_lanes_type(var->type, shape), twin_var_name(l->w, var),
                                   count, l->live.var[var->id]);
    } else if (!var->carried && set->args[0]->op == TWIN_IR_UNSET) {
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        const char *name = twin_lanes_part(l, c->vars[var->id], i, count);
        const char *value = twin_lane_shape_is_vector(shape) ? twin_lanes_vector(l, set->args[0], i)
                                                             : twin_lanes_name(l, set->args[0], i);
        if (blends) {
            value = twin_string(l->w, "tw_select_%s(%s, %s, %s)", twin_vector_type(var->type),
                                twin_lanes_mask(l, i), value, name);
        }
        twin_write(l->w, "%s = %s;", name, value);
    }
}

static void write_get(control *c, const twin_ir_inst *get)
{
    uint32_t count = twin_lanes_count(c->l, twin_lanes_shape(c->l, get));
    for (uint32_t i = 0; i < count; i++) {
        twin_lanes_define(c->l, get, i, twin_lanes_part(c->l, c->vars[get->var->id], i, count));
    }
}

static void write_barrier(control *c, const twin_ir_inst *barrier)
{
    twin_lanes_emitter *l = c->l;
    if (!l->step.resumes) {
        return;
    }
    const char *waiting = NULL;
    if (!l->full) {
        uint32_t at = l->live.extent[barrier->id].start;
        waiting = declare(c, "vmask", twin_string(l->w, "waiting%u", barrier->id), l->parts,
                          (twin_span){at - 1, at});
        assign_masks(c, waiting, "$a", NULL, NULL);
    }
    twin_write_pause(l->w, &l->step, barrier);
    assign_masks(c, "on", waiting ? "$b" : "TW_ALL", waiting, NULL);
    twin_lanes_reload(l, barrier);
}

/* `item` is the warp's first work-item, so the ids of later rows are further on. */
static const char *scalar_code(twin_lanes_emitter *l, const twin_ir_inst *inst, uint32_t row)
{
    const char *args[3] = {0};
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        args[i] = twin_lanes_name(l, inst->args[i], row);
    }
    const char *code = twin_scalar_code(l->w, inst, args);
    if (row && (inst->op == TWIN_IR_GLOBAL_ID || inst->op == TWIN_IR_LOCAL_ID)) {
        return twin_string(l->w, "%s + %u", code, row);
    }
    if (row && inst->op == TWIN_IR_LOCAL_LINEAR_ID) {
        return twin_string(l->w, "%s + %u * item->group->size[0]", code, row);
    }
    return inst->op == TWIN_IR_LANE ? twin_string(l->w, "%uu", row * l->step.width) : code;
}

static void write_computation(twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    twin_lane_shape shape = twin_lanes_shape(l, inst);
    for (uint32_t i = 0; i < twin_lanes_count(l, shape); i++) {
        const char *code = NULL;
        if (!twin_lane_shape_is_vector(shape)) {
            code = scalar_code(l, inst, i);
        } else if (twin_ir_op_is(inst->op, TWIN_OP_PURE)) {
            code = twin_lanes_operation(l, inst, i);
        }
        if (!code) {
            twin_lanes_serial(l, inst);
            return;
        }
        if (inst->type == TWIN_IR_VOID) {
            twin_write(l->w, "%s;", code);
        } else {
            twin_lanes_define(l, inst, i, code);
        }
    }
}

static void write_assertion(twin_lanes_emitter *l, const twin_ir_inst *test)
{
    if (twin_lane_shape_is_uniform(twin_lanes_shape(l, test))) {
        twin_write(l->w, "tw_abandon_if(item, !%s && %s);", twin_lanes_name(l, test, 0),
                   l->full ? "1" : twin_lanes_any(l, 0, l->parts));
        return;
    }
    const char *failed = "";
    for (uint32_t part = 0; part < l->parts; part++) {
        failed = twin_string(l->w, "%s%s(%s & ~%s)", failed, part ? " | " : "",
                             twin_lanes_mask(l, part), twin_lanes_vector(l, test, part));
    }
    twin_write(l->w, "tw_abandon_if(item, tw_any(%s));", failed);
}

static void write_tally(twin_lanes_emitter *l, const twin_ir_inst *test)
{
    const char *count = "0";
    for (uint32_t part = 0; part < l->parts; part++) {
        count = twin_string(l->w, "%s + __builtin_popcount(tw_bits(%s & %s))", count,
                            twin_lanes_mask(l, part), twin_lanes_vector(l, test, part));
    }
    twin_write(l->w, "tw_tally(item, %s);", count);
}

static void write_instruction(control *c, const twin_ir_inst *inst, bool ends_anyway)
{
    twin_write_source(c->l->w, inst);
    switch (inst->op) {
    case TWIN_IR_IF:
    case TWIN_IR_BLOCK:
    case TWIN_IR_LOOP:
        write_construct(c, inst, ends_anyway);
        break;
    case TWIN_IR_BREAK:
        write_break(c, inst, ends_anyway);
        break;
    case TWIN_IR_SET:
        write_set(c, inst);
        break;
    case TWIN_IR_GET:
        write_get(c, inst);
        break;
    case TWIN_IR_BARRIER:
        write_barrier(c, inst);
        break;
    case TWIN_IR_LOAD:
    case TWIN_IR_STORE:
        twin_lanes_access(c->l, inst);
        return;
    case TWIN_IR_ASSERT:
        write_assertion(c->l, inst->args[0]);
        break;
    case TWIN_IR_TALLY:
        write_tally(c->l, inst->args[0]);
        break;
    case TWIN_IR_RESULT:
        break;
    default:
        write_computation(c->l, inst);
    }
    twin_lanes_keep(c->l, inst);
}

/* Counts the vector accesses from `inst` on that run under the same mask as `inst`. */
static uint32_t count_accesses(const twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    uint32_t count = 0;
    for (; inst && !l->uniformity.breaks_out[inst->id]; inst = inst->next) {
        if (twin_inst_is_access(inst)) {
            count += !twin_lane_shape_is_uniform(twin_lanes_shape(l, inst->args[0]));
        } else if (!l->uniformity.diverges[inst->id]) {
            count += count_accesses(l, inst->body.first) + count_accesses(l, inst->otherwise.first);
        }
    }
    return count;
}

/* Whether to write an unmasked copy of the block from `first` on. If so, its size is charged to the
 * budget for copies. */
static bool is_worth_unmasked_copy(control *c, const twin_ir_block *block,
                                   const twin_ir_inst *first)
{
    const twin_lanes_emitter *l = c->l;
    twin_span rest = {l->live.extent[first->id].start - 1, l->live.extent[block->last->id].end};
    uint32_t size = rest.end - rest.start;
    if (l->full || l->partial || l->w->quotes_source || twin_lanes_crosses_barrier(l, rest) ||
        c->copied + size * l->parts > MOST_COPIED ||
        count_accesses(l, first) * INSTRUCTIONS_PER_ACCESS < size) {
        return false;
    }
    c->copied += size * l->parts;
    return true;
}

static void write_from(control *c, const twin_ir_block *block, const twin_ir_inst *first);

static void write_twice(control *c, const twin_ir_block *block, const twin_ir_inst *first)
{
    twin_lanes_emitter *l = c->l;
    const char **vars = twin_arena_copy(l->w->arena, c->vars, l->func->var_count * sizeof *vars);
    twin_write(l->w, "if (%s) {", twin_lanes_all(l));
    l->full = true;
    write_from(c, block, first);
    twin_write(l->w, "} else {");
    c->vars = vars;
    l->full = false;
    l->partial = true;
    write_from(c, block, first);
    l->partial = false;
    twin_write(l->w, "}");
}

static void write_from(control *c, const twin_ir_block *block, const twin_ir_inst *first)
{
    bool narrowed = true; /* the mask may have changed just now */
    for (const twin_ir_inst *inst = first; inst; inst = inst->next) {
        if (narrowed && is_worth_unmasked_copy(c, block, inst)) {
            write_twice(c, block, inst);
            return;
        }
        if (inst->op != TWIN_IR_ADDR && inst->op != TWIN_IR_UNSET &&
            !(inst->flags & TWIN_IR_ADDRESSES)) {
            write_instruction(c, inst, !inst->next && block == c->idle->block);
        }
        narrowed = c->l->uniformity.breaks_out[inst->id];
    }
}

static void write_block(control *c, const twin_ir_block *block)
{
    write_from(c, block, block->first);
}

void twin_lanes_body(void *lanes)
{
    twin_lanes_emitter *l = lanes;
    twin_arena *arena = l->w->arena;
    control c = {.l = l,
                 .vars = TWIN_NEW_ARRAY(arena, const char *, l->func->var_count),
                 .targets = TWIN_NEW_ARRAY(arena, const char *, l->func->inst_count),
                 .idle = TWIN_NEW(arena, exit_label)};
    l->full = !l->warp.ragged;
    for (uint32_t part = 0; part < l->parts; part++) {
        const char *present = twin_string(
            l->w, "tw_test(vi32, lt, tw_ramp_vu32(item->id[0], 1, %u), <, tw_splat_vu32(%s))",
            part % l->warp.columns * l->warp.lanes,
            l->warp.flat ? "item->group->count" : "item->group->size[0]");
        twin_write(l->w, "vmask %s = %s;", part_of(&c, "on", part), l->full ? "TW_ALL" : present);
    }
    write_block(&c, &l->func->body);
}
