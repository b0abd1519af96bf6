/* A buffer's copy on each side, and which of them is current. */
#include "api/runtime/runtime.h"

/* The journal is there for the stranded buffers, and ends with the last of them. */
static void current_set(twin_buffer *buffer, bool on_host, bool on_device)
{
    twin_context *context = buffer->context;
    bool was_stranded = !buffer->current[TWIN_SIDE_HOST];
    buffer->current[TWIN_SIDE_HOST] = on_host;
    buffer->current[TWIN_SIDE_DEVICE] = on_device;
    buffer->is_unrepeatable &= !on_host;
    if (!on_host && !was_stranded) {
        context->stranded++;
    } else if (on_host && was_stranded && --context->stranded == 0) {
        twin_journal_clear(&context->journal);
    }
}

void twin_buffer_changed(twin_buffer *buffer, twin_side side)
{
    current_set(buffer, side == TWIN_SIDE_HOST, side == TWIN_SIDE_DEVICE);
}

bool twin_buffer_is_frozen(const twin_buffer *buffer)
{
    return buffer->storage->references > 1;
}

void twin_buffer_adopt(twin_buffer *buffer, twin_storage *storage, bool on_device)
{
    buffer->context->journal.abandoned_bytes +=
        twin_buffer_is_frozen(buffer) ? twin_storage_footprint(buffer->storage) : 0;
    twin_storage_release(buffer->storage);
    buffer->storage = storage;
    current_set(buffer, true, on_device);
}

void twin_buffer_receive(twin_buffer *buffer, bool adopts)
{
    if (buffer->incoming && adopts) {
        twin_buffer_adopt(buffer, buffer->incoming, true);
    } else {
        twin_storage_release(buffer->incoming);
    }
    buffer->incoming = NULL;
}

twin_status twin_buffer_new_storage(const twin_buffer *buffer, const void *bytes,
                                    twin_storage **out)
{
    twin_storage_pool *pool = &buffer->context->storages;
    return bytes ? twin_storage_create(out, pool, buffer->size, bytes)
                 : twin_storage_reserve(out, pool, buffer->size);
}

twin_status twin_buffer_thaw(twin_buffer *buffer, bool keeps_contents)
{
    if (!twin_buffer_is_frozen(buffer)) {
        return TWIN_OK;
    }
    twin_storage *fresh;
    twin_status status =
        twin_buffer_new_storage(buffer, keeps_contents ? buffer->storage->bytes : NULL, &fresh);
    if (status == TWIN_OK) {
        twin_buffer_adopt(buffer, fresh, false);
    }
    return status;
}

twin_status twin_buffer_allocate_on_device(twin_buffer *buffer)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    return buffer->on_device ? TWIN_OK
                             : device->ops->buffer_create(device, &buffer->on_device, buffer->size);
}

void twin_buffer_free_on_device(twin_buffer *buffer)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    if (buffer->on_device) {
        device->ops->buffer_destroy(device, buffer->on_device);
    }
    buffer->on_device = NULL;
    buffer->current[TWIN_SIDE_DEVICE] = false;
}

twin_status twin_buffer_download(twin_buffer *buffer, twin_storage **out)
{
    twin_backend *device = buffer->context->backends[TWIN_SIDE_DEVICE];
    twin_status status = twin_buffer_new_storage(buffer, NULL, out);
    if (status == TWIN_OK) {
        status =
            device->ops->buffer_read(device, buffer->on_device, 0, buffer->size, (*out)->bytes);
    }
    buffer->context->moved += status == TWIN_OK ? buffer->size : 0;
    return status;
}

twin_status twin_context_recover(twin_context *context)
{
    twin_status status = twin_journal_replay(&context->journal, 0);
    twin_buffer *buffer;
    LIST_FOREACH(buffer, &context->buffers, link)
    {
        if (status == TWIN_OK && !buffer->current[TWIN_SIDE_HOST]) {
            twin_buffer_changed(buffer, TWIN_SIDE_HOST);
        }
    }
    return status;
}

twin_status twin_buffer_move(twin_buffer *buffer, twin_side side)
{
    twin_context *context = buffer->context;
    twin_backend *device = context->backends[TWIN_SIDE_DEVICE];
    char *bytes = buffer->storage->bytes;
    twin_status status = twin_buffer_allocate_on_device(buffer);
    if (status == TWIN_OK) {
        status = side == TWIN_SIDE_HOST
                     ? device->ops->buffer_read(device, buffer->on_device, 0, buffer->size, bytes)
                     : device->ops->buffer_write(device, buffer->on_device, 0, buffer->size, bytes);
    }
    if (status == TWIN_OK) {
        current_set(buffer, true, true);
        context->moved += buffer->size;
    }
    return status;
}
