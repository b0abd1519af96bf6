/* Asks a device's compiler about macros, with a kernel that writes out their expansions as text. */
#include "opencl/device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each name has a slot: 1 if it is defined, then as much of its expansion as fits. */
enum {
    SLOT_BYTES = 64
};

/* Clang's __has_ and __is_ operators count as defined, but cannot stand without an operand. */
static bool can_be_asked(const char *name)
{
    return twin_is_identifier(name) && strncmp(name, "__has_", strlen("__has_")) != 0 &&
           strncmp(name, "__is_", strlen("__is_")) != 0;
}

/* The probe's own names are long so that no -D option changes them. */
static void probe_write(twin_text *text, const char *const *names, size_t count)
{
    twin_text_format(text,
                     "#define TWIN_PROBE_QUOTE(x) #x\n"
                     "#define TWIN_PROBE_TEXT(x) TWIN_PROBE_QUOTE(x)\n"
                     "void twin_probe_put(__global char *twin_to, __constant char *twin_from)\n"
                     "{\n"
                     "    twin_to[0] = 1;\n"
                     "    for (int twin_i = 0; twin_i < %d && twin_from[twin_i]; twin_i++)\n"
                     "        twin_to[twin_i + 1] = twin_from[twin_i];\n"
                     "}\n"
                     "__kernel void twin_probe(__global char *twin_slots)\n"
                     "{\n",
                     SLOT_BYTES - 2);
    for (size_t i = 0; i < count; i++) {
        if (can_be_asked(names[i])) {
            twin_text_format(text,
                             "#ifdef %s\n"
                             "    twin_probe_put(twin_slots + %zu, TWIN_PROBE_TEXT(%s));\n"
                             "#endif\n",
                             names[i], i * SLOT_BYTES, names[i]);
        }
    }
    twin_text_add(text, "}\n");
}

static twin_status probe_run(twin_backend *backend, twin_backend_program *program, char *slots,
                             size_t size)
{
    twin_backend_buffer *buffer;
    twin_status status = backend->ops->buffer_create(backend, &buffer, size);
    if (status != TWIN_OK) {
        return status;
    }
    twin_arg arg = {.kind = TWIN_PARAM_BUFFER, .size = size};
    twin_call call = {"twin_probe", {.dims = 1, .global = {1, 1, 1}, .local = {1, 1, 1}}, &arg, 1};
    status = backend->ops->buffer_write(backend, buffer, 0, size, slots);
    if (status == TWIN_OK) {
        status = backend->ops->launch(backend, program, &call, &buffer, NULL);
    }
    if (status == TWIN_OK) {
        status = backend->ops->buffer_read(backend, buffer, 0, size, slots);
    }
    backend->ops->buffer_destroy(backend, buffer);
    return status;
}

/* Whether an expansion is whole and has no names, which would mean nothing to another compiler. */
static bool is_portable(const char *text)
{
    if (strnlen(text, SLOT_BYTES - 2) == SLOT_BYTES - 2) {
        return false;
    }
    while (*text) {
        if (isdigit((unsigned char)*text)) {
            text += strspn(text, "0123456789.abcdefABCDEFxXuUlLpP");
        } else if (strchr(" ()+-*/%<>=!~&|^?:", *text)) {
            text++;
        } else {
            return false;
        }
    }
    return true;
}

static bool profile_has_macro(const twin_profile *profile, const char *name)
{
    for (const char *line = profile->macros; *line; line += strspn(line, "\n")) {
        if (strcspn(line, "=\n") == strlen(name) && strncmp(line, name, strlen(name)) == 0) {
            return true;
        }
        line += strcspn(line, "\n");
    }
    return false;
}

static twin_status profile_add_macro(twin_profile *profile, const char *name, const char *value)
{
    size_t used = strlen(profile->macros), room = sizeof profile->macros - used;
    const char *separator = used && profile->macros[used - 1] != '\n' ? "\n" : "";
    if ((size_t)snprintf(profile->macros + used, room, "%s%s=%s\n", separator, name, value) >=
        room) {
        profile->macros[used] = '\0';
        return twin_fail(TWIN_ERR_UNSUPPORTED, "the device's macros take more than %zu bytes",
                         sizeof profile->macros);
    }
    return TWIN_OK;
}

twin_status twin_device_probe_macros(twin_backend *backend, const char *options,
                                     const char *const *names, size_t count, twin_profile *profile)
{
    if (count == 0) {
        return TWIN_OK;
    }
    char *slots = calloc(count, SLOT_BYTES);
    if (!slots) {
        return twin_fail_memory();
    }
    twin_text text = {0};
    probe_write(&text, names, count);
    twin_source_file file = {"probe.cl", text.data, text.length};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    twin_backend_program *program = NULL;
    twin_status status = twin_text_status(&text);
    if (status == TWIN_OK) {
        status = backend->ops->program_build(backend, &program, &(twin_source){&unit, 1}, NULL);
    }
    if (status == TWIN_OK) {
        status = probe_run(backend, program, slots, count * SLOT_BYTES);
        backend->ops->program_destroy(backend, program);
    }
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        const char *slot = slots + i * SLOT_BYTES;
        if (slot[0] && !profile_has_macro(profile, names[i])) {
            status =
                profile_add_macro(profile, names[i], is_portable(slot + 1) ? slot + 1 : names[i]);
        }
    }
    twin_text_release(&text);
    free(slots);
    return status;
}
