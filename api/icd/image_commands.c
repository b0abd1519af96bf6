/* The commands that read, write, copy and fill images. */
#include "api/icd/memory.h"

#include "core/image.h"

#include <string.h>

static size_t texel_bytes(cl_mem image)
{
    return twin_image_texel_bytes(image->image.channel_order, image->image.channel_type);
}

cl_int twin_icd_image_locate(cl_mem image, const size_t *origin, const size_t *region,
                             twin_icd_box *out)
{
    if (!origin || !region) {
        return CL_INVALID_VALUE;
    }
    const twin_image_layout *layout = &image->image;
    const size_t sizes[3] = {layout->width, layout->height, layout->depth * layout->layers};

    /* Which of the program's coordinates counts texels, rows and slices. */
    bool layer_is_second = layout->kind == TWIN_IMAGE_1D_ARRAY;
    const size_t axes[3] = {0, layer_is_second ? 2 : 1, layer_is_second ? 1 : 2};
    for (size_t i = 0; i < 3; i++) {
        size_t start = origin[axes[i]];
        size_t count = region[axes[i]];
        if (count == 0 || start > sizes[i] || count > sizes[i] - start) {
            return CL_INVALID_VALUE;
        }
    }
    size_t texel = texel_bytes(image);
    *out = (twin_icd_box){
        image,
        image->bytes,
        {{origin[0] * texel, origin[axes[1]], origin[axes[2]]},
         layout->row_pitch,
         layout->slice_pitch},
        {region[0] * texel, region[axes[1]], region[axes[2]]},
    };
    return CL_SUCCESS;
}

static cl_int find_texels(const twin_icd_command *command, cl_mem image, unsigned host_use,
                          const size_t *origin, const size_t *region, twin_icd_box *out)
{
    cl_int code = twin_icd_image_check(command, image, host_use);
    return code == CL_SUCCESS ? twin_icd_image_locate(image, origin, region, out) : code;
}

/* Copies between an image and linear memory, whose box has yet to get its extent. */
static cl_int transfer(const twin_icd_command *command, cl_mem image, const size_t *origin,
                       const size_t *region, twin_icd_box linear)
{
    bool reads =
        command->type == CL_COMMAND_READ_IMAGE || command->type == CL_COMMAND_COPY_IMAGE_TO_BUFFER;
    unsigned host_use = reads ? TWIN_ICD_HOST_READS : TWIN_ICD_HOST_WRITES;
    twin_icd_box texels;
    cl_int code = find_texels(command, image, linear.memory ? TWIN_ICD_HOST_NONE : host_use, origin,
                              region, &texels);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (linear.memory && linear.memory == image->parent) {
        return CL_INVALID_MEM_OBJECT;
    }
    memcpy(linear.extent, texels.extent, sizeof linear.extent);
    uint64_t size = linear.memory ? linear.memory->size : UINT64_MAX;
    if (!linear.bytes || twin_region_resolve(&linear.region, linear.extent, size) != TWIN_OK) {
        return CL_INVALID_VALUE;
    }
    return reads ? twin_icd_enqueue_copy(command, linear, texels)
                 : twin_icd_enqueue_copy(command, texels, linear);
}

static cl_int transfer_with_buffer(const twin_icd_command *command, cl_mem image,
                                   const size_t *origin, const size_t *region, cl_mem buffer,
                                   size_t offset)
{
    cl_int code = twin_icd_buffer_check(command, buffer, TWIN_ICD_HOST_NONE);
    if (code != CL_SUCCESS) {
        return code;
    }
    twin_icd_box packed = {.memory = buffer, .bytes = buffer->bytes, .region.origin = {offset}};
    return transfer(command, image, origin, region, packed);
}

cl_int clEnqueueReadImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_read,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                          const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_READ_IMAGE, blocking_read);
    twin_icd_box host = {.bytes = ptr, .region = {{0}, row_pitch, slice_pitch}};
    return transfer(&command, image, origin, region, host);
}

cl_int clEnqueueWriteImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_write,
                           const size_t *origin, const size_t *region, size_t input_row_pitch,
                           size_t input_slice_pitch, const void *ptr,
                           cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_WRITE_IMAGE, blocking_write);
    twin_icd_box host = {.bytes = (char *)ptr, .region = {{0}, input_row_pitch, input_slice_pitch}};
    return transfer(&command, image, origin, region, host);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue command_queue, cl_mem src_image,
                                  cl_mem dst_buffer, const size_t *src_origin, const size_t *region,
                                  size_t dst_offset, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_COPY_IMAGE_TO_BUFFER, CL_FALSE);
    return transfer_with_buffer(&command, src_image, src_origin, region, dst_buffer, dst_offset);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue command_queue, cl_mem src_buffer,
                                  cl_mem dst_image, size_t src_offset, const size_t *dst_origin,
                                  const size_t *region, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_COPY_BUFFER_TO_IMAGE, CL_FALSE);
    return transfer_with_buffer(&command, dst_image, dst_origin, region, src_buffer, src_offset);
}

/* A 1-D array's layers pair with another image's rows, so a copy treats them as rows. */
static twin_icd_box layers_as_rows(twin_icd_box box)
{
    if (box.memory->image.kind == TWIN_IMAGE_1D_ARRAY) {
        box.region.row_pitch = box.region.slice_pitch;
        box.extent[1] = box.extent[2];
        box.extent[2] = 1;
    }
    return box;
}

cl_int clEnqueueCopyImage(cl_command_queue command_queue, cl_mem src_image, cl_mem dst_image,
                          const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_COPY_IMAGE, CL_FALSE);
    twin_icd_box from;
    twin_icd_box to;
    cl_int code = find_texels(&command, src_image, TWIN_ICD_HOST_NONE, src_origin, region, &from);
    if (code == CL_SUCCESS) {
        code = find_texels(&command, dst_image, TWIN_ICD_HOST_NONE, dst_origin, region, &to);
    }
    if (code != CL_SUCCESS) {
        return code;
    }
    if (src_image->image.channel_order != dst_image->image.channel_order ||
        src_image->image.channel_type != dst_image->image.channel_type) {
        return CL_IMAGE_FORMAT_MISMATCH;
    }
    return twin_icd_enqueue_copy(&command, layers_as_rows(to), layers_as_rows(from));
}

cl_int clEnqueueFillImage(cl_command_queue command_queue, cl_mem image, const void *fill_color,
                          const size_t *origin, const size_t *region,
                          cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                          cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_FILL_IMAGE, CL_FALSE);
    twin_icd_box part;
    cl_int code = find_texels(&command, image, TWIN_ICD_HOST_NONE, origin, region, &part);
    if (code != CL_SUCCESS) {
        return code;
    }
    if (!fill_color) {
        return CL_INVALID_VALUE;
    }
    char texel[TWIN_IMAGE_MAX_TEXEL_BYTES];
    twin_image_pack(image->image.channel_order, image->image.channel_type, fill_color, texel);
    return twin_icd_enqueue_fill(&command, part, texel, texel_bytes(image));
}
