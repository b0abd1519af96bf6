/* Statements. C's jumps become BREAKs of enclosing blocks wherever they can, since only structured
 * control flow runs on SIMD lanes. */
#include "emu/lower/state.h"

/* With more labels than this in one compound statement, their blocks would nest too deep. */
enum {
    MOST_LABEL_BLOCKS = 64
};

/* Of a loop or a switch that is being lowered. */
typedef struct twin_jumps {
    twin_ir_inst *leave, *next; /* the targets of `break` and `continue` */
    size_t in_scope_count;      /* where it starts */
    twin_ir_inst **cases;       /* the LABELs of a switch that uses them */
} twin_jumps;

typedef struct twin_landing {
    twin_ir_inst *block; /* ends at the label; set while it is open */
    twin_ir_block *outer;
    twin_ir_inst *label;
} twin_landing;

/* `last`: nothing of the function follows the statement, so a `return` there need not jump. */
static void lower(twin_lowering *f, const twin_stmt *stmt, bool last);

static twin_ir_inst *add(twin_lowering *f, twin_ir_op op)
{
    return twin_ir_build0(&f->b, op, TWIN_IR_VOID);
}

static void lower_in(twin_lowering *f, twin_ir_block *block, const twin_stmt *stmt, bool last)
{
    twin_ir_block *outer = twin_lower_enter(f, block);
    lower(f, stmt, last);
    twin_lower_leave(f, outer);
}

static void begin_statement(twin_lowering *f, const twin_stmt *stmt)
{
    f->statement = stmt;
    f->statement_text = NULL;
    f->b.site = twin_lower_site(f, stmt->first);
    twin_lower_check_statement(f, stmt);
}

/* Control leaves the scopes of all objects but the first `kept`. */
static void leave_scopes(twin_lowering *f, size_t kept)
{
    if (f->reachable && kept < f->in_scope_count) {
        twin_lower_end_lifetimes(f, f->in_scope + kept, f->in_scope_count - kept);
    }
}

/* Labels and goto. */

static twin_ir_inst *new_label(twin_lowering *f)
{
    twin_ir_block nowhere = {0};
    twin_ir_block *outer = twin_lower_enter(f, &nowhere);
    twin_ir_inst *label = add(f, TWIN_IR_LABEL);
    twin_lower_leave(f, outer);
    return label;
}

static void place_label(twin_lowering *f, twin_ir_inst *label)
{
    label->site = f->b.site;
    twin_ir_append(f->b.block, label);
    f->reachable = true;
}

static twin_landing *landing_of(twin_lowering *f, const twin_label *label)
{
    twin_landing *landing = &f->labels[label->id];
    if (!landing->label) {
        landing->label = new_label(f);
    }
    return landing;
}

/* Opens a BLOCK for each label of a compound statement, the last label's outermost. */
static void open_label_blocks(twin_lowering *f, const twin_stmt *compound)
{
    const twin_label *labels[MOST_LABEL_BLOCKS];
    size_t count = 0;
    for (const twin_stmt *s = compound->body; s && count < TWIN_COUNT(labels); s = s->next) {
        if (s->kind == TWIN_STMT_LABEL && s->label->used) {
            labels[count++] = s->label;
        }
    }
    while (count--) {
        twin_landing *landing = landing_of(f, labels[count]);
        landing->block = add(f, TWIN_IR_BLOCK);
        landing->outer = twin_lower_enter(f, &landing->block->body);
    }
}

static void lower_label(twin_lowering *f, const twin_label *label)
{
    if (!label->used) {
        return;
    }
    twin_landing *landing = landing_of(f, label);
    if (landing->block) {
        twin_lower_leave(f, landing->outer);
        landing->block = NULL;
    }
    place_label(f, landing->label);
}

static void lower_goto(twin_lowering *f, const twin_stmt *stmt)
{
    twin_landing *landing = landing_of(f, stmt->label);
    if (landing->block) {
        twin_lower_jump(f, TWIN_IR_BREAK, landing->block);
    } else {
        twin_lower_jump(f, TWIN_IR_GOTO, landing->label);
    }
}

static void lower_compound(twin_lowering *f, const twin_stmt *compound, bool last)
{
    if (f->routine->source->has_goto) {
        open_label_blocks(f, compound);
    }
    size_t outer = f->in_scope_count;
    bool has_value = compound == f->value_block;
    for (const twin_stmt *s = compound->body; s; s = s->next) {
        lower(f, s, last && !s->next);
    }
    if (!has_value) {
        leave_scopes(f, outer);
        f->in_scope_count = outer;
    }
}

/* if */

static bool is_long_chain(const twin_stmt *stmt)
{
    int length = 0;
    for (; stmt && stmt->kind == TWIN_STMT_IF; stmt = stmt->otherwise) {
        if (++length > TWIN_LONGEST_NESTED_CHAIN) {
            return true;
        }
    }
    return false;
}

/* Whether the condition is a constant and nothing can jump into the arm that it rules out. */
static bool is_decided(twin_lowering *f, const twin_stmt *stmt, const twin_stmt **arm)
{
    bool holds;
    if (stmt->has_label || !twin_lower_fold_condition(f, stmt->expr, &holds)) {
        return false;
    }
    *arm = holds ? stmt->body : stmt->otherwise;
    return true;
}

/* BLOCK { IF (a) { A; BREAK }  IF (b) { B; BREAK }  C } */
static void lower_flat_chain(twin_lowering *f, const twin_stmt *stmt)
{
    twin_ir_inst *chain = add(f, TWIN_IR_BLOCK);
    twin_ir_block *outer = twin_lower_enter(f, &chain->body);
    while (stmt && stmt->kind == TWIN_STMT_IF) {
        begin_statement(f, stmt);
        if (is_decided(f, stmt, &stmt)) {
            continue;
        }
        twin_ir_inst *condition = twin_lower_scalar(f, stmt->expr);
        twin_ir_inst *test = twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, condition);
        twin_ir_block *list = twin_lower_enter(f, &test->body);
        lower(f, stmt->body, false);
        if (f->reachable) {
            twin_lower_jump(f, TWIN_IR_BREAK, chain);
        }
        twin_lower_leave(f, list);
        f->reachable = true;
        stmt = stmt->otherwise;
    }
    lower(f, stmt, false);
    twin_lower_leave(f, outer);
    f->reachable |= twin_lower_is_target(chain);
}

static void lower_if(twin_lowering *f, const twin_stmt *stmt, bool last)
{
    const twin_stmt *arm;
    if (is_long_chain(stmt)) {
        lower_flat_chain(f, stmt);
    } else if (is_decided(f, stmt, &arm)) {
        lower(f, arm, last);
    } else {
        twin_ir_inst *condition = twin_lower_scalar(f, stmt->expr);
        twin_ir_inst *test = twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, condition);
        lower_in(f, &test->body, stmt->body, last);
        bool body_goes_on = f->reachable;
        f->reachable = true;
        lower_in(f, &test->otherwise, stmt->otherwise, last);
        f->reachable |= body_goes_on;
    }
}

/* Loops. */

static void leave_unless(twin_lowering *f, const twin_expr *condition, twin_ir_inst *loop)
{
    bool holds = true;
    if (condition && !twin_lower_fold_condition(f, condition, &holds)) {
        twin_ir_inst *ends = twin_lower_not(f, twin_lower_scalar(f, condition));
        twin_lower_jump_if(f, ends, TWIN_IR_BREAK, loop);
    } else if (!holds) {
        twin_lower_jump(f, TWIN_IR_BREAK, loop);
    }
}

static void lower_loop(twin_lowering *f, const twin_stmt *stmt)
{
    twin_jumps *jumps = &f->jumps[stmt->id];
    bool is_do = stmt->kind == TWIN_STMT_DO;
    bool holds;
    bool runs_once = is_do && twin_lower_fold_condition(f, stmt->expr, &holds) && !holds;
    twin_ir_inst *loop = add(f, runs_once ? TWIN_IR_BLOCK : TWIN_IR_LOOP);
    twin_ir_block *outer = twin_lower_enter(f, &loop->body);
    jumps->leave = loop;
    jumps->in_scope_count = f->in_scope_count;
    if (!is_do) {
        leave_unless(f, stmt->expr, loop);
    }

    jumps->next = add(f, TWIN_IR_BLOCK);
    lower_in(f, &jumps->next->body, stmt->body, false);
    f->reachable |= twin_lower_is_target(jumps->next);
    jumps->next = NULL;

    if (f->reachable && is_do && !runs_once) {
        leave_unless(f, stmt->expr, loop);
    } else if (f->reachable && stmt->step) {
        twin_lower_discard(f, stmt->step);
    }
    twin_lower_leave(f, outer);
    f->reachable = twin_lower_is_target(loop) || (runs_once && f->reachable);
    jumps->leave = NULL;
}

static void lower_break(twin_lowering *f, const twin_stmt *stmt)
{
    const twin_jumps *jumps = &f->jumps[stmt->target->id];
    twin_ir_inst *target = stmt->kind == TWIN_STMT_BREAK ? jumps->leave : jumps->next;
    if (!target) {
        twin_diag_token_error(&f->unit->parsed->diag, stmt->first,
                              "this jump stands in the head of the statement that it belongs to");
    }
    leave_scopes(f, jumps->in_scope_count);
    twin_lower_jump(f, TWIN_IR_BREAK, target);
}

/* switch */

static twin_ir_inst *either(twin_lowering *f, twin_ir_inst *a, twin_ir_inst *b)
{
    return a ? twin_ir_build2(&f->b, TWIN_IR_OR, TWIN_IR_BOOL, a, b) : b;
}

static twin_ir_inst *matches(twin_lowering *f, twin_ir_inst *selector,
                             const twin_switch_case *entry)
{
    twin_ir_builder *b = &f->b;
    twin_ir_inst *low = twin_ir_const(b, selector->type, entry->low);
    if (entry->low == entry->high) {
        return twin_ir_build2(b, TWIN_IR_EQ, TWIN_IR_BOOL, selector, low);
    }
    return twin_ir_build2(b, TWIN_IR_ULE, TWIN_IR_BOOL,
                          twin_ir_build2(b, TWIN_IR_SUB, selector->type, selector, low),
                          twin_ir_const(b, selector->type, entry->high - entry->low));
}

static twin_ir_inst *is_chosen(twin_lowering *f, const twin_stmt *stmt, twin_ir_inst *selector,
                               const twin_switch_case *entry)
{
    if (!entry->is_default) {
        return matches(f, selector, entry);
    }
    twin_ir_inst *any = NULL;
    for (size_t i = 0; i < stmt->case_count; i++) {
        if (!stmt->cases[i]->is_default) {
            any = either(f, any, is_chosen(f, stmt, selector, stmt->cases[i]));
        }
    }
    return any ? twin_lower_not(f, any) : twin_ir_const(&f->b, TWIN_IR_BOOL, 1);
}

/* One IF for each run of statements, taken if one of its cases is chosen or the last fell through.
 */
static void lower_flat_switch(twin_lowering *f, const twin_stmt *stmt, twin_ir_inst *selector)
{
    const twin_stmt *s = stmt->body->body;
    twin_ir_inst *taken = NULL;
    while (s && s->kind != TWIN_STMT_CASE) {
        s = s->next;
    }
    while (s) {
        for (; s && s->kind == TWIN_STMT_CASE; s = s->next) {
            taken = either(f, taken, is_chosen(f, stmt, selector, s->entry));
        }
        twin_ir_inst *test = twin_ir_build1(&f->b, TWIN_IR_IF, TWIN_IR_VOID, taken);
        f->reachable = true;
        for (; s && s->kind != TWIN_STMT_CASE; s = s->next) {
            lower_in(f, &test->body, s, false);
        }
        taken = f->reachable ? taken : NULL;
    }
}

static void lower_jumping_switch(twin_lowering *f, const twin_stmt *stmt, twin_ir_inst *selector)
{
    twin_jumps *jumps = &f->jumps[stmt->id];
    twin_ir_inst *otherwise = NULL;
    jumps->cases = TWIN_NEW_ARRAY(f->b.arena, twin_ir_inst *, stmt->case_count);
    for (size_t i = 0; i < stmt->case_count; i++) {
        jumps->cases[i] = new_label(f);
        if (stmt->cases[i]->is_default) {
            otherwise = jumps->cases[i];
        } else {
            twin_ir_inst *chosen = is_chosen(f, stmt, selector, stmt->cases[i]);
            twin_lower_jump_if(f, chosen, TWIN_IR_GOTO, jumps->cases[i]);
        }
    }
    twin_lower_jump(f, otherwise ? TWIN_IR_GOTO : TWIN_IR_BREAK,
                    otherwise ? otherwise : jumps->leave);
    lower_compound(f, stmt->body, false);
}

static void lower_switch(twin_lowering *f, const twin_stmt *stmt)
{
    bool is_flat = !stmt->has_label;
    bool has_default = false;
    for (size_t i = 0; i < stmt->case_count; i++) {
        is_flat &= !stmt->cases[i]->nested;
        has_default |= stmt->cases[i]->is_default;
    }
    twin_ir_inst *block = add(f, TWIN_IR_BLOCK);
    twin_ir_block *outer = twin_lower_enter(f, &block->body);
    twin_ir_inst *selector = twin_lower_scalar(f, stmt->expr);
    f->jumps[stmt->id].leave = block;
    f->jumps[stmt->id].in_scope_count = f->in_scope_count;
    if (is_flat) {
        lower_flat_switch(f, stmt, selector);
    } else {
        lower_jumping_switch(f, stmt, selector);
    }
    twin_lower_leave(f, outer);
    f->jumps[stmt->id].leave = NULL;
    f->reachable |= !has_default || twin_lower_is_target(block);
}

static void lower_return(twin_lowering *f, const twin_stmt *stmt, bool last)
{
    const twin_ir_func *func = f->b.func;
    const twin_type *type = f->routine->source->type->base;
    if (stmt->expr) {
        twin_lvalue result = {.type = type, .vars = func->results};
        if (type->kind == TWIN_TYPE_RECORD) {
            result = twin_lvalue_at(func->params[0], TWIN_SPACE_PRIVATE, type);
        }
        twin_lower_note_kept(f, type);
        twin_lower_into(f, &result, stmt->expr);
    }
    if (!last) {
        twin_lower_jump(f, TWIN_IR_BREAK, f->exit);
    }
    f->reachable = false;
}

static void lower_by_kind(twin_lowering *f, const twin_stmt *stmt, bool last)
{
    switch (stmt->kind) {
    case TWIN_STMT_BLOCK:
        lower_compound(f, stmt, last);
        break;
    case TWIN_STMT_EXPR:
        twin_lower_discard(f, stmt->expr);
        break;
    case TWIN_STMT_DECLARE:
        twin_lower_declare(f, stmt->var);
        break;
    case TWIN_STMT_IF:
        lower_if(f, stmt, last);
        break;
    case TWIN_STMT_FOR:
    case TWIN_STMT_DO:
        lower_loop(f, stmt);
        break;
    case TWIN_STMT_SWITCH:
        lower_switch(f, stmt);
        break;
    case TWIN_STMT_CASE:
        place_label(f, f->jumps[stmt->target->id].cases[stmt->entry->index]);
        break;
    case TWIN_STMT_LABEL:
        lower_label(f, stmt->label);
        break;
    case TWIN_STMT_GOTO:
        lower_goto(f, stmt);
        break;
    case TWIN_STMT_BREAK:
    case TWIN_STMT_CONTINUE:
        lower_break(f, stmt);
        break;
    case TWIN_STMT_RETURN:
        lower_return(f, stmt, last);
        break;
    }
}

/* As in Clang, code that control cannot reach is left out, with whatever it calls. */
static void lower(twin_lowering *f, const twin_stmt *stmt, bool last)
{
    if (!stmt) {
        return;
    }
    bool is_mark = stmt->kind == TWIN_STMT_LABEL || stmt->kind == TWIN_STMT_CASE;
    f->reachable |= stmt->has_label && !is_mark;
    if (!f->reachable && !is_mark) {
        return;
    }
    const twin_stmt *outer = f->statement;
    const char *outer_text = f->statement_text;
    const twin_ir_site *outer_site = f->b.site;
    begin_statement(f, stmt);
    lower_by_kind(f, stmt, last);
    f->statement = outer;
    f->statement_text = outer_text;
    f->b.site = outer_site;
}

void twin_lower_stmt(twin_lowering *f, const twin_stmt *stmt)
{
    f->value_block = stmt;
    lower(f, stmt, false);
}

void twin_lower_function_body(twin_lowering *f, const twin_stmt *body)
{
    const twin_function *source = f->routine->source;
    f->jumps = TWIN_NEW_ARRAY(f->b.arena, twin_jumps, source->stmt_count);
    f->labels = TWIN_NEW_ARRAY(f->b.arena, twin_landing, source->label_count);
    f->exit = add(f, TWIN_IR_BLOCK);
    f->reachable = true;
    lower_in(f, &f->exit->body, body, true);
}
