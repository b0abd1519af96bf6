/* Takes pointers apart into the root that they were made from and an I32 offset.
 *   before:  p = c ? x : y; use(p[i]);
 *   after:   assert(4 * i does not wrap); if (c) use(x + 4 * i); else use(y + 4 * i); */
#include "emu/instrument/passes.h"

#include "emu/analysis/warp.h"

enum {
    NULL_ROOT = 0, /* its number */
    MOST_MIXED_ROOTS = 64
};

/* A displacement this small cannot wrap an offset round into a region, so it is added unchecked. */
#define SAFE_DISPLACEMENT ((int64_t)((UINT64_C(1) << 31) - TWIN_LANES_LIMIT) - 1)

/* The roots that reach a phi or a SELECT are numbered, and a set of them has a bit for each. */
typedef uint64_t root_set;

typedef struct pointer {
    twin_address at;     /* its `root` is a PARAM or an ADDR; NULL if there is not just one */
    twin_ir_inst *which; /* else the root's number, unless it is null or unset */
    root_set roots;
} pointer;

typedef struct splitter {
    twin_ir_rewriter base;
    const twin_vm *vm;
    twin_ir_inst *numbered[MOST_MIXED_ROOTS];
    uint32_t root_count;
    root_set *roots, *var_roots; /* by id and by variable */
    bool grew;
    pointer *pointers;        /* by id */
    twin_ir_var **which_vars; /* by variable, which itself becomes the offset */
    twin_ir_var **is_alive;   /* by private object; NULL unless lifetimes are followed */
    twin_ir_lvalue *types;
} splitter;

static bool is_root(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_PARAM || inst->op == TWIN_IR_ADDR;
}

static bool is_derived(const twin_ir_inst *inst)
{
    return inst->op == TWIN_IR_PTRADD || inst->op == TWIN_IR_PART || inst->op == TWIN_IR_IMAGE_DATA;
}

static uint32_t number_of(splitter *s, twin_ir_inst *root)
{
    uint32_t number = NULL_ROOT;
    while (number < s->root_count && s->numbered[number] != root) {
        number++;
    }
    if (number == MOST_MIXED_ROOTS) {
        twin_arena_escape(s->base.b.arena,
                          twin_fail(TWIN_ERR_UNSUPPORTED, "it chooses among too many objects"));
    }
    s->numbered[number] = root;
    s->root_count += number == s->root_count;
    return number;
}

static root_set roots_of(splitter *s, twin_ir_inst *value)
{
    while (is_derived(value)) {
        value = value->args[0];
    }
    if (value->op == TWIN_IR_GET || value->op == TWIN_IR_SELECT || value->op == TWIN_IR_UNSET) {
        return s->roots[value->id];
    }
    return UINT64_C(1) << number_of(s, is_root(value) ? value : NULL);
}

static void follow_roots(twin_ir_inst *inst, void *context)
{
    splitter *s = context;
    if (inst->op == TWIN_IR_SET && inst->var->type == TWIN_IR_PTR) {
        root_set more = roots_of(s, inst->args[0]) & ~s->var_roots[inst->var->id];
        s->var_roots[inst->var->id] |= more;
        s->grew |= more != 0;
    } else if (inst->op == TWIN_IR_GET && inst->type == TWIN_IR_PTR) {
        s->roots[inst->id] = s->var_roots[inst->var->id];
    } else if (inst->op == TWIN_IR_SELECT && inst->type == TWIN_IR_PTR) {
        s->roots[inst->id] = roots_of(s, inst->args[1]) | roots_of(s, inst->args[2]);
    }
}

static pointer pointer_of(splitter *s, twin_ir_inst *value)
{
    if (value->op == TWIN_IR_CONST && value->bits) {
        twin_build_abandon(&s->base.b, TWIN_IR_VOID);
    }
    if (is_root(value) || value->op == TWIN_IR_CONST) {
        return (pointer){.at.root = is_root(value) ? value : NULL};
    }
    return s->pointers[value->id];
}

static pointer among(const splitter *s, root_set roots, twin_ir_inst *which, twin_ir_inst *offset)
{
    if (roots & (roots - 1)) {
        return (pointer){{.base = offset}, which, roots};
    }
    return (pointer){.at = {roots ? s->numbered[__builtin_ctzll(roots)] : NULL, offset, 0}};
}

static twin_ir_inst *which_of(splitter *s, pointer p)
{
    return p.which ? p.which : twin_ir_const(&s->base.b, TWIN_IR_I32, number_of(s, p.at.root));
}

static twin_ir_inst *add_exactly(twin_ir_builder *b, twin_ir_inst *offset, twin_ir_inst *term)
{
    if (!offset) {
        return term;
    }
    twin_ir_inst *sum = twin_ir_build2(b, TWIN_IR_ADD, TWIN_IR_I32, offset, term);
    twin_build_assert(b, twin_build_no_overflow(b, sum));
    return sum;
}

static twin_ir_inst *exact_offset(twin_ir_builder *b, pointer p)
{
    return add_exactly(b, p.at.base, twin_ir_const(b, TWIN_IR_I32, (uint32_t)p.at.displacement));
}

static void assert_within(twin_ir_builder *b, twin_ir_inst *index, uint64_t limit)
{
    twin_build_assert(b, twin_build_test_const(b, TWIN_IR_ULT,
                                               twin_ir_with_const(b, TWIN_IR_ADD, index, limit),
                                               2 * limit));
}

/* A number of bytes as an I32. An index of 64 bits is taken not to be negative unless it looks so,
 * since that comparison can be made in 32 bits where it is an id. Its low half is always asserted
 * too, as it would be with 32 address bits: see equivalence.c. */
static twin_ir_inst *narrow_term(twin_ir_builder *b, twin_ir_inst *term)
{
    if (term->type == TWIN_IR_I32) {
        return term;
    }
    bool scales = term->op == TWIN_IR_MUL && term->args[1]->op == TWIN_IR_CONST &&
                  term->args[1]->bits - 1 < INT32_MAX;
    uint64_t scale = scales ? term->args[1]->bits : 1, limit = INT32_MAX / scale;
    twin_ir_inst *index = scales ? term->args[0] : term;
    bool has_sign = index->op == TWIN_IR_SEXT || index->op == TWIN_IR_NEG ||
                    index->op == TWIN_IR_SUB || (index->flags & TWIN_IR_SIGNED);
    if (!has_sign) {
        twin_build_assert(b, twin_build_test_const(b, TWIN_IR_ULT, index, limit));
    } else if (index->op != TWIN_IR_SEXT) {
        assert_within(b, index, limit);
    }
    twin_ir_inst *low = twin_ir_build1(b, TWIN_IR_TRUNC, TWIN_IR_I32, index);
    assert_within(b, low, limit);
    return twin_ir_with_const(b, TWIN_IR_MUL, low, scale);
}

static pointer advance(twin_ir_builder *b, pointer p, twin_ir_inst *term)
{
    int64_t bytes = term->op == TWIN_IR_CONST ? twin_ir_const_signed(term) : INT64_MAX;
    if (bytes <= SAFE_DISPLACEMENT - p.at.displacement &&
        bytes >= -SAFE_DISPLACEMENT - p.at.displacement && term->op == TWIN_IR_CONST) {
        p.at.displacement += bytes;
    } else {
        p.at.base = add_exactly(b, p.at.base, narrow_term(b, term));
    }
    return p;
}

static twin_ir_inst *start_of(splitter *s, twin_ir_inst *root)
{
    const twin_vm_region *region = root ? twin_root_region(s->vm, root) : NULL;
    if (region && region->image) {
        return twin_ir_build1(&s->base.b, TWIN_IR_IMAGE_DATA, TWIN_IR_PTR, root);
    }
    return root ? root : twin_ir_const(&s->base.b, TWIN_IR_PTR, 0);
}

/* The pointer as one value again. */
static twin_ir_inst *join(splitter *s, pointer p)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_inst *start = start_of(s, p.at.root);
    for (uint32_t number = NULL_ROOT + 1; number < s->root_count; number++) {
        if (p.roots >> number & 1) {
            start = twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_PTR,
                                   twin_build_test_const(b, TWIN_IR_EQ, p.which, number),
                                   start_of(s, s->numbered[number]), start);
        }
    }
    return twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, start, twin_build_offset(b, p.at, 0));
}

static twin_ir_var *life_of(const splitter *s, const twin_ir_inst *root)
{
    bool is_private = root && !twin_root_region(s->vm, root);
    return is_private && s->is_alive ? s->is_alive[root->object->id] : NULL;
}

/* Gives the value that it loads, if any. */
static twin_ir_inst *access_at(splitter *s, const twin_ir_inst *access, twin_address at)
{
    twin_ir_builder *b = &s->base.b;
    if (!at.root || !twin_access_is_permitted(s->vm, access, at.root, s->types)) {
        return twin_build_abandon(b, access->type);
    }
    const twin_vm_region *region = twin_root_region(s->vm, at.root);
    twin_ir_inst *offset = twin_build_offset(b, at, 0);
    twin_ir_var *is_alive = life_of(s, at.root);
    twin_build_assert(b, is_alive ? twin_ir_get(b, is_alive) : NULL);
    twin_build_assert(
        b, twin_build_is_multiple(
               b, offset, twin_inst_is_access(access) ? access->bits : twin_touched_bytes(access)));
    twin_ir_inst *address =
        twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, start_of(s, at.root), offset);
    twin_ir_inst *copy = twin_inst_copy(b, access);
    copy->args[0] = address;
    copy->space = region ? region->space : TWIN_SPACE_PRIVATE;
    return copy->type ? copy : NULL;
}

static twin_ir_inst *access_any(splitter *s, const twin_ir_inst *access, pointer p)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_block *outer = b->block;
    twin_ir_var *result = access->type ? twin_ir_var_add(b, access->type, NULL) : NULL;
    if (result) {
        twin_ir_set(b, result, twin_ir_const(b, access->type, 0));
    }
    for (root_set left = p.roots; left; left &= left - 1) {
        uint32_t number = (uint32_t)__builtin_ctzll(left);
        twin_ir_inst *is_this = twin_build_test_const(b, TWIN_IR_EQ, p.which, number);
        b->block = &twin_ir_build1(b, TWIN_IR_IF, TWIN_IR_VOID, is_this)->body;
        p.at.root = s->numbered[number];
        twin_ir_inst *value = access_at(s, access, p.at);
        if (result) {
            twin_ir_set(b, result, value);
        }
        b->block = outer;
    }
    return result ? twin_ir_get(b, result) : NULL;
}

static twin_ir_inst *share_root(splitter *s, pointer x, pointer y)
{
    if (!x.which && !y.which) {
        return twin_ir_const(&s->base.b, TWIN_IR_BOOL, x.at.root == y.at.root);
    }
    return twin_build_test(&s->base.b, TWIN_IR_EQ, which_of(s, x), which_of(s, y));
}

static void check_rule(splitter *s, const twin_ir_inst *inst)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_rule rule = inst->check->rule;
    pointer x = pointer_of(s, inst->args[0]), y = pointer_of(s, inst->args[1]);
    if (rule == TWIN_RULE_LIVES || rule == TWIN_RULE_DIES) {
        twin_ir_var *is_alive = life_of(s, x.at.root);
        if (is_alive) {
            twin_ir_set(b, is_alive, twin_ir_const(b, TWIN_IR_BOOL, rule == TWIN_RULE_LIVES));
        }
        return;
    }
    twin_ir_inst *is_one = share_root(s, x, y);
    twin_ir_inst *apart = twin_ir_build2(b, TWIN_IR_SUB, TWIN_IR_I32, twin_build_offset(b, x.at, 0),
                                         twin_build_offset(b, y.at, 0));
    if (rule == TWIN_RULE_RESTRICT) {
        twin_build_assert(b,
                          twin_build_either(b, twin_ir_build1(b, TWIN_IR_NOT, TWIN_IR_BOOL, is_one),
                                            twin_build_test_const(b, TWIN_IR_NE, apart, 0)));
        return;
    }
    twin_build_assert(b, is_one);
    if (rule == TWIN_RULE_PART && inst->check->limit <= UINT32_MAX) {
        twin_build_assert(b, twin_build_test_const(b, TWIN_IR_ULT, apart, inst->check->limit));
    }
}

static twin_ir_inst *choose(twin_ir_builder *b, twin_ir_inst *test, twin_ir_inst *x,
                            twin_ir_inst *y)
{
    return twin_ir_build3(b, TWIN_IR_SELECT, TWIN_IR_I32, test, x, y);
}

static pointer split(splitter *s, twin_ir_inst *inst)
{
    twin_ir_builder *b = &s->base.b;
    twin_ir_inst *const *args = inst->args;
    if (inst->op == TWIN_IR_PTRADD) {
        return advance(b, pointer_of(s, args[0]), args[1]);
    }
    if (is_derived(inst)) {
        return pointer_of(s, args[0]);
    }
    if (inst->op == TWIN_IR_GET) {
        return among(s, s->roots[inst->id], twin_ir_get(b, s->which_vars[inst->var->id]),
                     twin_ir_get(b, inst->var));
    }
    if (inst->op == TWIN_IR_SELECT) {
        pointer x = pointer_of(s, args[1]), y = pointer_of(s, args[2]);
        twin_ir_inst *first = exact_offset(b, x), *second = exact_offset(b, y);
        twin_ir_inst *offset = choose(b, args[0], first, second);
        return among(s, s->roots[inst->id], choose(b, args[0], which_of(s, x), which_of(s, y)),
                     offset);
    }
    if (inst->op != TWIN_IR_UNSET) {
        twin_build_abandon(b, TWIN_IR_VOID);
    }
    return (pointer){0};
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    splitter *s = (splitter *)rewriter;
    twin_ir_builder *b = &rewriter->b;
    if (inst->type == TWIN_IR_PTR && inst->op != TWIN_IR_ADDR) {
        s->pointers[inst->id] = split(s, inst);
        return NULL;
    }
    if (!inst->arg_count || inst->args[0]->type != TWIN_IR_PTR ||
        (inst->op == TWIN_IR_IMAGE_INFO && is_root(inst->args[0]))) {
        return twin_rewrite_keep(rewriter, inst);
    }
    pointer p = pointer_of(s, inst->args[0]);
    switch (inst->op) {
    case TWIN_IR_SET:
        twin_ir_set(b, s->which_vars[inst->var->id], which_of(s, p));
        twin_ir_set(b, inst->var, exact_offset(b, p));
        return NULL;
    case TWIN_IR_CHECK:
        check_rule(s, inst);
        return NULL;
    case TWIN_IR_EQ:
    case TWIN_IR_NE:
    case TWIN_IR_ULT:
    case TWIN_IR_ULE:
    case TWIN_IR_PTRDIFF:
    case TWIN_IR_SPACE_OF:
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            inst->args[i] = join(s, pointer_of(s, inst->args[i]));
        }
        return twin_rewrite_keep(rewriter, inst);
    default:
        return !twin_inst_touches_memory(inst) ? twin_build_abandon(b, inst->type)
               : p.which                       ? access_any(s, inst, p)
                                               : access_at(s, inst, p.at);
    }
}

static void start_lives(splitter *s, twin_ir_builder b)
{
    twin_ir_func *func = b.func;
    twin_ir_block start = {0};
    b.block = &start;
    s->is_alive = TWIN_NEW_ARRAY(b.arena, twin_ir_var *, func->object_count);
    for (size_t i = 0; i < func->object_count; i++) {
        s->is_alive[i] = twin_ir_var_add(&b, TWIN_IR_BOOL, NULL);
        twin_ir_set(&b, s->is_alive[i], twin_ir_const(&b, TWIN_IR_BOOL, 1));
    }
    twin_block_move(&start, &func->body);
    func->body = start;
}

void twin_instrument_pointers(twin_arena *arena, twin_ir_func *func, const twin_vm *vm)
{
    size_t var_count = func->var_count;
    twin_ir_builder b = {.arena = arena, .func = func};
    splitter s = {.base.b = b,
                  .vm = vm,
                  .root_count = NULL_ROOT + 1,
                  .roots = TWIN_NEW_ARRAY(arena, root_set, func->inst_count),
                  .var_roots = TWIN_NEW_ARRAY(arena, root_set, var_count),
                  .pointers = TWIN_NEW_ARRAY(arena, pointer, func->inst_count),
                  .which_vars = TWIN_NEW_ARRAY(arena, twin_ir_var *, var_count),
                  .types =
                      TWIN_NEW_ARRAY(arena, twin_ir_lvalue, vm->region_count + func->object_count)};
    do {
        s.grew = false;
        twin_ir_walk(&func->body, follow_roots, &s);
    } while (s.grew);
    for (size_t i = 0; i < var_count; i++) {
        if (func->vars[i]->type == TWIN_IR_PTR) {
            func->vars[i]->type = TWIN_IR_I32;
            s.which_vars[i] = twin_ir_var_add(&b, TWIN_IR_I32, NULL);
        }
    }
    if (vm->code.hazards.keeps) {
        start_lives(&s, b);
    }
    twin_rewrite(&s.base, arena, func, rule, __func__);
}
