/* Runs the kernels of known_answers.cl. */
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>

enum {
    ITEMS = 16
};

static void expect_no_failed_check(const char *kernel)
{
    for (int e = 0; e < 2; e++) {
        int failed[ITEMS] = {0};
        float spare[ITEMS] = {0};
        twin_test_program *program;
        TWIN_ASSERT_OK(
            twin_test_build_file(&program, twin_test_targets[e],
                                 TWIN_SOURCE_DIR "/tests/unit/emu/builtins/known_answers.cl", ""));
        TWIN_ASSERT_OK(TWIN_TEST_RUN(program, kernel, twin_test_range(ITEMS, ITEMS),
                                     TWIN_TEST_ARRAY(failed), TWIN_TEST_ARRAY(spare)));
        twin_test_destroy(program);
        for (int i = 0; i < ITEMS; i++) {
            cr_assert_eq(failed[i], -1, "%s: known_answers.cl:%d", twin_test_targets[e].name,
                         failed[i]);
        }
    }
}

Test(known_answers, floating_functions_give_them)
{
    expect_no_failed_check("floating");
}

Test(known_answers, relational_functions_give_them)
{
    expect_no_failed_check("relational");
}

Test(known_answers, integer_and_compiler_functions_give_them)
{
    expect_no_failed_check("integer");
}

Test(known_answers, clangs_built_ins_give_them)
{
    expect_no_failed_check("compiler");
}

Test(known_answers, a_trap_ends_its_work_item_and_no_other)
{
    expect_no_failed_check("trapping");
}
