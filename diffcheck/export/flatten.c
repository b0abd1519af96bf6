/* Does the preprocessor's work on a unit, and drops the options that were for it. */
#include "diffcheck/export/flatten.h"

#include "core/option.h"
#include "emu/syntax.h"

#include <string.h>

const char *twin_options_without(twin_arena *arena, const char *options, const char *letters)
{
    twin_option_reader reader = {options, twin_arena_alloc(arena, strlen(options) + 1, 1), false};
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

twin_status twin_unit_flatten(twin_source_unit *out, twin_arena *arena,
                              const twin_source_unit *unit, const twin_profile *target,
                              const char *name)
{
    twin_source_file *file = TWIN_NEW(arena, twin_source_file);
    const char *options = twin_options_without(arena, unit->options, "DUI");
    twin_syntax *syntax = NULL;
    const twin_status status = twin_syntax_create(&syntax, unit, target);
    if (status == TWIN_OK) {
        twin_text text = {0};
        twin_syntax_write(&text, syntax, NULL, 0);
        twin_syntax_destroy(syntax);
        *file = (twin_source_file){name, .length = text.length};
        file->text = twin_text_keep(&text, arena);
        *out = (twin_source_unit){file, 1, .options = options};
    }
    return status;
}
