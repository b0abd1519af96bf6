/* Reading a case or a report with messages that say where: "blur.json: args.out.count: ...".
 * Whatever refuses its input jumps to the arena's `escape`, and so does not return. */
#ifndef TWIN_DIFFCHECK_CASE_NODE_H
#define TWIN_DIFFCHECK_CASE_NODE_H

#include "core/datum.h"
#include "diffcheck/case/case.h"

#include <jansson.h>

typedef struct twin_reader {
    twin_arena *arena;
    const char *path;
    const twin_embedded_file *files; /* or NULL, for those on disk */
    uint64_t seed;
} twin_reader;

/* A value and the way to it. `json` is NULL for a key that is absent. */
typedef struct twin_node {
    json_t *json;
    const twin_reader *reader;
    const struct twin_node *parent;
    const char *key; /* NULL for an item of a list */
    size_t index;
} twin_node;

_Noreturn void twin_node_refuse(const twin_node *node, const char *format, ...) TWIN_PRINTF(2, 3);

/* Refuses the node for not being `wanted`, such as "a list". */
_Noreturn void twin_node_refuse_type(const twin_node *node, const char *wanted);

twin_node twin_node_get(const twin_node *object, const char *key);
twin_node twin_node_require(const twin_node *object, const char *key);
twin_node twin_node_item(const twin_node *list, size_t index);

/* A list, or a key that is absent. */
twin_node twin_node_list(const twin_node *object, const char *key);

/* Refuses all but an object with some of these keys. `noun` is what a key is: "key", "field". */
void twin_node_check_keys(const twin_node *object, const char *noun, const char *const *keys,
                          size_t count);

const char *twin_node_string(const twin_node *node);

/* The index of the node's string among `names`. */
size_t twin_node_choice(const twin_node *node, const char *const *names, size_t count);

bool twin_node_is_number(const twin_node *node);
twin_datum twin_node_number(const twin_node *node);

/* A number as that type holds it. */
twin_datum twin_node_scalar(const twin_node *node, twin_scalar type);

/* A whole number of at least `least`. */
uint64_t twin_node_size(const twin_node *node, uint64_t least);
twin_tolerance twin_node_tolerance(const twin_node *node);

/* The file that the node names, relative to the case. */
twin_source_file twin_node_file(const twin_node *node, uint64_t limit);

/* The file at a path, from the case's embedded files if it has any. Returns on failure. */
twin_status twin_reader_load(const twin_reader *reader, const char *path, uint64_t limit,
                             twin_source_file *out);

/* The document at the reader's path, which the caller releases. Returns on failure. */
twin_status twin_reader_parse(const twin_reader *reader, uint64_t limit, json_t **out);

#endif
