/* Turns a kernel's IR into twin_bytecode. Built-ins are inlined, so that a finding in one names the
 * user's call. The checks keep every branch and access that was lowered. For bounds, small branches
 * become selects, which can be bounded on both sides. */
#include "emu/vm/assembler.h"

#include "emu/analysis/guards.h"
#include "emu/analysis/reach.h"
#include "emu/passes/rewrite.h"
#include "emu/vm/compute.h"

typedef struct jump {
    size_t op;
    const twin_ir_inst *target;
} jump;

/* Of one function. */
typedef struct function {
    twin_assembler *as;
    const twin_ir_func *func;
    twin_registers regs;
    uint32_t *site_of;                    /* by id */
    uint32_t *address;                    /* by id: where a jump to it goes */
    const twin_ir_inst **post_dominators; /* by the id of an IF */
    uint32_t *fork_of;                    /* by the id of such an end: 1 more than its number */
    uint32_t whole_fork;                  /* with labels, the only one */
    jump *jumps;
    size_t jump_count;
    size_t first_private;
    uint32_t loops; /* around the instruction at hand */
    uint8_t depth;  /* as in twin_op */
} function;

static const twin_assembled_function *routine_of(twin_assembler *as, const twin_ir_func *original);
static void assemble_block(function *f, const twin_ir_block *block);

static size_t add(function *f, twin_op op)
{
    twin_bytecode *code = f->as->code;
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
        add(f, (twin_op){.code = TWIN_BC_MOVE, .d = to, .a = from, .b = from, .inst = inst});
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

static bool only_feeds_next(const function *f, const twin_ir_inst *inst, twin_ir_op op, uint32_t at)
{
    return inst->next && inst->next->op == op && inst->next->args[at] == inst &&
           f->regs.live.uses[inst->id] == 1;
}

/* Whether it compares or subtracts pointers that may be of two arguments, but of one buffer. */
static bool relates_shared(const function *f, const twin_ir_inst *inst)
{
    return f->as->options.has_shared && inst->arg_count == 2 &&
           inst->args[0]->type == TWIN_IR_PTR && inst->args[1]->type == TWIN_IR_PTR &&
           (inst->type == TWIN_IR_BOOL || inst->op == TWIN_IR_PTRDIFF);
}

static uint32_t canonical(function *f, const twin_ir_inst *inst, uint32_t pointer)
{
    uint32_t result = twin_register_fixed(f->as);
    add(f, (twin_op){.code = TWIN_BC_QUERY,
                     .d = result,
                     .a = pointer,
                     .b = pointer,
                     .c = pointer,
                     .number = UINT64_MAX,
                     .inst = inst});
    return result;
}

static void assemble_value(function *f, const twin_ir_inst *inst)
{
    twin_op op = with_operands(f, twin_opcode_of(inst), inst);
    op.shift = inst->arg_count ? twin_type_shift(inst->args[0]->type) : 0;
    op.number = twin_ir_type_mask(inst->type);
    if (op.code == TWIN_BC_MATH32 || op.code == TWIN_BC_MATH64) {
        op.function = twin_maths_find(inst->text);
    }
    if (f->as->options.unchecked && inst->op == TWIN_IR_IMAGE_DATA) {
        op.code = TWIN_BC_QUERY;
    }
    if (relates_shared(f, inst)) {
        op.a = op.c = canonical(f, inst, op.a);
        op.b = canonical(f, inst, op.b);
    }
    op.d = twin_register_define(&f->regs, inst);
    add(f, op);
}

static twin_opcode access_opcode(const function *f, const twin_ir_inst *inst)
{
    if (!twin_inst_is_access(inst)) {
        return TWIN_BC_ATOMIC;
    }
    bool is_word = !f->as->options.bounded && twin_access_size(inst) == 4;
    if (inst->op == TWIN_IR_STORE) {
        return is_word ? TWIN_BC_STORE32 : TWIN_BC_STORE;
    }
    if (!f->as->options.bounded && f->as->code->sites[f->site_of[inst->id]].feeds_swap) {
        return TWIN_BC_LOAD_FOR_SWAP;
    }
    return is_word ? TWIN_BC_LOAD32 : TWIN_BC_LOAD;
}

static bool is_sanitized(const twin_assembler *as)
{
    return !as->options.bounded && !as->options.unchecked;
}

/* Whether the kernel's hazards may make the access break a rule for objects. */
static bool needs_check(const twin_assembler *as, const twin_ir_inst *access)
{
    const twin_ir_hazards *hazards = &as->code->hazards;
    const twin_ir_lvalue *lvalue = access->lvalue;
    unsigned spaces = access->space == TWIN_SPACE_GENERIC ? ~0U : 1U << access->space;
    bool is_named = lvalue && lvalue->is_named;
    unsigned of_pointers =
        hazards->puns | hazards->casts | hazards->keeps | (as->options.has_aliases ? ~0U : 0);
    return is_named ? (hazards->puns & spaces) && lvalue->alias_class == TWIN_ALIASES_ALL
                    : (of_pointers & spaces) != 0;
}

static void note_scope(function *f, const twin_ir_inst *atomic)
{
    const twin_ir_inst *scope = atomic->args[atomic->arg_count - 1];
    bool has_all = twin_scope_has_device(scope->bits) ||
                   (scope->bits == TWIN_SCOPE_WORK_GROUP && atomic->space == TWIN_SPACE_LOCAL);
    f->as->code->sites[f->site_of[atomic->id]].scope = twin_register_of(&f->regs, scope);
    f->as->code->has_narrow_scopes |= scope->op != TWIN_IR_CONST || !has_all;
}

/* Unless `index` is NULL, it is the INDEX that gives the address, and becomes part of the access.
 */
static void assemble_access(function *f, const twin_ir_inst *inst, const twin_op *index)
{
    bool atomic = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC);
    twin_op op = with_operands(f, access_opcode(f, inst), inst);
    if (index) {
        op.a = index->a;
        op.c = index->c;
        op.scale = index->scale;
        op.index_shift = index->index_shift;
    }
    op.number = f->site_of[inst->id];
    f->as->code->sites[op.number].repeats = f->loops > 0 || f->func->has_labels;
    op.shift = (uint8_t)twin_ir_type_size(inst->type ? inst->type : inst->args[1]->type);
    uint64_t align = atomic ? op.shift : inst->bits;
    op.align_mask = (uint8_t)(align ? align - 1 : 0);
    op.order = atomic ? twin_register_of(&f->regs, inst->args[inst->arg_count - 2]) : 0;
    if (atomic) {
        note_scope(f, inst);
    }
    if ((f->as->options.lockstep && f->as->code->sites[op.number].is_volatile) ||
        (f->as->yields_always && inst->space != TWIN_SPACE_PRIVATE)) {
        add(f, (twin_op){.code = TWIN_BC_YIELD, .inst = inst});
    }
    if (needs_check(f->as, inst)) {
        twin_op check = op;
        check.code = TWIN_BC_CHECK;
        add(f, check);
    }
    op.d = inst->type ? twin_register_define(&f->regs, inst) : 0;
    add(f, op);
}

/* Extending an index, scaling it, adding it to a pointer and the access are one operation for the
 * checks, as far as they follow each other. Gives the last instruction that it took, or NULL. */
static const twin_ir_inst *assemble_index(function *f, const twin_ir_inst *first)
{
    bool extends = (first->op == TWIN_IR_SEXT || first->op == TWIN_IR_ZEXT) &&
                   only_feeds_next(f, first, TWIN_IR_MUL, 0);
    const twin_ir_inst *product = extends ? first->next : first;
    bool scales = product->op == TWIN_IR_MUL && !(product->flags & TWIN_IR_SIGNED) &&
                  product->args[1]->op == TWIN_IR_CONST &&
                  product->args[1]->bits - 1 < UINT32_MAX &&
                  only_feeds_next(f, product, TWIN_IR_PTRADD, 1);
    const twin_ir_inst *sum = scales ? product->next : first;
    if (f->as->options.bounded || sum->op != TWIN_IR_PTRADD ||
        (scales && product->type != TWIN_IR_I64)) {
        return NULL;
    }
    const twin_ir_inst *index = scales ? first->args[0] : sum->args[1];
    twin_op op = {.code = TWIN_BC_INDEX,
                  .index_shift = first->op == TWIN_IR_ZEXT ? 0 : twin_type_shift(index->type),
                  .a = twin_register_of(&f->regs, sum->args[0]),
                  .c = twin_register_of(&f->regs, index),
                  .scale = scales ? (uint32_t)product->args[1]->bits : 1,
                  .inst = sum};
    if (only_feeds_next(f, sum, TWIN_IR_LOAD, 0) || only_feeds_next(f, sum, TWIN_IR_STORE, 0)) {
        assemble_access(f, sum->next, &op);
        return sum->next;
    }
    op.d = twin_register_define(&f->regs, sum);
    add(f, op);
    return sum;
}

static size_t region_of(const function *f, const twin_ir_object *object)
{
    size_t first = f->as->first_object_region;
    return object->space == TWIN_SPACE_PRIVATE
               ? first + f->as->module->object_count + f->first_private + object->id
               : first + object->id;
}

/* Of an object or, for NULL, of the scratch memory. */
static uint32_t address_register(function *f, const twin_ir_object *object)
{
    twin_assembler *as = f->as;
    if (!as->options.unchecked) {
        return twin_register_constant(
            as, twin_region_address(object ? region_of(f, object) : TWIN_REGION_SCRATCH));
    }
    twin_address_register address = {twin_register_fixed(as), object};
    TWIN_PUSH(as->arena, as->code->addresses, as->code->address_count, address);
    return address.reg;
}

static uint32_t add_fork(function *f)
{
    twin_bytecode *code = f->as->code;
    TWIN_PUSH(f->as->arena, code->forks, code->fork_count, (twin_fork){0});
    return (uint32_t)code->fork_count;
}

static uint32_t fork_for(function *f, const twin_ir_inst *branch)
{
    if (!f->as->options.bounded) {
        return 0;
    }
    uint32_t *paths =
        f->func->has_labels ? &f->whole_fork : &f->fork_of[f->post_dominators[branch->id]->id];
    *paths = *paths ? *paths : add_fork(f);
    return *paths - 1;
}

static void jump_to(function *f, twin_op op, const twin_ir_inst *target)
{
    TWIN_PUSH(f->as->arena, f->jumps, f->jump_count, ((jump){add(f, op), target}));
}

/* `op` jumps where the condition holds. */
static void assemble_if(function *f, const twin_ir_inst *inst, twin_op op)
{
    op.number = fork_for(f, inst);
    op.inst = inst;
    const twin_ir_inst *first = inst->body.first;
    if (first && first->op == TWIN_IR_BREAK && !first->next && !inst->otherwise.first) {
        jump_to(f, op, first->target);
        return;
    }
    op.sense = !op.sense;
    size_t branch = add(f, op);
    assemble_block(f, &inst->body);
    if (inst->otherwise.first) {
        jump_to(f, (twin_op){.code = TWIN_BC_JUMP, .inst = inst}, inst);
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
        add(f, (twin_op){.code = TWIN_BC_JOIN, .number = f->fork_of[inst->id] - 1, .inst = inst});
    }
}

static twin_op branch_on(function *f, const twin_ir_inst *test)
{
    return (twin_op){.code = TWIN_BC_BRANCH, .a = twin_register_of(&f->regs, test), .sense = true};
}

/* The branch that makes a comparison itself. False if there is none. */
static bool branch_comparing(function *f, const twin_ir_inst *test, twin_op *out)
{
    static const struct {
        twin_opcode compare, branch;
        bool swaps, sense;
    } forms[] = {{TWIN_BC_EQ, TWIN_BC_BRANCH_EQ, false, true},
                 {TWIN_BC_NE, TWIN_BC_BRANCH_EQ, false, false},
                 {TWIN_BC_SLT, TWIN_BC_BRANCH_SLT, false, true},
                 {TWIN_BC_SLE, TWIN_BC_BRANCH_SLT, true, false},
                 {TWIN_BC_ULT, TWIN_BC_BRANCH_ULT, false, true},
                 {TWIN_BC_ULE, TWIN_BC_BRANCH_ULT, true, false},
                 {TWIN_BC_FLT32, TWIN_BC_BRANCH_FLT32, false, true}};
    bool fuses = !f->as->options.bounded && !relates_shared(f, test);
    for (size_t i = 0; fuses && i < TWIN_COUNT(forms); i++) {
        if (forms[i].compare == twin_opcode_of(test)) {
            *out = (twin_op){.code = (uint8_t)forms[i].branch,
                             .shift = twin_type_shift(test->args[0]->type),
                             .sense = forms[i].sense,
                             .a = twin_register_of(&f->regs, test->args[forms[i].swaps]),
                             .b = twin_register_of(&f->regs, test->args[!forms[i].swaps])};
            return true;
        }
    }
    return false;
}

/* A comparison, a NOT and an IF are one operation, as far as they follow each other. Gives the IF,
 * or NULL if `first` starts no such run. */
static const twin_ir_inst *assemble_branch(function *f, const twin_ir_inst *first)
{
    bool negates = first->next && only_feeds_next(f, first, TWIN_IR_NOT, 0);
    const twin_ir_inst *last = negates ? first->next : first;
    const twin_ir_inst *branch = first->op == TWIN_IR_IF                   ? first
                                 : only_feeds_next(f, last, TWIN_IR_IF, 0) ? last->next
                                                                           : NULL;
    twin_op op;
    if (branch && (first == branch || first->op == TWIN_IR_NOT)) {
        op = branch_on(f, first->args[0]);
        op.sense = first == branch;
    } else if (!branch || !branch_comparing(f, first, &op)) {
        return NULL;
    }
    op.sense ^= negates;
    assemble_if(f, branch, op);
    end_construct(f, branch);
    return branch;
}

static void assemble_loop(function *f, const twin_ir_inst *inst)
{
    const twin_liveness *live = &f->regs.live;
    bool counted = f->depth < TWIN_MOST_COUNTED_LOOPS && !f->func->has_labels &&
                   twin_span_has_barrier(live, live->extent[inst->id]);
    if (counted) {
        add(f, (twin_op){.code = TWIN_BC_ENTER, .depth = ++f->depth, .inst = inst});
    }
    uint32_t start = (uint32_t)f->as->code->op_count;
    f->loops++;
    assemble_block(f, &inst->body);
    f->loops--;
    if (f->as->options.lockstep) {
        add(f, (twin_op){.code = TWIN_BC_YIELD, .inst = inst});
    }
    add(f,
        (twin_op){
            .code = TWIN_BC_REPEAT, .depth = counted ? f->depth-- : 0, .c = start, .inst = inst});
}

static void assemble_barrier(function *f, const twin_ir_inst *inst)
{
    twin_op op = with_operands(
        f, inst->op == TWIN_IR_BARRIER ? TWIN_BC_BARRIER : TWIN_BC_SUB_GROUP_BARRIER, inst);
    op.depth = f->depth;
    f->as->code->pauses = true;
    add(f, op);
}

static void assemble_check(function *f, const twin_ir_inst *inst)
{
    twin_op op = with_operands(f, TWIN_BC_CHECK, inst);
    op.shift = twin_type_shift(inst->args[0]->type);
    op.index_shift = twin_type_shift(inst->args[1]->type);
    add(f, op);
}

static void assemble_meeting(function *f, const twin_ir_inst *inst)
{
    twin_op given = with_operands(f, TWIN_BC_MOVE, inst);
    uint32_t result = inst->type ? twin_register_define(&f->regs, inst) : 0;
    if (f->as->options.bounded) {
        move(f, inst, result, result ? given.a : 0);
        return;
    }
    bool of_group = inst->op != TWIN_IR_SAME_IN_SUB_GROUP;
    f->as->code->pauses = f->as->code->meets = true;
    f->as->code->copies |= inst->op == TWIN_IR_ASYNC_FROM || inst->op == TWIN_IR_ASYNC_WAIT;
    add(f, (twin_op){.code = of_group ? TWIN_BC_BARRIER : TWIN_BC_SUB_GROUP_BARRIER,
                     .depth = of_group ? f->depth : 0,
                     .d = result,
                     .b = given.a,
                     .c = given.b,
                     .order = given.c,
                     .scale = inst->arg_count > 3 ? (uint32_t)inst->args[3]->bits : 0,
                     .inst = inst});
}

static void assemble_fence(function *f, const twin_ir_inst *inst)
{
    f->as->code->fence_flags |=
        inst->args[0]->op == TWIN_IR_CONST ? inst->args[0]->bits : UINT64_MAX;
    if (f->as->yields_always) {
        add(f, (twin_op){.code = TWIN_BC_YIELD, .inst = inst});
    }
    add(f, with_operands(f, TWIN_BC_FENCE, inst));
}

static void assemble_call(function *f, const twin_ir_inst *inst)
{
    const twin_assembled_function *callee = f->as->routines[inst->callee->id];
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        move(f, inst, callee->params[i], twin_register_of(&f->regs, inst->args[i]));
    }
    add(f, (twin_op){.code = TWIN_BC_CALL,
                     .d = callee->return_address,
                     .c = callee->start,
                     .scale = callee->length,
                     .inst = inst});
}

/* Gives the last instruction that it took. */
static const twin_ir_inst *assemble(function *f, const twin_ir_inst *inst)
{
    twin_registers *regs = &f->regs;
    const twin_ir_inst *last = assemble_index(f, inst);
    last = last ? last : assemble_branch(f, inst);
    if (last) {
        return last;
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
        regs->of_value[inst->id] =
            address_register(f, inst->op == TWIN_IR_ADDR ? inst->object : NULL);
        break;
    case TWIN_IR_DECLARE:
        add(f,
            (twin_op){.code = TWIN_BC_DECLARE, .number = region_of(f, inst->object), .inst = inst});
        break;
    case TWIN_IR_CHECK:
        assemble_check(f, inst);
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
                (twin_op){.code = inst->op == TWIN_IR_GOTO ? TWIN_BC_REPEAT : TWIN_BC_JUMP,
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
        assemble_fence(f, inst);
        break;
    case TWIN_IR_SAME_IN_GROUP ... TWIN_IR_ASYNC_WAIT:
        assemble_meeting(f, inst);
        break;
    case TWIN_IR_BARRIER:
    case TWIN_IR_SUB_GROUP_BARRIER:
        assemble_barrier(f, inst);
        break;
    default:
        if (twin_inst_is_access(inst) || twin_ir_op_is(inst->op, TWIN_OP_ATOMIC)) {
            assemble_access(f, inst, NULL);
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
    twin_bytecode *code = f->as->code;
    bool atomic = twin_ir_op_is(inst->op, TWIN_OP_ATOMIC);
    if (atomic || twin_inst_is_access(inst)) {
        twin_access_site site = {
            .inst = inst,
            .id = inst->id,
            .writes = inst->op != TWIN_IR_LOAD && inst->op != TWIN_IR_ATOMIC_LOAD,
            .is_atomic = atomic,
            .is_volatile = (inst->flags & TWIN_IR_VOLATILE) && inst->space != TWIN_SPACE_PRIVATE};
        f->site_of[inst->id] = (uint32_t)code->site_count;
        code->has_atomics |= atomic;
        TWIN_PUSH(f->as->arena, code->sites, code->site_count, site);
    }
}

static twin_ir_func *prepare(function *f, const twin_ir_func *original)
{
    twin_assembler *as = f->as;
    twin_bytecode *code = as->code;
    twin_inlining inlining = is_sanitized(as) ? TWIN_INLINE_SANITIZED : TWIN_INLINE_CHECKED;
    twin_ir_func *func = twin_pass_inline(as->arena, original, as->traits, inlining);
    twin_ir_walk(&func->body, assemble_callee, as);
    size_t first_site = code->site_count;
    f->site_of = TWIN_NEW_ARRAY(as->arena, uint32_t, func->inst_count);
    twin_ir_walk(&func->body, number_site, f);
    bool has_atomics = false;
    for (size_t i = first_site; i < code->site_count; i++) {
        has_atomics |= code->sites[i].is_atomic;
        code->sites[i].function = original;
        code->sites[i].is_guarded = original != as->entry;
    }
    if (has_atomics) {
        twin_ir_func *copy = twin_pass_inline(as->arena, original, as->traits, inlining);
        const twin_cas_facts *facts = twin_passes_find_cas(as->arena, copy, as->traits);
        const bool *guarded = twin_guards_find(as->arena, func);
        for (size_t i = first_site; i < code->site_count; i++) {
            twin_access_site *site = &code->sites[i];
            site->is_guarded |= guarded[site->id];
            site->feeds_swap = facts[site->inst->id].is_guess;
            site->result_used = facts[site->inst->id].result_used;
            site->swap = facts[site->inst->id].kind;
        }
    }
    if (as->options.unchecked) {
        twin_passes_drop_checks(as->arena, func, as->options.stripping);
    }
    twin_passes_for_bytecode(as->arena, func, as->options.bounded);
    if (is_sanitized(as)) {
        twin_pass_place_checks(as->arena, func, code->hazards.keeps != 0);
    }
    f->first_private = code->private_count;
    for (size_t i = 0; i < func->object_count; i++) {
        TWIN_PUSH(as->arena, code->privates, code->private_count, func->objects[i]);
    }
    return func;
}

static void finish(function *f, twin_assembled_function *routine)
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
        for (size_t i = 0; i < func->result_count; i++) {
            TWIN_PUSH(as->arena, paths->changed, paths->changed_count,
                      ((twin_typed_register){routine->results[i], func->results[i]->type}));
        }
        add(f, (twin_op){.code = TWIN_BC_JOIN, .number = f->whole_fork - 1});
    }
    add(f, (twin_op){.code = TWIN_BC_RETURN, .a = routine->return_address});
    for (size_t i = 0; i < f->jump_count; i++) {
        as->code->ops[f->jumps[i].op].c = f->address[f->jumps[i].target->id];
    }
    routine->length = (uint32_t)as->code->op_count - routine->start;
    for (uint32_t at = routine->start; at < as->code->op_count; at++) {
        twin_op *op = &as->code->ops[at];
        op->scale = op->code == TWIN_BC_REPEAT && op->c <= at ? at + 1 - op->c : op->scale;
    }
}

static const twin_assembled_function *routine_of(twin_assembler *as, const twin_ir_func *original)
{
    if (as->routines[original->id]) {
        return as->routines[original->id];
    }
    function f = {.as = as};
    f.func = prepare(&f, original);
    f.address = TWIN_NEW_ARRAY(as->arena, uint32_t, f.func->inst_count);
    f.fork_of = TWIN_NEW_ARRAY(as->arena, uint32_t, f.func->inst_count);
    f.post_dominators = as->options.bounded ? twin_forks_find(as->arena, f.func) : NULL;
    twin_registers_start(&f.regs, as, f.func);
    twin_assembled_function *routine = TWIN_NEW(as->arena, twin_assembled_function);
    routine->start = (uint32_t)as->code->op_count;
    routine->return_address = twin_register_fixed(as);
    assemble_block(&f, &f.func->body);
    finish(&f, routine);
    return as->routines[original->id] = routine;
}

/* A private variable that is only a copy of constant data is read in constant memory. */
static unsigned with_copies(unsigned spaces)
{
    return spaces | (spaces >> TWIN_SPACE_PRIVATE & 1) << TWIN_SPACE_CONSTANT;
}

/* A buffer has no declaration to be held against, and only private variables die. */
static twin_ir_hazards find_hazards(twin_arena *arena, twin_ir_func *entry)
{
    twin_reach reach;
    twin_reach_find(&reach, arena, entry);
    unsigned declared = 1U << TWIN_SPACE_PRIVATE | 1U << TWIN_SPACE_LOCAL;
    for (size_t i = 0; i < reach.global_count; i++) {
        declared |= 1U << reach.globals[i]->space;
    }
    twin_ir_hazards all = {0};
    for (size_t i = 0; i < reach.func_count; i++) {
        const twin_ir_hazards *own = &reach.funcs[i]->hazards;
        all.puns |= with_copies(own->puns);
        all.casts |= with_copies(own->casts) & declared;
        all.keeps |= own->keeps & 1U << TWIN_SPACE_PRIVATE;
    }
    return all;
}

void twin_bytecode_assemble(twin_bytecode *out, twin_arena *arena, const twin_ir_module *module,
                            size_t kernel, twin_bytecode_options options)
{
    const twin_ir_func *entry = module->kernels[kernel].entry;
    /* Register 0 is never written: it stands for an operand or result that is not there. */
    *out = (twin_bytecode){.register_count = 1};
    twin_assembler as = {.arena = arena,
                         .code = out,
                         .options = options,
                         .module = module,
                         .entry = entry,
                         .traits = twin_traits_find(arena, module),
                         .first_object_region = TWIN_REGION_FIRST_ARGUMENT + entry->param_count,
                         .routines =
                             TWIN_NEW_ARRAY(arena, twin_assembled_function *, module->func_count)};
    if (is_sanitized(&as)) {
        out->hazards = find_hazards(arena, module->kernels[kernel].entry);
        out->hazards.puns |= (unsigned)options.has_puns << TWIN_SPACE_GLOBAL;
    }
    if (options.lockstep) {
        twin_reach reach;
        twin_reach_find(&reach, arena, module->kernels[kernel].entry);
        as.yields_always = reach.uses[TWIN_IR_FENCE];
    }
    const twin_assembled_function *routine = routine_of(&as, entry);
    out->ops[out->op_count - 1].code = TWIN_BC_END;
    out->entry = routine->start;
    out->arguments = routine->params;
    for (size_t i = 0; i < out->site_count; i++) {
        const twin_access_site *site = &out->sites[i];
        bool polls = site->is_atomic ? site->result_used : site->is_volatile && !site->writes;
        out->reads_atomics |= site->result_used || site->feeds_swap;
        out->waits |= polls && site->repeats && !site->feeds_swap && site->swap == TWIN_CAS_OTHER;
    }
}
