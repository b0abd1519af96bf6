/* Blocks, conditions, loops and expression statements. */
#include "emu/front/parser/parser.h"

void twin_stmt_append(twin_stmt_list *list, twin_stmt *stmt)
{
    *(list->last ? &list->last->next : &list->first) = stmt;
    list->last = stmt;
}

/* Its text runs from `first` to the token that was taken last. `list` may be NULL. */
twin_stmt *twin_stmt_add(twin_parser *p, twin_stmt_list *list, twin_stmt_kind kind,
                         const twin_token *first)
{
    twin_stmt *stmt = TWIN_NEW(p->arena, twin_stmt);
    stmt->kind = kind;
    stmt->id = p->in.body->function->stmt_count++;
    stmt->first = first;
    stmt->last = p->in.previous;
    if (list) {
        twin_stmt_append(list, stmt);
    }
    return stmt;
}

/* condition: '(' expression ')' */
static twin_expr *parse_condition(twin_parser *p)
{
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    twin_expr *condition = twin_convert_condition(p, twin_parse_expression(p));
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    return condition;
}

/* if: 'if' condition statement ('else' statement)?, with a chain of `else if` read in a loop */
static void parse_if(twin_parser *p, twin_stmt_list *list)
{
    const uint32_t outer_chain = p->open_chain;
    twin_stmt *first = NULL, *labelled = NULL;
    size_t links = 0;
    for (twin_stmt **slot = &first; slot; links++) {
        const size_t labels = p->in.body->open_labels;
        const twin_token *at = twin_parser_take(p);
        twin_expr *condition = parse_condition(p);
        twin_stmt *link = *slot = twin_stmt_add(p, NULL, TWIN_STMT_IF, at);
        link->expr = condition;
        link->body = twin_parse_substatement(p);
        slot = NULL;
        if (twin_parser_accept_keyword(p, TWIN_KW_ELSE)) {
            if (twin_parser_keyword(p) == TWIN_KW_IF) {
                slot = &link->otherwise;
                p->open_chain++;
            } else {
                link->otherwise = twin_parse_substatement(p);
            }
        }
        labelled = p->in.body->open_labels != labels ? link : labelled;
    }
    p->open_chain = outer_chain;
    for (twin_stmt *link = first; labelled && link != labelled->otherwise; link = link->otherwise) {
        link->has_label = true;
    }
    for (const twin_stmt *link = first; links-- > 0; link = link->otherwise) {
        twin_phrase_add(p, TWIN_SYNTAX_IF, link->first);
    }
    twin_stmt_append(list, first);
}

static void parse_loop_body(twin_parser *p, twin_stmt *loop)
{
    twin_body *body = p->in.body;
    twin_stmt *outer_loop = body->loop, *outer_breakable = body->breakable;
    const size_t labels = body->open_labels;
    body->loop = body->breakable = loop;
    loop->body = twin_parse_substatement(p);
    body->loop = outer_loop;
    body->breakable = outer_breakable;
    loop->has_label = body->open_labels != labels;
}

/* while: 'while' condition statement */
static void parse_while(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *at = twin_parser_take(p);
    twin_expr *condition = parse_condition(p);
    twin_stmt *loop = twin_stmt_add(p, list, TWIN_STMT_FOR, at);
    loop->expr = condition;
    parse_loop_body(p, loop);
    twin_phrase_add(p, TWIN_SYNTAX_WHILE, at);
}

/* do: 'do' statement 'while' condition ';' */
static void parse_do(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *at = twin_parser_take(p);
    twin_stmt *loop = twin_stmt_add(p, list, TWIN_STMT_DO, at);
    parse_loop_body(p, loop);
    loop->first = p->in.cursor;
    if (!twin_parser_accept_keyword(p, TWIN_KW_WHILE)) {
        twin_parser_expected(p, "`while`");
    }
    loop->expr = parse_condition(p);
    loop->last = twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    twin_phrase_add(p, TWIN_SYNTAX_DO, at);
}

/* expression-statement: expression? ';' */
static void parse_expression_statement(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *first = p->in.cursor;
    if (!twin_parser_accept(p, TWIN_TOKEN_SEMICOLON)) {
        twin_expr *expr = twin_convert_value(p, twin_parse_expression(p));
        twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
        twin_stmt_add(p, list, TWIN_STMT_EXPR, first)->expr = expr;
    }
    twin_phrase_add(p, TWIN_SYNTAX_STATEMENT, first);
}

/* for: 'for' '(' (declaration | expression? ';') expression? ';' expression? ')' statement */
static void parse_for(twin_parser *p, twin_stmt_list *list)
{
    twin_stmt *block = twin_stmt_add(p, list, TWIN_STMT_BLOCK, twin_parser_take(p));
    twin_stmt_list inner = {0};
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    twin_scope_open(p);
    if (twin_parser_starts_declaration(p)) {
        twin_parse_declaration(p, &inner);
    } else {
        parse_expression_statement(p, &inner);
    }
    twin_stmt *loop = twin_stmt_add(p, &inner, TWIN_STMT_FOR, block->first);
    if (!twin_parser_at(p, TWIN_TOKEN_SEMICOLON)) {
        loop->expr = twin_convert_condition(p, twin_parse_expression(p));
    }
    twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    if (!twin_parser_at(p, TWIN_TOKEN_RPAREN)) {
        loop->step = twin_convert_value(p, twin_parse_expression(p));
    }
    loop->last = twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    parse_loop_body(p, loop);
    twin_scope_close(p);
    block->body = inner.first;
    block->has_label = loop->has_label;
    twin_phrase_add(p, TWIN_SYNTAX_FOR, block->first);
}

/* asm: 'asm' word* '(' anything ')' ';' */
static void parse_asm(twin_parser *p, twin_stmt_list *list)
{
    const twin_token *at = twin_parser_take(p);
    while (twin_parser_accept(p, TWIN_TOKEN_NAME)) {
    }
    twin_parser_skip_group(p, TWIN_TOKEN_LPAREN);
    twin_parser_expect(p, TWIN_TOKEN_SEMICOLON);
    twin_stmt_add(p, list, TWIN_STMT_EXPR, at)->expr =
        twin_expr_unsupported(p, p->types->void_type, at, "inline assembly");
    twin_phrase_add(p, TWIN_SYNTAX_STATEMENT, at);
}

/* Attributes and `__extension__` may start a statement or a declaration. Where a declaration
 * follows them, they are left for it. */
static void skip_statement_prefix(twin_parser *p)
{
    const twin_token *start = p->in.cursor;
    while (twin_parser_keyword(p) == TWIN_KW_ATTRIBUTE ||
           twin_parser_keyword(p) == TWIN_KW_EXTENSION) {
        if (twin_parser_keyword_of(p, twin_parser_take(p)) == TWIN_KW_ATTRIBUTE) {
            twin_parser_skip_group(p, TWIN_TOKEN_LPAREN);
        }
    }
    if (p->in.cursor != start && twin_parser_starts_declaration(p)) {
        twin_parser_seek(p, start);
    }
}

/* Two names in a row count, so that the first is reported as an unknown type. */
static bool at_declaration(const twin_parser *p)
{
    const bool two_names = twin_parser_is_name(p, p->in.token) &&
                           !twin_scope_find(p, p->in.token->name) &&
                           twin_parser_is_name(p, twin_parser_peek(p, 1));
    return two_names || twin_parser_keyword(p) == TWIN_KW_EXTENSION ||
           twin_parser_starts_declaration(p);
}

static void parse_unlabelled(twin_parser *p, twin_stmt_list *list)
{
    static void (*const by_keyword[TWIN_KW_COUNT])(twin_parser *, twin_stmt_list *) = {
        [TWIN_KW_IF] = parse_if,
        [TWIN_KW_FOR] = parse_for,
        [TWIN_KW_WHILE] = parse_while,
        [TWIN_KW_DO] = parse_do,
        [TWIN_KW_SWITCH] = twin_parse_switch,
        [TWIN_KW_BREAK] = twin_parse_jump,
        [TWIN_KW_CONTINUE] = twin_parse_jump,
        [TWIN_KW_GOTO] = twin_parse_jump,
        [TWIN_KW_RETURN] = twin_parse_jump,
        [TWIN_KW_ASM] = parse_asm,
        [TWIN_KW_LIB_IF] = twin_parse_library_if,
        [TWIN_KW_LIB_REPEAT] = twin_parse_library_repeat};
    const twin_keyword keyword = twin_parser_keyword(p);
    if (by_keyword[keyword]) {
        by_keyword[keyword](p, list);
    } else if (twin_parser_at(p, TWIN_TOKEN_LBRACE)) {
        twin_stmt_append(list, twin_parse_block(p, true));
    } else {
        parse_expression_statement(p, list);
    }
}

/* statement: label* (block | if | for | while | do | switch | jump | asm | expression? ';') */
static void parse_statement(twin_parser *p, twin_stmt_list *list)
{
    twin_parser_descend(p);
    do {
        skip_statement_prefix(p);
    } while (twin_parse_label(p, list));
    if (at_declaration(p)) {
        twin_parser_error(p, p->in.token, "a declaration cannot stand here; put it in braces");
    }
    parse_unlabelled(p, list);
    twin_parser_ascend(p);
}

/* The body of a condition or a loop, which is one node even where it has labels or is empty. */
twin_stmt *twin_parse_substatement(twin_parser *p)
{
    const twin_token *first = p->in.cursor;
    const size_t labels = p->in.body->open_labels;
    twin_stmt_list list = {0};
    twin_scope_open(p);
    parse_statement(p, &list);
    twin_scope_close(p);
    if (list.first && !list.first->next && list.first->kind != TWIN_STMT_LABEL &&
        list.first->kind != TWIN_STMT_CASE) {
        return list.first;
    }
    twin_stmt *block = twin_stmt_add(p, NULL, TWIN_STMT_BLOCK, first);
    block->last = first;
    block->body = list.first;
    block->has_label = p->in.body->open_labels != labels;
    return block;
}

/* block: '{' (declaration | statement)* '}' */
twin_stmt *twin_parse_block(twin_parser *p, bool opens_scope)
{
    const bool contract = p->in.contract;
    const size_t labels = p->in.body->open_labels;
    twin_stmt *block =
        twin_stmt_add(p, NULL, TWIN_STMT_BLOCK, twin_parser_expect(p, TWIN_TOKEN_LBRACE));
    twin_stmt_list list = {0};
    if (opens_scope) {
        twin_scope_open(p);
    }
    while (!twin_parser_at(p, TWIN_TOKEN_RBRACE)) {
        if (twin_parser_at(p, TWIN_TOKEN_END)) {
            twin_parser_error(p, block->first, "this `{` is never closed");
        }
        skip_statement_prefix(p);
        if (at_declaration(p) && twin_parser_peek(p, 1)->kind != TWIN_TOKEN_COLON) {
            twin_parse_declaration(p, &list);
        } else {
            parse_statement(p, &list);
        }
    }
    if (opens_scope) {
        twin_scope_close(p);
    }
    /* Before the brace is passed, since a pragma may follow it. */
    p->in.contract = contract;
    twin_parser_take(p);
    twin_phrase_add(p, TWIN_SYNTAX_BLOCK, block->first);
    block->body = list.first;
    block->has_label = p->in.body->open_labels != labels;
    return block;
}

/* Takes the final expression statement out of a block, if it ends in one. */
static twin_expr *take_last_value(twin_stmt *block)
{
    for (twin_stmt **slot = &block->body; *slot; slot = &(*slot)->next) {
        const twin_stmt *stmt = *slot;
        if (!stmt->next && stmt->kind == TWIN_STMT_EXPR) {
            *slot = NULL;
            return stmt->expr;
        }
    }
    return NULL;
}

/* statement-expression: '(' block ')' */
twin_expr *twin_parse_statement_expression(twin_parser *p)
{
    const twin_token *at = twin_parser_take(p);
    twin_body *body = p->in.body;
    if (!body) {
        twin_parser_error(p, at, "a statement expression must be inside a function");
    }
    twin_enclosure *enclosure = TWIN_NEW(p->arena, twin_enclosure);
    twin_stmt *selection = body->selection;
    const uint32_t tallest = p->tallest;
    enclosure->outer = body->enclosure;
    body->enclosure = enclosure;
    body->selection = NULL;
    p->tallest = p->open_chain;

    twin_expr *expr = twin_expr_make(p, TWIN_EXPR_BLOCK, p->types->void_type, at);
    expr->body = twin_parse_block(p, true);
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
    expr->a = take_last_value(expr->body);
    expr->type = expr->a ? expr->a->type : expr->type;
    expr->height = p->tallest - p->open_chain + 1;

    body->enclosure = enclosure->outer;
    body->selection = selection;
    p->tallest = tallest;
    return twin_expr_finish(p, expr);
}
