/* Holds an altered kernel's results against the bounds of the original. Both run in the
 * instrumented twin, so nothing is compiled. */
#ifndef TWIN_TESTS_ALLOWED_TRIAL_H
#define TWIN_TESTS_ALLOWED_TRIAL_H

#include "diffcheck/case/case.h"
#include "diffcheck/check/examination.h"

typedef struct trial {
    twin_arena arena;
    twin_case *loaded;
    twin_module *module;
    twin_binding binding;
    twin_examination exam;
} trial;

/* `name` is a case of tests/corpus/allowed, without its extension. The kernel must be clean. */
void trial_open(trial *out, const char *name);
void trial_close(trial *t);

/* What the launch leaves in each memory, with variants.cl before the source unless its options are
 * empty, and with `to` in place of the first `from`. */
const uint8_t **trial_run(trial *t, const char *variant, const char *from, const char *to);

typedef struct trial_ruling {
    uint64_t wrong; /* values that are not allowed, and that no unplaced store explains */
    uint64_t differing, unchecked;
    uint64_t undecided; /* differing, and unchecked or too loosely bounded */
} trial_ruling;

/* With variants.cl before the source, under these options. */
trial_ruling trial_vary(trial *t, const char *options);

/* With `to` in place of the first `from`. */
trial_ruling trial_alter(trial *t, const char *from, const char *to);

#endif
