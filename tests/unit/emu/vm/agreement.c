/* The checks compute what the plain twin does, and say nothing about well-defined kernels. */
#include "core/embed.h"
#include "emu/vm/compute.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/random_kernel.h"
#include "tests/unit/emu/sanitize/trial.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

extern const twin_embedded_file twin_builtin_files[];

static void expect_agreement(twin_test_target target, uint64_t seed)
{
    twin_random_kernel kernel;
    twin_inspection *inspection;
    TWIN_ASSERT_OK(twin_random_kernel_make(&kernel, seed, target));
    const twin_launch *launch = &kernel.binding.launch;
    TWIN_ASSERT_OK(
        twin_inspection_create(&inspection, kernel.module, launch, &(twin_inspect_options){0}));
    const twin_inspect_report *report = twin_inspection_report(inspection);
    cr_expect(report->complete && !report->fault_count, "seed %" PRIu64 ": %s, in %s", seed,
              report->faults[0].message, report->faults[0].sites[0].statement);

    const void **plain = NULL;
    const void **checked = TWIN_NEW_ARRAY(&kernel.arena, const void *, launch->memory_count);
    for (size_t i = 0; i < launch->memory_count; i++) {
        checked[i] = twin_inspection_memory(inspection, i);
    }
    TWIN_ASSERT_OK(twin_random_kernel_run(&kernel, target, &plain));
    cr_expect_eq(twin_random_kernel_compare(&kernel, plain, checked), TWIN_OK,
                 "seed %" PRIu64 ": %s", seed, twin_last_error());
    twin_inspection_destroy(inspection);
    twin_random_kernel_release(&kernel);
}

/* CLTWIN_RANDOM_COUNT sets how many are tried. */
Test(agreement, random_kernels_are_clean_and_give_the_bits_of_plain)
{
    const char *setting = getenv("CLTWIN_RANDOM_COUNT");
    uint64_t count = setting ? strtoull(setting, NULL, 10) : 3;
    for (uint64_t seed = 1; seed <= count; seed++) {
        expect_agreement(twin_test_targets[seed % 3 ? 0 : 2], seed);
    }
}

Test(agreement, operations_give_known_answers_at_their_edges)
{
    outcome o =
        RUN("if (gid) return; float x = n; double d = n; uint u = n;"
            "int r[] = {n / 2, n % 2, n / -2, n >> 1, u >> 28, u / 3 % 10, rotate(u, 36u),"
            "  rotate((uchar)n, (uchar)8), min(n, 1), min(u, 1u), max((char)n, (char)-9), ~n,"
            "  x / 2, floor(x / 2), fmin(NAN, x), fmax(x, NAN), sqrt(fabs(x) * 7), -x,"
            "  (float)u / 0x1p30f, fma(d, d, -d) / 8, x <= NAN, x != NAN, exp2(-x)};"
            "for (int i = 0; i < 23; i++) out[i] = r[i];",
            .n = -7);
    const int expected[] = {-3, -1, 3,  -4, 15, 3, -97, 249, -7, 1, -7, 6,
                            -3, -4, -7, -7, 7,  7, 4,   7,   0,  1, 128};
    cr_expect_eq(o.fault_count, 0, "%s", o.faults);
    for (size_t i = 0; i < TWIN_COUNT(expected); i++) {
        cr_expect_eq(o.out[i], expected[i], "result %zu is %d", i, o.out[i]);
    }
}

Test(agreement, every_maths_function_of_the_built_ins_is_known)
{
    size_t found = 0;
    for (const twin_embedded_file *file = twin_builtin_files; file->name; file++) {
        for (const char *at = file->text; (at = strchr(at, '"')) != NULL; at++) {
            char name[32];
            bool is_math = at - file->text > 6 && memcmp(at - 6, "math, ", 6) == 0;
            bool is_name = sscanf(at, "\"%31[a-z0-9_ ]", name) == 1 && strcmp(name, "own ") != 0;
            const char *accuracy = is_name ? strstr(name, "_u") : NULL;
            if (is_name && (is_math || (accuracy && isdigit(accuracy[2])))) {
                cr_expect_not_null(twin_maths_find(name), "%s of %s", name, file->name);
                found++;
            }
        }
    }
    cr_expect_geq(found, 30);
}
