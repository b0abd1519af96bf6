/* Copies members between records and JSON, in either direction. */
#include "core/codec.h"

#include <inttypes.h>
#include <string.h>

json_t *twin_json_text(const char *string)
{
    twin_text clean = {0};
    twin_text_add_printable(&clean, string, string ? strlen(string) : 0);
    json_t *value = string && !clean.failed ? json_string(twin_text_string(&clean)) : NULL;
    twin_text_release(&clean);
    return value;
}

json_t *twin_json_append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

static int collect(const char *bytes, size_t size, void *out)
{
    twin_text_append(out, bytes, size);
    return 0;
}

void twin_json_write(json_t *root, twin_text *out)
{
    out->failed |=
        json_dump_callback(root, collect, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6)) != 0;
    twin_text_add(out, "\n");
    json_decref(root);
}

json_t *twin_json_whole(uint64_t value)
{
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_sprintf("%" PRIu64, value);
}

twin_status twin_codec_write(twin_text *out, twin_codec *codec, void *record)
{
    twin_arena arena = {0};
    twin_node root = {NULL, &arena, .document = &(twin_document){"", .is_being_written = true}};
    out->failed |= twin_node_guard(&root, codec, record) != TWIN_OK;
    twin_json_write(root.json, out);
    twin_arena_release(&arena);
    return twin_text_status(out);
}

twin_status twin_codec_read(twin_source_file file, twin_codec *codec, void *record)
{
    twin_arena arena = {0};
    twin_node root = {NULL, &arena, .document = &(twin_document){.path = file.name}};
    twin_status status = twin_json_parse(&root.json, file);
    status = status == TWIN_OK ? twin_node_guard(&root, codec, record) : status;
    json_decref(root.json);
    twin_arena_release(&arena);
    return status;
}

static bool writes(const twin_node *node)
{
    return node->document->is_being_written;
}

bool twin_codec_has(const twin_node *node, bool has)
{
    return writes(node) ? has : node->json != NULL;
}

void twin_codec_put(twin_node *node, json_t *value)
{
    json_t *parent = node->parent ? node->parent->json : NULL;
    const int failed = !parent     ? !value
                       : node->key ? json_object_set_new(parent, node->key, value)
                                   : json_array_append_new(parent, value);
    if (failed) {
        twin_arena_escape(node->arena, twin_fail_memory());
    }
    node->json = value;
}

void twin_codec_object(twin_node *node, const char *const *required, size_t count)
{
    if (writes(node)) {
        twin_codec_put(node, json_object());
    } else if (!json_is_object(node->json)) {
        twin_node_refuse_type(node, "an object");
    }
    for (size_t i = 0; i < count && !writes(node); i++) {
        twin_node_require(TWIN_KEY(node, required[i]));
    }
}

void twin_codec_text(twin_node *node, const char **member)
{
    if (writes(node) && *member) {
        twin_codec_put(node, twin_json_text(*member));
    } else if (node->json) {
        *member = twin_arena_format(node->arena, "%s", twin_node_string(node, ""));
    }
}

void twin_codec_real(twin_node *node, double *member)
{
    if (writes(node)) {
        twin_codec_put(node, json_real(*member));
    } else if (node->json) {
        *member = twin_node_number(node).real;
    }
}

uint64_t twin_codec_between(twin_node *node, uint64_t value, uint64_t least, uint64_t most)
{
    if (writes(node)) {
        twin_codec_put(node, twin_json_whole(twin_min(value, most)));
    }
    return writes(node) || !node->json ? value : twin_node_between(node, least, most);
}

void twin_codec_whole(twin_node *node, uint64_t *member)
{
    *member = twin_codec_between(node, *member, 0, UINT64_MAX);
}

void twin_codec_count(twin_node *node, uint64_t *member)
{
    if (twin_codec_has(node, *member)) {
        twin_codec_whole(node, member);
    }
}

unsigned twin_codec_choice(twin_node *node, unsigned value, const char *const *names, size_t count)
{
    if (writes(node)) {
        twin_codec_put(node, json_string(names[value]));
    }
    return (unsigned)twin_node_choice(node, names, count, value);
}

size_t twin_codec_array(twin_node *node, twin_codec *codec, void *items, size_t count, size_t most,
                        size_t size)
{
    if (writes(node)) {
        twin_codec_put(node, json_array());
    } else {
        count = twin_min(twin_node_length(node, "a list"), most);
    }
    for (size_t i = 0; i < count; i++) {
        codec(TWIN_ITEM(node, i), (char *)items + i * size);
    }
    return count;
}

/* The array has the room that twin_arena_grow() expects, so that more may be pushed. */
void *twin_codec_list(twin_node *node, twin_codec *codec, const void *items, size_t *count,
                      size_t size)
{
    const size_t most = writes(node) ? *count : json_array_size(node->json);
    void *copy = most ? twin_arena_alloc(node->arena, twin_max(2 * most, 4), size) : NULL;
    if (writes(node) && most) {
        memcpy(copy, items, most * size);
    }
    *count = twin_codec_array(node, codec, copy, most, most, size);
    return copy;
}

void *twin_codec_optional(twin_node *node, twin_codec *codec, const void *record, size_t size)
{
    if (!twin_codec_has(node, record)) {
        return NULL;
    }
    void *copy = record ? twin_arena_copy(node->arena, record, size)
                        : twin_arena_alloc(node->arena, 1, size);
    codec(node, copy);
    return copy;
}
