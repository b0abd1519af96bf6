/* Makes a program's source self-contained from what the front end has read of it. */
#include "core/option.h"
#include "emu/front/preprocess.h"
#include "emu/module/module.h"
#include "emu/source/source.h"
#include "emu/syntax.h"

#include <string.h>

const char *twin_options_without(twin_arena *arena, const char *options, const char *letters)
{
    twin_option_reader reader = twin_option_reader_of(arena, options);
    twin_text text = {0};
    for (const char *word = NULL; (word = twin_option_read(&reader));) {
        if (word[0] != '-' || !word[1] || !strchr(letters, word[1])) {
            twin_text_add(&text, text.length ? " " : "");
            twin_option_write(&text, word);
        } else if (!word[2]) {
            twin_option_read(&reader);
        }
    }
    return twin_text_keep(&text, arena);
}

/* A unit of one file, which takes over `text`: the preprocessed form of `unit`. */
static twin_source_unit single_file(twin_arena *arena, const twin_source_unit *unit,
                                    const char *name, twin_text *text)
{
    twin_source_file file = {name, .length = text->length};
    file.text = twin_text_keep(text, arena);
    return (twin_source_unit){twin_arena_copy(arena, &file, sizeof file), 1,
                              .options = twin_options_without(arena, unit->options, "DUI")};
}

twin_source_unit twin_unit_flatten(twin_arena *arena, const twin_source_unit *unit,
                                   const twin_profile *target, const char *name)
{
    twin_syntax *syntax = NULL;
    twin_arena_require(arena, twin_syntax_create(&syntax, unit, target));
    twin_text text = {0};
    twin_syntax_write(&text, syntax, NULL, 0);
    twin_syntax_destroy(syntax);
    return single_file(arena, unit, name, &text);
}

static twin_source_unit detach_unit(twin_arena *arena, const twin_source_unit *unit,
                                    const twin_module *module, size_t index)
{
    const twin_tokens *tokens = twin_module_tokens(module, index);
    if (tokens->needs_folders) {
        twin_text text = {0};
        twin_tokens_write(&text, tokens);
        return single_file(arena, unit, unit->files[0].name, &text);
    }
    twin_source_file *headers = TWIN_NEW_ARRAY(arena, twin_source_file, tokens->included_count);
    for (size_t i = 0; i < tokens->included_count; i++) {
        headers[i] = tokens->included[i].file;
    }
    return (twin_source_unit){unit->files, unit->file_count, headers, tokens->included_count,
                              .options = twin_options_without(arena, unit->options, "I")};
}

twin_source twin_source_detach(twin_arena *arena, const twin_source *source,
                               const twin_module *module)
{
    twin_source_unit *units = TWIN_NEW_ARRAY(arena, twin_source_unit, source->unit_count);
    for (size_t i = 0; i < source->unit_count; i++) {
        units[i] = detach_unit(arena, &source->units[i], module, i);
    }
    return (twin_source){units, source->unit_count};
}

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
