/* Spells the records, and writes the source with them. */
#include "emu/replay/recording.h"

#include "core/shape.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_POINTS = 1 << 15
};

/* Functions that do not record, and are never run, pass on the constant in place of a trace. */
#define SHARED_PREAMBLE "enum{twin_trace=0};\n"

/* trace.h has the layout. Nothing here branches, so the kernel's control flow stays as it is. */
static const char device_preamble[] = SHARED_PREAMBLE
    "__global void*twin_trace_start(__global void*twin_all){"
    "__global uint*twin_entry=(__global uint*)twin_all+2*(get_group_id(0)+get_num_groups(0)*"
    "(get_group_id(1)+get_num_groups(1)*get_group_id(2)));"
    "return(__global uint*)twin_all+twin_entry[0]+twin_entry[1]*(get_local_id(0)+get_local_size(0)*"
    "(get_local_id(1)+get_local_size(1)*get_local_id(2)));}\n"
    "__global uint*twin_trace_next(__global void*twin_own,uint twin_point){"
    "__global uint*twin_at=(__global uint*)twin_own;uint twin_used=twin_at[0]++;"
    "twin_at+=2+2*min(twin_used,twin_at[1]);twin_at[0]=twin_point;return twin_at+1;}\n";

bool twin_recording_is(const twin_recording *r, uint32_t token, const char *text)
{
    return strcmp(r->syntax->tokens[token].text, text) == 0;
}

uint32_t twin_recording_after_parentheses(const twin_recording *r, uint32_t open)
{
    uint32_t depth = 0;
    do {
        depth +=
            (uint32_t)twin_recording_is(r, open, "(") - (uint32_t)twin_recording_is(r, open, ")");
        open++;
    } while (depth && open < r->syntax->token_count);
    return open;
}

uint32_t twin_recording_inside(const twin_recording *r, const twin_syntax_node *block)
{
    uint32_t token = block->first + 1;
    while (r->syntax->tokens[token].text[0] == '#' && r->syntax->tokens[token].owner == block) {
        token++;
    }
    return token;
}

bool twin_recording_has_gap(const twin_recording *r, uint32_t token)
{
    const twin_syntax_token *after = &r->syntax->tokens[token], *before = after - 1;
    if (before->text[0] == '#') {
        return after->end && after->text[0] != '#' && after->begin >= before->end;
    }
    return before->end && (!after->end || after->begin >= before->end);
}

bool twin_recording_allows(const twin_recording *r, uint32_t token)
{
    const twin_place *after = &r->syntax->tokens[token].place;
    return twin_recording_has_gap(r, token) &&
           (!twin_recording_is_sparse(r) || after->line != r->syntax->tokens[token - 1].place.line);
}

/* A pragma has its line to itself, and one that the parser never sees belongs to what follows. */
void twin_recording_insert(twin_recording *r, uint32_t token, const char *device, const char *twin)
{
    const twin_syntax_token *after = &r->syntax->tokens[token];
    uint32_t offset = !token ? 0 : after[-1].text[0] == '#' ? after->begin : after[-1].end;
    twin_insertion insertion = {offset, (int32_t)r->insertion_count, device, twin};
    TWIN_PUSH(r->arena, r->insertions, r->insertion_count, insertion);
}

void twin_recording_share(twin_recording *r, uint32_t token, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = twin_arena_vformat(r->arena, format, args);
    va_end(args);
    twin_recording_insert(r, token, text, text);
}

static uint32_t add_point(twin_recording *r, twin_point point)
{
    if (r->point_count == MOST_POINTS) {
        twin_arena_escape(r->arena, twin_fail(TWIN_ERR_UNSUPPORTED,
                                              "the kernel has too many statements to record"));
    }
    point.placing = r->placing;
    point.is_unordered = r->is_unordered;
    TWIN_PUSH(r->arena, r->points, r->point_count, point);
    return (uint32_t)r->point_count - 1;
}

static const char *slot(const twin_recording *r, uint32_t point, twin_scalar type)
{
    return twin_arena_format(r->arena, "*(volatile __global %s*)((__global char*)twin_trace+%u)",
                             twin_scalars[type == TWIN_SCALAR_BOOL ? TWIN_SCALAR_UCHAR : type].name,
                             point * TWIN_SLOT_BYTES);
}

/* A value is stored and never passed to a function, which a compiler may take to mean that it is
 * set. */
static const char *record(const twin_recording *r, uint32_t point, twin_scalar type,
                          const char *value)
{
    value = twin_arena_format(r->arena, "\t%s\t", value);
    if (twin_scalars[type].size == sizeof(uint64_t)) {
        return twin_arena_format(r->arena,
                                 "*twin_trace_next(twin_trace,%u)=(uint)as_ulong(%s);"
                                 "*twin_trace_next(twin_trace,%u)=(uint)(as_ulong(%s)>>32);",
                                 point, value, point, value);
    }
    const char *bits = type == TWIN_SCALAR_FLOAT  ? "as_uint"
                       : type == TWIN_SCALAR_HALF ? "as_ushort"
                                                  : "(uint)";
    return twin_arena_format(r->arena, "*twin_trace_next(twin_trace,%u)=%s(%s);", point, bits,
                             value);
}

void twin_recording_mark(twin_recording *r, uint32_t token, twin_point_kind kind,
                         const twin_syntax_node *node)
{
    uint32_t point = add_point(r, (twin_point){kind, node, .type = TWIN_SCALAR_UINT});
    twin_recording_insert(r, token,
                          twin_arena_format(r->arena, "twin_trace_next(twin_trace,%u);", point),
                          twin_arena_format(r->arena, "%s=0;", slot(r, point, TWIN_SCALAR_UINT)));
}

void twin_recording_assume(twin_recording *r, uint32_t token, const twin_syntax_node *function,
                           const char *expression)
{
    uint32_t point = add_point(
        r, (twin_point){TWIN_POINT_ASSUMPTION, function, expression, .type = TWIN_SCALAR_UINT});
    twin_recording_insert(
        r, token, record(r, point, TWIN_SCALAR_UINT, expression),
        twin_arena_format(r->arena, "%s=%s;", slot(r, point, TWIN_SCALAR_UINT), expression));
}

void twin_recording_test(twin_recording *r, const twin_syntax_node *condition)
{
    uint32_t point =
        add_point(r, (twin_point){TWIN_POINT_CONDITION, condition, .type = TWIN_SCALAR_INT});
    const char *own = slot(r, point, TWIN_SCALAR_INT);
    twin_recording_insert(r, condition->first, "", twin_arena_format(r->arena, "%s=!!(", own));
    twin_recording_insert(r, condition->end, "", twin_arena_format(r->arena, "),%s", own));
}

void twin_recording_open_focus(twin_recording *r, const twin_syntax_node *expression)
{
    uint32_t point =
        add_point(r, (twin_point){TWIN_POINT_FOCUS, expression, .type = TWIN_SCALAR_UINT});
    twin_recording_insert(r, expression->end, "", ")");
    r->insertions[r->insertion_count - 1].order = -1;
    twin_recording_insert(r, expression->first, "",
                          twin_arena_format(r->arena, "(%s=0,", slot(r, point, TWIN_SCALAR_UINT)));
}

/* Part of an object: its text to read, its text to assign to, and its name for people. */
typedef struct part {
    const char *value, *target, *name;
} part;

static part part_of(const twin_recording *r, part whole, const char *path)
{
    return (part){
        twin_arena_format(r->arena, "(%s)%s", whole.value, path),
        twin_arena_format(r->arena, "(%s)%s", whole.target, path),
        twin_arena_format(r->arena, whole.name[0] == '*' ? "(%s)%s" : "%s%s", whole.name, path)};
}

static void add_scalar(twin_recording *r, uint32_t token, twin_point point, part scalar)
{
    point.name = scalar.name;
    uint32_t number = add_point(r, point);
    const char *own = slot(r, number, point.type);
    if (point.kind == TWIN_POINT_OPERAND) {
        twin_recording_insert(r, token, "",
                              twin_arena_format(r->arena, "%s=%s,", own, scalar.value));
    } else {
        twin_recording_insert(
            r, token, record(r, number, point.type, scalar.value),
            twin_arena_format(r->arena, "%s=%s;%s=%s;", own, scalar.value, scalar.target, own));
    }
}

/* Pointers differ between the sides, and which member of a union is set is not known. */
static void add_parts(twin_recording *r, uint32_t token, twin_point point,
                      const twin_layout *layout, part whole)
{
    point.type = layout->scalar;
    if (layout->kind == TWIN_LAYOUT_SCALAR && !strstr(layout->name, "atomic_")) {
        add_scalar(r, token, point, whole);
    }
    for (uint64_t i = 0; layout->kind != TWIN_LAYOUT_SCALAR && i < layout->count; i++) {
        if (layout->kind == TWIN_LAYOUT_VECTOR) {
            const char *path = layout->count <= 4 ? twin_arena_format(r->arena, ".%c", "xyzw"[i])
                                                  : twin_arena_format(r->arena, ".s%" PRIx64, i);
            add_scalar(r, token, point, part_of(r, whole, path));
        } else if (layout->kind == TWIN_LAYOUT_ARRAY) {
            add_parts(r, token, point, layout->element,
                      part_of(r, whole, twin_arena_format(r->arena, "[%" PRIu64 "]", i)));
        } else if (layout->kind == TWIN_LAYOUT_STRUCT && *layout->fields[i].name) {
            add_parts(
                r, token, point, layout->fields[i].layout,
                part_of(r, whole, twin_arena_format(r->arena, ".%s", layout->fields[i].name)));
        }
    }
}

const char *twin_recording_spell(const twin_recording *r, uint32_t first, uint32_t end)
{
    twin_text text = {0};
    for (uint32_t i = first; i < end; i++) {
        const twin_syntax_token *token = &r->syntax->tokens[i];
        twin_text_format(&text, "%s%s", i > first && *token->space ? " " : "", token->text);
    }
    return twin_text_keep(&text, r->arena);
}

/* A tab parts all tokens, so that the copy is no stretch of the user's own text. */
static const char *copy_tokens(const twin_recording *r, uint32_t first, uint32_t end)
{
    twin_text text = {0};
    for (uint32_t i = first; i < end; i++) {
        twin_text_format(&text, "%s%s", i > first ? "\t" : "", r->syntax->tokens[i].text);
    }
    return twin_text_keep(&text, r->arena);
}

void twin_recording_add_values(twin_recording *r, uint32_t token, twin_point_kind kind,
                               const twin_syntax_node *node, const twin_syntax_node *object)
{
    const twin_layout *layout = object->layout;
    bool is_declarator = object->kind == TWIN_SYNTAX_DECLARATOR;
    if (!twin_can_record(object)) {
        return;
    }
    uint32_t first = is_declarator ? object->at : object->first;
    uint32_t end = is_declarator ? first + 1 : object->end;
    part whole = {copy_tokens(r, first, end), .name = twin_recording_spell(r, first, end)};
    whole.target =
        is_declarator && object->is_const
            ? twin_arena_format(r->arena, "*(__private %s*)&%s", object->type_name, whole.value)
            : whole.value;
    add_parts(r, token, (twin_point){kind, .node = node}, layout, whole);
}

void twin_recording_add_variable(twin_recording *r, uint32_t token, const twin_syntax_node *node,
                                 const twin_layout *layout, const char *variable, const char *name)
{
    add_parts(r, token, (twin_point){TWIN_POINT_VALUE, .node = node}, layout,
              (part){variable, variable, name});
}

void twin_recording_add_address(twin_recording *r, uint32_t token, const twin_syntax_node *node,
                                const char *prefix, const char *variable)
{
    if (!r->has_addresses) {
        return;
    }
    const char *name =
        node->kind == TWIN_SYNTAX_CALL
            ? twin_arena_format(r->arena, "the byte offset of %s's object", node->text)
            : twin_arena_format(r->arena, "the byte offset of %s", variable);
    uint32_t point =
        add_point(r, (twin_point){TWIN_POINT_ADDRESS, node, name, .type = TWIN_SCALAR_LONG});
    const char *value = twin_arena_format(r->arena, "(long)(size_t)%s\t%s", prefix, variable);
    twin_recording_insert(
        r, token, record(r, point, TWIN_SCALAR_LONG, value),
        twin_arena_format(r->arena, "%s=%s;", slot(r, point, TWIN_SCALAR_LONG), value));
}

static int by_offset(const void *left, const void *right)
{
    const twin_insertion *a = left, *b = right;
    return a->offset != b->offset ? (a->offset > b->offset) - (a->offset < b->offset)
                                  : (a->order > b->order) - (a->order < b->order);
}

const char *twin_recording_write(twin_recording *r, bool for_twin)
{
    twin_text text = {0};
    uint32_t written = 0;
    qsort(r->insertions, r->insertion_count, sizeof *r->insertions, by_offset);
    twin_text_add(&text, for_twin ? SHARED_PREAMBLE : device_preamble);
    for (const twin_insertion *at = r->insertions; at < r->insertions + r->insertion_count; at++) {
        twin_text_append(&text, r->syntax->text + written, at->offset - written);
        twin_text_add(&text, for_twin ? at->twin : at->device);
        written = at->offset;
    }
    twin_text_add(&text, r->syntax->text + written);
    return twin_text_keep(&text, r->arena);
}
