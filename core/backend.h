/* The one table behind which the twin, a real device and a worker process all look alike.
 *
 * Callers validate; a back end trusts its arguments. Every entry has finished its work when it
 * returns. Unless it says otherwise, one back end is used by one thread at a time. */
#ifndef TWIN_CORE_BACKEND_H
#define TWIN_CORE_BACKEND_H

#include "core/launch.h"
#include "core/profile.h"
#include "core/text.h"

/* The name of a kernel, and of its source, that any usable device can build and run. */
#define TWIN_TRIVIAL_KERNEL "twin_trivial"

typedef struct twin_backend twin_backend;

/* Each back end casts its own records to and from these. */
typedef struct twin_backend_buffer twin_backend_buffer;
typedef struct twin_backend_program twin_backend_program;

/* What a built kernel needs and allows on one device. */
typedef struct twin_kernel_limits {
    uint64_t max_group_size;
    uint64_t local_bytes; /* of its own local variables */
    uint64_t private_bytes;
} twin_kernel_limits;

typedef struct twin_launch_output {
    twin_text printed;      /* from printf, appended; the caller releases it */
    bool printed_elsewhere; /* a driver in this process has written that to standard output */
    double seconds;         /* in the kernel, without building or copying */
    /* From a worker, even a lost one: the seconds for which a CPU driver was busy before it started
     * the kernel, as when it compiles. Infinite if it still was, and 0 where that is not known. */
    double delay;
    twin_engine engine;
    const char *engine_note; /* why no better engine ran, or NULL; lives as long as the program */
} twin_launch_output;

typedef struct twin_backend_ops {
    /* Buffers and programs are destroyed first. */
    void (*close)(twin_backend *backend);

    twin_status (*buffer_create)(twin_backend *backend, twin_backend_buffer **out, uint64_t size);
    void (*buffer_destroy)(twin_backend *backend, twin_backend_buffer *buffer);
    twin_status (*buffer_write)(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                                uint64_t size, const void *bytes);
    twin_status (*buffer_read)(twin_backend *backend, twin_backend_buffer *buffer, uint64_t offset,
                               uint64_t size, void *bytes);

    /* Optional: the caller reads and writes instead. For two buffers, and resolved regions. */
    twin_status (*buffer_copy)(twin_backend *backend, twin_backend_buffer *to,
                               const twin_region *to_region, twin_backend_buffer *from,
                               const twin_region *from_region, const uint64_t extent[3]);

    /* Appends the compiler's messages to `log`, which may be NULL. Keeps nothing of `source`. */
    twin_status (*program_build)(twin_backend *backend, twin_backend_program **out,
                                 const twin_source *source, twin_text *log);
    void (*program_destroy)(twin_backend *backend, twin_backend_program *program);
    twin_status (*kernel_limits)(twin_backend *backend, twin_backend_program *program,
                                 const char *kernel, twin_kernel_limits *out);

    /* An argument's `memory` indexes `buffers`. An image is its layout over such a buffer, which
     * holds what the kernel wrote afterwards. `output` may be NULL. */
    twin_status (*launch)(twin_backend *backend, twin_backend_program *program,
                          const twin_call *call, twin_backend_buffer *const *buffers,
                          twin_launch_output *output);

    /* Optional, together. `enqueue` is a launch that may return before it has run. Later calls come
     * after it, and one of them gives its failure: `finish` at the latest, which waits for it. */
    twin_status (*enqueue)(twin_backend *backend, twin_backend_program *program,
                           const twin_call *call, twin_backend_buffer *const *buffers);
    twin_status (*finish)(twin_backend *backend);
} twin_backend_ops;

/* The first member of each back end's own record. */
struct twin_backend {
    const twin_backend_ops *ops;
    twin_profile profile;
};

#endif
