/* Variations of a kernel that cannot change its result: control flow that does nothing, code that
 * never runs, and integer identities. The conditions behind them follow from the launch's range,
 * which a compiler does not know. Floating-point expressions keep their shape, and so their fusing.
 */
#include "diffcheck/case/series.h"
#include "diffcheck/fuzz/fuzz.h"
#include "emu/source/source.h"
#include "emu/syntax.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_CHANGES = 12, /* on average, in one variation */
    DEEPEST_NODE = 200
};

typedef struct varier {
    twin_variation *out;
    const twin_profile *target;
    uint64_t seed, number;
    twin_arena *arena;
    const twin_syntax *syntax;
    const twin_case *original;
    uint64_t stream, draws;
    uint64_t places, wanted; /* each of the places changes with the odds `wanted / places` */
    twin_syntax_edit *edits;
    size_t edit_count;
} varier;

static uint64_t below(varier *self, uint64_t limit)
{
    return twin_random_bits(self->stream, self->draws++) % limit;
}

static void insert(varier *self, uint32_t before, const char *text)
{
    TWIN_PUSH(self->arena, self->edits, self->edit_count,
              ((twin_syntax_edit){before, before, text}));
}

/* An int that is 0, and that looks the same for a whole group or does not. */
static const char *zero(varier *self)
{
    const twin_range *range = &self->original->range;
    const bool is_uniform = below(self, 2);
    return twin_arena_format(self->arena, "(%s(0) > %" PRIu64 "u)",
                             is_uniform ? "get_global_size" : "get_global_id",
                             range->offset[0] + range->global[0]);
}

static bool holds(const twin_syntax_node *node, twin_syntax_kind kind)
{
    for (size_t i = 0; i < node->size; i++) {
        if (node[i].kind == kind) {
            return true;
        }
    }
    return false;
}

static bool has_word(const varier *self, const twin_syntax_node *node, const char *word)
{
    for (uint32_t i = node->first; i < node->end; i++) {
        const char *text = self->syntax->tokens[i].text;
        if (strcmp(text + strspn(text, "_"), word) == 0) {
            return true;
        }
    }
    return false;
}

/* Of a variable's or parameter's DECLARATOR. */
static bool is_changeable(const varier *self, const twin_syntax_node *declarator)
{
    const twin_syntax_node *specifiers = declarator->parent->child;
    return !has_word(self, specifiers, "const") && !has_word(self, specifiers, "constant") &&
           !has_word(self, specifiers, "static");
}

/* Whether no compiler can work it out, so that it stands where no constant is needed. */
static bool depends_on_variable(const varier *self, const twin_syntax_node *node)
{
    for (size_t i = 0; i < node->size;
         i += node[i].kind == TWIN_SYNTAX_MEASURE ? node[i].size : 1) {
        const twin_syntax_node *definition = node[i].definition;
        if (node[i].kind == TWIN_SYNTAX_NAME && definition &&
            definition->kind == TWIN_SYNTAX_DECLARATOR && is_changeable(self, definition)) {
            return true;
        }
    }
    return false;
}

/* Adding an int to an integer of 32 bits or more keeps its type. */
static bool is_variable_integer(const varier *self, const twin_syntax_node *node)
{
    bool is_index = node->parent->kind == TWIN_SYNTAX_SUBSCRIPT && node->parent->child != node;
    if (!(node->kind == TWIN_SYNTAX_BINARY || is_index) || !node->is_arithmetic ||
        node->layout->kind != TWIN_LAYOUT_SCALAR) {
        return false;
    }
    const twin_scalar_info *info = &twin_scalars[node->layout->scalar];
    return !info->is_float && info->size >= 4 && depends_on_variable(self, node);
}

/* New braces would end the life of a compound literal, and hide the value of a block in
 * parentheses. A jump to a label inside would skip what is put before it. */
static bool is_movable_statement(const twin_syntax_node *node)
{
    const twin_syntax_node *parent = node->parent;
    return twin_syntax_is_statement(node) && node->kind != TWIN_SYNTAX_DECLARATION &&
           node->role != TWIN_ROLE_START && parent->kind != TWIN_SYNTAX_FUNCTION &&
           !twin_syntax_enclosing(node, TWIN_SYNTAX_GROUP) && !holds(node, TWIN_SYNTAX_LABEL) &&
           !holds(node, TWIN_SYNTAX_COMPOUND);
}

static bool is_kernel(const varier *self, const twin_syntax_node *node)
{
    return node->kind == TWIN_SYNTAX_FUNCTION &&
           strcmp(twin_syntax_find(node, TWIN_SYNTAX_DECLARATOR)->text, self->original->kernel) ==
               0;
}

/* Whether it stands at the top of the kernel, with no way round it for any work-item. */
static bool is_reached_by_all(const varier *self, const twin_syntax_node *node)
{
    const twin_syntax_node *function = node->parent->parent;
    if (!is_kernel(self, function) || has_word(self, function, "goto")) {
        return false;
    }
    for (const twin_syntax_node *earlier = function; earlier < node; earlier++) {
        if (earlier->kind == TWIN_SYNTAX_RETURN) {
            return false;
        }
    }
    return true;
}

static const char *spelled(varier *self, const twin_syntax_node *node)
{
    twin_text text = {0};
    twin_syntax_spell(&text, self->syntax, node->first, node->end, NULL, 0);
    return twin_text_keep(&text, self->arena);
}

static bool returns_nothing(const twin_syntax_node *node)
{
    const twin_syntax_node *function = twin_syntax_enclosing(node, TWIN_SYNTAX_FUNCTION);
    return strcmp(twin_syntax_find(function, TWIN_SYNTAX_DECLARATOR)->type_name, "void") == 0;
}

static const char *dead_statement(varier *self, const twin_syntax_node *node)
{
    const uint64_t choice = below(self, 4);
    if (choice == 0) {
        return "barrier(CLK_LOCAL_MEM_FENCE);";
    }
    if (choice == 1 && twin_syntax_is_loop(node->parent->parent)) {
        return "break;";
    }
    return choice == 2 && returns_nothing(node) ? "return;" : spelled(self, node);
}

/* These two insert what goes before the node, and give what goes after it. */

static const char *wrap_statement(varier *self, const twin_syntax_node *node)
{
    enum {
        BARRIER,
        BRANCH,
        COUNTED_LOOP,
        BOTTOM_LOOP,
        SELECTION,
        CHOICES = SELECTION + 3 /* the rest are dead code */
    };
    /* A compiler would warn that the function may end without a value. */
    const bool may_skip = returns_nothing(node) || !holds(node, TWIN_SYNTAX_RETURN);
    const bool may_loop = may_skip && (twin_syntax_is_loop(node) || !holds(node, TWIN_SYNTAX_JUMP));
    const uint64_t choice = below(self, CHOICES);
    const char *never = zero(self);
    const char *before = NULL;
    const char *after = "} }";
    if (choice == BARRIER && is_reached_by_all(self, node)) {
        before = "{ barrier(CLK_LOCAL_MEM_FENCE); {";
    } else if (choice == BRANCH && may_skip) {
        before = twin_arena_format(self->arena, "{ if (!%s) {", never);
    } else if (choice == COUNTED_LOOP && may_loop) {
        before = twin_arena_format(self->arena,
                                   "{ for (int twin_turn = %s; twin_turn < 1 + %s; twin_turn++) {",
                                   never, zero(self));
    } else if (choice == BOTTOM_LOOP && may_loop) {
        before = "{ do {";
        after = twin_arena_format(self->arena, "} while %s; }", never);
    } else if (choice == SELECTION && may_loop) {
        before =
            twin_arena_format(self->arena, "{ switch (2 * %s) { case 1: break; default:", never);
    } else {
        before =
            twin_arena_format(self->arena, "{ if %s { %s }", never, dead_statement(self, node));
        after = "}";
    }
    insert(self, node->first, before);
    return after;
}

static const char *wrap_integer(varier *self, const twin_syntax_node *node)
{
    static const char *const operators[] = {"+", "-", "^", "|", ">>"};
    const char *operator= operators[below(self, TWIN_COUNT(operators))];
    insert(self, node->first, "((");
    return twin_arena_format(self->arena, ") %s %s)", operator, zero(self));
}

/* With `wanted` at 0, this only counts the places. The edits come out in order. */
static void walk(varier *self, const twin_syntax_node *node, unsigned depth)
{
    if (depth > DEEPEST_NODE || node->kind == TWIN_SYNTAX_MEASURE ||
        node->kind == TWIN_SYNTAX_SPECIFIERS || node->kind == TWIN_SYNTAX_TYPE_NAME ||
        node->kind == TWIN_SYNTAX_LENGTH || node->kind == TWIN_SYNTAX_LABEL) {
        return;
    }
    const bool is_statement = is_movable_statement(node);
    const bool is_place = is_statement || is_variable_integer(self, node);
    const char *after = NULL;
    if (is_place && !self->wanted) {
        self->places++;
    } else if (is_place && below(self, self->places) < self->wanted) {
        after = is_statement ? wrap_statement(self, node) : wrap_integer(self, node);
    }
    for (const twin_syntax_node *child = node->child; child; child = child->next) {
        walk(self, child, depth + 1);
    }
    if (after) {
        insert(self, node->end, after);
    }
}

/* Marks the function, and those that it calls, in an array over the nodes. */
static void mark_reached(const varier *self, const twin_syntax_node *function, bool *reached)
{
    reached[function - self->syntax->nodes] = true;
    for (const twin_syntax_node *node = function; node < function + function->size; node++) {
        const twin_syntax_node *callee =
            node->kind == TWIN_SYNTAX_CALL && node->definition ? node->definition->parent : NULL;
        if (callee && callee->kind == TWIN_SYNTAX_FUNCTION &&
            !reached[callee - self->syntax->nodes]) {
            mark_reached(self, callee, reached);
        }
    }
}

static void walk_reached(varier *self, const bool *reached)
{
    for (const twin_syntax_node *node = self->syntax->nodes->child; node; node = node->next) {
        if (reached[node - self->syntax->nodes]) {
            walk(self, twin_syntax_find(node, TWIN_SYNTAX_BLOCK), 0);
        }
    }
}

static void choose_edits(varier *self)
{
    bool *reached = TWIN_NEW_ARRAY(self->arena, bool, self->syntax->node_count);
    for (const twin_syntax_node *node = self->syntax->nodes->child; node; node = node->next) {
        if (is_kernel(self, node)) {
            mark_reached(self, node, reached);
        }
    }
    walk_reached(self, reached);
    self->wanted = 1 + below(self, MOST_CHANGES);
    while (self->places && !self->edit_count) {
        walk_reached(self, reached);
    }
}

/* The edited text is flattened once more, which gives it a statement to a line. */
static void make_variation(void *context)
{
    varier *self = context;
    twin_variation *out = self->out;
    choose_edits(self);
    twin_text text = {0};
    twin_syntax_write(&text, self->syntax, self->edits, self->edit_count);
    twin_source_file file = {.length = text.length};
    file.text = twin_text_keep(&text, self->arena);
    out->self.name = twin_arena_format(self->arena, "%s-%" PRIu64 "-%" PRIu64, out->self.name,
                                       self->seed, self->number);
    file.name = twin_arena_format(self->arena, "%s.cl", out->self.name);
    const twin_source_unit edited = {
        &file, 1,
        .options = twin_options_without(self->arena, out->self.source.units->options, "DUI")};
    out->unit = twin_unit_flatten(self->arena, &edited, self->target, file.name);
    out->self.source = (twin_source){&out->unit, 1};
}

twin_status twin_variation_make(twin_variation *out, const twin_case *original,
                                const twin_profile *target, uint64_t seed, uint64_t number)
{
    *out = (twin_variation){.self = *original};
    twin_syntax *syntax = NULL;
    twin_status status = twin_syntax_create(&syntax, original->source.units, target);
    varier self = {.out = out,
                   .target = target,
                   .seed = seed,
                   .number = number,
                   .arena = &out->arena,
                   .syntax = syntax,
                   .original = original,
                   .stream = twin_random_bits(twin_random_stream(seed, "variation"), number)};
    status = status == TWIN_OK ? twin_arena_guard(self.arena, make_variation, &self) : status;
    twin_syntax_destroy(syntax);
    return status;
}

void twin_variation_release(twin_variation *variation)
{
    twin_arena_release(&variation->arena);
}
