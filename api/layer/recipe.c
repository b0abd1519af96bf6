/* Writing and reading recipes. A recipe is a run of records, each three items of the wire's: a
 * kind, a name and a text. */
#include "api/layer/recipe.h"

#include "api/icd/binary.h"
#include "core/file.h"
#include "core/option.h"
#include "emu/source/source.h"
#include "opencl/worker/wire.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TOPIC "recipe 1"

enum {
    MOST_HEADER_BYTES = 64 << 20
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

/* One unit on its way into a recipe. */
typedef struct unit_writer {
    twin_text *recipe;
    const twin_text *text;
    const char *given_options;
    const twin_source_file *given;
    size_t given_count;
    const char *current; /* the program's folder at this moment */
    twin_arena arena;
    twin_bundle bundle;
    twin_text options;
} unit_writer;

static twin_status write_folder(void *context, const char *folder, twin_text *out)
{
    unit_writer *self = context;
    const char *path = twin_path_join(&self->arena, self->current, folder);
    TWIN_PUSH(&self->arena, self->bundle.folders, self->bundle.folder_count, path);
    twin_option_write(out, path);
    return TWIN_OK;
}

/* The checker may be in another folder, so each that is searched gets its whole path. A header that
 * cannot be read now is left for the checker to look for. */
static void add_unit(void *context)
{
    unit_writer *self = context;
    const twin_source_file file = {"", twin_text_string(self->text), self->text->length};
    twin_bundle *bundle = &self->bundle;
    bundle->arena = &self->arena;
    twin_option_rewrite_folders(&self->options, self->given_options, write_folder, self);
    if (strstr(file.text, "include")) {
        twin_text_add(&self->options, " -I ");
        write_folder(self, self->current, &self->options);
    }
    put(self->recipe, RECORD_UNIT, twin_text_string(&self->options), file.text, file.length);
    for (size_t i = 0; i < self->given_count; i++) {
        const twin_source_file *given = &self->given[i];
        put(self->recipe, RECORD_GIVEN, given->name, given->text, given->length);
        twin_bundle_add(bundle, &(twin_source_file){"", given->text, given->length});
    }
    twin_bundle_add(bundle, &file);
    for (size_t i = 0; i < bundle->use_count; i++) {
        const twin_header_use *use = &bundle->uses[i];
        put(self->recipe, RECORD_PATH, use->path, "", 0);
        put(self->recipe, RECORD_FILE, use->file.name, use->file.text, use->file.length);
    }
}

void twin_recipe_add_unit(twin_text *recipe, const twin_text *text, const char *options,
                          const twin_source_file *given, size_t given_count)
{
    char *current = get_current_dir_name();
    unit_writer self = {recipe, text,        options ? options : "",
                        given,  given_count, .current = current ? current : "."};
    const twin_status status = twin_arena_guard(&self.arena, add_unit, &self);
    recipe->failed |= status != TWIN_OK || self.options.failed || text->failed;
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

typedef struct units_writer {
    const twin_text *recipe;
    twin_text *units;
    twin_arena arena;
} units_writer;

static void write_units(void *context)
{
    units_writer *self = context;
    const twin_source source = twin_recipe_read(self->recipe, &self->arena);
    bool is_whole = true;
    for (size_t i = 0; i < source.unit_count; i++) {
        is_whole &= source.units[i].header_count == 0;
    }
    for (size_t i = 0; is_whole && i < source.unit_count; i++) {
        const twin_source_unit *unit = &source.units[i];
        twin_icd_units_add_source(
            self->units, unit->options,
            twin_arena_string(&self->arena, unit->files->text, unit->files->length));
    }
}

void twin_recipe_write_units(const twin_text *recipe, twin_text *units)
{
    units_writer self = {recipe, units, {0}};
    units->failed |= twin_arena_guard(&self.arena, write_units, &self) != TWIN_OK;
    twin_arena_release(&self.arena);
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
