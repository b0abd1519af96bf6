/* The source of a program that is embedded in the application. */
#include "api/runtime/runtime.h"

#include "emu/emit/support/embedded.h"

twin_status twin_unit_take_embedded(twin_source_unit *unit, twin_arena *arena,
                                    const twin_embedded *embedded)
{
    if (embedded->format != TW_EMBEDDED_FORMAT) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "the embedded program has format %u, which cltwin %s cannot read",
                         embedded->format, TWIN_VERSION_TEXT);
    }
    size_t own = (size_t)embedded->file_count + embedded->header_count;
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, own + unit->header_count);
    const char *options = twin_arena_format(arena, "%s %s", embedded->options, unit->options);
    if (!files || !options) {
        return twin_fail_memory();
    }
    for (size_t i = 0; i < own; i++) {
        const tw_file *file = &embedded->files[i];
        files[i] = (twin_source_file){file->name, file->text, file->length};
    }
    for (size_t i = 0; i < unit->header_count; i++) {
        files[own + i] = unit->headers[i];
    }
    *unit = (twin_source_unit){.files = files,
                               .file_count = embedded->file_count,
                               .headers = files + embedded->file_count,
                               .header_count = embedded->header_count + unit->header_count,
                               .options = options,
                               .embedded = embedded};
    return TWIN_OK;
}
