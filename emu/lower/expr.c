/* Expressions. Operands are evaluated in Clang's order, where C leaves the order open. */
#include "emu/front/bounds.h"
#include "emu/lower/state.h"

/* The place of an UPDATE is found when its OLD is reached. */
typedef struct twin_update {
    const twin_expr *target;
    twin_lvalue place;
    twin_value old;
} twin_update;

/* Makes `expr` the site of what is built next. Returns the present one, for leave(). */
static const twin_ir_site *enter(twin_lowering *f, const twin_expr *expr)
{
    const twin_ir_site *outer = f->b.site;
    /* The parser bounds one expression, but statement expressions stack several. */
    if (++f->expr_depth > 2 * TWIN_MAX_CHAIN) {
        twin_diag_token_error(&f->unit->parsed->diag, expr->at,
                              "expressions are nested deeper than the limit of %d",
                              2 * TWIN_MAX_CHAIN);
    }
    f->b.site = twin_lower_site(f, expr->at);
    return outer;
}

static void leave(twin_lowering *f, const twin_ir_site *outer)
{
    f->expr_depth--;
    f->b.site = outer;
}

twin_ir_inst *twin_lower_scalar(twin_lowering *f, const twin_expr *expr)
{
    return twin_lower_expr(f, expr).parts[0];
}

void twin_lower_discard(twin_lowering *f, const twin_expr *expr)
{
    if (expr->is_lvalue || twin_type_is_aggregate(expr->type)) {
        twin_lower_place(f, expr);
    } else {
        twin_lower_expr(f, expr);
    }
}

void twin_lower_into(twin_lowering *f, const twin_lvalue *place, const twin_expr *expr)
{
    if (expr->type->kind == TWIN_TYPE_RECORD) {
        twin_lvalue from = twin_lower_place(f, expr);
        bool are_named = place->object && from.object && !place->in_union && !from.in_union;
        if (!are_named && place->address && from.address &&
            (place->space == from.space || place->space == TWIN_SPACE_GENERIC ||
             from.space == TWIN_SPACE_GENERIC)) {
            twin_lower_check(f,
                             (twin_ir_check){TWIN_RULE_OVERLAP, twin_type_size(place->type),
                                             .text = twin_type_bare_name(f->b.arena, place->type)},
                             place->address, from.address);
        }
        twin_lvalue_copy(f, place, &from);
    } else if (expr->type->kind == TWIN_TYPE_VOID) {
        twin_lower_discard(f, expr);
    } else {
        twin_lvalue_store(f, place, twin_lower_expr(f, expr));
    }
}

/* Evaluates what comes before the operand that gives a comma, a statement expression or a `?:` on a
 * constant its value, and returns that operand. NULL for any other expression. */
static const twin_expr *lead_up(twin_lowering *f, const twin_expr *expr)
{
    bool holds;
    if (expr->kind == TWIN_EXPR_SEQUENCE) {
        for (size_t i = 0; i + 1 < expr->arg_count; i++) {
            twin_lower_discard(f, expr->args[i]);
        }
        return expr->args[expr->arg_count - 1];
    }
    if (expr->kind == TWIN_EXPR_BLOCK) {
        twin_lower_stmt(f, expr->body);
        f->reachable = true;
        return expr->a;
    }
    if (expr->kind == TWIN_EXPR_CHOOSE && expr->a->type->count == 1 &&
        twin_lower_fold_condition(f, expr->a, &holds)) {
        return holds ? expr->b : expr->c;
    }
    return NULL;
}

/* Conditional evaluation. */

static twin_ir_inst *open_if(twin_lowering *f, twin_ir_inst *condition)
{
    return twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, condition);
}

static void evaluate_in(twin_lowering *f, twin_ir_block *block, const twin_lvalue *result,
                        const twin_expr *expr)
{
    twin_ir_block *outer = twin_lower_enter(f, block);
    twin_lower_into(f, result, expr);
    twin_lower_leave(f, outer);
}

static bool is_branch(const twin_expr *expr)
{
    return expr->kind == TWIN_EXPR_CHOOSE && expr->a->type->count == 1;
}

static twin_lvalue lower_branch(twin_lowering *f, const twin_expr *expr)
{
    twin_lvalue result = twin_lower_temporary(f, expr->type);
    int length = 0;
    for (const twin_expr *e = expr; is_branch(e) && length <= TWIN_LONGEST_NESTED_CHAIN; e = e->c) {
        length++;
    }
    if (length <= TWIN_LONGEST_NESTED_CHAIN) {
        twin_ir_inst *test = open_if(f, twin_lower_scalar(f, expr->a));
        evaluate_in(f, &test->body, &result, expr->b);
        evaluate_in(f, &test->otherwise, &result, expr->c);
        return result;
    }
    twin_ir_inst *chain = twin_ir_build0(&f->b, TWIN_IR_BLOCK, TWIN_IR_VOID);
    twin_ir_block *outer = twin_lower_enter(f, &chain->body);
    for (; is_branch(expr); expr = expr->c) {
        twin_ir_block *list = twin_lower_enter(f, &open_if(f, twin_lower_scalar(f, expr->a))->body);
        twin_lower_into(f, &result, expr->b);
        twin_lower_jump(f, TWIN_IR_BREAK, chain);
        twin_lower_leave(f, list);
        f->reachable = true;
    }
    twin_lower_into(f, &result, expr);
    twin_lower_leave(f, outer);
    return result;
}

static twin_value lower_choose(twin_lowering *f, const twin_expr *expr)
{
    if (is_branch(expr)) {
        twin_lvalue result = lower_branch(f, expr);
        return twin_lvalue_load(f, &result);
    }
    twin_value mask = twin_lower_expr(f, expr->a);
    twin_value yes = twin_lower_expr(f, expr->b);
    twin_value no = twin_lower_expr(f, expr->c);
    twin_value out = twin_value_new(f, yes.count);
    for (unsigned i = 0; i < out.count; i++) {
        out.parts[i] = twin_ir_build3(&f->b, TWIN_IR_SELECT, yes.parts[i]->type, mask.parts[i],
                                      yes.parts[i], no.parts[i]);
    }
    return out;
}

static twin_value lower_logic(twin_lowering *f, const twin_expr *expr)
{
    bool is_and = expr->kind == TWIN_EXPR_AND;
    twin_value left = twin_lower_expr(f, expr->a);
    if (left.count > 1) {
        twin_value right = twin_lower_expr(f, expr->b);
        twin_value out = twin_value_new(f, left.count);
        for (unsigned i = 0; i < out.count; i++) {
            out.parts[i] = twin_ir_build2(&f->b, is_and ? TWIN_IR_AND : TWIN_IR_OR, TWIN_IR_BOOL,
                                          left.parts[i], right.parts[i]);
        }
        return out;
    }
    twin_ir_inst *first = left.parts[0];
    if (first->op == TWIN_IR_CONST) {
        return (first->bits != 0) == is_and ? twin_lower_expr(f, expr->b) : left;
    }
    twin_lvalue result = twin_lower_temporary(f, expr->type);
    twin_lvalue_store(f, &result, left);
    evaluate_in(f, &open_if(f, is_and ? first : twin_lower_not(f, first))->body, &result, expr->b);
    return twin_lvalue_load(f, &result);
}

/* Arithmetic. */

/* An operand of a sum: `value`, times `factor` unless that is empty. */
typedef struct term {
    twin_value value, factor;
} term;

/* The operand of a cast that changes nothing; else NULL. */
static const twin_expr *unchanged(const twin_expr *expr)
{
    if (expr->kind == TWIN_EXPR_VECTOR) {
        return expr->arg_count == 1 ? expr->args[0] : NULL;
    }
    bool casts = expr->kind == TWIN_EXPR_CONVERT || expr->kind == TWIN_EXPR_BITCAST;
    return casts && twin_type_same(expr->a->type, expr->type) ? expr->a : NULL;
}

/* A product can still be fused through a cast or a sign for which Clang emits no instruction. */
static term lower_term(twin_lowering *f, const twin_expr *expr)
{
    term out = {0};
    while (!twin_lower_fold(f, expr, &out.value)) {
        const twin_expr *inner = unchanged(expr);
        if (!inner && expr->kind != TWIN_EXPR_BLOCK) {
            inner = lead_up(f, expr);
        }
        if (inner) {
            expr = inner;
        } else if (expr->kind == TWIN_EXPR_BINARY && expr->op == TWIN_MUL) {
            out.value = twin_lower_expr(f, expr->a);
            out.factor = twin_lower_expr(f, expr->b);
            break;
        } else {
            out.value = twin_lower_expr(f, expr);
            break;
        }
    }
    return out;
}

static twin_ir_inst *term_part(twin_lowering *f, const twin_type *type, term t, unsigned i)
{
    return t.factor.count
               ? twin_lower_binary(f, TWIN_MUL, type, t.value.parts[i], t.factor.parts[i])
               : t.value.parts[i];
}

static bool is_known(const twin_ir_inst *value)
{
    return (value->op == TWIN_IR_FNEG ? value->args[0] : value)->op == TWIN_IR_CONST;
}

/* Clang's -ffp-contract=on: the left operand is fused if it is a product, or else the right. */
static twin_ir_inst *contract(twin_lowering *f, const twin_expr *sum, term left, term right,
                              unsigned i)
{
    const twin_type *type = sum->type;
    bool left_fuses = left.factor.count != 0;
    term product = left_fuses ? left : right;
    twin_ir_inst *x = product.value.parts[i];
    twin_ir_inst *addend = term_part(f, type, left_fuses ? right : left, i);
    if (!product.factor.count) {
        return twin_lower_binary(f, sum->op, type, addend, x);
    }
    if (sum->op == TWIN_SUB) {
        twin_ir_inst **negated = left_fuses ? &addend : &x;
        *negated = twin_lower_unary(f, TWIN_NEGATE, type, *negated);
    }
    twin_ir_inst *y = product.factor.parts[i];
    twin_ir_inst *fused = twin_ir_build3(&f->b, TWIN_IR_FMULADD, x->type, x, y, addend);
    if (!is_known(x) || !is_known(y) || is_known(addend)) {
        return twin_lower_finite(f, fused);
    }
    /* LLVM's optimiser folds a product of two constants before it adds, so that one is not fused.
     */
    twin_ir_inst *rounded = twin_lower_binary(f, TWIN_MUL, type, x, y);
    return twin_ir_build2(&f->b, TWIN_IR_EITHER, x->type,
                          twin_lower_binary(f, TWIN_ADD, type, rounded, addend), fused);
}

static bool may_contract(const twin_lowering *f, const twin_expr *expr)
{
    return expr->contract && !f->builtin && (expr->op == TWIN_ADD || expr->op == TWIN_SUB) &&
           (expr->type->scalar == TWIN_SCALAR_FLOAT || expr->type->scalar == TWIN_SCALAR_DOUBLE);
}

/* Working code orders pointers to see whether two objects overlap. */
static void check_one_object(twin_lowering *f, twin_ir_inst *x, twin_ir_inst *y)
{
    twin_lower_check(f, (twin_ir_check){TWIN_RULE_ONE_OBJECT, .is_idiom = true}, x, y);
}

static twin_value lower_binary(twin_lowering *f, const twin_expr *expr)
{
    bool contracts = may_contract(f, expr);
    term terms[2];
    for (int turn = 0; turn < 2; turn++) {
        int side = expr->right_first ? 1 - turn : turn;
        const twin_expr *operand = side ? expr->b : expr->a;
        terms[side] =
            contracts ? lower_term(f, operand) : (term){.value = twin_lower_expr(f, operand)};
    }
    twin_value out = twin_value_new(f, terms[0].value.count);
    for (unsigned i = 0; i < out.count; i++) {
        twin_ir_inst *x = terms[0].value.parts[i];
        twin_ir_inst *y = terms[1].value.parts[i];
        if (contracts) {
            out.parts[i] = contract(f, expr, terms[0], terms[1], i);
        } else if (expr->kind == TWIN_EXPR_COMPARE) {
            if (x->type == TWIN_IR_PTR && expr->op >= TWIN_LT) {
                check_one_object(f, x, y);
            }
            out.parts[i] = twin_lower_compare(f, expr->op, expr->a->type, x, y);
        } else {
            out.parts[i] = twin_lower_binary(f, expr->op, expr->type, x, y);
            if (out.parts[i]->op == TWIN_IR_FMUL && !expr->contract) {
                out.parts[i]->flags |= TWIN_IR_UNFUSED;
            }
        }
    }
    return out;
}

static twin_ir_inst *lower_conversion(twin_lowering *f, const twin_expr *expr, twin_ir_inst *x)
{
    twin_ir_inst *converted = twin_lower_convert(f, x, expr->a->type, expr->type);
    twin_lower_check_conversion(f, expr, x, converted);
    return converted;
}

static twin_ir_inst *unary_part(twin_lowering *f, const twin_expr *expr, twin_ir_inst *x)
{
    switch (expr->kind) {
    case TWIN_EXPR_CONVERT:
        return lower_conversion(f, expr, x);
    case TWIN_EXPR_MASK:
        return twin_lower_resize(f, x, twin_lower_type(expr->type), true);
    case TWIN_EXPR_NOT:
        return twin_lower_not(f, x);
    case TWIN_EXPR_UNARY:
        return twin_lower_unary(f, expr->op, expr->type, x);
    default:
        return x;
    }
}

static twin_value lower_unary(twin_lowering *f, const twin_expr *expr)
{
    twin_value out = twin_value_new(f, twin_lower_width(expr->type));
    if (!out.count) {
        twin_lower_discard(f, expr->a);
        return out;
    }
    twin_value in = twin_lower_expr(f, expr->a);
    for (unsigned i = 0; i < out.count; i++) {
        out.parts[i] = unary_part(f, expr, in.parts[expr->kind == TWIN_EXPR_SPLAT ? 0 : i]);
    }
    return out;
}

/* Vectors. */

static twin_value lower_vector(twin_lowering *f, const twin_expr *expr)
{
    twin_value out = twin_value_new(f, twin_lower_width(expr->type));
    unsigned used = 0;
    for (size_t i = 0; i < expr->arg_count; i++) {
        twin_value piece = twin_lower_expr(f, expr->args[i]);
        for (unsigned j = 0; j < piece.count; j++) {
            out.parts[used++] = piece.parts[j];
        }
    }
    return out;
}

static twin_value lower_selection(twin_lowering *f, const twin_expr *expr)
{
    twin_value whole = twin_lower_expr(f, expr->a);
    if (expr->kind == TWIN_EXPR_COMPONENT) {
        twin_ir_inst *index = twin_lower_scalar(f, expr->b);
        twin_lower_check_component(f, expr, index);
        return twin_value_of(f, twin_lower_pick(f, whole, index));
    }
    twin_value out = twin_value_new(f, twin_lower_width(expr->type));
    for (unsigned i = 0; i < out.count; i++) {
        unsigned component = expr->components[i];
        out.parts[i] = component < whole.count
                           ? whole.parts[component]
                           : twin_ir_build0(&f->b, TWIN_IR_UNSET, whole.parts[0]->type);
    }
    return out;
}

/* Pointers. */

/* The index is first a ptrdiff_t, so on a 32-bit target it wraps as it would there. */
static twin_ir_inst *move_pointer(twin_lowering *f, const twin_expr *expr, twin_ir_inst *pointer,
                                  twin_ir_inst *index)
{
    uint64_t size = twin_type_size(expr->type->base);
    index = twin_lower_resize(f, index, f->address_type, twin_type_is_signed(expr->b->type));
    index = twin_lower_resize(f, index, TWIN_IR_I64, true);
    return twin_lower_step(f, pointer, index, expr->op == TWIN_SUB ? -size : size);
}

static twin_value lower_ptr_add(twin_lowering *f, const twin_expr *expr)
{
    twin_ir_inst *index = expr->right_first ? twin_lower_scalar(f, expr->b) : NULL;
    twin_ir_inst *pointer = twin_lower_scalar(f, expr->a);
    index = index ? index : twin_lower_scalar(f, expr->b);
    return twin_value_of(f, move_pointer(f, expr, pointer, index));
}

static twin_value lower_ptr_diff(twin_lowering *f, const twin_expr *expr)
{
    twin_ir_builder *b = &f->b;
    uint64_t size = twin_type_size(expr->a->type->base);
    twin_ir_inst *x = twin_lower_scalar(f, expr->a);
    twin_ir_inst *y = twin_lower_scalar(f, expr->b);
    twin_lower_check(f, (twin_ir_check){.rule = TWIN_RULE_ONE_OBJECT}, x, y);
    twin_ir_inst *distance = twin_ir_build2(b, TWIN_IR_PTRDIFF, TWIN_IR_I64, x, y);
    if (size > 1) {
        distance = twin_ir_with_const(b, TWIN_IR_SDIV, distance, size);
    }
    return twin_value_of(f, twin_lower_resize(f, distance, twin_lower_type(expr->type), true));
}

/* Places. */

/* An element of an array is no more aligned than the array, which may be in a packed struct. */
static twin_lvalue lower_deref(twin_lowering *f, const twin_expr *expr)
{
    const twin_expr *sum = expr->a->kind == TWIN_EXPR_PTR_ADD ? expr->a : NULL;
    const twin_expr *base = sum ? sum->a : expr->a;
    if (base->kind != TWIN_EXPR_ADDRESS) {
        return twin_lvalue_at(twin_lower_scalar(f, expr->a), expr->type->space, expr->type);
    }
    bool is_accessed = expr != f->address_operand;
    twin_lvalue array = twin_lower_place(f, base->a);
    twin_ir_inst *index = sum ? twin_lower_scalar(f, sum->b) : NULL;
    if (!is_accessed) {
        array.address = twin_lower_part(f, base->a, array.address);
    } else if (sum) {
        twin_lower_check_element(f, sum, array.address, index);
    }
    if (sum) {
        array.address = move_pointer(f, sum, array.address, index);
    }
    return twin_lvalue_part(f, &array, 0, expr->type);
}

static twin_lvalue lower_member(twin_lowering *f, const twin_expr *expr)
{
    twin_lvalue whole = twin_lower_place(f, expr->a);
    twin_lvalue member = twin_lvalue_part(f, &whole, expr->member->offset, expr->type);
    member.owner = expr->a->type->record;
    member.in_union |= member.owner->is_union;
    return member;
}

static twin_lvalue lower_component(twin_lowering *f, const twin_expr *expr)
{
    twin_lvalue place = twin_lower_place(f, expr->a);
    twin_ir_inst *index = twin_lower_scalar(f, expr->b);
    twin_lower_check_component(f, expr, index);
    if (place.vars || place.components) {
        place.index = index;
        return place;
    }
    index = twin_lower_resize(f, index, TWIN_IR_I64, true);
    place.address = twin_lower_step(f, place.address, index, twin_type_size(expr->type));
    return twin_lvalue_part(f, &place, 0, expr->type);
}

static twin_lvalue lower_unsupported(twin_lowering *f, const twin_expr *expr)
{
    twin_lvalue result = twin_lower_temporary(f, expr->type);
    twin_ir_build0(&f->b, TWIN_IR_UNSUPPORTED, TWIN_IR_VOID)->text = expr->text;
    twin_lower_unset(f, result.vars, twin_lower_width(expr->type));
    return result;
}

static twin_lvalue place_by_kind(twin_lowering *f, const twin_expr *expr)
{
    twin_lvalue place;
    switch (expr->kind) {
    case TWIN_EXPR_VAR:
        return twin_lower_variable(f, expr->var);
    case TWIN_EXPR_LITERAL:
        twin_lower_declare(f, expr->var);
        return twin_lower_variable(f, expr->var);
    case TWIN_EXPR_DEREF:
        return lower_deref(f, expr);
    case TWIN_EXPR_MEMBER:
        return lower_member(f, expr);
    case TWIN_EXPR_SWIZZLE:
        place = twin_lower_place(f, expr->a);
        place.components = expr->components;
        place.component_count = twin_lower_width(expr->type);
        return place;
    case TWIN_EXPR_COMPONENT:
        return lower_component(f, expr);
    case TWIN_EXPR_ASSIGN:
        twin_lower_note_kept(f, expr->type);
        place = twin_lower_place(f, expr->a);
        twin_lower_into(f, &place, expr->b);
        return place;
    case TWIN_EXPR_CALL:
        place = twin_lower_temporary(f, expr->type);
        twin_lower_call(f, expr, &place);
        return place;
    case TWIN_EXPR_CHOOSE:
        return lower_branch(f, expr);
    case TWIN_EXPR_UNSUPPORTED:
        return lower_unsupported(f, expr);
    default: /* the LOAD of a record */
        return twin_lower_place(f, expr->a);
    }
}

twin_lvalue twin_lower_place(twin_lowering *f, const twin_expr *expr)
{
    const twin_ir_site *outer = enter(f, expr);
    const twin_expr *inner = lead_up(f, expr);
    twin_lvalue place = inner ? twin_lower_place(f, inner) : place_by_kind(f, expr);
    leave(f, outer);
    return place;
}

static twin_value lower_load(twin_lowering *f, const twin_expr *from)
{
    twin_lvalue place = twin_lower_place(f, from);
    return twin_lvalue_load(f, &place);
}

static twin_value lower_address(twin_lowering *f, const twin_expr *expr)
{
    f->address_operand = expr->a;
    twin_lvalue place = twin_lower_place(f, expr->a);
    twin_lower_note_address(f, &place);
    bool decays = expr->type->base->kind != TWIN_TYPE_ARRAY ||
                  twin_type_size(expr->type->base) != twin_type_size(expr->a->type);
    return twin_value_of(f, decays ? twin_lower_part(f, expr->a, place.address) : place.address);
}

static twin_value lower_assign(twin_lowering *f, const twin_expr *expr)
{
    twin_value value = twin_lower_expr(f, expr->b);
    twin_lvalue place = twin_lower_place(f, expr->a);
    twin_lower_note_kept(f, expr->type);
    twin_lvalue_store(f, &place, value);
    return value;
}

static twin_value lower_update(twin_lowering *f, const twin_expr *expr)
{
    twin_update update = {.target = expr->a};
    twin_update *outer = f->update;
    f->update = &update;
    twin_value value = twin_lower_expr(f, expr->b);
    f->update = outer;
    twin_lvalue_store(f, &update.place, value);
    return expr->postfix ? update.old : value;
}

static twin_value lower_old(twin_lowering *f)
{
    twin_update *update = f->update;
    update->place = twin_lower_place(f, update->target);
    update->old = twin_lvalue_load(f, &update->place);
    return update->old;
}

static twin_value value_by_kind(twin_lowering *f, const twin_expr *expr)
{
    switch (expr->kind) {
    case TWIN_EXPR_SWIZZLE:
    case TWIN_EXPR_COMPONENT:
        return lower_selection(f, expr);
    case TWIN_EXPR_LOAD:
        return lower_load(f, expr->a);
    case TWIN_EXPR_ADDRESS:
        return lower_address(f, expr);
    case TWIN_EXPR_CONVERT:
    case TWIN_EXPR_MASK:
    case TWIN_EXPR_SPLAT:
    case TWIN_EXPR_UNARY:
    case TWIN_EXPR_NOT:
        return lower_unary(f, expr);
    case TWIN_EXPR_VECTOR:
        return lower_vector(f, expr);
    case TWIN_EXPR_BITCAST:
        return twin_lower_bitcast(f, twin_lower_expr(f, expr->a), expr->type);
    case TWIN_EXPR_BINARY:
    case TWIN_EXPR_COMPARE:
        return lower_binary(f, expr);
    case TWIN_EXPR_AND:
    case TWIN_EXPR_OR:
        return lower_logic(f, expr);
    case TWIN_EXPR_CHOOSE:
        return lower_choose(f, expr);
    case TWIN_EXPR_PTR_ADD:
        return lower_ptr_add(f, expr);
    case TWIN_EXPR_PTR_DIFF:
        return lower_ptr_diff(f, expr);
    case TWIN_EXPR_ASSIGN:
        return lower_assign(f, expr);
    case TWIN_EXPR_UPDATE:
        return lower_update(f, expr);
    case TWIN_EXPR_OLD:
        return lower_old(f);
    case TWIN_EXPR_CALL:
        return twin_lower_call(f, expr, NULL);
    case TWIN_EXPR_BLOCK: /* one without a value */
        return twin_value_new(f, 0);
    default: /* a MEMBER of a value, or UNSUPPORTED */
        return lower_load(f, expr);
    }
}

twin_value twin_lower_expr(twin_lowering *f, const twin_expr *expr)
{
    twin_value value;
    if (twin_lower_fold(f, expr, &value)) {
        return value;
    }
    const twin_ir_site *outer = enter(f, expr);
    const twin_expr *inner = lead_up(f, expr);
    value = inner ? twin_lower_expr(f, inner) : value_by_kind(f, expr);
    leave(f, outer);
    return value;
}
