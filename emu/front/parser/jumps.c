/* Labels, switches, and the statements that jump. */
#include "emu/front/parser/parser.h"

#include <stdlib.h>

typedef struct placed_label {
    twin_label label;
    const twin_enclosure *enclosure;
} placed_label;

/* A goto, which is checked once all labels are known. */
struct twin_jump {
    const placed_label *to;
    const twin_token *at;
    const twin_enclosure *enclosure;
};

static placed_label *find_label(twin_parser *p, const twin_token *name)
{
    twin_body *body = p->in.body;
    void **slot = twin_map_slot(&body->labels, p->arena, name->name->text, name->name->length);
    if (!*slot) {
        placed_label *fresh = *slot = TWIN_NEW(p->arena, placed_label);
        fresh->label = (twin_label){.name = name->name->text, .id = body->function->label_count++};
    }
    return *slot;
}

static void parse_named_label(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *name = twin_parser_take(p);
    twin_parser_take(p);
    placed_label *placed = find_label(p, name);
    if (placed->label.defined) {
        twin_parser_error(p, name, "the label `%s` is already defined", name->name->text);
    }
    placed->label.defined = true;
    placed->enclosure = p->in.body->enclosure;
    twin_stmt_add(p, list, TWIN_STMT_LABEL, name)->label = &placed->label;
}

static uint64_t parse_case_value(twin_parser *p, const twin_stmt *selection)
{
    const twin_expr *value = twin_parse_integer_constant(p);
    return twin_number_decode(selection->expr->type->scalar, value->value.bits).bits;
}

static void parse_case(twin_parser *p, twin_stmt_list *list)
{
    twin_stmt *selection = p->in.body->selection;
    twin_switch_case *entry = TWIN_NEW(p->arena, twin_switch_case);
    entry->is_default = twin_parser_keyword(p) == TWIN_KW_DEFAULT;
    entry->at = twin_parser_take(p);
    if (!selection) {
        twin_parser_error(p, entry->at, "`%s` is outside a switch", entry->at->name->text);
    }
    if (!entry->is_default) {
        entry->high = entry->low = parse_case_value(p, selection);
        if (twin_parser_accept(p, TWIN_TOKEN_ELLIPSIS)) {
            entry->high = parse_case_value(p, selection);
        }
    }
    twin_parser_expect(p, TWIN_TOKEN_COLON);
    entry->nested = true;
    entry->index = (uint32_t)selection->case_count;
    TWIN_PUSH(p->arena, selection->cases, selection->case_count, entry);
    twin_stmt *stmt = twin_stmt_add(p, list, TWIN_STMT_CASE, entry->at);
    stmt->target = selection;
    stmt->entry = entry;
}

/* label: name ':' | 'case' constant ('...' constant)? ':' | 'default' ':' */
bool twin_parse_label(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *first = p->in.cursor;
    const twin_keyword keyword = twin_parser_keyword(p);
    if (keyword == TWIN_KW_CASE || keyword == TWIN_KW_DEFAULT) {
        parse_case(p, list);
    } else if (twin_parser_is_name(p, p->in.token) &&
               twin_parser_peek(p, 1)->kind == TWIN_TOKEN_COLON) {
        parse_named_label(p, list);
    } else {
        return false;
    }
    p->in.body->open_labels++;
    twin_phrase_add(p, TWIN_SYNTAX_LABEL, first);
    return true;
}

/* A case whose values are shifted so that they compare as unsigned numbers. */
typedef struct span {
    uint64_t low, high;
    const twin_switch_case *entry;
} span;

static int by_low(const void *a, const void *b)
{
    const span *x = a, *y = b;
    if (x->low != y->low) {
        return x->low < y->low ? -1 : 1;
    }
    return x->entry->index < y->entry->index ? -1 : 1;
}

static void check_cases(twin_parser *p, const twin_stmt *selection)
{
    const uint64_t shift = twin_type_is_signed(selection->expr->type) ? UINT64_C(1) << 63 : 0;
    span *spans = TWIN_NEW_ARRAY(p->arena, span, selection->case_count);
    size_t count = 0, defaults = 0;
    for (size_t i = 0; i < selection->case_count; i++) {
        const twin_switch_case *entry = selection->cases[i];
        const span values = {entry->low + shift, entry->high + shift, entry};
        if (entry->is_default && defaults++ > 0) {
            twin_parser_error(p, entry->at, "this switch already has a `default`");
        }
        if (values.low > values.high) {
            twin_parser_error(p, entry->at, "this range of cases is empty");
        }
        if (!entry->is_default) {
            spans[count++] = values;
        }
    }
    qsort(spans, count, sizeof *spans, by_low);
    for (size_t i = 1; i < count; i++) {
        if (spans[i].low <= spans[i - 1].high) {
            twin_parser_error(p, spans[i].entry->at, "this value already has a case, on line %u",
                              twin_parser_place(p, spans[i - 1].entry->at).line);
        }
    }
}

static twin_stmt *parse_switch_body(twin_parser *p)
{
    twin_stmt *body = twin_parse_substatement(p);
    if (body->kind == TWIN_STMT_BLOCK) {
        return body;
    }
    twin_stmt *block = twin_stmt_add(p, NULL, TWIN_STMT_BLOCK, body->first);
    block->last = body->first;
    block->body = body;
    block->has_label = body->has_label;
    return block;
}

/* switch: 'switch' '(' expression ')' statement */
void twin_parse_switch(twin_parser *p, twin_stmt_list *list)
{
    twin_body *body = p->in.body;
    const twin_token *at = twin_parser_take(p);
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    twin_expr *value = twin_convert_value(p, twin_parse_expression(p));
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    if (!twin_type_is_scalar_integer(value->type)) {
        twin_parser_error(p, value->at, "a switch needs an integer, not `%s`",
                          twin_parser_spell(p, value->type));
    }
    twin_stmt *selection = twin_stmt_add(p, list, TWIN_STMT_SWITCH, at);
    selection->expr = twin_convert_promote(p, value);

    twin_stmt *outer_selection = body->selection, *outer_breakable = body->breakable;
    const size_t labels = body->open_labels;
    body->selection = body->breakable = selection;
    selection->body = parse_switch_body(p);
    body->selection = outer_selection;
    body->breakable = outer_breakable;
    body->open_labels -= selection->case_count;
    selection->has_label = body->open_labels != labels;

    for (const twin_stmt *stmt = selection->body->body; stmt; stmt = stmt->next) {
        if (stmt->kind == TWIN_STMT_CASE) {
            stmt->entry->nested = false;
        }
    }
    check_cases(p, selection);
    twin_phrase_add(p, TWIN_SYNTAX_SWITCH, at);
}

static twin_stmt *parse_goto(twin_parser *p, twin_stmt_list *list, const twin_token *at)
{
    twin_body *body = p->in.body;
    const twin_token *name = twin_parser_expect_name(p);
    placed_label *placed = find_label(p, name);
    placed->label.used = true;
    body->function->has_goto = true;
    TWIN_PUSH(p->arena, body->jumps, body->jump_count,
              ((struct twin_jump){placed, name, body->enclosure}));
    twin_stmt *stmt = twin_stmt_add(p, list, TWIN_STMT_GOTO, at);
    stmt->label = &placed->label;
    return stmt;
}

static twin_stmt *parse_return(twin_parser *p, twin_stmt_list *list, const twin_token *at)
{
    const twin_function *function = p->in.body->function;
    const twin_type *result = function->type->base;
    twin_expr *value = NULL;
    if (!twin_parser_at(p, TWIN_TOKEN_SEMICOLON)) {
        value = twin_convert_value(p, twin_parse_expression(p));
    }
    if (result->kind != TWIN_TYPE_VOID) {
        if (!value) {
            twin_parser_error(p, at, "`%s` must return a value", function->name);
        }
        value = twin_convert_assign(p, value, result);
    } else if (value) {
        if (value->type->kind != TWIN_TYPE_VOID) {
            twin_parser_error(p, at, "`%s` is void, and cannot return a value", function->name);
        }
        twin_stmt_add(p, list, TWIN_STMT_EXPR, at)->expr = value;
        value = NULL;
    }
    twin_stmt *stmt = twin_stmt_add(p, list, TWIN_STMT_RETURN, at);
    stmt->expr = value;
    return stmt;
}

static twin_stmt *add_exit(twin_parser *p, twin_stmt_list *list, const twin_token *at, bool leaves)
{
    twin_stmt *target = leaves ? p->in.body->breakable : p->in.body->loop;
    if (!target) {
        twin_parser_error(p, at, "`%s` is outside a loop%s", at->name->text,
                          leaves ? " or a switch" : "");
    }
    twin_stmt *stmt = twin_stmt_add(p, list, leaves ? TWIN_STMT_BREAK : TWIN_STMT_CONTINUE, at);
    stmt->target = target;
    return stmt;
}

/* jump: ('break' | 'continue' | 'goto' name | 'return' expression?) ';' */
void twin_parse_jump(twin_parser *p, twin_stmt_list *list)
{
    const twin_keyword keyword = twin_parser_keyword(p);
    const twin_token *at = twin_parser_take(p);
    twin_stmt *stmt;
    if (keyword == TWIN_KW_GOTO) {
        stmt = parse_goto(p, list, at);
    } else if (keyword == TWIN_KW_RETURN) {
        stmt = parse_return(p, list, at);
    } else {
        stmt = add_exit(p, list, at, keyword == TWIN_KW_BREAK);
    }
    stmt->last = twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    twin_phrase_add(p, keyword == TWIN_KW_RETURN ? TWIN_SYNTAX_RETURN : TWIN_SYNTAX_JUMP, at);
}

void twin_jumps_check(twin_parser *p)
{
    for (size_t i = 0; i < p->in.body->jump_count; i++) {
        const struct twin_jump *jump = &p->in.body->jumps[i];
        if (!jump->to->label.defined) {
            twin_parser_error(p, jump->at, "there is no label `%s`", jump->to->label.name);
        }
        const twin_enclosure *enclosure = jump->enclosure;
        while (enclosure && enclosure != jump->to->enclosure) {
            enclosure = enclosure->outer;
        }
        if (enclosure != jump->to->enclosure) {
            twin_parser_error(p, jump->at, "a goto cannot enter a statement expression");
        }
    }
}
