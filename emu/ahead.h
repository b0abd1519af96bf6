/* Twins that are compiled with an application: a program's source and its kernels as one object
 * file, which defines a twin_embedded. */
#ifndef TWIN_EMU_AHEAD_H
#define TWIN_EMU_AHEAD_H

#include "core/output.h"
#include "emu/emu.h"

/* A local size that launches will have. */
typedef struct twin_local_hint {
    const char *kernel; /* NULL for every kernel */
    uint64_t size[3];
} twin_local_hint;

typedef struct twin_ahead_request {
    const char *name; /* of the twin_embedded: an identifier */
    twin_source_unit unit;

    /* Twins are compiled for each of these options, after the unit's, with each of the targets. */
    const char *const *variants;
    size_t variant_count;
    const twin_profile *targets;
    size_t target_count;
    const twin_local_hint *hints;
    size_t hint_count;

    const char *const *compiler; /* its command, up to a NULL; it decides the processor */
    twin_files *files;           /* is told of the headers before anything is compiled */
} twin_ahead_request;

typedef struct twin_ahead_result {
    const char *object; /* the bytes of the object file */
    size_t object_size;
    const char **headers; /* the paths of those that were embedded */
    size_t header_count;
    const char **warnings;
    size_t warning_count;
} twin_ahead_result;

/* A failure leaves through the arena's `escape`. After TWIN_ERR_SOURCE, the message is the front
 * end's log. */
twin_ahead_result twin_ahead_compile(const twin_ahead_request *request, twin_arena *arena);

#endif
