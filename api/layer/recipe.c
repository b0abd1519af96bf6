/* Writing and reading recipes. A recipe is a run of records, each three items of the wire's: a
 * kind, a name and a text. */
#include "api/layer/recipe.h"

#include "api/icd/binary.h"
#include "core/file.h"
#include "core/map.h"
#include "core/option.h"
#include "opencl/worker/wire.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TOPIC "recipe 1"

enum {
    MOST_HEADER_BYTES = 64 << 20,
    MOST_HEADERS = 4096
};

typedef enum record_kind {
    RECORD_UNIT = 'u',  /* its options, and its text */
    RECORD_GIVEN = 'g', /* a header of the last unit's */
    RECORD_PATH = 'p',  /* where the next record's file was, and no text */
    RECORD_FILE = 'f',  /* a file that the last unit may include */
    RECORD_LINK = 'l'   /* options, and no text */
} record_kind;

static void put(twin_text *recipe, record_kind kind, const char *name, const char *text,
                size_t length)
{
    twin_wire_put_bytes(recipe, &(char){(char)kind}, 1);
    twin_wire_put_string(recipe, name);
    twin_wire_put_bytes(recipe, text, length);
}

/* The search for one unit's included files. It takes no account of #if, so it finds more than a
 * compiler would, but none that is named through a macro. */
typedef struct search {
    twin_text *recipe;
    twin_arena arena;
    const char *current; /* the program's folder at this moment */
    const char **folders;
    size_t folder_count;
    twin_map seen;
    twin_text options;
} search;

static twin_status write_folder(void *context, const char *folder, twin_text *out)
{
    search *self = context;
    const char *path = twin_path_join(&self->arena, self->current, folder);
    TWIN_PUSH(&self->arena, self->folders, self->folder_count, path);
    twin_option_write(out, path);
    return TWIN_OK;
}

static void add_includes(search *self, const char *text, size_t length, const char *beside);

static void add_file(search *self, const char *name, const char *beside)
{
    twin_arena *arena = &self->arena;
    const char *path = beside ? twin_path_join(arena, beside, name) : "";
    for (size_t i = 0; i < self->folder_count && !twin_file_exists(path); i++) {
        path = twin_path_join(arena, self->folders[i], name);
    }
    void **seen = twin_map_slot(&self->seen, arena, name, strlen(name));
    const char *text = NULL;
    size_t length = 0;
    if (*seen || self->seen.count > MOST_HEADERS || !twin_file_exists(path) ||
        twin_file_load(arena, path, MOST_HEADER_BYTES, &text, &length) != TWIN_OK) {
        return;
    }
    *seen = self;
    put(self->recipe, RECORD_PATH, path, "", 0);
    put(self->recipe, RECORD_FILE, name, text, length);
    add_includes(self, text, length, twin_path_folder(arena, path));
}

/* The text is followed by a NUL. */
static void add_includes(search *self, const char *text, size_t length, const char *beside)
{
    static const char word[] = "include";
    const char *end = text + length;
    while ((text = memmem(text, (size_t)(end - text), word, strlen(word)))) {
        text += strlen(word);
        text += strspn(text, " \t");
        size_t size = *text == '"' || *text == '<' ? strcspn(text + 1, "\">\n") : 0;
        if (size) {
            add_file(self, twin_arena_string(&self->arena, text + 1, size), beside);
        }
    }
}

/* The checker may be in another folder, so each that is searched gets its whole path. */
static void add_unit(search *self, const twin_text *text, const char *options,
                     const twin_source_file *given, size_t given_count)
{
    twin_option_rewrite_folders(&self->options, options, write_folder, self);
    if (strstr(twin_text_string(text), "include")) {
        twin_text_add(&self->options, " -I ");
        write_folder(self, self->current, &self->options);
    }
    put(self->recipe, RECORD_UNIT, twin_text_string(&self->options), text->data, text->length);
    for (size_t i = 0; i < given_count; i++) {
        const char *name = given[i].name;
        put(self->recipe, RECORD_GIVEN, name, given[i].text, given[i].length);
        *twin_map_slot(&self->seen, &self->arena, name, strlen(name)) = self;
    }
    for (size_t i = 0; i < given_count; i++) {
        add_includes(self, given[i].text, given[i].length, NULL);
    }
    add_includes(self, twin_text_string(text), text->length, NULL);
}

static bool add_unit_guarded(search *self, const twin_text *text, const char *options,
                             const twin_source_file *given, size_t given_count)
{
    jmp_buf escape;
    self->arena.escape = &escape;
    if (setjmp(escape)) {
        self->arena.escape = NULL;
        return false;
    }
    add_unit(self, text, options, given, given_count);
    self->arena.escape = NULL;
    return !self->options.failed && !text->failed;
}

void twin_recipe_add_unit(twin_text *recipe, const twin_text *text, const char *options,
                          const twin_source_file *given, size_t given_count)
{
    char *current = get_current_dir_name();
    search self = {recipe, .current = current ? current : "."};
    if (!add_unit_guarded(&self, text, options ? options : "", given, given_count)) {
        recipe->failed = true;
    }
    twin_text_release(&self.options);
    twin_arena_release(&self.arena);
    free(current);
}

void twin_recipe_add_link_options(twin_text *recipe, const char *options)
{
    static const char *const maths[] = {"-cl-denorms-are-zero", "-cl-no-signed-zeros",
                                        "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
                                        "-cl-fast-relaxed-math"};
    for (size_t i = 0; options && i < TWIN_COUNT(maths); i++) {
        if (strstr(options, maths[i])) {
            put(recipe, RECORD_LINK, maths[i], "", 0);
        }
    }
}

static bool is_on_disk(const char *path, const twin_source_file *file)
{
    twin_text now = {0};
    bool same = twin_file_read(&now, path, MOST_HEADER_BYTES) == TWIN_OK &&
                now.length == file->length &&
                memcmp(twin_text_string(&now), file->text, file->length) == 0;
    twin_text_release(&now);
    return same;
}

static twin_source_unit start_unit(twin_arena *arena, twin_source_file record)
{
    twin_source_file *file = twin_arena_copy(arena, &record, sizeof record);
    file->name = twin_arena_format(arena, "program-%.8s.cl",
                                   twin_cache_key_of(record.text, record.length).digits);
    return (twin_source_unit){.files = file, .file_count = 1, .options = record.name};
}

twin_source twin_recipe_read(const twin_text *recipe, twin_arena *arena)
{
    twin_source_unit *units = NULL;
    twin_source_file *headers = NULL;
    size_t unit_count = 0, header_count = 0;
    const char *path = "";
    bool needs_files = false;
    for (char *cursor = recipe->data; cursor && cursor < recipe->data + recipe->length;) {
        char kind = *twin_wire_take_string(&cursor);
        twin_source_file record = {.name = twin_wire_take_string(&cursor)};
        record.text = twin_wire_take_bytes(&cursor, &record.length);
        if (kind == RECORD_UNIT) {
            TWIN_PUSH(arena, units, unit_count, start_unit(arena, record));
            headers = NULL;
            header_count = 0;
            needs_files = false;
        } else if (kind == RECORD_PATH) {
            path = record.name;
        } else if (kind == RECORD_LINK) {
            for (size_t i = 0; i < unit_count; i++) {
                units[i].options = twin_arena_format(arena, "%s %s", units[i].options, record.name);
            }
        } else if (units) {
            TWIN_PUSH(arena, headers, header_count, record);
            needs_files |= kind == RECORD_FILE && !is_on_disk(path, &record);
            units[unit_count - 1].headers = headers;
            if (kind == RECORD_GIVEN || needs_files) {
                units[unit_count - 1].header_count = header_count;
            }
        }
    }
    return (twin_source){units, unit_count};
}

void twin_recipe_remember(const twin_text *recipe, const void *binary, size_t size)
{
    twin_cache_key key = twin_cache_key_of(binary, size);
    twin_cache_note_write(TOPIC, &key, recipe->data, recipe->length);
}

static bool read_own_binary(twin_text *out, const void *binary, size_t size)
{
    twin_arena arena = {0};
    twin_text units = {0};
    twin_icd_binary_info info;
    twin_source source = {0};
    bool is_own = twin_icd_binary_read(binary, size, &info, &units) == TWIN_OK &&
                  twin_icd_units_read(&source, &arena, &units) == TWIN_OK;
    for (size_t i = 0; i < source.unit_count; i++) {
        const twin_source_unit *unit = &source.units[i];
        put(out, RECORD_UNIT, unit->options, unit->files->text, unit->files->length);
    }
    twin_text_release(&units);
    twin_arena_release(&arena);
    return is_own && !out->failed;
}

bool twin_recipe_recall(twin_text *out, const void *binary, size_t size)
{
    twin_cache_key key = twin_cache_key_of(binary, size);
    return twin_cache_note_read(TOPIC, &key, out) || read_own_binary(out, binary, size);
}
