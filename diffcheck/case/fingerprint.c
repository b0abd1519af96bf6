/* A hash of everything that a case stands for. */
#include "diffcheck/case/contents.h"
#include "diffcheck/policy/trust.h"

#include <stdlib.h>
#include <string.h>

/* A file that cannot be read adds nothing: checking the case will refuse it. */
static void add_data_files(twin_text *out, const twin_case *self, twin_arena *arena)
{
    size_t count = 0;
    const char **paths = twin_case_data_files(self, arena, &count);
    for (size_t i = 0; i < count; i++) {
        twin_arena bytes = {0};
        twin_source_file file;
        if (twin_case_file_load(&bytes, self->files, paths[i], UINT64_MAX, &file) == TWIN_OK) {
            twin_text_add(out, twin_cache_key_of(file.text, file.length).digits);
        }
        twin_arena_release(&bytes);
    }
}

twin_status twin_case_fingerprint(const twin_case *self, twin_arena *arena, twin_cache_key *out)
{
    twin_profile everything;
    twin_emu_profile(&everything);
    twin_status status = twin_trust_program_key(&self->source, &everything, out);
    char *document = json_dumps(self->root, JSON_COMPACT);
    twin_text text = {.failed = !document};
    if (status == TWIN_OK) {
        twin_text_format(&text, "%s%s", out->digits, document ? document : "");
        add_data_files(&text, self, arena);
        *out = twin_cache_key_of(text.data, text.length);
        status = twin_text_status(&text);
    }
    free(document);
    twin_text_release(&text);
    return status;
}
