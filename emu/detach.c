/* A program's source, cut loose from the files that it includes. */
#include "core/option.h"
#include "emu/front/preprocess.h"
#include "emu/module/module.h"

#include <string.h>

const char *twin_module_header_path(const twin_module *module, size_t unit, size_t index)
{
    const twin_tokens *tokens = twin_module_tokens(module, unit);
    for (size_t i = 0; i < tokens->included_count; i++) {
        if (tokens->included[i].path && index-- == 0) {
            return tokens->included[i].path;
        }
    }
    return NULL;
}

static bool copy_file(twin_arena *arena, const twin_source_file *file, twin_source_file *out)
{
    *out = (twin_source_file){twin_arena_format(arena, "%s", file->name),
                              twin_arena_string(arena, file->text, file->length), file->length};
    return out->name && out->text;
}

static twin_status copy_unit(twin_arena *arena, const twin_source_unit *unit,
                             const twin_included *included, size_t count, twin_source_unit *out)
{
    twin_source_file *files = TWIN_NEW_ARRAY(arena, twin_source_file, unit->file_count + count + 1);
    const char *options = twin_arena_format(arena, "%s", unit->options);
    bool copied = files && options;
    for (size_t i = 0; copied && i < unit->file_count + count; i++) {
        const twin_source_file *file =
            i < unit->file_count ? &unit->files[i] : &included[i - unit->file_count].file;
        copied = copy_file(arena, file, &files[i]);
    }
    if (!copied) {
        return twin_fail_memory();
    }
    *out = (twin_source_unit){files, unit->file_count, files + unit->file_count, count,
                              .options = options};
    return TWIN_OK;
}

static twin_status detach_unit(const twin_module *module, size_t index, twin_source_unit unit,
                               twin_arena *arena, twin_source_unit *out)
{
    const twin_tokens *tokens = twin_module_tokens(module, index);
    twin_text options = {0};
    twin_text text = {0};
    twin_source_file whole = {0};
    twin_status status;
    if (tokens->needs_folders) {
        twin_tokens_write(&text, twin_module_lexicon(module, index), tokens);
        twin_options_after_preprocessing(&options, unit.options);
        status = text.failed || options.failed ? twin_fail_memory() : TWIN_OK;
        whole = (twin_source_file){unit.files[0].name, twin_text_string(&text), text.length};
        unit = (twin_source_unit){.files = &whole, .file_count = 1};
    } else {
        status = twin_option_rewrite_folders(&options, unit.options, NULL, NULL);
    }
    unit.options = twin_text_string(&options);
    if (status == TWIN_OK) {
        status = copy_unit(arena, &unit, tokens->included,
                           tokens->needs_folders ? 0 : tokens->included_count, out);
    }
    twin_text_release(&options);
    twin_text_release(&text);
    return status;
}

twin_status twin_module_detach_source(const twin_module *module, const twin_source *source,
                                      twin_arena *arena, twin_source *out)
{
    twin_source_unit *units = TWIN_NEW_ARRAY(arena, twin_source_unit, source->unit_count);
    if (!units) {
        return twin_fail_memory();
    }
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < source->unit_count && status == TWIN_OK; i++) {
        status = detach_unit(module, i, source->units[i], arena, &units[i]);
    }
    *out = (twin_source){units, source->unit_count};
    return status;
}
