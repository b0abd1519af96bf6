/* The program's OpenCL programs, parsed as each device sees them. */
#include "api/layer/checker/checker.h"
#include "api/layer/recipe.h"
#include "diffcheck/case/trial.h"

#include <string.h>

#define MACROS_TOPIC "macros 1"

enum {
    KEPT_MODULES = 48
};

/* What asking a device about a source comes to, which takes a worker and a build. */
typedef struct macro_note {
    uint32_t default_c_version;
    char macros[sizeof((twin_profile *)NULL)->macros];
} macro_note;

void twin_checker_add_recipe(twin_checker *checker, const twin_cache_key *key, const void *bytes,
                             size_t size)
{
    twin_text *recipe = TWIN_NEW(&checker->arena, twin_text);
    *recipe = (twin_text){twin_arena_copy(&checker->arena, bytes, size), .length = size};
    *twin_map_slot(&checker->recipes, &checker->arena, key, sizeof *key) = recipe;
}

static twin_status parse_as_device(twin_checker *checker, twin_checked_program *program)
{
    twin_profile *target = program->target;
    macro_note note = {0};
    if (twin_cache_note_load(MACROS_TOPIC, &program->key, &note, sizeof note)) {
        target->default_c_version = note.default_c_version;
        memcpy(target->macros, note.macros, sizeof note.macros);
        return twin_module_create(&program->module, &program->source, target, NULL);
    }
    twin_result notes = {0};
    twin_status status =
        twin_module_create_as_device(&program->module, program->device->runner, &program->source,
                                     target, twin_check_build_seconds(&checker->options), &notes);
    program->macros_unknown = notes.finding_count > 0;
    twin_result_release(&notes);
    if (status == TWIN_OK && !program->macros_unknown) {
        note.default_c_version = target->default_c_version;
        memcpy(note.macros, target->macros, sizeof note.macros);
        twin_cache_note_write(MACROS_TOPIC, &program->key, &note, sizeof note);
    }
    return status;
}

static void load(twin_checker *checker, twin_checked_program *program)
{
    program->arena.escape = checker->arena.escape;
    program->source = twin_recipe_read(program->recipe, &program->arena);
    program->target =
        twin_arena_copy(&program->arena, &program->device->profile, sizeof(twin_profile));
    if (parse_as_device(checker, program) == TWIN_OK) {
        return;
    }
    const char *cause = twin_last_error();
    program->problem = twin_arena_format(&checker->arena, "the twin cannot take the source: %.*s",
                                         (int)strcspn(cause, "\n"), cause);
}

/* Puts it first among those that are loaded, and unloads the last if there are too many. */
static void promote(twin_checker *checker, twin_checked_program *program)
{
    size_t count = 0;
    for (twin_checked_program **link = &checker->latest; *link;) {
        twin_checked_program *each = *link;
        if (each != program && ++count < KEPT_MODULES) {
            link = &each->older;
            continue;
        }
        *link = each->older;
        if (each != program) {
            twin_module_destroy(each->module);
            twin_arena_release(&each->arena);
            each->module = NULL;
        }
    }
    program->older = checker->latest;
    checker->latest = program;
}

static twin_cache_key key_of(const twin_profile *device, const twin_cache_key *recipe)
{
    const twin_cache_key parts[] = {*recipe, twin_cache_key_of(device, sizeof *device)};
    return twin_cache_key_of(parts, sizeof parts);
}

twin_checked_program *twin_checker_program(twin_checker *checker, uint32_t device,
                                           const twin_cache_key *key)
{
    const void *pair[] = {checker->devices[device],
                          twin_map_get(&checker->recipes, key, sizeof *key)};
    void **slot = twin_map_slot(&checker->programs, &checker->arena, (void *)pair, sizeof pair);
    twin_checked_program *program = *slot;
    if (!program) {
        *slot = program = TWIN_NEW(&checker->arena, twin_checked_program);
        program->device = checker->devices[device];
        program->recipe = pair[1];

        /* Some drivers state the memory that is free at the moment. */
        twin_profile steady;
        memcpy(&steady, &program->device->profile, sizeof steady);
        steady.global_bytes = steady.max_alloc_bytes = steady.max_image_buffer = 0;
        program->key = key_of(&steady, key);
    }
    promote(checker, program);
    if (!program->module && !program->problem) {
        load(checker, program);
    }
    return program;
}
