/* Typed access to JSON, and the messages for what is wrong with it. */
#include "core/node.h"

#include "core/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

twin_node *twin_node_child(twin_node *out, const twin_node *parent, const char *key, size_t index)
{
    json_t *json = key ? json_object_get(parent->json, key) : json_array_get(parent->json, index);
    *out = (twin_node){json, parent->arena, parent->document, parent, key, index};
    return out;
}

twin_status twin_json_parse(json_t **out, twin_source_file file)
{
    const twin_status status = twin_require_utf8(file.name, &file.text, &file.length);
    json_error_t error;
    *out = status == TWIN_OK ? json_loadb(file.text, file.length, JSON_REJECT_DUPLICATES, &error)
                             : NULL;
    if (*out || status != TWIN_OK) {
        return status;
    }
    bool needs_quotes = json_error_code(&error) == json_error_numeric_overflow ||
                        strstr(error.text, "'NaN'") || strstr(error.text, "'Infinity'");
    return twin_fail(TWIN_ERR_ARGUMENT, "%s:%d:%d: not valid JSON: %s%s", file.name, error.line,
                     error.column, error.text, needs_quotes ? "; write it as a string" : "");
}

typedef struct node_visit {
    twin_node *node;
    twin_node_visitor *visit;
    void *context;
} node_visit;

static void visit_node(void *context)
{
    const node_visit *self = context;
    self->visit(self->node, self->context);
}

twin_status twin_node_guard(twin_node *node, twin_node_visitor *visit, void *context)
{
    return twin_arena_guard(node->arena, visit_node, &(node_visit){node, visit, context});
}

static const char *path_of(const twin_node *node)
{
    if (!node->parent) {
        return "";
    }
    twin_arena *arena = node->arena;
    const char *before = path_of(node->parent);
    return node->key ? twin_arena_format(arena, "%s%s%s", before, *before ? "." : "", node->key)
                     : twin_arena_format(arena, "%s[%zu]", before, node->index);
}

void twin_node_refuse(const twin_node *node, const char *format, ...)
{
    twin_arena *arena = node->arena;
    va_list args;
    va_start(args, format);
    const char *cause = twin_arena_vformat(arena, format, args);
    va_end(args);
    twin_arena_fail(arena, TWIN_ERR_ARGUMENT, "%s: %s%s%s", node->document->path, path_of(node),
                    node->parent ? ": " : "", cause);
}

void twin_node_refuse_type(const twin_node *node, const char *wanted)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "a list", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",    [JSON_FALSE] = "false",
        [JSON_NULL] = "null",
    };
    if (json_is_string(node->json)) {
        twin_node_refuse(node, "expected %s, found the string \"%.60s\"", wanted,
                         json_string_value(node->json));
    }
    twin_node_refuse(node, "expected %s, found %s", wanted,
                     node->json ? names[json_typeof(node->json)] : "nothing");
}

const twin_node *twin_node_require(const twin_node *node)
{
    if (!node->json) {
        twin_node_refuse(node->parent, "\"%s\" is missing", node->key);
    }
    return node;
}

void twin_node_check_format(const twin_node *root, const char *noun, int known)
{
    const twin_node *format = TWIN_KEY(root, "format");
    if (twin_node_size(format, 1) > (uint64_t)known) {
        twin_node_refuse(format, "this %s needs a newer cltwin: this one reads format %d", noun,
                         known);
    }
}

static size_t find_name(const twin_node *node, const char *noun, const char *name,
                        const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(name, names[i]) == 0) {
            return i;
        }
    }
    twin_node_refuse(node, "unknown %s \"%.60s\"; %s", noun, name,
                     twin_suggest(node->arena, name, names, count));
}

void twin_node_check_keys(const twin_node *object, const char *noun, const char *const *keys,
                          size_t count)
{
    if (object->json && !json_is_object(object->json)) {
        twin_node_refuse_type(object, "an object");
    }
    for (void *at = json_object_iter(object->json); at;
         at = json_object_iter_next(object->json, at)) {
        find_name(object, noun, json_object_iter_key(at), keys, count);
    }
}

size_t twin_node_length(const twin_node *list, const char *wanted)
{
    if (list->json && !json_is_array(list->json)) {
        twin_node_refuse_type(list, wanted);
    }
    return json_array_size(list->json);
}

bool twin_node_flag(const twin_node *node)
{
    if (node->json && !json_is_boolean(node->json)) {
        twin_node_refuse_type(node, "true or false");
    }
    return json_is_true(node->json);
}

const char *twin_node_string(const twin_node *node, const char *absent)
{
    if (node->json && !json_is_string(node->json)) {
        twin_node_refuse_type(node, "a string");
    }
    return node->json ? json_string_value(node->json) : absent;
}

size_t twin_node_choice(const twin_node *node, const char *const *names, size_t count,
                        size_t absent)
{
    return node->json ? find_name(node, "value", twin_node_string(node, ""), names, count) : absent;
}

twin_datum twin_node_number(const twin_node *node)
{
    if (!node->json || json_is_integer(node->json)) {
        return twin_datum_of_integer(json_integer_value(node->json));
    }
    if (json_is_real(node->json)) {
        return twin_datum_of_real(json_real_value(node->json));
    }
    twin_datum number;
    if (!json_is_string(node->json) || !twin_datum_parse(json_string_value(node->json), &number)) {
        twin_node_refuse_type(node, "a number");
    }
    return number;
}

void twin_node_refuse_number(const twin_node *node, const char *cause)
{
    twin_datum number = twin_node_number(node);
    char text[TWIN_DATUM_TEXT_BYTES];
    twin_datum_format(&number, TWIN_SCALAR_DOUBLE, text);
    twin_node_refuse(node, "%.60s %s",
                     json_is_string(node->json) ? json_string_value(node->json) : text, cause);
}

twin_datum twin_node_scalar(const twin_node *node, twin_scalar type)
{
    twin_datum number = twin_node_number(node);
    if (!twin_datum_fit(&number, type)) {
        bool whole = twin_scalars[type].is_float || fmod(number.real, 1) == 0;
        twin_node_refuse_number(node,
                                twin_arena_format(node->arena,
                                                  whole ? "is out of range: it does not fit %s"
                                                        : "is not an integer, as %s needs",
                                                  twin_scalars[type].name));
    }
    return number;
}

uint64_t twin_node_between(const twin_node *node, uint64_t least, uint64_t most)
{
    twin_datum number = twin_node_number(node);
    if (node->json && (!twin_datum_fit(&number, TWIN_SCALAR_ULONG) || number.integer < least ||
                       number.integer > most)) {
        const char *end =
            most == UINT64_MAX ? "2^64 - 1" : twin_arena_format(node->arena, "%" PRIu64, most);
        twin_node_refuse_number(
            node, twin_arena_format(node->arena, "is not a whole number from %" PRIu64 " to %s",
                                    least, end));
    }
    return (uint64_t)number.integer;
}

uint64_t twin_node_size(const twin_node *node, uint64_t least)
{
    return twin_node_between(node, least, UINT64_MAX);
}
