/* CLTWIN_SIMULATE: the driver's device with a simulated fault. */
#include "tests/unit/api/icd/fixture.h"

Test(icd_simulated, a_miscompile_shows_in_the_results, .fini = icd_close)
{
    setenv("CLTWIN_SIMULATE", "narrow-long", 1);
    icd_open();
    const char *source = "kernel void k(global int *x)"
                         "{ *x = 7 + ((get_global_size(0) << 40) >> 40); }";
    cr_assert_eq(icd_answer(icd_kernel(source, "")), 7);
}

Test(icd_simulated, a_failed_build_has_a_log, .fini = icd_close)
{
    setenv("CLTWIN_SIMULATE", "failed-build", 1);
    icd_open();
    cl_program program = icd_source("kernel void k(void) {}");
    EXPECT(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    cr_assert(strstr(icd_log(program), "simulated"));
    OK(clReleaseProgram(program));
}
