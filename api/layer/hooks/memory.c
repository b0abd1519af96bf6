/* Follows the making and releasing of buffers, images and samplers. */
#include "api/layer/hooks/layer.h"
#include "core/image.h"

#include <stdlib.h>

static const cl_mem_flags hiding_flags =
    CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

/* Vendors' flags bring in memory from elsewhere, so with any other the contents count as set. */
static const cl_mem_flags empty_flags = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY |
                                        CL_MEM_ALLOC_HOST_PTR | CL_MEM_HOST_NO_ACCESS |
                                        CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;

void twin_memory_forget(twin_memory_record *root)
{
    pthread_mutex_lock(&twin_layer.lock);
    bool is_followed = root->may_be_unset;
    root->may_be_unset = false;
    pthread_mutex_unlock(&twin_layer.lock);
    if (is_followed) {
        twin_memory_change change = {TWIN_CHANGE_FORGET, .to = root->number};
        twin_link_post_record(TWIN_MESSAGE_CHANGE, &change, sizeof change, false);
    }
}

static void dispose(twin_record *record)
{
    twin_memory_forget((twin_memory_record *)record);
}

/* `shape` gives the offset, size and image. `parent` is NULL for an object with bytes of its own.
 */
static cl_mem add(cl_mem handle, cl_mem_flags flags, bool has_properties, cl_mem parent,
                  twin_memory_record shape)
{
    twin_memory_record *above = twin_record_hold(parent, TWIN_RECORD_MEMORY);
    bool is_known = handle && (!parent || (above && !above->image.kind));
    twin_memory_record *self = is_known ? malloc(sizeof *self) : NULL;
    if (!self) {
        twin_record_drop(above);
        return handle;
    }
    *self = shape;
    self->record = (twin_record){handle, TWIN_RECORD_MEMORY, 0, (twin_record *)above, dispose};
    self->root = above ? above->root : self;
    self->access = flags & CL_MEM_READ_ONLY    ? TWIN_ACCESS_READ
                   : flags & CL_MEM_WRITE_ONLY ? TWIN_ACCESS_WRITE
                   : above                     ? above->access
                                               : TWIN_ACCESS_NONE;
    self->offset += above ? above->offset : 0;
    self->may_be_unset = !above && !has_properties && !(flags & ~empty_flags);
    pthread_mutex_lock(&twin_layer.lock);
    self->root->is_hidden |= (flags & hiding_flags) != 0;
    self->number = ++twin_layer.memory_count;
    pthread_mutex_unlock(&twin_layer.lock);
    if (self->may_be_unset) {
        twin_memory_change change = {TWIN_CHANGE_CREATE, self->number, .extent = {self->size}};
        twin_link_post_record(TWIN_MESSAGE_CHANGE, &change, sizeof change, false);
    }
    twin_record_add(&self->record);
    return handle;
}

static twin_memory_record buffer_shape(cl_mem_flags flags, size_t size, const void *host)
{
    return (twin_memory_record){.size = size,
                                .host = flags & CL_MEM_USE_HOST_PTR ? (uintptr_t)host : 0};
}

static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host, cl_int *code)
{
    return add(twin_layer.below->clCreateBuffer(context, flags, size, host, code), flags, false,
               NULL, buffer_shape(flags, size, host));
}

static cl_mem CL_API_CALL create_buffer_with(cl_context context,
                                             const cl_mem_properties *properties,
                                             cl_mem_flags flags, size_t size, void *host,
                                             cl_int *code)
{
    cl_mem handle = twin_layer.below->clCreateBufferWithProperties(context, properties, flags, size,
                                                                   host, code);
    return add(handle, flags, properties && *properties, NULL, buffer_shape(flags, size, host));
}

static cl_mem CL_API_CALL create_sub_buffer(cl_mem parent, cl_mem_flags flags,
                                            cl_buffer_create_type type, const void *info,
                                            cl_int *code)
{
    cl_mem handle = twin_layer.below->clCreateSubBuffer(parent, flags, type, info, code);
    const cl_buffer_region *region = info;
    if (!handle || type != CL_BUFFER_CREATE_TYPE_REGION) {
        return handle;
    }
    return add(handle, flags, false, parent,
               (twin_memory_record){.offset = region->origin, .size = region->size});
}

/* One that the twin cannot take gets no record. */
static cl_mem add_image(cl_mem handle, cl_mem_flags flags, bool has_properties,
                        const cl_image_format *format, const cl_image_desc *desc)
{
    if (!handle || !format || !desc || desc->num_mip_levels > 1 || desc->num_samples) {
        return handle;
    }
    twin_memory_record shape = {.image = twin_image_layout_of(format, desc)};
    shape.image.row_pitch =
        shape.image.kind == TWIN_IMAGE_2D && desc->buffer ? desc->image_row_pitch : 0;
    if (twin_image_layout_complete(&shape.image, &shape.size) != TWIN_OK) {
        return handle;
    }
    return add(handle, flags, has_properties, desc->buffer, shape);
}

static cl_mem CL_API_CALL create_image(cl_context context, cl_mem_flags flags,
                                       const cl_image_format *format, const cl_image_desc *desc,
                                       void *host, cl_int *code)
{
    return add_image(twin_layer.below->clCreateImage(context, flags, format, desc, host, code),
                     flags, false, format, desc);
}

static cl_mem CL_API_CALL create_image_with(cl_context context, const cl_mem_properties *properties,
                                            cl_mem_flags flags, const cl_image_format *format,
                                            const cl_image_desc *desc, void *host, cl_int *code)
{
    cl_mem handle = twin_layer.below->clCreateImageWithProperties(context, properties, flags,
                                                                  format, desc, host, code);
    return add_image(handle, flags, properties && *properties, format, desc);
}

static cl_mem CL_API_CALL create_image_2d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t row_pitch, void *host, cl_int *code)
{
    cl_mem handle = twin_layer.below->clCreateImage2D(context, flags, format, width, height,
                                                      row_pitch, host, code);
    return add_image(handle, flags, false, format,
                     &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, width, .image_height = height});
}

static cl_mem CL_API_CALL create_image_3d(cl_context context, cl_mem_flags flags,
                                          const cl_image_format *format, size_t width,
                                          size_t height, size_t depth, size_t row_pitch,
                                          size_t slice_pitch, void *host, cl_int *code)
{
    cl_mem handle = twin_layer.below->clCreateImage3D(context, flags, format, width, height, depth,
                                                      row_pitch, slice_pitch, host, code);
    return add_image(handle, flags, false, format,
                     &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, width, height, .image_depth = depth});
}

static cl_uint ask_sampler(cl_sampler handle, cl_sampler_info name)
{
    cl_uint value = 0;
    twin_layer.below->clGetSamplerInfo(handle, name, sizeof value, &value, NULL);
    return value;
}

static cl_sampler add_sampler(cl_sampler handle)
{
    twin_sampler_record *self = handle ? malloc(sizeof *self) : NULL;
    if (self) {
        *self = (twin_sampler_record){
            {.handle = handle, .kind = TWIN_RECORD_SAMPLER},
            twin_sampler_bits(ask_sampler(handle, CL_SAMPLER_NORMALIZED_COORDS),
                              ask_sampler(handle, CL_SAMPLER_ADDRESSING_MODE),
                              ask_sampler(handle, CL_SAMPLER_FILTER_MODE))};
        twin_record_add(&self->record);
    }
    return handle;
}

static cl_sampler CL_API_CALL create_sampler(cl_context context, cl_bool normalized,
                                             cl_addressing_mode addressing, cl_filter_mode filter,
                                             cl_int *code)
{
    return add_sampler(
        twin_layer.below->clCreateSampler(context, normalized, addressing, filter, code));
}

static cl_sampler CL_API_CALL create_sampler_with(cl_context context,
                                                  const cl_sampler_properties *properties,
                                                  cl_int *code)
{
    return add_sampler(twin_layer.below->clCreateSamplerWithProperties(context, properties, code));
}

void twin_layer_hook_memory(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with;
}
