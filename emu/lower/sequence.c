/* Finds, in the tree of a full expression, what its result owes to the compiler: side effects with
 * no sequence point between them (C99 6.5p2), calls in an open order, and sizes that are a device's
 * choice. Each becomes a CHECK before the statement. */
#include "emu/lower/state.h"

enum {
    MOST_EFFECTS = 256, /* of one expression; any more are not looked at */
    DEEPEST_PLACE = 8
};

typedef struct effect {
    const twin_expr *place, *by;
    bool writes;
    bool is_complete; /* a sequence point lies between it and the value of the tree at hand */
} effect;

typedef struct search {
    twin_lowering *f;
    effect effects[MOST_EFFECTS];
    size_t count;
} search;

/* Whether two expressions are written alike, and have no side effects. */
static bool is_same(const twin_expr *x, const twin_expr *y, int depth)
{
    if (!x || !y || x->kind != y->kind || x->op != y->op || depth == DEEPEST_PLACE) {
        return x == y;
    }
    bool operands = is_same(x->a, y->a, depth + 1) && is_same(x->b, y->b, depth + 1);
    switch (x->kind) {
    case TWIN_EXPR_VAR:
        return x->var == y->var;
    case TWIN_EXPR_CONST:
        return x->value.bits == y->value.bits;
    case TWIN_EXPR_MEMBER:
        return operands && x->member == y->member;
    case TWIN_EXPR_SWIZZLE:
        return operands && x->components[0] == y->components[0];
    case TWIN_EXPR_DEREF:
    case TWIN_EXPR_LOAD:
    case TWIN_EXPR_ADDRESS:
    case TWIN_EXPR_CONVERT:
    case TWIN_EXPR_BINARY:
    case TWIN_EXPR_PTR_ADD:
        return operands && twin_type_same(x->type, y->type);
    default:
        return false;
    }
}

/* The variable that a place is part of, or whose value points to it; or NULL. */
static const twin_var *variable_under(const twin_expr *expr)
{
    while (expr && expr->kind != TWIN_EXPR_VAR) {
        expr = expr->a;
    }
    return expr ? expr->var : NULL;
}

static void check(search *s, const twin_expr *at, twin_ir_rule rule, const char *text)
{
    twin_lowering *f = s->f;
    const twin_ir_site *outer = f->b.site;
    f->b.site = twin_lower_site(f, at->at);
    twin_lower_check(f, (twin_ir_check){rule, .is_idiom = rule != TWIN_RULE_SEQUENCE, .text = text},
                     NULL, NULL);
    f->b.site = outer;
}

static void compare(search *s, const effect *x, const effect *y)
{
    if ((x->writes || y->writes) && is_same(x->place, y->place, 0)) {
        const twin_var *var = variable_under(x->place);
        bool by_call = x->by->kind == TWIN_EXPR_CALL || y->by->kind == TWIN_EXPR_CALL;
        check(s, x->writes ? x->by : y->by, by_call ? TWIN_RULE_CALL_ORDER : TWIN_RULE_SEQUENCE,
              var ? var->name : "");
    }
}

static void add(search *s, effect e)
{
    if (s->count < MOST_EFFECTS) {
        s->effects[s->count++] = e;
    }
}

static const twin_expr *operand_of(const twin_expr *expr, size_t i)
{
    const twin_expr *fixed[] = {expr->a, expr->b, expr->c};
    return i < 3 ? fixed[i] : expr->args[i - 3];
}

/* Whether each operand is evaluated after a sequence point, or instead of the one before. */
static bool orders_operands(const twin_expr *expr)
{
    bool branches =
        expr->kind == TWIN_EXPR_AND || expr->kind == TWIN_EXPR_OR || expr->kind == TWIN_EXPR_CHOOSE;
    return expr->kind == TWIN_EXPR_SEQUENCE || (branches && expr->a->type->count == 1);
}

/* A call changes the private state that it is given: `&x`, or the pointer itself stands for that.
 */
static void add_call(search *s, const twin_expr *call)
{
    const twin_function *callee = call->function;
    for (size_t i = 0; callee->body && !callee->builtin && i < callee->type->count; i++) {
        const twin_expr *arg = call->args[i];
        if (callee->params[i]->is_written_through &&
            (arg->type->base->space == TWIN_SPACE_PRIVATE ||
             arg->type->base->space == TWIN_SPACE_GENERIC)) {
            while (arg->kind == TWIN_EXPR_CONVERT) {
                arg = arg->a;
            }
            add(s, (effect){arg->kind == TWIN_EXPR_ADDRESS ? arg->a : arg, call, true, true});
        }
    }
}

static void visit(search *s, const twin_expr *expr)
{
    size_t first = s->count;
    bool is_ordered = orders_operands(expr);
    for (size_t i = 0; expr->kind != TWIN_EXPR_BLOCK && i < 3 + expr->arg_count; i++) {
        size_t start = s->count;
        if (!operand_of(expr, i)) {
            continue;
        }
        visit(s, operand_of(expr, i));
        for (size_t x = first; x < start; x++) {
            s->effects[x].is_complete |= is_ordered && (expr->kind != TWIN_EXPR_CHOOSE || i == 1);
            for (size_t y = start; !is_ordered && y < s->count; y++) {
                compare(s, &s->effects[x], &s->effects[y]);
            }
        }
    }
    if (expr->kind == TWIN_EXPR_LOAD) {
        add(s, (effect){expr->a, .by = expr});
    } else if (expr->kind == TWIN_EXPR_ASSIGN || expr->kind == TWIN_EXPR_UPDATE) {
        effect store = {expr->a, expr, .writes = true};
        /* An UPDATE also reads its place, in any order with the right operand. */
        for (size_t x = first; x < s->count; x++) {
            const effect *e = &s->effects[x];
            bool is_raced = !e->is_complete ||
                            (expr->kind == TWIN_EXPR_UPDATE && e->by->kind != TWIN_EXPR_CALL);
            if (e->writes && is_raced) {
                compare(s, &store, e);
            }
        }
        add(s, store);
    } else if (expr->kind == TWIN_EXPR_CALL) {
        for (size_t x = first; x < s->count; x++) {
            s->effects[x].is_complete = true;
        }
        add_call(s, expr);
    } else if (expr->devices_size) {
        check(s, expr, TWIN_RULE_DEVICES_SIZE,
              twin_type_bare_name(s->f->b.arena, expr->devices_size));
    }
}

static void check_expression(search *s, const twin_expr *expr)
{
    s->count = 0;
    if (expr) {
        visit(s, expr);
    }
}

void twin_lower_check_statement(twin_lowering *f, const twin_stmt *stmt)
{
    if (f->builtin) {
        return;
    }
    search s;
    s.f = f;
    check_expression(&s, stmt->expr);
    check_expression(&s, stmt->step);
    const twin_init *init = stmt->kind == TWIN_STMT_DECLARE ? stmt->var->init : NULL;
    for (size_t i = 0; init && i < init->count; i++) {
        check_expression(&s, init->items[i].value);
    }
}
