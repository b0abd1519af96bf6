/* The launch: everything that one run of a kernel depends on, in host memory. The library builds
 * it, a case file stores it and the checker runs it. It only borrows what it points to. */
#ifndef TWIN_CORE_LAUNCH_H
#define TWIN_CORE_LAUNCH_H

#include "core/type.h"

typedef struct twin_source_file {
    const char *name; /* for messages; `#include "x"` is first looked for beside it */
    const char *text; /* the user's bytes, unchanged */
    size_t length;
} twin_source_file;

/* What is compiled together: the files are joined, as clCreateProgramWithSource joins strings. */
typedef struct twin_source_unit {
    const twin_source_file *files;
    size_t file_count;
    const twin_source_file *headers; /* found by name before any folder is searched */
    size_t header_count;
    const char *options; /* OpenCL build options; never NULL */
    /* NULL, or twins that the twin's back end uses where they do what its own would. */
    const twin_embedded *embedded;
} twin_source_unit;

/* A program: one unit, or several that are linked. */
typedef struct twin_source {
    const twin_source_unit *units;
    size_t unit_count;
} twin_source;

typedef struct twin_memory {
    const char *name; /* for messages */
    void *bytes;
    uint64_t size;

    /* NULL if every byte has been set. Else bit `i % 8` of `unset[i / 8]` is 1 if byte i has not.
     */
    const uint8_t *unset;
} twin_memory;

static inline bool twin_byte_is_unset(const uint8_t *unset, uint64_t byte)
{
    return unset && (unset[byte / 8] >> byte % 8 & 1);
}

/* A buffer argument that is a null pointer. */
#define TWIN_NO_MEMORY SIZE_MAX

/* Two arguments may name one memory. */
typedef struct twin_arg {
    twin_param_kind kind;
    const void *value;       /* VALUE: its bytes, as the device lays them out */
    uint64_t size;           /* VALUE, LOCAL: bytes. BUFFER, IMAGE: bytes from `offset` on */
    size_t memory;           /* BUFFER, IMAGE: an index into the launch's memories */
    uint64_t offset;         /* BUFFER, IMAGE: where in that memory it starts */
    twin_image_layout image; /* IMAGE */
    twin_access access;      /* BUFFER, IMAGE: READ if the kernel cannot change it; NONE: unknown */
    twin_access host_access; /* BUFFER: READ for CL_MEM_READ_ONLY, WRITE for CL_MEM_WRITE_ONLY */
    uint32_t misalignment;   /* BUFFER: of the host's own memory under it, in bytes below 128 */
    uint32_t sampler;        /* SAMPLER: TWIN_SAMPLER_ values */
} twin_arg;

static inline bool twin_arg_has_memory(const twin_arg *arg)
{
    return (arg->kind == TWIN_PARAM_BUFFER || arg->kind == TWIN_PARAM_IMAGE) &&
           arg->memory != TWIN_NO_MEMORY;
}

/* One call of a kernel of a program that is already built. */
typedef struct twin_call {
    const char *kernel;
    twin_range range;
    const twin_arg *args;
    size_t arg_count;
} twin_call;

typedef struct twin_launch {
    twin_source source;
    twin_call call;
    const twin_memory *memories; /* their contents before the kernel runs */
    size_t memory_count;
} twin_launch;

#endif
