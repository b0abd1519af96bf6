/* Reading JSON with messages that say where: "blur.json: args.out.count: ...". Whatever refuses its
 * input jumps to the `escape` of the node's arena, and so does not return. */
#ifndef TWIN_CORE_NODE_H
#define TWIN_CORE_NODE_H

#include "core/datum.h"
#include "core/embed.h"
#include "core/launch.h"
#include "core/text.h"

#include <jansson.h>

typedef struct twin_document {
    const char *path;
    const twin_embedded_file *files; /* that it may name; or NULL, for those on disk */
    uint64_t seed;                   /* of a case's random data */
    bool is_being_written;           /* see codec.h */
} twin_document;

/* A value and the way to it. `json` is NULL for a key that is absent. */
typedef struct twin_node {
    json_t *json;
    twin_arena *arena;
    const twin_document *document;
    const struct twin_node *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
} twin_node;

/* A child, which lasts to the end of the enclosing block. */
#define TWIN_KEY(object, key) twin_node_child(&(twin_node){0}, object, key, 0)
#define TWIN_ITEM(list, index) twin_node_child(&(twin_node){0}, list, NULL, index)
twin_node *twin_node_child(twin_node *out, const twin_node *parent, const char *key, size_t index);

/* The caller releases `out`. */
twin_status twin_json_parse(json_t **out, twin_source_file file);

/* twin_arena_guard() for the node's arena. */
typedef void twin_node_visitor(twin_node *node, void *context);
twin_status twin_node_guard(twin_node *node, twin_node_visitor *visit, void *context);

_Noreturn void twin_node_refuse(const twin_node *node, const char *format, ...) TWIN_PRINTF(2, 3);

/* Refuses the node for not being `wanted`, such as "a list". */
_Noreturn void twin_node_refuse_type(const twin_node *node, const char *wanted);

/* Gives the node, unless its key is absent. */
const twin_node *twin_node_require(const twin_node *node);

/* Refuses a root whose "format" is later than `known`. `noun` is what it is: "case". */
void twin_node_check_format(const twin_node *root, const char *noun, int known);

/* The rest take an absent key too, and give `absent` for it, or else 0, false or nothing. */

/* Refuses all but an object with some of these keys. `noun` is what a key is: "key", "field". */
void twin_node_check_keys(const twin_node *object, const char *noun, const char *const *keys,
                          size_t count);
#define TWIN_NAMES(...)                                                                            \
    (const char *const[]){__VA_ARGS__}, sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *)
#define TWIN_CHECK_KEYS(object, ...) twin_node_check_keys(object, "key", TWIN_NAMES(__VA_ARGS__))

/* The length of a list. `wanted` describes it, for a node that is none. */
size_t twin_node_length(const twin_node *list, const char *wanted);
bool twin_node_flag(const twin_node *node);
const char *twin_node_string(const twin_node *node, const char *absent);

/* The index of the node's string among `names`. */
size_t twin_node_choice(const twin_node *node, const char *const *names, size_t count,
                        size_t absent);

/* A number may be written as a string. */
twin_datum twin_node_number(const twin_node *node);

/* A number as that type holds it. */
twin_datum twin_node_scalar(const twin_node *node, twin_scalar type);

/* A whole number from `least` to `most`, or to 2^64 - 1. */
uint64_t twin_node_between(const twin_node *node, uint64_t least, uint64_t most);
uint64_t twin_node_size(const twin_node *node, uint64_t least);

/* Refuses a number, for a cause such as "is too large". */
_Noreturn void twin_node_refuse_number(const twin_node *node, const char *cause);

#endif
