/* What lanes does for one work-item at a time, in their order: atomics, calls, and the operations
 * that vectors lack. Operands and results pass through arrays. */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

static void declare_array(twin_lanes_emitter *l, twin_ir_type type, const char *name,
                          const char *parts)
{
    const char *vector = type == TWIN_IR_BOOL ? "vu32" : twin_vector_type(type);
    twin_write(l->w, "TW_ARRAY(%s, %s, %u) %s = {{%s}};", vector,
               type == TWIN_IR_PTR ? "ptr" : vector + 1, l->parts, name, parts);
}

/* The C for the running lane's value. */
static const char *lane_of(twin_lanes_emitter *l, const twin_ir_inst *value, const char *name)
{
    twin_c_writer *w = l->w;
    if (value->flags & TWIN_IR_ADDRESSES) {
        const char *root = lane_of(l, value->args[0], "roots");
        return twin_lanes_address(l, value, root, lane_of(l, value->args[1], "offsets"));
    }
    if (twin_lane_shape_is_uniform(twin_lanes_shape(l, value))) {
        return twin_lanes_name(l, value, 0);
    }
    const char *parts = "";
    for (uint32_t part = 0; part < l->parts; part++) {
        parts = twin_string(w, value->type == TWIN_IR_BOOL ? "%s%stw_mask_ints(%s)" : "%s%s%s",
                            parts, part ? ", " : "", twin_lanes_vector(l, value, part));
    }
    declare_array(l, value->type, name, parts);
    return twin_string(w, "(%s)%s.at[lane]", twin_ir_type_name(value->type), name);
}

static void open_loop(twin_lanes_emitter *l)
{
    if (l->full) {
        twin_write(l->w, "for (u32 lane = 0; lane < %u; lane++) {", twin_warp_items(&l->warp));
        return;
    }
    const char *bits = twin_string(l->w, "tw_bits(%s)", twin_lanes_mask(l, 0));
    for (uint32_t part = 1; part < l->parts; part++) {
        bits = twin_string(l->w, "%s | (u64)tw_bits(%s) << %u", bits, twin_lanes_mask(l, part),
                           part * l->warp.lanes);
    }
    twin_write(l->w, "TW_FOR_BITS(lane, %s) {", bits);
}

static const char *result_array(twin_lanes_emitter *l, const twin_ir_inst *result)
{
    return twin_string(l->w, "each%u", result->id);
}

/* The instruction itself, or the RESULTs of a call; then NULL. */
static const twin_ir_inst *next_result(const twin_ir_inst *inst, const twin_ir_inst *previous)
{
    if (inst->op != TWIN_IR_CALL) {
        return !previous && inst->type != TWIN_IR_VOID ? inst : NULL;
    }
    const twin_ir_inst *next = (previous ? previous : inst)->next;
    return next && next->op == TWIN_IR_RESULT ? next : NULL;
}

static void write_call(twin_lanes_emitter *l, const twin_ir_inst *call, const char *const *args)
{
    twin_c_writer *w = l->w;
    const twin_ir_func *callee = call->callee;
    const char **results = TWIN_NEW_ARRAY(w->arena, const char *, callee->result_count);
    twin_write(w, "const tw_item own = tw_lane_item(item, lane, %u, %u), *item = &own;",
               l->step.width, l->step.rows);
    for (size_t i = 0; i < callee->result_count; i++) {
        results[i] = twin_string(w, "result%zu", i);
        twin_write(w, "%s %s;", twin_ir_type_name(callee->results[i]->type), results[i]);
    }
    twin_write(w, "%s", twin_call_code(w, call, args, results));
    for (const twin_ir_inst *r = next_result(call, NULL); r; r = next_result(call, r)) {
        twin_write(w, "%s.at[lane] = %s;", result_array(l, r), results[r->bits]);
    }
}

static void write_lane(twin_lanes_emitter *l, const twin_ir_inst *inst, const char *const *args)
{
    twin_c_writer *w = l->w;
    open_loop(l);
    if (inst->op == TWIN_IR_CALL) {
        write_call(l, inst, args);
    } else if (next_result(inst, NULL)) {
        twin_write(w, "%s.at[lane] = %s;", result_array(l, inst), twin_scalar_code(w, inst, args));
    } else {
        twin_write(w, "%s;", twin_scalar_code(w, inst, args));
    }
    twin_write(w, "}");
}

static bool updates_one_place(const twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    return twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) && inst->op != TWIN_IR_ATOMIC_LOAD &&
           inst->op != TWIN_IR_ATOMIC_STORE &&
           twin_lane_shape_is_uniform(twin_lanes_shape(l, inst->args[0]));
}

/* Combines the warp's atomics on one address: the lanes update a copy in order, and memory is
 * changed once. */
static void write_combined(twin_lanes_emitter *l, const twin_ir_inst *atomic, const char **args)
{
    twin_c_writer *w = l->w;
    const char *type = twin_ir_type_name(atomic->type);
    twin_ir_inst on_copy = *atomic;
    on_copy.space = TWIN_SPACE_PRIVATE;
    twin_write(w, "%s *const place = (%s *)%s;", type, type, args[0]);
    args[0] = "(ptr)&copy";
    if (atomic->space == TWIN_SPACE_LOCAL) {
        twin_write(w, "%s copy = tw_at(%s, place);", type, type);
        if (l->full) {
            /* Unrolled, the chain of updates can overlap with the next one in the processor. */
            twin_write(w, "TW_UNROLLED");
        }
        write_lane(l, &on_copy, args);
        twin_write(w, "tw_at(%s, place) = copy;", type);
    } else if (atomic->op == TWIN_IR_ATOMIC_ADD) {
        twin_write(w, "%s copy = 0;", type);
        write_lane(l, &on_copy, args);
        twin_write(w, "copy = __atomic_fetch_add(place, copy, __ATOMIC_SEQ_CST);");
        if (l->live.uses[atomic->id]) {
            open_loop(l);
            twin_write(w, "%s.at[lane] += copy;", result_array(l, atomic));
            twin_write(w, "}");
        }
    } else {
        twin_write(w, "%s seen = *(volatile %s *)place, copy;", type, type);
        twin_write(w, "do {");
        twin_write(w, "copy = seen;");
        write_lane(l, &on_copy, args);
        twin_write(w, "} while (!tw_replace(place, &seen, &copy));");
    }
}

static const char *reason_for(twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    if (inst->op == TWIN_IR_CALL) {
        return inst->callee->builtin
                   ? "a built-in function runs lane by lane where it takes its general path"
                   : twin_string(l->w,
                                 "`%s` is called lane by lane: it has a goto or a case label that "
                                 "is not structured",
                                 inst->callee->name);
    }
    if (twin_inst_is_access(inst)) {
        return "an access is made lane by lane: its pointer may be into a different object for "
               "each work-item";
    }
    if (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
        return "an atomic runs lane by lane: work-items may each have their own address";
    }
    return twin_string(l->w, "`%s` runs lane by lane: vectors lack it for this type",
                       twin_ir_op_name(inst->op));
}

static void write_loop(twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    twin_c_writer *w = l->w;
    const char **args = TWIN_NEW_ARRAY(w->arena, const char *, inst->arg_count);
    /* An atomic's order and scope are for the checks alone. */
    uint32_t count = inst->arg_count - (twin_ir_op_is(inst->op, TWIN_OP_ATOMIC) ? 2 : 0);
    twin_write(w, "{");
    for (uint32_t i = 0; i < count; i++) {
        args[i] = lane_of(l, inst->args[i], twin_string(w, "operand%u", i));
    }
    if (updates_one_place(l, inst)) {
        write_combined(l, inst, args);
    } else {
        twin_write_remark(w, inst, reason_for(l, inst));
        write_lane(l, inst, args);
    }
    twin_write(w, "}");
}

void twin_lanes_serial(twin_lanes_emitter *l, const twin_ir_inst *inst)
{
    for (const twin_ir_inst *r = next_result(inst, NULL); r; r = next_result(inst, r)) {
        declare_array(l, r->type, result_array(l, r), "0");
    }
    write_loop(l, inst);
    for (const twin_ir_inst *r = next_result(inst, NULL); r; r = next_result(inst, r)) {
        for (uint32_t part = 0; part < l->parts; part++) {
            twin_lanes_define(
                l, r, part,
                twin_string(l->w, r->type == TWIN_IR_BOOL ? "tw_mask(-%s.part[%u])" : "%s.part[%u]",
                            result_array(l, r), part));
        }
    }
}
