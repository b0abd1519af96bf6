/* Creating images, and questions about them. */
#include "api/icd/memory.h"

#include "core/image.h"

static cl_int check_format(const cl_image_format *format)
{
    if (!format) {
        return CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    }
    cl_channel_order order = format->image_channel_order;
    cl_channel_type type = format->image_channel_data_type;
    if (twin_image_texel_bytes(order, type)) {
        return CL_SUCCESS;
    }
    bool is_opencl =
        order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2;
    /* A packed type fixes the order of its channels. */
    if (type >= CL_UNORM_SHORT_565 && type <= CL_UNORM_INT_101010) {
        is_opencl = order == CL_RGB || order == CL_RGBx;
    } else if (type == CL_UNORM_INT_101010_2) {
        is_opencl = order == CL_RGBA;
    }
    return is_opencl ? CL_IMAGE_FORMAT_NOT_SUPPORTED : CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
}

static bool size_is_allowed(const twin_profile *p, const twin_image_layout *layout)
{
    const uint64_t *most = layout->kind == TWIN_IMAGE_3D ? p->max_image3d : p->max_image2d;
    uint64_t widest = layout->kind == TWIN_IMAGE_1D_BUFFER ? p->max_image_buffer : most[0];
    return layout->width && layout->height && layout->depth && layout->layers &&
           layout->width <= widest && layout->height <= most[1] &&
           (layout->depth == 1 || layout->depth <= p->max_image3d[2]) &&
           (layout->layers == 1 || layout->layers <= p->max_image_layers);
}

/* The layout of the program's own copy of the image, which is tight if there is none. */
static cl_int describe(cl_context context, const cl_image_format *format, const cl_image_desc *desc,
                       const void *host, twin_image_layout *out)
{
    twin_image_kind kind = desc ? twin_image_kind_of(desc->image_type) : TWIN_IMAGE_NONE;
    if (!kind || desc->num_mip_levels || desc->num_samples) {
        return CL_INVALID_IMAGE_DESCRIPTOR;
    }
    if (kind == TWIN_IMAGE_2D && desc->buffer) { /* cl_khr_image2d_from_buffer */
        return CL_INVALID_OPERATION;
    }
    if (kind == TWIN_IMAGE_1D_BUFFER ? !twin_icd_is_buffer(desc->buffer) : desc->buffer != NULL) {
        return CL_INVALID_IMAGE_DESCRIPTOR;
    }
    *out = twin_image_layout_of(format, desc);
    out->row_pitch = desc->buffer ? 0 : desc->image_row_pitch;
    out->slice_pitch = twin_icd_has_slices(kind) ? desc->image_slice_pitch : 0;
    if (!size_is_allowed(twin_icd_profile(context), out)) {
        return CL_INVALID_IMAGE_SIZE;
    }
    if ((!host && (out->row_pitch || out->slice_pitch)) ||
        twin_image_layout_complete(out, NULL) != TWIN_OK) {
        return CL_INVALID_IMAGE_DESCRIPTOR;
    }
    return CL_SUCCESS;
}

static size_t bytes_of(const twin_image_layout *layout)
{
    return layout->slice_pitch * layout->depth * layout->layers;
}

static cl_int create_over_buffer(cl_mem *out, cl_context context, cl_mem_flags flags,
                                 const twin_image_layout *layout, cl_mem buffer)
{
    if (buffer->object.context != context || bytes_of(layout) > buffer->size) {
        return CL_INVALID_IMAGE_DESCRIPTOR;
    }
    cl_int code = twin_icd_memory_view(out, buffer, flags, 0, bytes_of(layout));
    if (code == CL_SUCCESS) {
        (*out)->image = *layout;
    }
    return code;
}

static cl_int create_with_storage(cl_mem *out, cl_context context, cl_mem_flags flags,
                                  const twin_image_layout *given, void *host)
{
    twin_image_layout layout = *given;
    if (!(flags & CL_MEM_USE_HOST_PTR)) {
        layout.row_pitch = 0;
        layout.slice_pitch = 0;
        twin_image_layout_complete(&layout, NULL);
    }
    if (bytes_of(&layout) > twin_icd_profile(context)->max_alloc_bytes) {
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    }
    cl_int code = twin_icd_memory_create(out, context, flags, bytes_of(&layout), host);
    if (code != CL_SUCCESS) {
        return code;
    }
    (*out)->image = layout;
    if (flags & CL_MEM_COPY_HOST_PTR) {
        twin_icd_box to = {*out,
                           (*out)->bytes,
                           {{0}, layout.row_pitch, layout.slice_pitch},
                           {layout.row_pitch, layout.height, layout.depth * layout.layers}};
        twin_icd_box from = {.bytes = host, .region = {{0}, given->row_pitch, given->slice_pitch}};
        code = twin_icd_copy(to, from);
    }
    return code;
}

static cl_int check_new_image(cl_context context, const cl_mem_properties *properties,
                              cl_mem_flags flags, const cl_image_format *format)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return CL_INVALID_CONTEXT;
    }
    if (!twin_icd_profile(context)->images) {
        return CL_INVALID_OPERATION;
    }
    if (properties && properties[0]) {
        return CL_INVALID_PROPERTY;
    }
    return twin_icd_flags_check(flags) == CL_SUCCESS ? check_format(format) : CL_INVALID_VALUE;
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *image_format,
                                   const cl_image_desc *image_desc, void *host_ptr,
                                   cl_int *errcode_ret)
{
    twin_image_layout layout;
    cl_mem image = NULL;
    cl_int code = check_new_image(context, properties, flags, image_format);
    if (code == CL_SUCCESS) {
        code = describe(context, image_format, image_desc, host_ptr, &layout);
    }
    if (code == CL_SUCCESS) {
        code = twin_icd_host_pointer_check(flags, host_ptr);
    }
    if (code == CL_SUCCESS) {
        code = image_desc->buffer
                   ? create_over_buffer(&image, context, flags, &layout, image_desc->buffer)
                   : create_with_storage(&image, context, flags, &layout, host_ptr);
    }
    if (code == CL_SUCCESS) {
        image->type = image_desc->image_type;
        image->has_properties = properties != NULL;
    }
    return twin_icd_created(image, code, errcode_ret);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                     const cl_image_desc *image_desc, void *host_ptr, cl_int *errcode_ret)
{
    return clCreateImageWithProperties(context, NULL, flags, image_format, image_desc, host_ptr,
                                       errcode_ret);
}

/* The calls of OpenCL 1.1 have no descriptor to blame for a wrong pitch. */
static cl_mem create_without_descriptor(cl_context context, cl_mem_flags flags,
                                        const cl_image_format *format, cl_image_desc desc,
                                        void *host, cl_int *code_out)
{
    cl_int code = CL_SUCCESS;
    cl_mem image = clCreateImage(context, flags, format, &desc, host, &code);
    return twin_icd_created(
        image, code == CL_INVALID_IMAGE_DESCRIPTOR ? CL_INVALID_IMAGE_SIZE : code, code_out);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_row_pitch,
                       void *host_ptr, cl_int *errcode_ret)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D,
                          .image_width = image_width,
                          .image_height = image_height,
                          .image_row_pitch = image_row_pitch};
    return create_without_descriptor(context, flags, image_format, desc, host_ptr, errcode_ret);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format *image_format,
                       size_t image_width, size_t image_height, size_t image_depth,
                       size_t image_row_pitch, size_t image_slice_pitch, void *host_ptr,
                       cl_int *errcode_ret)
{
    cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE3D,
                          .image_width = image_width,
                          .image_height = image_height,
                          .image_depth = image_depth > 1 ? image_depth : 0, /* 1 is refused here */
                          .image_row_pitch = image_row_pitch,
                          .image_slice_pitch = image_slice_pitch};
    return create_without_descriptor(context, flags, image_format, desc, host_ptr, errcode_ret);
}

static bool kernels_can_use(const twin_profile *p, cl_mem_flags flags, cl_mem_object_type type)
{
    if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) &&
        !twin_profile_has(p, "__opencl_c_read_write_images")) {
        return false;
    }
    /* Before 3.0, CL_MEM_READ_WRITE lists the formats that kernels can read or write. */
    cl_mem_flags writing = CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE |
                           (p->opencl_version >= 300 ? CL_MEM_READ_WRITE : 0U);
    if (type == CL_MEM_OBJECT_IMAGE3D && (flags & writing) &&
        !twin_profile_has(p, "cl_khr_3d_image_writes")) {
        return false;
    }
    return p->images;
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags,
                                  cl_mem_object_type image_type, cl_uint num_entries,
                                  cl_image_format *image_formats, cl_uint *num_image_formats)
{
    if (!twin_icd_is(context, TWIN_ICD_CONTEXT)) {
        return CL_INVALID_CONTEXT;
    }
    if (twin_icd_flags_check(flags & ~(cl_mem_flags)CL_MEM_KERNEL_READ_AND_WRITE) != CL_SUCCESS ||
        !twin_image_kind_of(image_type) || (image_formats && num_entries == 0)) {
        return CL_INVALID_VALUE;
    }
    twin_image_format formats[TWIN_IMAGE_MAX_FORMATS];
    size_t count = kernels_can_use(twin_icd_profile(context), flags, image_type)
                       ? twin_image_formats(formats)
                       : 0;
    for (size_t i = 0; image_formats && i < count && i < num_entries; i++) {
        image_formats[i] = (cl_image_format){formats[i].channel_order, formats[i].channel_type};
    }
    if (num_image_formats) {
        *num_image_formats = (cl_uint)count;
    }
    return CL_SUCCESS;
}

cl_int clGetImageInfo(cl_mem image, cl_image_info param_name, size_t param_value_size,
                      void *param_value, size_t *param_value_size_ret)
{
    if (!twin_icd_is_image(image)) {
        return CL_INVALID_MEM_OBJECT;
    }
    const twin_image_layout *layout = &image->image;
    const twin_image_kind_info *kind = &twin_image_kinds[layout->kind];
    const cl_image_format format = {layout->channel_order, layout->channel_type};
    const size_t texel = twin_image_texel_bytes(layout->channel_order, layout->channel_type);
    const twin_info_query query = {param_name, param_value_size, param_value, param_value_size_ret};
    const twin_info_answer answers[] = {
        {CL_IMAGE_FORMAT, &format, sizeof format},
        {CL_IMAGE_ELEMENT_SIZE, TWIN_AS(size_t, texel)},
        {CL_IMAGE_ROW_PITCH, TWIN_AS(size_t, layout->row_pitch)},
        {CL_IMAGE_SLICE_PITCH,
         TWIN_AS(size_t, twin_icd_has_slices(layout->kind) ? layout->slice_pitch : 0)},
        {CL_IMAGE_WIDTH, TWIN_AS(size_t, layout->width)},
        {CL_IMAGE_HEIGHT, TWIN_AS(size_t, kind->has_height ? layout->height : 0)},
        {CL_IMAGE_DEPTH, TWIN_AS(size_t, kind->has_depth ? layout->depth : 0)},
        {CL_IMAGE_ARRAY_SIZE, TWIN_AS(size_t, kind->has_layers ? layout->layers : 0)},
        {CL_IMAGE_BUFFER, TWIN_AS(void *, image->parent)},
        {CL_IMAGE_NUM_MIP_LEVELS, TWIN_AS(cl_uint, 0)},
        {CL_IMAGE_NUM_SAMPLES, TWIN_AS(cl_uint, 0)},
    };
    return twin_info_look_up(query, answers, TWIN_COUNT(answers));
}
