/* Mapping and migration. A mapping is a copy between a memory object and its bytes on the host,
 * which moves nothing where its contents lie there already. */
#include "api/icd/memory.h"

#include <stdlib.h>

typedef struct twin_icd_mapping {
    twin_icd_box box;
    bool is_written;
} mapping;

static void *address_of(const twin_icd_box *box)
{
    return box->bytes + twin_region_start(&box->region);
}

static bool add_mapping(cl_mem memory, mapping added)
{
    pthread_mutex_lock(&memory->lock);
    mapping *grown = reallocarray(memory->mappings, memory->mapping_count + 1U, sizeof *grown);
    if (grown) {
        memory->mappings = grown;
        grown[memory->mapping_count++] = added;
    }
    pthread_mutex_unlock(&memory->lock);
    return grown != NULL;
}

/* False if it is not mapped there. */
static bool remove_mapping(cl_mem memory, const void *pointer, mapping *out)
{
    bool found = false;
    pthread_mutex_lock(&memory->lock);
    for (cl_uint i = memory->mapping_count; !found && i-- > 0;) {
        found = address_of(&memory->mappings[i].box) == pointer;
        if (found) {
            *out = memory->mappings[i];
            memory->mappings[i] = memory->mappings[--memory->mapping_count];
        }
    }
    pthread_mutex_unlock(&memory->lock);
    return found;
}

static bool flags_are_valid(cl_map_flags flags)
{
    return flags == CL_MAP_WRITE_INVALIDATE_REGION ||
           !(flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE));
}

static unsigned host_use(cl_map_flags flags)
{
    return (flags & CL_MAP_READ ? TWIN_ICD_HOST_READS : 0U) |
           (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION) ? TWIN_ICD_HOST_WRITES : 0U);
}

static cl_int map(const twin_icd_command *command, twin_icd_box box, cl_map_flags flags)
{
    if (!flags_are_valid(flags)) {
        return CL_INVALID_VALUE;
    }
    mapping added = {box, flags != CL_MAP_READ};
    if (!add_mapping(box.memory, added)) {
        return CL_OUT_OF_HOST_MEMORY;
    }
    cl_int code = flags == CL_MAP_WRITE_INVALIDATE_REGION
                      ? twin_icd_enqueue(command, &(twin_icd_work){.objects = {box.memory}})
                      : twin_icd_enqueue_copy(command, twin_icd_box_on_host(box), box);
    if (code != CL_SUCCESS) {
        remove_mapping(box.memory, address_of(&box), &added);
    }
    return code;
}

static void *mapped(void *pointer, cl_int code, cl_int *code_out)
{
    if (code_out) {
        *code_out = code;
    }
    return code == CL_SUCCESS ? pointer : NULL;
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map,
                         cl_map_flags map_flags, size_t offset, size_t size,
                         cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_MAP_BUFFER, blocking_map);
    cl_int code = twin_icd_buffer_check(&command, buffer, host_use(map_flags));
    if (code != CL_SUCCESS) {
        return mapped(NULL, code, errcode_ret);
    }
    if (!twin_icd_buffer_holds(buffer, offset, size)) {
        return mapped(NULL, CL_INVALID_VALUE, errcode_ret);
    }
    const twin_icd_box box = {buffer, buffer->bytes, {{offset}, size, size}, {size, 1, 1}};
    return mapped(address_of(&box), map(&command, box, map_flags), errcode_ret);
}

void *clEnqueueMapImage(cl_command_queue command_queue, cl_mem image, cl_bool blocking_map,
                        cl_map_flags map_flags, const size_t *origin, const size_t *region,
                        size_t *image_row_pitch, size_t *image_slice_pitch,
                        cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                        cl_event *event, cl_int *errcode_ret)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_MAP_IMAGE, blocking_map);
    twin_icd_box box;
    cl_int code = twin_icd_image_check(&command, image, host_use(map_flags));
    if (code == CL_SUCCESS) {
        code = twin_icd_image_locate(image, origin, region, &box);
    }
    if (code != CL_SUCCESS) {
        return mapped(NULL, code, errcode_ret);
    }
    bool has_slices = twin_icd_has_slices(image->image.kind);
    if (!image_row_pitch || (has_slices && !image_slice_pitch)) {
        return mapped(NULL, CL_INVALID_VALUE, errcode_ret);
    }
    *image_row_pitch = box.region.row_pitch;
    if (image_slice_pitch) {
        *image_slice_pitch = has_slices ? box.region.slice_pitch : 0;
    }
    return mapped(address_of(&box), map(&command, box, map_flags), errcode_ret);
}

static cl_int check_any(const twin_icd_command *command, cl_mem memory)
{
    return twin_icd_is_image(memory) ? twin_icd_image_check(command, memory, TWIN_ICD_HOST_NONE)
                                     : twin_icd_buffer_check(command, memory, TWIN_ICD_HOST_NONE);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE);
    cl_int code = check_any(&command, memobj);
    if (code != CL_SUCCESS) {
        return code;
    }
    mapping ended;
    if (!remove_mapping(memobj, mapped_ptr, &ended)) {
        return CL_INVALID_VALUE;
    }
    return ended.is_written
               ? twin_icd_enqueue_copy(&command, ended.box, twin_icd_box_on_host(ended.box))
               : twin_icd_enqueue(&command, &(twin_icd_work){.objects = {memobj}});
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects,
                                  const cl_mem *mem_objects, cl_mem_migration_flags flags,
                                  cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                                  cl_event *event)
{
    const cl_mem_migration_flags known =
        CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    twin_icd_command command = TWIN_ICD_COMMAND(CL_COMMAND_MIGRATE_MEM_OBJECTS, CL_FALSE);
    cl_int code = twin_icd_command_check(&command);
    if (code == CL_SUCCESS && (num_mem_objects == 0 || !mem_objects || (flags & ~known))) {
        code = CL_INVALID_VALUE;
    }
    for (cl_uint i = 0; code == CL_SUCCESS && i < num_mem_objects; i++) {
        code = check_any(&command, mem_objects[i]);
    }
    return code == CL_SUCCESS ? twin_icd_enqueue(&command, NULL) : code;
}
