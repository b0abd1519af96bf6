/* Whatever a correct device may do with a case is allowed. variants.cl stands in for such devices,
 * since real ones on a CPU seldom go near a limit or leave the usual order. */
#include "tests/unit/emu/bounds/trial.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <string.h>

#define FOLDER TWIN_SOURCE_DIR "/tests/corpus/allowed/"

/* Gives the number of cases in which some variant differs from the twin. */
static size_t try_all(const char *const *variants, size_t count, bool (*applies)(const trial *))
{
    glob_t found;
    size_t differing = 0;
    cr_assert_eq(glob(FOLDER "*.json", 0, NULL, &found), 0);
    cr_assert_eq(glob(FOLDER "reduced/*.json", GLOB_APPEND, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *name = found.gl_pathv[i] + strlen(FOLDER);
        *strrchr(name, '.') = '\0';
        trial t;
        bool differs = false;
        trial_open(&t, name);
        for (size_t v = 0; v < count && applies(&t); v++) {
            trial_ruling test = trial_vary(&t, variants[v]);
            cr_expect_eq(test.wrong, 0, "%s with %s: %d wrong", name, variants[v], (int)test.wrong);
            differs |= test.differing != 0;
        }
        differing += differs;
        trial_close(&t);
    }
    globfree(&found);
    return differing;
}

static bool uses_floats(const trial *t)
{
    return t->exam.facts->uses_floats;
}

static bool uses_atomics(const trial *t)
{
    return strstr(t->loaded->source.units[0].files[0].text, "atomic_") != NULL;
}

Test(allowed, unfused_products_and_built_ins_at_their_limits)
{
    static const char *const variants[] = {"-DLEAN=1", "-DLEAN=-1", "-DLEAN=0 -DUNFUSED"};
    cr_assert_geq(try_all(variants, TWIN_COUNT(variants), uses_floats), 30);
}

Test(allowed, atomics_in_another_order)
{
    static const char *const variants[] = {"-DORDER=1", "-DORDER=2", "-DORDER=3"};
    cr_assert_geq(try_all(variants, TWIN_COUNT(variants), uses_atomics), 12);
}

static void expect_same_bounds(const trial *t, const twin_examination *singly, size_t memory)
{
    for (uint64_t at = 0; at < t->binding.launch.memories[memory].size && at < 4096; at += 4) {
        twin_text ours = {0};
        twin_text theirs = {0};
        twin_inspection_describe(t->exam.inspection, memory, at, &ours);
        twin_inspection_describe(singly->inspection, memory, at, &theirs);
        /* The order in which phantoms spend their credit decides what is given up on. */
        if (strcmp(ours.data, theirs.data) != 0 && strcmp(ours.data, "anything") != 0 &&
            strcmp(theirs.data, "anything") != 0) {
            cr_assert_fail("%s, memory %zu at %d: %s, not %s", t->loaded->name, memory, (int)at,
                           ours.data, theirs.data);
        }
        twin_text_release(&ours);
        twin_text_release(&theirs);
    }
}

Test(allowed, batches_give_the_bounds_that_single_work_items_do)
{
    static const char *const names[] = {
        "cancel",    "chaos",           "deviates",      "haversine",     "horner", "kahan",
        "lookup",    "march",           "nearest_hit",   "peaks",         "shade",  "shrink_image",
        "threshold", "relaxed_softmax", "reduced/nbody", "reduced/reduce"};
    for (size_t i = 0; i < TWIN_COUNT(names); i++) {
        trial t;
        twin_examination singly;
        trial_open(&t, names[i]);
        cr_assert_eq(twin_examination_open(&singly, t.exam.launch, &t.exam.target, t.exam.module),
                     TWIN_OK);
        cr_assert_eq(twin_examination_run(&singly, (twin_inspect_options){.singly = true}),
                     TWIN_OK);
        cr_assert_eq(twin_examination_bound(&singly, NULL), TWIN_OK);
        for (size_t memory = 0; memory < t.binding.launch.memory_count; memory++) {
            expect_same_bounds(&t, &singly, memory);
        }
        twin_examination_release(&singly);
        trial_close(&t);
    }
}
