/* Gathers the headers of a program. Drivers take headers from memory only by plain names, so each
 * gets one of its own, and an #include that spells it otherwise is changed to that. */
#include "core/file.h"
#include "emu/front/preprocess.h"
#include "emu/module/module.h"
#include "emu/source/source.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct header {
    const char *name;
    size_t index;
    twin_source_file original;
} header;

/* Where a file was found. `next_folder` is where its #include_next starts to look. */
typedef struct location {
    const char *path;
    size_t next_folder;
    unsigned depth;
} location;

/* The operand of an #include or a __has_include. */
typedef struct mention {
    const char *keyword_end; /* after "include" */
    const char *name;
    const char *open, *end; /* its quote or bracket, and past the closing one */
    bool is_next;
} mention;

static twin_status take(twin_bundle *bundle, location at, twin_source_file *file);

static bool exists(const char *path, size_t next_folder, location *out)
{
    out->path = path;
    out->next_folder = next_folder;
    return twin_file_exists(path);
}

/* In the preprocessor's order. */
static bool locate(twin_bundle *bundle, location from, const mention *wanted, location *out)
{
    twin_arena *arena = bundle->arena;
    const char *name = wanted->name;
    bool is_next = wanted->is_next && from.depth > 0;
    out->depth = from.depth + 1;
    if (*wanted->open == '"' && !is_next && *from.path &&
        exists(twin_path_join(arena, twin_path_folder(arena, from.path), name), 0, out)) {
        return true;
    }
    for (size_t i = is_next ? from.next_folder : 0; i < bundle->folder_count; i++) {
        if (exists(twin_path_join(arena, bundle->folders[i], name), i + 1, out)) {
            return true;
        }
    }
    return !is_next && exists(name, 0, out);
}

static void **name_slot(twin_bundle *bundle, const char *name)
{
    return twin_map_slot(&bundle->by_name, bundle->arena, name, strlen(name));
}

static header *add_header(twin_bundle *bundle, const char *path)
{
    header *added = TWIN_NEW(bundle->arena, header);
    added->name = twin_path_name(path);
    for (unsigned n = 2; *name_slot(bundle, added->name); n++) {
        added->name = twin_arena_format(bundle->arena, "%u-%s", n, twin_path_name(path));
    }
    *name_slot(bundle, added->name) = added;
    added->index = bundle->header_count;
    TWIN_PUSH(bundle->arena, bundle->headers, bundle->header_count, (twin_source_file){0});
    return added;
}

static void note_use(twin_bundle *bundle, const char *name, const char *path, const header *used)
{
    void **seen = twin_map_slot(&bundle->by_spelling, bundle->arena, name, strlen(name));
    if (!*seen && used->original.name) {
        const twin_header_use use = {path, {name, used->original.text, used->original.length}};
        TWIN_PUSH(bundle->arena, bundle->uses, bundle->use_count, use);
        *seen = bundle;
    }
}

/* Takes a file once, by whatever paths and names it is reached. */
static twin_status header_at(twin_bundle *bundle, const char *name, location at, header **out)
{
    char real[PATH_MAX];
    if (!realpath(at.path, real)) {
        return twin_fail(TWIN_ERR_IO, "%s: %s", at.path, strerror(errno));
    }
    void **slot = twin_map_slot(&bundle->by_path, bundle->arena, real, strlen(real));
    *out = *slot;
    if (*out) {
        note_use(bundle, name, at.path, *out);
        return TWIN_OK;
    }
    *slot = *out = add_header(bundle, at.path);
    TWIN_PUSH(bundle->arena, bundle->paths, bundle->path_count, at.path);
    twin_source_file file = {.name = (*out)->name};
    twin_status status =
        twin_file_load(bundle->arena, at.path, TWIN_MAX_SOURCE_BYTES, &file.text, &file.length);
    if (status == TWIN_OK) {
        (*out)->original = file;
        note_use(bundle, name, at.path, *out);
        status = take(bundle, at, &file);
    }
    bundle->headers[(*out)->index] = file;
    return status;
}

static bool follows(const char *text, const char *at, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(at - text) >= length && memcmp(at - length, word, length) == 0;
}

static const char *before_blanks(const char *text, const char *at)
{
    while (at > text && isblank((unsigned char)at[-1])) {
        at--;
    }
    return at;
}

static bool starts_directive(const char *text, const char *keyword)
{
    const char *at = before_blanks(text, keyword);
    if (!follows(text, at, "#")) {
        return false;
    }
    at = before_blanks(text, at - 1);
    return at == text || at[-1] == '\n' || at[-1] == '\r' || follows(text, at, "*/") ||
           twin_byte_order_mark(text, (size_t)(at - text)) == (size_t)(at - text);
}

/* Finds the next from `out->end` on. The text ends in a NUL. */
static bool next_mention(twin_bundle *bundle, const twin_source_file *file, mention *out)
{
    static const char keyword[] = "include";
    const char *limit = file->text + file->length;
    for (const char *at = out->end;
         (at = memmem(at, (size_t)(limit - at), keyword, strlen(keyword))); at++) {
        if (!starts_directive(file->text, at) && !follows(file->text, at, "__has_")) {
            continue;
        }
        out->keyword_end = at + strlen(keyword);
        out->is_next = strncmp(out->keyword_end, "_next", strlen("_next")) == 0;
        out->open = out->keyword_end + (out->is_next ? strlen("_next") : 0);
        out->open += strspn(out->open, " \t(");
        if (*out->open == '"' || *out->open == '<') {
            out->end = out->open + 1;
            out->end += strcspn(out->end, *out->open == '"' ? "\"\n" : ">\n");
            if (*out->end == '"' || *out->end == '>') {
                out->name = twin_arena_string(bundle->arena, out->open + 1,
                                              (size_t)(out->end - out->open) - 1);
                out->end++;
                return true;
            }
        }
        bundle->has_computed_include = true;
    }
    return false;
}

/* Takes the headers that a file mentions, and gives it the text that finds them in the bundle. */
static twin_status take(twin_bundle *bundle, location at, twin_source_file *file)
{
    if (at.depth > TWIN_MAX_INCLUDE_NESTING) {
        return twin_fail(TWIN_ERR_SOURCE, "%s: #include is nested more than %d deep", at.path,
                         TWIN_MAX_INCLUDE_NESTING);
    }
    twin_text text = {0};
    twin_status status = TWIN_OK;
    const char *copied = file->text;
    for (mention wanted = {.end = copied};
         status == TWIN_OK && next_mention(bundle, file, &wanted);) {
        location found;
        header *included = NULL;
        if (locate(bundle, at, &wanted, &found)) {
            status = header_at(bundle, wanted.name, found, &included);
        }
        if (included) {
            const char *rest = wanted.keyword_end + (wanted.is_next ? strlen("_next") : 0);
            twin_text_append(&text, copied, (size_t)(wanted.keyword_end - copied));
            twin_text_format(&text, "%.*s\"%s\"", (int)(wanted.open - rest), rest, included->name);
            copied = wanted.end;
        }
    }
    twin_text_append(&text, copied, (size_t)(file->text + file->length - copied));
    status = status == TWIN_OK ? twin_text_status(&text) : status;
    file->text = twin_arena_string(bundle->arena, twin_text_string(&text), text.length);
    file->length = text.length;
    twin_text_release(&text);
    return status;
}

twin_status twin_bundle_add(twin_bundle *bundle, const twin_source_file *source)
{
    twin_source_file file = {twin_path_name(source->name), source->text, source->length};
    twin_status status = take(bundle, (location){.path = source->name}, &file);
    TWIN_PUSH(bundle->arena, bundle->files, bundle->file_count, file);
    return status;
}

/* A macro's text cannot be changed, so the header is given that name as well. */
twin_status twin_bundle_add_computed(twin_bundle *bundle, const twin_module *module)
{
    const twin_tokens *tokens = twin_module_tokens(module, 0);
    for (size_t i = 0; bundle->has_computed_include && i < tokens->included_count; i++) {
        const twin_included *included = &tokens->included[i];
        const char *name = twin_arena_format(bundle->arena, "%s", included->file.name);
        location at = {twin_arena_format(bundle->arena, "%s", included->path), .depth = 1};
        size_t known = bundle->path_count;
        header *found;
        twin_status status = header_at(bundle, name, at, &found);
        if (status != TWIN_OK) {
            return status;
        }
        if (bundle->path_count > known && !*name_slot(bundle, name)) {
            *name_slot(bundle, name) = found;
            twin_source_file alias = bundle->headers[found->index];
            alias.name = name;
            TWIN_PUSH(bundle->arena, bundle->headers, bundle->header_count, alias);
        }
    }
    return TWIN_OK;
}
