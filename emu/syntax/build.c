/* From the parser's phrases to a tree over the tokens as they are written. */
#include "emu/syntax/build.h"

#include "emu/front/input.h"

#include <stdlib.h>
#include <string.h>

typedef struct builder {
    twin_syntax *syntax;
    twin_arena *arena;
    const twin_outline *outline;
    const twin_tokens *parsed;
    twin_types *types;

    twin_syntax_token *tokens;
    uint32_t *written; /* for each parsed token, the index of the one that gave it */
    bool *is_value;    /* for each of `tokens`: a macro of the language */
    twin_syntax_node *nodes;
    twin_symbol *symbols; /* for each node */
} builder;

static const char *token_text(twin_arena *arena, const twin_token *token)
{
    if (token->kind == TWIN_TOKEN_PRAGMA) {
        return twin_arena_format(arena, "#pragma %s", token->text);
    }
    return token->kind >= TWIN_TOKEN_LPAREN ? twin_token_kind_text(token->kind)
                                            : twin_arena_string(arena, token->text, token->length);
}

static bool is_displaced(const twin_tokens *parsed, const twin_name *name)
{
    for (size_t i = 0; i < parsed->displaced_count; i++) {
        if (parsed->displaced[i] == name) {
            return true;
        }
    }
    return false;
}

static void take_tokens(builder *b)
{
    const twin_tokens *parsed = b->parsed;
    size_t next_value = 0;
    uint32_t count = 0;
    const twin_input *files = parsed->files;
    b->syntax->text = files->text;
    b->tokens = TWIN_NEW_ARRAY(b->arena, twin_syntax_token, parsed->count + 1);
    b->written = TWIN_NEW_ARRAY(b->arena, uint32_t, parsed->count + 1);
    b->is_value = TWIN_NEW_ARRAY(b->arena, bool, parsed->count + 1);
    for (size_t i = parsed->user_start; i < parsed->count; count++) {
        const twin_token *token = &parsed->items[i];
        size_t end = i + 1;
        b->tokens[count].text = token_text(b->arena, token);
        b->tokens[count].place = twin_pos_place(parsed->lexicon, token->at);
        if (token->begin >= files->base && token->end - files->base <= files->length) {
            b->tokens[count].begin = token->begin - files->base;
            b->tokens[count].end = token->end - files->base;
        }
        if (next_value < b->outline->value_count && b->outline->values[next_value].first == i) {
            const twin_named_value *value = &b->outline->values[next_value++];
            if (!is_displaced(parsed, value->name)) {
                b->tokens[count].text = value->name->text;
                b->is_value[count] = true;
                end = i + value->count;
            }
        }
        while (i < end) {
            b->written[i++] = count;
        }
    }
    b->tokens[count] = (twin_syntax_token){.text = "", .space = ""};
    b->syntax->tokens = b->tokens;
    b->syntax->token_count = count;
}

static void write_preamble(builder *b)
{
    const twin_tokens *parsed = b->parsed;
    b->syntax->preamble = "";
    for (size_t i = 0; i < parsed->displaced_count; i++) {
        const twin_name *name = parsed->displaced[i];
        size_t at = parsed->user_start;
        while (at < parsed->count && parsed->items[at].name != name) {
            at++;
        }
        if (at < parsed->count) {
            b->syntax->preamble =
                twin_arena_format(b->arena, "%s#undef %s\n", b->syntax->preamble, name->text);
        }
    }
}

/* Sorts phrases in pre-order: each before those inside it. */
static int by_nesting(const void *left, const void *right)
{
    const twin_phrase *a = *(const twin_phrase *const *)left;
    const twin_phrase *b = *(const twin_phrase *const *)right;
    if (a->first != b->first) {
        return a->first < b->first ? -1 : 1;
    }
    return (a->last != b->last ? a->last > b->last : a > b) ? -1 : 1;
}

static void set_type(builder *b, twin_syntax_node *node, const twin_type *type)
{
    node->is_function = type->kind == TWIN_TYPE_FUNCTION;
    type = node->is_function ? type->base : type;
    node->space = type->has_space ? type->space : TWIN_SPACE_PRIVATE;
    node->is_arithmetic = twin_type_is_arithmetic(type);
    node->is_const = (type->qualifiers & TWIN_CONST) != 0;
    node->layout = twin_type_layout(b->arena, type);
    node->type_name = twin_type_name(b->arena, twin_type_unqualified(b->types, type));
}

static twin_syntax_node describe(const builder *b, const twin_phrase *phrase)
{
    const twin_token *items = b->parsed->items, *first = phrase->first;
    const bool loops = phrase->kind >= TWIN_SYNTAX_FOR && phrase->kind <= TWIN_SYNTAX_DO;
    while (loops && first[-1].kind == TWIN_TOKEN_PRAGMA &&
           first[-1].pragma->kind == TWIN_PRAGMA_UNROLL) {
        first--;
    }
    twin_syntax_node node = {.kind = phrase->kind,
                             .first = b->written[first - items],
                             .end = b->written[phrase->last - items] + 1,
                             .at = b->written[phrase->at - items],
                             .is_lvalue = phrase->is_lvalue,
                             .acts = phrase->has_effects,
                             .has_effects = phrase->has_effects};
    node.text = b->tokens[node.at].text;
    if (node.end == node.first + 1 && b->is_value[node.first] && twin_syntax_is_expression(&node)) {
        node.kind = TWIN_SYNTAX_LITERAL;
    }
    return node;
}

/* Makes a node of each phrase, keeping a stack of the nodes that are still open. */
static void take_phrases(builder *b, const twin_phrase *const *sorted)
{
    twin_syntax_node *nodes = b->nodes;
    size_t count = 1, open = 0;
    nodes[0] = (twin_syntax_node){.end = b->syntax->token_count, .text = ""};
    for (size_t i = 0; i < b->outline->phrase_count; i++) {
        const twin_phrase *phrase = sorted[i];
        twin_syntax_node *node = &nodes[count], *sibling = NULL;
        *node = describe(b, phrase);
        while (node->first >= nodes[open].end) {
            sibling = &nodes[open];
            open = (size_t)(sibling->parent - nodes);
        }
        if (nodes[open].kind == TWIN_SYNTAX_LITERAL) {
            continue;
        }
        node->parent = &nodes[open];
        *(sibling ? &sibling->next : &nodes[open].child) = node;
        if (phrase->type) {
            set_type(b, node, phrase->type);
        }
        b->symbols[count] = phrase->symbol;
        if (node->kind == TWIN_SYNTAX_DECLARATOR && node->parent->parent &&
            node->parent->parent->kind == TWIN_SYNTAX_RECORD) {
            b->symbols[count].member = phrase->at->name->text;
        }
        open = count++;
    }
    b->syntax->node_count = count;
}

static twin_syntax_role role_of(const builder *b, const twin_syntax_node *node, bool after_body)
{
    const twin_syntax_node *parent = node->parent;
    if (parent->kind == TWIN_SYNTAX_FUNCTION) {
        return node->kind == TWIN_SYNTAX_BLOCK ? TWIN_ROLE_BODY : TWIN_ROLE_NONE;
    }
    if (parent->kind < TWIN_SYNTAX_IF || parent->kind > TWIN_SYNTAX_SWITCH ||
        node->kind == TWIN_SYNTAX_LABEL) {
        return TWIN_ROLE_NONE;
    }
    if (parent->kind == TWIN_SYNTAX_FOR && node == parent->child) {
        return TWIN_ROLE_START;
    }
    if (twin_syntax_is_expression(node)) {
        return parent->kind == TWIN_SYNTAX_FOR && b->tokens[node->end].text[0] != ';'
                   ? TWIN_ROLE_STEP
                   : TWIN_ROLE_CONDITION;
    }
    return after_body ? TWIN_ROLE_ELSE : TWIN_ROLE_BODY;
}

/* Sums each node's size and effects into its parent, children first. */
static void gather(builder *b)
{
    for (size_t i = b->syntax->node_count; i-- > 0;) {
        twin_syntax_node *node = &b->nodes[i];
        uint32_t token = node->first;
        bool after_body = false;
        node->size = 1;
        for (const twin_syntax_node *each = node->child; each; each = each->next) {
            twin_syntax_node *child = &b->nodes[each - b->nodes];
            child->role = role_of(b, child, after_body);
            after_body |= child->role == TWIN_ROLE_BODY;
            node->size += child->size;
            node->has_effects |= child->has_effects;
            while (token < child->first) {
                b->tokens[token++].owner = node;
            }
            token = child->end;
        }
        while (token < node->end) {
            b->tokens[token++].owner = node;
        }
    }
}

static bool defines(const twin_syntax_node *declarator)
{
    return (declarator->parent && declarator->parent->kind == TWIN_SYNTAX_FUNCTION) ||
           twin_syntax_find(declarator, TWIN_SYNTAX_INITIALISER);
}

static void link_names(builder *b)
{
    twin_map definitions = {0};
    for (size_t i = 0; i < b->syntax->node_count; i++) {
        twin_syntax_node *node = &b->nodes[i];
        if (b->symbols[i].owner && !twin_syntax_is_expression(node)) {
            void **slot =
                twin_map_slot(&definitions, b->arena, &b->symbols[i], sizeof b->symbols[i]);
            *slot = !*slot || defines(node) ? node : *slot;
        }
    }
    for (size_t i = 0; i < b->syntax->node_count; i++) {
        if (b->symbols[i].owner) {
            b->nodes[i].definition =
                twin_map_get(&definitions, &b->symbols[i], sizeof b->symbols[i]);
        }
    }
}

void twin_syntax_build(twin_syntax *syntax, const twin_diag *diag, const twin_tokens *tokens,
                       twin_types *types)
{
    builder b = {syntax, diag->lexicon->arena, diag->outline, tokens, .types = types};
    const size_t count = b.outline->phrase_count;
    take_tokens(&b);
    write_preamble(&b);

    const twin_phrase **sorted = TWIN_NEW_ARRAY(b.arena, const twin_phrase *, count + 1);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &b.outline->phrases[i];
    }
    qsort((void *)sorted, count, sizeof(const twin_phrase *), by_nesting);
    syntax->nodes = b.nodes = TWIN_NEW_ARRAY(b.arena, twin_syntax_node, count + 1);
    b.symbols = TWIN_NEW_ARRAY(b.arena, twin_symbol, count + 1);
    take_phrases(&b, sorted);
    gather(&b);
    link_names(&b);
    twin_syntax_arrange(b.arena, syntax, b.tokens);
}
