/* Turns a kernel's IR into twin_code. Built-ins are inlined, so that a finding in one names the
 * user's call. The checks see the IR as it was lowered. For bounds, small branches become selects,
 * which can be bounded on both sides. */
#include "emu/inspect/assembler.h"

#include "emu/passes/rewrite.h"

typedef struct jump {
    size_t op;
    const twin_ir_inst *target;
} jump;

/* Of one function. */
typedef struct function {
    twin_assembler *as;
    const twin_ir_func *func;
    twin_registers regs;
    uint32_t *site_of;               /* by id */
    uint32_t *address;               /* by id: where a jump to it goes */
    const twin_ir_inst **rejoins_at; /* by the id of an IF */
    uint32_t *fork_of;               /* by the id of such an end: 1 more than its number */
    uint32_t whole_fork;             /* with labels, the only one */
    jump *jumps;
    size_t jump_count;
    size_t first_private;
} function;

static const twin_routine *routine_of(twin_assembler *as, const twin_ir_func *original);
static void assemble_block(function *f, const twin_ir_block *block);

static size_t add(function *f, twin_op op)
{
    twin_code *code = f->as->code;
    if (code->op_count == TWIN_MOST_OPS || code->site_count > TWIN_MOST_SITES) {
        twin_arena_escape(f->as->arena,
                          twin_fail(TWIN_ERR_UNSUPPORTED,
                                    "the kernel is too large to check: the limits are %u "
                                    "operations, of which %u access memory",
                                    TWIN_MOST_OPS, TWIN_MOST_SITES));
    }
    TWIN_PUSH(f->as->arena, code->ops, code->op_count, op);
    return code->op_count - 1;
}

static void move(function *f, const twin_ir_inst *inst, uint32_t to, uint32_t from)
{
    if (to != from) {
        add(f, (twin_op){.code = TWIN_DO_MOVE, .d = to, .a = from, .b = from, .inst = inst});
    }
}

static twin_op with_operands(function *f, twin_opcode code, const twin_ir_inst *inst)
{
    twin_op op = {.code = (uint8_t)code, .inst = inst};
    uint32_t *operands[] = {&op.a, &op.b, &op.c};
    for (uint32_t i = 0; i < 3; i++) {
        *operands[i] = i < inst->arg_count ? twin_register_of(&f->regs, inst->args[i]) : op.a;
    }
    return op;
}

static uint8_t shift_for(twin_ir_type type)
{
    return (uint8_t)(type == TWIN_IR_BOOL ? 63 : 64 - 8 * twin_ir_type_size(type));
}

static bool is_free(const twin_ir_inst *inst)
{
    return twin_ir_type_is_float(inst->type) || twin_ir_op_is(inst->op, TWIN_OP_NOTE) ||
           (inst->arg_count && twin_ir_type_is_float(inst->args[0]->type));
}

static bool only_feeds_next(const function *f, const twin_ir_inst *inst, twin_ir_op op, uint32_t at)
{
    return inst->next && inst->next->op == op && inst->next->args[at] == inst &&
           f->regs.live.uses[inst->id] == 1;
}

/* Extending an index, scaling it and adding it to a pointer are one operation for the checks.
 * Gives the last instruction that it took, or NULL. */
static const twin_ir_inst *assemble_index(function *f, const twin_ir_inst *first)
{
    bool extends = (first->op == TWIN_IR_SEXT || first->op == TWIN_IR_ZEXT) &&
                   only_feeds_next(f, first, TWIN_IR_MUL, 0);
    const twin_ir_inst *scale = extends ? first->next : first;
    if (f->as->options.bounded || scale->op != TWIN_IR_MUL || scale->type != TWIN_IR_I64 ||
        scale->args[1]->op != TWIN_IR_CONST || (scale->flags & TWIN_IR_SIGNED) ||
        !only_feeds_next(f, scale, TWIN_IR_PTRADD, 1)) {
        return NULL;
    }
    twin_op op = {.code = TWIN_DO_INDEX,
                  .shift = first->op == TWIN_IR_SEXT ? shift_for(first->args[0]->type) : 0,
                  .a = twin_register_of(&f->regs, scale->next->args[0]),
                  .b = twin_register_of(&f->regs, first->args[0]),
                  .number = scale->args[1]->bits,
                  .inst = scale->next};
    op.d = twin_register_define(&f->regs, scale->next);
    add(f, op);
    return scale->next;
}

static void assemble_value(function *f, const twin_ir_inst *inst)
{
    twin_op op = with_operands(f, twin_opcode_of(inst), inst);
    op.shift = inst->arg_count ? shift_for(inst->args[0]->type) : 0;
    op.number = twin_ir_type_mask(inst->type);
    op.is_free = is_free(inst);
    op.d = twin_register_define(&f->regs, inst);
    add(f, op);
}

static void assemble_access(function *f, const twin_ir_inst *inst)
{
    bool atomic = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC);
    twin_op op = with_operands(f,
                               atomic                     ? TWIN_DO_ATOMIC
                               : inst->op == TWIN_IR_LOAD ? TWIN_DO_LOAD
                                                          : TWIN_DO_STORE,
                               inst);
    op.number = f->site_of[inst->id];
    op.shift = (uint8_t)twin_ir_type_size(inst->type ? inst->type : inst->args[1]->type);
    uint64_t align = atomic ? op.shift : inst->bits;
    op.align_mask = (uint8_t)(align ? align - 1 : 0);
    op.order = atomic ? twin_register_of(&f->regs, inst->args[inst->arg_count - 2]) : 0;
    if (f->as->options.lockstep && f->as->code->sites[op.number].is_volatile) {
        add(f, (twin_op){.code = TWIN_DO_YIELD, .inst = inst});
    }
    op.d = inst->type ? twin_register_define(&f->regs, inst) : 0;
    add(f, op);
}

static size_t view_of(const function *f, const twin_ir_object *object)
{
    size_t first = f->as->first_object_view;
    return object->space == TWIN_SPACE_PRIVATE
               ? first + f->as->module->object_count + f->first_private + object->id
               : first + object->id;
}

static uint32_t add_fork(function *f)
{
    twin_code *code = f->as->code;
    TWIN_PUSH(f->as->arena, code->forks, code->fork_count, (twin_fork){0});
    return (uint32_t)code->fork_count;
}

static uint32_t fork_for(function *f, const twin_ir_inst *branch)
{
    if (!f->as->options.bounded) {
        return 0;
    }
    uint32_t *paths =
        f->func->has_labels ? &f->whole_fork : &f->fork_of[f->rejoins_at[branch->id]->id];
    *paths = *paths ? *paths : add_fork(f);
    return *paths - 1;
}

static void jump_to(function *f, twin_op op, const twin_ir_inst *target)
{
    TWIN_PUSH(f->as->arena, f->jumps, f->jump_count, ((jump){add(f, op), target}));
}

static void assemble_if(function *f, const twin_ir_inst *inst, const twin_ir_inst *test,
                        bool inverted)
{
    twin_op op = {.a = twin_register_of(&f->regs, test), .number = fork_for(f, inst), .inst = inst};
    const twin_ir_inst *first = inst->body.first;
    if (first && first->op == TWIN_IR_BREAK && !first->next && !inst->otherwise.first) {
        op.code = inverted ? TWIN_DO_JUMP_UNLESS : TWIN_DO_JUMP_IF;
        jump_to(f, op, first->target);
        return;
    }
    op.code = inverted ? TWIN_DO_JUMP_IF : TWIN_DO_JUMP_UNLESS;
    size_t branch = add(f, op);
    assemble_block(f, &inst->body);
    if (inst->otherwise.first) {
        jump_to(f, (twin_op){.code = TWIN_DO_JUMP, .inst = inst}, inst);
    }
    f->as->code->ops[branch].c = (uint32_t)f->as->code->op_count;
    assemble_block(f, &inst->otherwise);
}

static void end_construct(function *f, const twin_ir_inst *inst)
{
    f->address[inst->id] = (uint32_t)f->as->code->op_count;
    if (f->fork_of[inst->id]) {
        twin_fork *paths = &f->as->code->forks[f->fork_of[inst->id] - 1];
        twin_fork_add_stores(paths, f->as, f->func, inst);
        twin_fork_add_changes(paths, &f->regs, inst);
        add(f, (twin_op){.code = TWIN_DO_REJOIN, .number = f->fork_of[inst->id] - 1, .inst = inst});
    }
}

static void assemble_loop(function *f, const twin_ir_inst *inst)
{
    uint32_t start = (uint32_t)f->as->code->op_count;
    assemble_block(f, &inst->body);
    if (f->as->options.lockstep) {
        add(f, (twin_op){.code = TWIN_DO_YIELD, .inst = inst});
    }
    add(f, (twin_op){.code = TWIN_DO_REPEAT, .c = start, .inst = inst});
}

static void assemble_call(function *f, const twin_ir_inst *inst)
{
    const twin_routine *callee = f->as->routines[inst->callee->id];
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        move(f, inst, callee->params[i], twin_register_of(&f->regs, inst->args[i]));
    }
    add(f,
        (twin_op){.code = TWIN_DO_CALL, .d = callee->way_back, .c = callee->start, .inst = inst});
}

/* Gives the last instruction that it took. */
static const twin_ir_inst *assemble(function *f, const twin_ir_inst *inst)
{
    twin_registers *regs = &f->regs;
    const twin_ir_inst *last = assemble_index(f, inst);
    if (last) {
        return last;
    }
    if (inst->op == TWIN_IR_NOT && only_feeds_next(f, inst, TWIN_IR_IF, 0)) {
        assemble_if(f, inst->next, inst->args[0], true);
        end_construct(f, inst->next);
        return inst->next;
    }
    switch (inst->op) {
    case TWIN_IR_GET:
        if (!twin_register_share(regs, inst)) {
            move(f, inst, twin_register_define(regs, inst), twin_register_of_var(regs, inst->var));
        }
        break;
    case TWIN_IR_SET:
        move(f, inst, twin_register_of_var(regs, inst->var), twin_register_of(regs, inst->args[0]));
        break;
    case TWIN_IR_ADDR:
    case TWIN_IR_SCRATCH:
        regs->of_value[inst->id] = twin_register_constant(
            f->as, twin_view_address(inst->op == TWIN_IR_ADDR ? view_of(f, inst->object)
                                                              : TWIN_VIEW_SCRATCH));
        break;
    case TWIN_IR_DECLARE:
        add(f,
            (twin_op){.code = TWIN_DO_DECLARE, .number = view_of(f, inst->object), .inst = inst});
        break;
    case TWIN_IR_IF:
        assemble_if(f, inst, inst->args[0], false);
        end_construct(f, inst);
        break;
    case TWIN_IR_BLOCK:
        assemble_block(f, &inst->body);
        end_construct(f, inst);
        break;
    case TWIN_IR_LOOP:
        assemble_loop(f, inst);
        end_construct(f, inst);
        break;
    case TWIN_IR_LABEL:
        f->address[inst->id] = (uint32_t)f->as->code->op_count;
        break;
    case TWIN_IR_BREAK:
    case TWIN_IR_GOTO:
        jump_to(f,
                (twin_op){.code = inst->op == TWIN_IR_GOTO ? TWIN_DO_REPEAT : TWIN_DO_JUMP,
                          .inst = inst},
                inst->target);
        break;
    case TWIN_IR_CALL:
        assemble_call(f, inst);
        break;
    case TWIN_IR_RESULT:
        move(f, inst, twin_register_define(regs, inst),
             f->as->routines[inst->args[0]->callee->id]->results[inst->bits]);
        break;
    case TWIN_IR_FENCE:
        add(f, with_operands(f, TWIN_DO_FENCE, inst));
        break;
    case TWIN_IR_BARRIER:
    case TWIN_IR_SUB_GROUP_BARRIER:
        f->as->code->pauses = true;
        add(f, with_operands(
                   f, inst->op == TWIN_IR_BARRIER ? TWIN_DO_BARRIER : TWIN_DO_SUB_GROUP_BARRIER,
                   inst));
        break;
    default:
        if (twin_inst_is_access(inst) || twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
            assemble_access(f, inst);
        } else {
            assemble_value(f, inst);
        }
    }
    return inst;
}

static void assemble_block(function *f, const twin_ir_block *block)
{
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        inst = assemble(f, inst);
    }
}

static void assemble_callee(twin_ir_inst *inst, void *as)
{
    if (inst->op == TWIN_IR_CALL) {
        routine_of(as, inst->callee);
    }
}

static void number_site(twin_ir_inst *inst, void *context)
{
    function *f = context;
    twin_code *code = f->as->code;
    bool atomic = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC);
    if (atomic || twin_inst_is_access(inst)) {
        twin_site site = {.inst = inst,
                          .writes = inst->op != TWIN_IR_LOAD && inst->op != TWIN_IR_ATOMIC_LOAD,
                          .is_atomic = atomic,
                          .is_volatile = (inst->flags & TWIN_IR_VOLATILE) &&
                                         inst->space != TWIN_SPACE_PRIVATE};
        f->site_of[inst->id] = (uint32_t)code->site_count;
        code->has_atomics |= atomic;
        TWIN_PUSH(f->as->arena, code->sites, code->site_count, site);
    }
}

static twin_ir_func *prepare(function *f, const twin_ir_func *original)
{
    twin_assembler *as = f->as;
    twin_code *code = as->code;
    twin_ir_func *func = twin_pass_inline(as->arena, original, as->traits, TWIN_INLINE_CHECKED);
    twin_ir_walk(&func->body, assemble_callee, as);
    size_t first_site = code->site_count;
    f->site_of = TWIN_NEW_ARRAY(as->arena, uint32_t, func->inst_count);
    twin_ir_walk(&func->body, number_site, f);
    bool has_atomics = false;
    for (size_t i = first_site; i < code->site_count; i++) {
        has_atomics |= code->sites[i].is_atomic;
    }
    if (has_atomics) {
        twin_swaps_find(as->arena,
                        twin_pass_inline(as->arena, original, as->traits, TWIN_INLINE_CHECKED),
                        code->sites, f->site_of);
    }
    twin_pass_reconverge(as->arena, func);
    f->first_private = code->private_count;
    for (size_t i = 0; i < func->object_count; i++) {
        TWIN_PUSH(as->arena, code->privates, code->private_count, func->objects[i]);
    }
    if (!as->options.bounded) {
        twin_pass_settle(as->arena, func, TWIN_SETTLE_ROUNDINGS);
    } else if (!func->has_labels) {
        twin_passes_to_selects(as->arena, func);
    }
    twin_pass_prune(as->arena, func, TWIN_PRUNE_KEEPING_LOADS);
    return func;
}

static void finish(function *f, twin_routine *routine)
{
    twin_assembler *as = f->as;
    const twin_ir_func *func = f->func;
    routine->params = TWIN_NEW_ARRAY(as->arena, uint32_t, func->param_count);
    routine->results = TWIN_NEW_ARRAY(as->arena, uint32_t, func->result_count);
    for (size_t i = 0; i < func->param_count; i++) {
        routine->params[i] = twin_register_of(&f->regs, func->params[i]);
    }
    for (size_t i = 0; i < func->result_count; i++) {
        routine->results[i] = twin_register_of_var(&f->regs, func->results[i]);
    }
    twin_fork_add_stores(&routine->stores, as, func, NULL);
    if (f->whole_fork) {
        twin_fork *paths = &as->code->forks[f->whole_fork - 1];
        *paths = routine->stores;
        paths->changed = routine->results;
        paths->changed_count = func->result_count;
        add(f, (twin_op){.code = TWIN_DO_REJOIN, .number = f->whole_fork - 1});
    }
    add(f, (twin_op){.code = TWIN_DO_RETURN, .a = routine->way_back});
    for (size_t i = 0; i < f->jump_count; i++) {
        as->code->ops[f->jumps[i].op].c = f->address[f->jumps[i].target->id];
    }
}

static const twin_routine *routine_of(twin_assembler *as, const twin_ir_func *original)
{
    if (as->routines[original->id]) {
        return as->routines[original->id];
    }
    function f = {.as = as};
    f.func = prepare(&f, original);
    f.address = TWIN_NEW_ARRAY(as->arena, uint32_t, f.func->inst_count);
    f.fork_of = TWIN_NEW_ARRAY(as->arena, uint32_t, f.func->inst_count);
    f.rejoins_at = as->options.bounded ? twin_forks_find(as->arena, f.func) : NULL;
    twin_registers_start(&f.regs, as, f.func);
    twin_routine *routine = TWIN_NEW(as->arena, twin_routine);
    routine->start = (uint32_t)as->code->op_count;
    routine->way_back = twin_register_fixed(as);
    assemble_block(&f, &f.func->body);
    finish(&f, routine);
    return as->routines[original->id] = routine;
}

void twin_code_make(twin_code *out, twin_arena *arena, const twin_ir_module *module, size_t kernel,
                    twin_code_options options)
{
    const twin_ir_func *entry = module->kernels[kernel].entry;
    /* Register 0 is never written: it stands for an operand or result that is not there. */
    *out = (twin_code){.register_count = 1};
    twin_assembler as = {.arena = arena,
                         .code = out,
                         .options = options,
                         .module = module,
                         .traits = twin_traits_find(arena, module),
                         .first_object_view = TWIN_VIEW_FIRST_ARGUMENT + entry->param_count,
                         .routines = TWIN_NEW_ARRAY(arena, twin_routine *, module->func_count)};
    const twin_routine *routine = routine_of(&as, entry);
    out->ops[out->op_count - 1].code = TWIN_DO_END;
    out->entry = routine->start;
    out->arguments = routine->params;
    for (size_t i = 0; as.traits[entry->id].spins && i < out->site_count; i++) {
        const twin_site *site = &out->sites[i];
        bool polls = site->is_atomic ? site->result_used : site->is_volatile && !site->writes;
        out->waits |= polls && !site->feeds_swap && site->swap == TWIN_SWAP_OTHER;
    }
}
