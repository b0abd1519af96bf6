/* Image objects made from linear buffers, and copied back to them. Texels cross to the driver
 * tightly packed, since drivers disagree on what the pitches of an image array mean. */
#include "opencl/driver.h"

#include "core/image.h"
#include "core/region.h"

#include <stdlib.h>

/* An image's texels on the host, as they lie in the buffer and packed. */
typedef struct staging {
    uint64_t extent[3], size;
    twin_region linear_region, packed_region;
    void *linear, *packed;
} staging;

static twin_status staging_read(staging *stage, twin_cl_device *device, const twin_arg *arg,
                                twin_backend_buffer *buffer)
{
    const twin_image_layout *image = &arg->image;
    uint64_t row = image->width * twin_image_texel_bytes(image->channel_order, image->channel_type);
    *stage = (staging){
        .extent = {row, image->height, image->depth * image->layers},
        .linear_region = {.row_pitch = image->row_pitch, .slice_pitch = image->slice_pitch},
        .packed_region = {.row_pitch = row, .slice_pitch = row * image->height},
    };
    twin_status status = twin_image_layout_check(image, &stage->size);
    if (status != TWIN_OK) {
        return status;
    }
    stage->linear = malloc(stage->size);
    stage->packed = malloc(twin_region_end(&stage->packed_region, stage->extent));
    if (!stage->linear || !stage->packed) {
        return twin_fail_memory();
    }
    return device->backend.ops->buffer_read(&device->backend, buffer, arg->offset, stage->size,
                                            stage->linear);
}

static void staging_release(staging *stage)
{
    free(stage->linear);
    free(stage->packed);
}

/* Asked beforehand, since PoCL answers a format that it lacks with CL_INVALID_OPERATION. */
static twin_status check_format(twin_cl_device *device, cl_mem_flags flags, cl_mem_object_type type,
                                cl_image_format format)
{
    enum {
        MORE_THAN_OPENCL_DEFINES = 1024
    };
    cl_image_format formats[MORE_THAN_OPENCL_DEFINES] = {0};
    cl_int code = device->cl->GetSupportedImageFormats(device->context, flags, type,
                                                       TWIN_COUNT(formats), formats, NULL);
    if (code != CL_SUCCESS) {
        return twin_cl_check("clGetSupportedImageFormats", code);
    }
    for (size_t i = 0; i < TWIN_COUNT(formats); i++) {
        if (formats[i].image_channel_order == format.image_channel_order &&
            formats[i].image_channel_data_type == format.image_channel_data_type) {
            return TWIN_OK;
        }
    }
    return twin_fail(TWIN_ERR_UNSUPPORTED, "%s has no such images of order %s and type %s",
                     device->backend.profile.name,
                     twin_image_order_name(format.image_channel_order),
                     twin_image_type_name(format.image_channel_data_type));
}

twin_status twin_cl_image_create(twin_cl_device *device, const twin_arg *arg, void *texels,
                                 cl_mem view, cl_mem *out)
{
    if (!device->backend.profile.images) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "%s has no images", device->backend.profile.name);
    }
    const twin_image_layout *image = &arg->image;
    cl_image_format format = {image->channel_order, image->channel_type};
    cl_image_desc shape = {.image_type = twin_image_kinds[image->kind].object_type,
                           .image_width = image->width,
                           .image_height = image->height,
                           .image_depth = image->depth,
                           .image_array_size = image->layers,
                           .buffer = view};
    cl_mem_flags flags = arg->access == TWIN_ACCESS_READ    ? CL_MEM_READ_ONLY
                         : arg->access == TWIN_ACCESS_WRITE ? CL_MEM_WRITE_ONLY
                                                            : CL_MEM_READ_WRITE;
    twin_status status = check_format(device, flags, shape.image_type, format);
    if (status != TWIN_OK) {
        return status;
    }
    cl_int code;
    *out = device->cl->CreateImage(device->context, flags | (texels ? CL_MEM_COPY_HOST_PTR : 0),
                                   &format, &shape, texels, &code);
    return twin_cl_check("clCreateImage", code);
}

twin_status twin_cl_image_upload(twin_cl_device *device, const twin_arg *arg,
                                 twin_backend_buffer *buffer, cl_mem *out)
{
    staging stage;
    twin_status status = staging_read(&stage, device, arg, buffer);
    if (status == TWIN_OK) {
        twin_region_copy(stage.packed, &stage.packed_region, stage.linear, &stage.linear_region,
                         stage.extent);
        status = twin_cl_image_create(device, arg, stage.packed, NULL, out);
    }
    staging_release(&stage);
    return status;
}

twin_status twin_cl_image_download(twin_cl_device *device, const twin_arg *arg,
                                   twin_backend_buffer *buffer, cl_mem image)
{
    /* The buffer is read again for the sake of the bytes between the rows. */
    staging stage;
    twin_status status = staging_read(&stage, device, arg, buffer);
    if (status == TWIN_OK) {
        const size_t origin[3] = {0, 0, 0};
        size_t texels[3];
        twin_image_region(&arg->image, texels);
        status =
            twin_cl_check("clEnqueueReadImage",
                          device->cl->EnqueueReadImage(device->queue, image, CL_TRUE, origin,
                                                       texels, 0, 0, stage.packed, 0, NULL, NULL));
    }
    if (status == TWIN_OK) {
        twin_region_copy(stage.linear, &stage.linear_region, stage.packed, &stage.packed_region,
                         stage.extent);
        status = device->backend.ops->buffer_write(&device->backend, buffer, arg->offset,
                                                   stage.size, stage.linear);
    }
    staging_release(&stage);
    return status;
}
