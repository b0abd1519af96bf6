/* Sources and calls as bytes. A record is sent whole, followed by what it points to; the receiver
 * mends the pointers in place. */
#include "opencl/worker/wire.h"

#include <string.h>
#include <xxhash.h>

enum {
    REVISION = 5,
    ALIGNMENT = _Alignof(max_align_t)
};

uint64_t twin_wire_signature(void)
{
    const uint64_t shape[] = {
        REVISION,          sizeof(twin_profile),     sizeof(twin_arg),
        sizeof(twin_call), sizeof(twin_source_unit), sizeof(twin_kernel_limits)};
    return XXH64(shape, sizeof shape, XXH64(TWIN_VERSION_TEXT, strlen(TWIN_VERSION_TEXT), 0));
}

/* At least one byte, so that text ends in a NUL. */
static size_t padding(uint64_t size)
{
    return ALIGNMENT - size % ALIGNMENT;
}

void twin_wire_put_bytes(twin_text *body, const void *bytes, uint64_t size)
{
    static const char zeros[ALIGNMENT];
    twin_text_append(body, &size, sizeof size);
    twin_text_append(body, zeros, padding(sizeof size));
    twin_text_append(body, bytes, size);
    twin_text_append(body, zeros, padding(size));
}

void *twin_wire_take_bytes(char **cursor, size_t *size)
{
    uint64_t length;
    memcpy(&length, *cursor, sizeof length);
    char *bytes = *cursor + sizeof length + padding(sizeof length);
    *cursor = bytes + length + padding(length);
    if (size) {
        *size = length;
    }
    return bytes;
}

void twin_wire_put_string(twin_text *body, const char *string)
{
    twin_wire_put_bytes(body, string, strlen(string));
}

const char *twin_wire_take_string(char **cursor)
{
    return twin_wire_take_bytes(cursor, NULL);
}

static void put_files(twin_text *body, const twin_source_file *files, size_t count)
{
    twin_wire_put_bytes(body, files, count * sizeof *files);
    for (size_t i = 0; i < count; i++) {
        twin_wire_put_string(body, files[i].name);
        twin_wire_put_bytes(body, files[i].text, files[i].length);
    }
}

static const twin_source_file *take_files(char **cursor, size_t count)
{
    twin_source_file *files = twin_wire_take_bytes(cursor, NULL);
    for (size_t i = 0; i < count; i++) {
        files[i].name = twin_wire_take_string(cursor);
        files[i].text = twin_wire_take_string(cursor);
    }
    return files;
}

void twin_wire_put_source(twin_text *body, const twin_source *source)
{
    twin_wire_put_bytes(body, source, sizeof *source);
    twin_wire_put_bytes(body, source->units, source->unit_count * sizeof *source->units);
    for (size_t i = 0; i < source->unit_count; i++) {
        const twin_source_unit *unit = &source->units[i];
        put_files(body, unit->files, unit->file_count);
        put_files(body, unit->headers, unit->header_count);
        twin_wire_put_string(body, unit->options);
    }
}

const twin_source *twin_wire_take_source(char **cursor)
{
    twin_source *source = twin_wire_take_bytes(cursor, NULL);
    twin_source_unit *units = twin_wire_take_bytes(cursor, NULL);
    for (size_t i = 0; i < source->unit_count; i++) {
        units[i].files = take_files(cursor, units[i].file_count);
        units[i].headers = take_files(cursor, units[i].header_count);
        units[i].options = twin_wire_take_string(cursor);
        units[i].embedded = NULL; /* it is code of the other process */
    }
    source->units = units;
    return source;
}

void twin_wire_put_call(twin_text *body, const twin_call *call)
{
    twin_wire_put_bytes(body, call, sizeof *call);
    twin_wire_put_string(body, call->kernel);
    twin_wire_put_bytes(body, call->args, call->arg_count * sizeof *call->args);
    for (size_t i = 0; i < call->arg_count; i++) {
        if (call->args[i].kind == TWIN_PARAM_VALUE) {
            twin_wire_put_bytes(body, call->args[i].value, call->args[i].size);
        }
    }
}

const twin_call *twin_wire_take_call(char **cursor)
{
    twin_call *call = twin_wire_take_bytes(cursor, NULL);
    call->kernel = twin_wire_take_string(cursor);
    twin_arg *args = twin_wire_take_bytes(cursor, NULL);
    for (size_t i = 0; i < call->arg_count; i++) {
        args[i].value =
            args[i].kind == TWIN_PARAM_VALUE ? twin_wire_take_bytes(cursor, NULL) : NULL;
    }
    call->args = args;
    return call;
}
