/* Oclgrind's .sim files (docs/cases.md): reading one, and turning it into a case's document. The
 * file gives arguments by position and without types, so the second step needs the signature.
 * Bad input leaves through the arena's `escape` as TWIN_ERR_ARGUMENT, naming the line. */
#ifndef TWIN_DIFFCHECK_OCLGRIND_SIM_H
#define TWIN_DIFFCHECK_OCLGRIND_SIM_H

#include "core/node.h"

typedef struct twin_sim_word {
    const char *text;
    uint32_t line;
} twin_sim_word;

/* A header between < and >, and the values after it. */
typedef struct twin_sim_argument {
    uint32_t line;
    uint64_t size;    /* in bytes */
    twin_scalar type; /* TWIN_SCALAR_COUNT where it is left to the parameter */
    const char *fill, *range;
    bool has_size, is_null, is_unset, is_hexadecimal;
    twin_sim_word *values;
    size_t value_count;
} twin_sim_argument;

typedef struct twin_sim {
    const char *path;
    const char *program; /* its path, which exists */
    const char *options; /* from `# ARGS:`, with each -I relative to this file; never NULL */
    twin_sim_word kernel;
    twin_range range;
    twin_sim_argument *arguments;
    size_t argument_count;
    uint32_t last_line;
    twin_arena *arena;
} twin_sim;

twin_sim *twin_sim_read(twin_arena *arena, const char *path);

/* Adds "kernel", "global", "local" and "args". */
void twin_sim_convert(const twin_node *root, const twin_sim *sim, const twin_signature *signature);

/* Jumps to the arena's `escape`, with the file and line before the message. */
#define twin_sim_refuse(sim, line, format, ...)                                                    \
    twin_arena_fail((sim)->arena, TWIN_ERR_ARGUMENT, "%s:%u: " format, (sim)->path, line,          \
                    ##__VA_ARGS__)

#endif
