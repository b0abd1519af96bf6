/* A hash of everything that a case stands for. */
#include "diffcheck/case/fingerprint.h"

#include "core/file.h"
#include "diffcheck/case/node.h"
#include "diffcheck/policy/trust.h"

#include <stdlib.h>
#include <string.h>

/* A file that cannot be read adds nothing: checking the case will refuse it. */
static void add_file(twin_text *out, const twin_case *self, const char *name)
{
    twin_arena arena = {0};
    twin_source_file file;
    const char *folder = twin_path_folder(&arena, self->path);
    const char *path = folder ? twin_path_join(&arena, folder, name) : NULL;
    twin_reader reader = {.arena = &arena, .path = self->path, .files = self->files};
    out->failed |= !path;
    if (path && twin_reader_load(&reader, path, UINT64_MAX, &file) == TWIN_OK) {
        twin_text_add(out, twin_cache_key_of(file.text, file.length).digits);
    }
    twin_arena_release(&arena);
}

static void add_data_files(twin_text *out, const twin_case *self, json_t *values)
{
    static const char *const keys[] = {"file", "unset"};
    const char *parameter;
    json_t *value;
    json_object_foreach(values, parameter, value)
    {
        for (size_t i = 0; i < TWIN_COUNT(keys); i++) {
            const char *name = json_string_value(json_object_get(value, keys[i]));
            if (name) {
                add_file(out, self, name);
            }
        }
    }
}

twin_status twin_case_fingerprint(const twin_case *self, twin_cache_key *out)
{
    twin_profile everything;
    twin_emu_profile(&everything);
    twin_status status = twin_trust_program_key(&self->source, &everything, out);
    char *document = json_dumps(self->root, JSON_COMPACT);
    twin_text text = {.failed = !document};
    if (status == TWIN_OK) {
        twin_text_format(&text, "%s%s", out->digits, document ? document : "");
        add_data_files(&text, self, json_object_get(self->root, "args"));
        add_data_files(&text, self, json_object_get(self->root, "expect"));
        *out = twin_cache_key_of(text.data, text.length);
        status = twin_text_status(&text);
    }
    free(document);
    twin_text_release(&text);
    return status;
}
