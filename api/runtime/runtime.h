/* The records behind the public handles, and what the runtime's files ask of each other.
 *
 * Each handle counts its owner and the handles that depend on it. */
#ifndef TWIN_API_RUNTIME_RUNTIME_H
#define TWIN_API_RUNTIME_RUNTIME_H

#include "cltwin.h"
#include "diffcheck/check.h"

/* That of long16, the widest type. */
enum {
    TWIN_BUFFER_ALIGNMENT = 128
};

/* Contexts, buffers and programs keep a record for each. */
typedef enum twin_side {
    TWIN_SIDE_HOST,
    TWIN_SIDE_DEVICE,
    TWIN_SIDE_COUNT
} twin_side;

/* A hand-written twin. */
typedef struct twin_stand_in {
    twin_host_function function;
    void *user;
} twin_stand_in;

/* The back end over one. Its buffers are plain pointers to their bytes, and it needs no program. */
typedef struct twin_stand_in_backend {
    twin_backend backend;
    twin_stand_in current;
} twin_stand_in_backend;

struct twin_context {
    size_t references;
    twin_mode mode;
    uint32_t index_bits, threads;
    twin_backend *backends[TWIN_SIDE_COUNT]; /* the device's may be NULL */
    twin_stand_in_backend stand_in;

    /* For comparing: with the translated twin as the reference, and with a hand-written one. */
    twin_runner *runner, *stand_in_runner;
};

/* At least one side is current. */
struct twin_buffer {
    size_t references;
    twin_context *context;
    uint64_t size;
    void *allocation;
    char *bytes; /* the host's copy, aligned within `allocation` */
    twin_backend_buffer *handles[TWIN_SIDE_COUNT]; /* made when first needed */
    bool current[TWIN_SIDE_COUNT];
};

/* A program as one side sees it. Both pointers are NULL until they are needed. */
typedef struct twin_program_view {
    twin_profile target;
    twin_module *module;
    twin_backend_program *built;
    bool macros_unknown;
} twin_program_view;

struct twin_program {
    size_t references;
    twin_context *context;
    twin_arena arena;
    twin_source_unit unit;
    twin_source source;
    twin_text log;
    twin_program_view views[TWIN_SIDE_COUNT];
};

/* What a twin_argument's kind_ holds. 0 is none. */
typedef enum twin_argument_kind {
    TWIN_ARGUMENT_NONE,
    TWIN_ARGUMENT_INT,
    TWIN_ARGUMENT_UINT,
    TWIN_ARGUMENT_FLOAT,
    TWIN_ARGUMENT_DOUBLE,
    TWIN_ARGUMENT_BYTES,
    TWIN_ARGUMENT_BUFFER,
    TWIN_ARGUMENT_LOCAL,
    TWIN_ARGUMENT_IMAGE,
    TWIN_ARGUMENT_SAMPLER,
    TWIN_ARGUMENT_TEXT,
    TWIN_ARGUMENT_KIND_COUNT
} twin_argument_kind;

/* An argument that a kernel holds, as the host gave it. It owns `bytes`, and counts in `buffer`. */
typedef struct twin_held {
    twin_argument_kind kind;
    uint64_t bits; /* of a number or a sampler */
    void *bytes;
    twin_buffer *buffer;
    uint64_t offset, size;
    twin_image_layout image;
} twin_held;

/* The public record of a launch, with what it points to. */
typedef struct twin_run_record {
    twin_run run;
    struct twin_finding_record *findings; /* in the result's arena */
    twin_result result;
    twin_text printed;
} twin_run_record;

/* A kernel as one side sees it. `signature` is NULL until that is needed. */
typedef struct twin_kernel_view {
    const twin_signature *signature;
    const twin_kernel_facts *facts;
    bool has_limits;
    twin_kernel_limits limits;
} twin_kernel_view;

struct twin_kernel {
    twin_program *program;
    const twin_signature *signature; /* on the context's main side */
    twin_kernel_view views[TWIN_SIDE_COUNT];
    twin_stand_in stand_in;
    bool launched;
    twin_run_record last;
    twin_held args[];
};

/* A kernel's arguments made ready for one side. `buffers` are the distinct ones that they name. */
typedef struct twin_bound_call {
    twin_arena arena;
    twin_call call;
    twin_kernel_facts facts; /* a hand-written twin lifts `unsupported` */
    twin_buffer **buffers;
    bool *written;
    size_t buffer_count;
} twin_bound_call;

/* Copies a caller's options, which may be NULL or of another version's size. */
twin_status twin_options_read(void *out, size_t size, const void *given, const char *type);

/* Fails for a NULL `pointer`, naming the function and its parameter. */
#define TWIN_REQUIRE(pointer)                                                                      \
    ((pointer) ? (twin_status)TWIN_OK                                                              \
               : twin_fail(TWIN_ERR_ARGUMENT, "%s: %s is NULL", __func__, #pointer))

twin_status twin_mode_check(twin_mode mode);

/* The device where there is one, and else the host. Programs and arguments are checked for it at
 * once, and for the other side when a launch goes there. */
twin_side twin_context_main_side(const twin_context *context);

/* Whether there is a device that is not the twin behind its own driver. */
bool twin_context_has_witness(const twin_context *context);

/* Makes that side's copy current, and adds the bytes that this took to `moved`. */
twin_status twin_buffer_bring(twin_buffer *buffer, twin_side side, uint64_t *moved);

/* Records that only that side's copy is current. */
void twin_buffer_changed(twin_buffer *buffer, twin_side side);

/* Parses the program for a side, and builds it there, unless that has been done. */
twin_status twin_program_see(twin_program *program, twin_side side);
twin_status twin_program_build(twin_program *program, twin_side side);

/* Gives a unit the embedded files in place of its own, and their headers and options first. */
twin_status twin_unit_take_embedded(twin_source_unit *unit, twin_arena *arena,
                                    const twin_embedded *embedded);

/* Appends " -Dname=value". */
twin_status twin_define_write(twin_text *options, const twin_define *define);

/* `out` starts zeroed, and is released whatever the status. */
twin_status twin_held_create(twin_held *out, twin_context *context, const twin_argument *argument);
void twin_held_release(twin_held *held);

/* Checks an argument against its parameter and converts it. `out->memory` is left to the caller. */
twin_status twin_held_bind(const twin_held *held, const twin_param *param, uint32_t index_bits,
                           twin_arena *arena, twin_arg *out);

/* The caller releases the arena of `out`, whatever the status. */
twin_status twin_kernel_bind(twin_kernel *kernel, twin_side side, const twin_range *range,
                             twin_bound_call *out);

/* Fails with a message that suggests another name. */
twin_status twin_kernel_find_param(const twin_kernel *kernel, const char *name, size_t *index);

/* A launch in TWIN_MODE_BOTH. */
twin_status twin_kernel_compare(twin_kernel *kernel, const twin_range *range,
                                const twin_launch_options *options);

/* Fills in the public record from `result`. */
twin_status twin_run_publish(twin_run_record *record);
void twin_run_release(twin_run_record *record);

extern const twin_backend_ops twin_stand_in_ops;

#endif
