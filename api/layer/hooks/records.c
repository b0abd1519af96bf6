/* The records of the program's objects, found by their handles. */
#include "api/layer/hooks/layer.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const twin_record *)left)->handle;
    uintptr_t b = (uintptr_t)((const twin_record *)right)->handle;
    return (a > b) - (a < b);
}

static twin_record *find(const void *handle, twin_record_kind kind)
{
    twin_record **place = tfind(&(twin_record){.handle = handle}, &twin_layer.records, compare);
    return place && (*place)->kind == kind ? *place : NULL;
}

/* The layer may hold a record after its object has gone and the handle has been used again. */
void twin_record_add(twin_record *record)
{
    record->references = 1;
    pthread_mutex_lock(&twin_layer.lock);
    twin_record **place = tsearch(record, &twin_layer.records, compare);
    if (place) {
        *place = record;
    }
    pthread_mutex_unlock(&twin_layer.lock);
}

void *twin_record_hold(const void *handle, twin_record_kind kind)
{
    pthread_mutex_lock(&twin_layer.lock);
    twin_record *record = find(handle, kind);
    if (record) {
        record->references++;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    return record;
}

static void drop(twin_record *record, size_t count)
{
    if (!record) {
        return;
    }
    pthread_mutex_lock(&twin_layer.lock);
    bool is_last = (record->references -= count) == 0;
    if (is_last && find(record->handle, record->kind) == record) {
        tdelete(record, &twin_layer.records, compare);
    }
    pthread_mutex_unlock(&twin_layer.lock);
    if (is_last) {
        if (record->dispose) {
            record->dispose(record);
        }
        drop(record->parent, 1);
        free(record);
    }
}

void twin_record_drop(void *record)
{
    drop(record, 1);
}

bool twin_record_retain(const void *handle, twin_record_kind kind)
{
    return twin_record_hold(handle, kind) != NULL;
}

void twin_record_release(const void *handle, twin_record_kind kind)
{
    drop(twin_record_hold(handle, kind), 2);
}

cl_int twin_layer_reply(const void *bytes, size_t length, size_t size, void *value,
                        size_t *size_ret)
{
    if (value && size < length) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, bytes, length);
    }
    if (size_ret) {
        *size_ret = length;
    }
    return CL_SUCCESS;
}
