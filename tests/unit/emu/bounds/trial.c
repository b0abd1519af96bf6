/* See trial.h. */
#include "tests/unit/emu/bounds/trial.h"

#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER TWIN_SOURCE_DIR "/tests/corpus/allowed/"

static void inspect(twin_examination *out, const twin_launch *launch, const twin_module *module)
{
    twin_profile target;
    twin_emu_profile(&target);
    TWIN_ASSERT_OK(twin_examination_open(out, launch, &target, module));
    TWIN_ASSERT_OK(twin_examination_run(out, (twin_inspect_options){0}));
}

void trial_open(trial *out, const char *name)
{
    *out = (trial){0};
    twin_text path = {0};
    twin_profile target;
    size_t kernel = 0;
    twin_emu_profile(&target);
    twin_text_format(&path, FOLDER "%s.json", name);
    TWIN_ASSERT_OK(twin_case_load(&out->loaded, path.data, NULL));
    twin_text_release(&path);
    TWIN_ASSERT_OK(twin_module_create(&out->module, &out->loaded->source, &target, NULL));
    cr_assert(twin_module_find(out->module, out->loaded->kernel, &kernel));
    TWIN_ASSERT_OK(twin_case_bind(&out->binding, out->loaded,
                                  twin_module_signature(out->module, kernel), out->loaded->seed));
    inspect(&out->exam, &out->binding.launch, out->module);
    cr_assert(twin_examination_is_clean(&out->exam), "%s is not clean", name);
    TWIN_ASSERT_OK(twin_examination_bound(&out->exam, NULL));
}

void trial_close(trial *t)
{
    twin_arena_release(&t->arena);
    twin_examination_release(&t->exam);
    twin_binding_release(&t->binding);
    twin_module_destroy(t->module);
    twin_case_destroy(t->loaded);
}

static void judge_memory(trial *t, const uint8_t *other, size_t memory, trial_ruling *test)
{
    twin_judgement j;
    void *nearest = malloc(t->binding.launch.memories[memory].size);
    TWIN_ASSERT_OK(twin_inspection_judge(t->exam.inspection, memory, other, nearest, NULL, &j));
    free(nearest);
    uint64_t wrong = j.outside > j.missing ? j.outside : j.missing;
    test->wrong += wrong > j.unplaced_stores ? wrong : 0;
    test->differing += j.differing;
    test->undecided += j.differing_unchecked + j.differing_vague;
    test->unchecked += j.unchecked;
}

const uint8_t **trial_run(trial *t, const char *variant, const char *from, const char *to)
{
    twin_launch launch = t->binding.launch;
    twin_source_unit unit = launch.source.units[0];
    const char *source = unit.files[0].text;
    const char *found = strstr(source, from);
    cr_assert_not_null(found, "%s has no `%s`", t->loaded->name, from);
    const char *text = twin_arena_format(&t->arena, "%s%.*s%s%s",
                                         *variant ? "#include \"" FOLDER "variants.cl\"\n" : "",
                                         (int)(found - source), source, to, found + strlen(from));
    twin_source_file file = {unit.files[0].name, text, strlen(text)};
    unit.files = &file;
    unit.options = twin_arena_format(&t->arena, "%s %s", unit.options, variant);
    launch.source.units = &unit;

    twin_examination other;
    const uint8_t **memories = TWIN_NEW_ARRAY(&t->arena, const uint8_t *, launch.memory_count);
    inspect(&other, &launch, NULL);
    cr_assert(twin_examination_is_complete(&other));
    for (size_t i = 0; i < launch.memory_count; i++) {
        memories[i] = twin_arena_copy(&t->arena, twin_inspection_memory(other.inspection, i),
                                      launch.memories[i].size);
    }
    twin_examination_release(&other);
    return memories;
}

static trial_ruling judge(trial *t, const uint8_t **memories)
{
    trial_ruling test = {0};
    for (size_t i = 0; i < t->binding.launch.memory_count; i++) {
        judge_memory(t, memories[i], i, &test);
    }
    return test;
}

trial_ruling trial_vary(trial *t, const char *options)
{
    return judge(t, trial_run(t, options, "", ""));
}

trial_ruling trial_alter(trial *t, const char *from, const char *to)
{
    return judge(t, trial_run(t, "", from, to));
}
