/* Memory objects: buffers, sub-buffers and images. Each has bytes in the host's memory. Under the
 * guarded driver its contents are in the runtime, and those bytes serve only for mappings. */
#ifndef TWIN_API_ICD_MEMORY_H
#define TWIN_API_ICD_MEMORY_H

#include "api/icd/schedule.h"
#include "core/region.h"

#include <pthread.h>

struct _cl_mem {
    twin_icd_object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    bool has_properties; /* it was created with a property list, which can only be empty */
    size_t size;
    twin_image_layout image; /* its kind is TWIN_IMAGE_NONE for a buffer */

    cl_mem parent;                /* retained: the buffer that it is a view of, or NULL */
    twin_backend_buffer *storage; /* its own, or its parent's */
    size_t offset;                /* where in the storage it starts */
    char *bytes;                  /* the address of that offset */
    bool is_counted;              /* among its context's allocated bytes */
    struct twin_buffer *guarded;  /* its own or its parent's, under the guarded driver */
    bool is_in_runtime;           /* its contents are there, and not at `bytes` */

    twin_icd_destructors destructors;
    pthread_mutex_t lock; /* guards the mappings */
    struct twin_icd_mapping *mappings;
    atomic_uint mapping_count;
};

static inline bool twin_icd_is_buffer(cl_mem memory)
{
    return twin_icd_is(memory, TWIN_ICD_MEMORY) && memory->type == CL_MEM_OBJECT_BUFFER;
}

static inline bool twin_icd_is_image(cl_mem memory)
{
    return twin_icd_is(memory, TWIN_ICD_MEMORY) && memory->type != CL_MEM_OBJECT_BUFFER;
}

static inline bool twin_icd_has_slices(twin_image_kind kind)
{
    return kind == TWIN_IMAGE_1D_ARRAY || kind == TWIN_IMAGE_2D_ARRAY || kind == TWIN_IMAGE_3D;
}

/* Checks the flags by themselves, and against the host pointer. */
cl_int twin_icd_flags_check(cl_mem_flags flags);
cl_int twin_icd_host_pointer_check(cl_mem_flags flags, const void *host);

/* An object with storage of its own, or over `host` if the flags say to use that. Nothing is
 * copied. Even on failure, the caller releases *out. */
cl_int twin_icd_memory_create(cl_mem *out, cl_context context, cl_mem_flags flags, size_t size,
                              void *host);

/* Likewise, over a part of a buffer, whose flags it inherits and may only narrow. */
cl_int twin_icd_memory_view(cl_mem *out, cl_mem parent, cl_mem_flags flags, size_t offset,
                            size_t size);

typedef enum twin_icd_host_use {
    TWIN_ICD_HOST_NONE = 0,
    TWIN_ICD_HOST_READS = 1,
    TWIN_ICD_HOST_WRITES = 2
} twin_icd_host_use;

/* Each checks the command, the object, and that its flags allow `host_use`. */
cl_int twin_icd_buffer_check(const twin_icd_command *command, cl_mem buffer, unsigned host_use);
cl_int twin_icd_image_check(const twin_icd_command *command, cl_mem image, unsigned host_use);

/* Whether [offset, offset + size) is a part of the buffer, and not empty. */
static inline bool twin_icd_buffer_holds(cl_mem buffer, size_t offset, size_t size)
{
    return size > 0 && offset <= buffer->size && size <= buffer->size - offset;
}

/* A region that has been resolved, with its extent and the bytes that it lies in. */
typedef struct twin_icd_box {
    cl_mem memory; /* NULL for the program's own memory */
    char *bytes;
    twin_region region;
    uint64_t extent[3];
} twin_icd_box;

static inline bool twin_icd_box_is_in_runtime(twin_icd_box box)
{
    return box.memory && box.memory->is_in_runtime;
}

/* The same bytes, taken as the program's own memory. */
static inline twin_icd_box twin_icd_box_on_host(twin_icd_box box)
{
    box.memory = NULL;
    return box;
}

enum {
    TWIN_ICD_MAX_PATTERN_BYTES = 128
};

/* Copies the extent of `to` at once. The boxes must be the same or not overlap. */
cl_int twin_icd_copy(twin_icd_box to, twin_icd_box from);

/* Both need a checked command. A copy is between boxes of one extent, and is refused if they share
 * a byte of one buffer. */
cl_int twin_icd_enqueue_copy(const twin_icd_command *command, twin_icd_box to, twin_icd_box from);
cl_int twin_icd_enqueue_fill(const twin_icd_command *command, twin_icd_box to, const void *pattern,
                             size_t pattern_bytes);

/* Finds the texels that an origin and a region name, or fails with CL_INVALID_VALUE. */
cl_int twin_icd_image_locate(cl_mem image, const size_t *origin, const size_t *region,
                             twin_icd_box *out);

#endif
