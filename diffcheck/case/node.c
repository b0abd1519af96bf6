/* Typed access to a case's JSON, and the messages for what is wrong with it. */
#include "diffcheck/case/node.h"

#include "core/file.h"
#include "core/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *path_of(const twin_node *node)
{
    if (!node->parent) {
        return "";
    }
    twin_arena *arena = node->reader->arena;
    const char *before = path_of(node->parent);
    return node->key ? twin_arena_format(arena, "%s%s%s", before, *before ? "." : "", node->key)
                     : twin_arena_format(arena, "%s[%zu]", before, node->index);
}

void twin_node_refuse(const twin_node *node, const char *format, ...)
{
    twin_arena *arena = node->reader->arena;
    va_list args;
    va_start(args, format);
    const char *cause = twin_arena_vformat(arena, format, args);
    va_end(args);
    twin_arena_escape(arena, twin_fail(TWIN_ERR_ARGUMENT, "%s: %s%s%s", node->reader->path,
                                       path_of(node), node->parent ? ": " : "", cause));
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

twin_node twin_node_get(const twin_node *object, const char *key)
{
    return (twin_node){json_object_get(object->json, key), object->reader, object, key, 0};
}

twin_node twin_node_require(const twin_node *object, const char *key)
{
    twin_node node = twin_node_get(object, key);
    if (!node.json) {
        twin_node_refuse(object, "\"%s\" is missing", key);
    }
    return node;
}

twin_node twin_node_item(const twin_node *list, size_t index)
{
    return (twin_node){json_array_get(list->json, index), list->reader, list, NULL, index};
}

twin_node twin_node_list(const twin_node *object, const char *key)
{
    twin_node node = twin_node_get(object, key);
    if (node.json && !json_is_array(node.json)) {
        twin_node_refuse_type(&node, "a list");
    }
    return node;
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
                     twin_suggest(node->reader->arena, name, names, count));
}

void twin_node_check_keys(const twin_node *object, const char *noun, const char *const *keys,
                          size_t count)
{
    if (!json_is_object(object->json)) {
        twin_node_refuse_type(object, "an object");
    }
    for (void *at = json_object_iter(object->json); at;
         at = json_object_iter_next(object->json, at)) {
        find_name(object, noun, json_object_iter_key(at), keys, count);
    }
}

const char *twin_node_string(const twin_node *node)
{
    if (!json_is_string(node->json)) {
        twin_node_refuse_type(node, "a string");
    }
    return json_string_value(node->json);
}

size_t twin_node_choice(const twin_node *node, const char *const *names, size_t count)
{
    return find_name(node, "value", twin_node_string(node), names, count);
}

bool twin_node_is_number(const twin_node *node)
{
    return json_is_number(node->json) || json_is_string(node->json);
}

twin_datum twin_node_number(const twin_node *node)
{
    if (json_is_integer(node->json)) {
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

_Noreturn static void refuse_number(const twin_node *node, const char *cause)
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
        refuse_number(node, twin_arena_format(node->reader->arena,
                                              whole ? "is out of range: it does not fit %s"
                                                    : "is not an integer, as %s needs",
                                              twin_scalars[type].name));
    }
    return number;
}

uint64_t twin_node_size(const twin_node *node, uint64_t least)
{
    twin_datum number = twin_node_number(node);
    if (!twin_datum_fit(&number, TWIN_SCALAR_ULONG) || number.integer < least) {
        refuse_number(node, twin_arena_format(node->reader->arena,
                                              "is not a whole number from %" PRIu64 " to 2^64 - 1",
                                              least));
    }
    return (uint64_t)number.integer;
}

static double margin(const twin_node *tolerance, const char *key)
{
    twin_node node = twin_node_get(tolerance, key);
    double value = node.json ? twin_node_number(&node).real : 0;
    if (!isfinite(value) || value < 0) {
        refuse_number(&node, "is not a finite number of at least 0");
    }
    return value;
}

twin_tolerance twin_node_tolerance(const twin_node *node)
{
    static const char *const keys[] = {"relative", "absolute", "ulps"};
    twin_node_check_keys(node, "key", keys, TWIN_COUNT(keys));
    twin_node ulps = twin_node_get(node, "ulps");
    return (twin_tolerance){margin(node, "relative"), margin(node, "absolute"),
                            ulps.json ? twin_node_size(&ulps, 0) : 0};
}

twin_status twin_reader_load(const twin_reader *reader, const char *path, uint64_t limit,
                             twin_source_file *out)
{
    out->name = path;
    if (!reader->files) {
        return twin_file_load(reader->arena, path, limit, &out->text, &out->length);
    }
    const twin_embedded_file *file = twin_embedded_find(reader->files, path);
    if (!file) {
        return twin_fail(TWIN_ERR_IO, "no file named %s is bundled", path);
    }
    out->text = file->text;
    out->length = file->length;
    return TWIN_OK;
}

twin_source_file twin_node_file(const twin_node *node, uint64_t limit)
{
    const twin_reader *reader = node->reader;
    const char *folder = twin_path_folder(reader->arena, reader->path);
    const char *path = twin_path_join(reader->arena, folder, twin_node_string(node));
    twin_source_file file = {0};
    if (twin_reader_load(reader, path, limit, &file) != TWIN_OK) {
        twin_node_refuse(node, "%s", twin_last_error());
    }
    return file;
}

twin_status twin_reader_parse(const twin_reader *reader, uint64_t limit, json_t **out)
{
    twin_source_file file = {0};
    twin_status status = twin_reader_load(reader, reader->path, limit, &file);
    status = status == TWIN_OK ? twin_require_utf8(file.name, &file.text, &file.length) : status;
    if (status != TWIN_OK) {
        return status;
    }
    json_error_t error;
    *out = json_loadb(file.text, file.length, JSON_REJECT_DUPLICATES, &error);
    if (*out) {
        return TWIN_OK;
    }
    bool needs_quotes = json_error_code(&error) == json_error_numeric_overflow ||
                        strstr(error.text, "'NaN'") || strstr(error.text, "'Infinity'");
    return twin_fail(TWIN_ERR_ARGUMENT, "%s:%d:%d: not valid JSON: %s%s", reader->path, error.line,
                     error.column, error.text, needs_quotes ? "; write it as a string" : "");
}
