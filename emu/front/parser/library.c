/* The built-in library, read lazily: a name's prototypes when it is first called, and the body of
 * an overload once it has been chosen. emu/builtins/README.md has the notation. */
#include "emu/front/parser/parser.h"

#include <string.h>

enum {
    MAX_VARIABLES = 8 /* of the __for of one definition */
};

/* All the definitions of one name. */
typedef struct builtin {
    const twin_token **starts;
    size_t start_count;
    twin_function_set overloads;
    bool instantiated;
} builtin;

typedef struct twin_overload {
    twin_function function; /* first, so that a built-in's function leads to its overload */
    const twin_substitution *substitutions;
    size_t substitution_count;
    const twin_token *body;
    bool used;
} overload;

/* What stands before a definition. */
typedef struct heading {
    struct {
        const twin_name *name;
        const twin_token *items;
        size_t count;
    } variables[MAX_VARIABLES];
    size_t variable_count;
    twin_function shared; /* what all its overloads start from */
} heading;

static void add_definition(twin_parser *p, twin_name *name, const twin_token *start)
{
    if (!name->builtin) {
        name->builtin = TWIN_NEW(p->arena, builtin);
    }
    builtin *entry = name->builtin;
    TWIN_PUSH(p->arena, entry->starts, entry->start_count, start);
}

/* A definition ends at a `;` or `}` outside brackets, and its name is the word there before a `(`.
 */
void twin_library_index(twin_parser *p, const twin_tokens *tokens)
{
    const twin_token *start = tokens->items;
    size_t depth = 0;
    for (const twin_token *token = start; token->kind != TWIN_TOKEN_END; token++) {
        depth += token->kind == TWIN_TOKEN_LPAREN || token->kind == TWIN_TOKEN_LBRACE;
        depth -= token->kind == TWIN_TOKEN_RPAREN || token->kind == TWIN_TOKEN_RBRACE;
        if (depth > 0) {
            continue;
        }
        if (token->kind == TWIN_TOKEN_SEMICOLON || token->kind == TWIN_TOKEN_RBRACE) {
            start = token + 1;
        } else if (token->kind == TWIN_TOKEN_NAME && !token->name->keyword &&
                   token[1].kind == TWIN_TOKEN_LPAREN) {
            add_definition(p, token->name, start);
        }
    }
}

bool twin_library_has(const twin_parser *p, const twin_name *name)
{
    return name->builtin && (p->in.library || strncmp(name->text, "__", 2) != 0 ||
                             strncmp(name->text, "__builtin_", 10) == 0);
}

/* Starts to parse a built-in at `at`. Returns the state to restore afterwards. */
static twin_parser_state enter(twin_parser *p, const twin_token *at)
{
    const twin_parser_state outer = p->in;
    p->in = (twin_parser_state){.namespace_id = TWIN_NAMESPACE_LIBRARY + ++p->namespace_count,
                                .library = true,
                                .half_enabled = true};
    twin_parser_seek(p, at);
    return outer;
}

/* for: '(' name ':' token* (',' name ':' token*)* ')' */
static void parse_variables(twin_parser *p, heading *out)
{
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    do {
        if (out->variable_count == MAX_VARIABLES) {
            twin_parser_error(p, p->in.token, "a `__for` has at most %d names", MAX_VARIABLES);
        }
        const size_t i = out->variable_count++;
        out->variables[i].name = twin_parser_expect_name(p)->name;
        twin_parser_expect(p, TWIN_TOKEN_COLON);
        out->variables[i].items = p->in.cursor;
        while (twin_parser_accept(p, TWIN_TOKEN_NAME) || twin_parser_accept(p, TWIN_TOKEN_NUMBER)) {
            out->variables[i].count++;
        }
    } while (twin_parser_accept(p, TWIN_TOKEN_COMMA));
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
}

/* op: '(' word (',' string)? ')' */
static void parse_op(twin_parser *p, twin_function *out)
{
    size_t length;
    twin_parser_expect(p, TWIN_TOKEN_LPAREN);
    out->form = TWIN_FUNCTION_OP;
    out->op_name = twin_parser_expect(p, TWIN_TOKEN_NAME)->name->text;
    if (twin_parser_accept(p, TWIN_TOKEN_COMMA)) {
        out->text = twin_parse_string_text(p, &length);
    }
    twin_parser_expect(p, TWIN_TOKEN_RPAREN);
}

/* heading: ('__for' for | '__each' | '__op' op | '__outline' | '__unsupported' '(' string ')')* */
static void parse_heading(twin_parser *p, heading *out)
{
    *out = (heading){.shared = {.builtin = true, .overloadable = true}};
    while (twin_parser_keyword(p) >= TWIN_KW_LIB_FOR) {
        const twin_keyword keyword = twin_parser_keyword_of(p, twin_parser_take(p));
        size_t length;
        if (keyword == TWIN_KW_LIB_FOR) {
            parse_variables(p, out);
        } else if (keyword == TWIN_KW_LIB_OP) {
            parse_op(p, &out->shared);
        } else if (keyword == TWIN_KW_LIB_EACH) {
            out->shared.form = TWIN_FUNCTION_EACH;
        } else if (keyword == TWIN_KW_LIB_OUTLINE) {
            out->shared.outline = true;
        } else {
            twin_parser_expect(p, TWIN_TOKEN_LPAREN);
            out->shared.text = twin_parse_string_text(p, &length);
            twin_parser_expect(p, TWIN_TOKEN_RPAREN);
        }
    }
}

static bool takes_vector(const twin_type *function)
{
    for (size_t i = 0; i < function->count; i++) {
        if (function->params[i]->kind == TWIN_TYPE_VECTOR) {
            return true;
        }
    }
    return false;
}

static twin_function *parse_prototype(twin_parser *p, const heading *head)
{
    twin_specifiers specifiers;
    twin_declarator declarator;
    twin_parse_specifiers(p, &specifiers);
    twin_parse_named_declarator(p, &specifiers, &declarator);
    overload *made = TWIN_NEW(p->arena, overload);
    *made = (overload){head->shared, p->in.substitutions, p->in.substitution_count, p->in.cursor,
                       false};
    twin_function *function = &made->function;
    function->name = declarator.name->name->text;
    function->at = declarator.name;
    function->type = declarator.type;
    function->params = declarator.params;
    if (function->form == TWIN_FUNCTION_EACH && !takes_vector(function->type)) {
        function->form = TWIN_FUNCTION_BODY;
    }
    return function;
}

static void instantiate(twin_parser *p, builtin *entry, const twin_token *start)
{
    const twin_parser_state outer = enter(p, start);
    heading head;
    parse_heading(p, &head);
    const twin_token *prototype = p->in.cursor;
    size_t combinations = 1;
    for (size_t i = 0; i < head.variable_count; i++) {
        combinations *= head.variables[i].count;
    }
    for (size_t n = 0; n < combinations; n++) {
        twin_substitution *chosen =
            TWIN_NEW_ARRAY(p->arena, twin_substitution, head.variable_count);
        for (size_t i = 0, rest = n; i < head.variable_count; rest /= head.variables[i++].count) {
            chosen[i] = (twin_substitution){
                head.variables[i].name, &head.variables[i].items[rest % head.variables[i].count]};
        }
        p->in.substitutions = chosen;
        p->in.substitution_count = head.variable_count;
        twin_parser_seek(p, prototype);
        TWIN_PUSH(p->arena, entry->overloads.items, entry->overloads.count,
                  parse_prototype(p, &head));
    }
    p->in = outer;
}

const twin_function_set *twin_library_overloads(twin_parser *p, const twin_name *name)
{
    builtin *entry = name->builtin;
    if (!entry->instantiated) {
        entry->instantiated = true;
        for (size_t i = 0; i < entry->start_count; i++) {
            instantiate(p, entry, entry->starts[i]);
        }
    }
    return &entry->overloads;
}

/* Every device has pointers to half, for vload_half() and vstore_half(). */
static bool is_offered(const twin_parser *p, const twin_type *type)
{
    if (type->kind == TWIN_TYPE_POINTER) {
        return type->base->scalar == TWIN_SCALAR_HALF || is_offered(p, type->base);
    }
    return (type->scalar != TWIN_SCALAR_DOUBLE || p->has_double) &&
           (type->scalar != TWIN_SCALAR_HALF || p->has_half);
}

bool twin_library_offers(const twin_parser *p, const twin_function *function)
{
    bool offered = is_offered(p, function->type->base);
    for (size_t i = 0; i < function->type->count; i++) {
        offered &= is_offered(p, function->type->params[i]);
    }
    return offered || p->in.library;
}

static twin_function *find_exact(twin_parser *p, const twin_name *name,
                                 const twin_type *const *params, size_t count)
{
    const twin_function_set *set = twin_library_overloads(p, name);
    for (size_t i = 0; i < set->count; i++) {
        if (twin_function_takes(set->items[i], params, count)) {
            return set->items[i];
        }
    }
    return NULL;
}

static twin_function *find_scalar_overload(twin_parser *p, const twin_function *function)
{
    const twin_type *type = function->type;
    const twin_type **params = TWIN_NEW_ARRAY(p->arena, const twin_type *, type->count);
    for (size_t i = 0; i < type->count; i++) {
        const twin_type *param = type->params[i];
        params[i] =
            param->kind == TWIN_TYPE_VECTOR ? twin_type_scalar(p->types, param->scalar) : param;
    }
    twin_function *scalar = find_exact(p, function->at->name, params, type->count);
    if (!scalar || scalar->type->base->scalar != type->base->scalar) {
        twin_parser_error(p, function->at, "`__each` finds no overload for the components of `%s`",
                          twin_parser_spell(p, type->base));
    }
    return scalar;
}

void twin_library_use(twin_parser *p, twin_function *function)
{
    overload *chosen = (overload *)function;
    if (chosen->used) {
        return;
    }
    chosen->used = true;
    twin_function_add(p, function);
    if (function->form == TWIN_FUNCTION_EACH) {
        function->scalar = find_scalar_overload(p, function);
        twin_library_use(p, function->scalar);
    } else if (function->form == TWIN_FUNCTION_BODY) {
        TWIN_PUSH(p->arena, p->unread, p->unread_count, chosen);
    }
}

void twin_library_use_all(twin_parser *p)
{
    for (const twin_name *name = p->diag->lexicon->newest; name; name = name->older) {
        const twin_function_set *set = name->builtin ? twin_library_overloads(p, name) : NULL;
        for (size_t i = 0; set && i < set->count; i++) {
            twin_function *function = set->items[i];
            if (find_exact(p, name, function->type->params, function->type->count) != function) {
                twin_parser_error(p, function->at, "an overload of `%s` is defined twice",
                                  name->text);
            }
            if (twin_library_offers(p, function) &&
                !(function->form == TWIN_FUNCTION_BODY && function->text)) {
                twin_library_use(p, function);
            }
        }
    }
}

static void read_bodies(twin_parser *p)
{
    for (size_t i = 0; i < p->unread_count; i++) {
        overload *next = p->unread[i];
        const twin_parser_state outer = enter(p, next->body);
        p->in.substitutions = next->substitutions;
        p->in.substitution_count = next->substitution_count;
        twin_parse_function_body(p, &next->function);
        p->in = outer;
    }
}

/* The built-in that a function of the user's only declares again, or NULL. */
static twin_function *redeclared_builtin(twin_parser *p, const twin_function *function)
{
    if (function->builtin || function->body || !function->overloadable ||
        !twin_library_has(p, function->at->name)) {
        return NULL;
    }
    twin_function *found =
        find_exact(p, function->at->name, function->type->params, function->type->count);
    const bool usable = found && twin_type_same(found->type, function->type) &&
                        !(found->form == TWIN_FUNCTION_BODY && found->text);
    return usable ? found : NULL;
}

void twin_library_finish(twin_parser *p)
{
    const size_t count = p->unit->function_count;
    twin_function **originals = TWIN_NEW_ARRAY(p->arena, twin_function *, count);
    for (size_t i = 0; i < count; i++) {
        originals[i] = redeclared_builtin(p, p->unit->functions[i]);
        if (originals[i]) {
            twin_library_use(p, originals[i]);
        }
    }
    read_bodies(p);
    for (size_t i = 0; i < count; i++) {
        if (originals[i]) {
            *p->unit->functions[i] = *originals[i];
            p->unit->functions[i]->id = (uint32_t)i;
        }
    }
}
