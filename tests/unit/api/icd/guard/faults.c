/* Simulated faults of the real driver, each in a layer of the user's, and a missing driver. */
#include "tests/unit/api/icd/guard/guarded.h"

#include <dlfcn.h>

static void sabotage(const char *fault)
{
    setenv("OPENCL_LAYERS", TWIN_SABOTAGING_LAYER, 1);
    setenv("SABOTAGE", fault, 1);
    guarded_open();
    guarded_bump_thrice(guarded_build(guarded_source));
}

Test(faults, a_wrong_result_never_arrives)
{
    setenv("OPENCL_LAYERS", TWIN_ALTERING_LAYER, 1);
    setenv("CLTWIN_VERDICT_SECONDS", "600", 1);
    setenv("ALTER_FROM", "+= step", 1);
    setenv("ALTER_TO", "+= step + (step == 100)", 1);
    guarded_open();
    guarded_bump_thrice(guarded_build(guarded_source));
    const twin_counts counts = guarded_counts();
    cr_assert_eq(counts.verified, 2);
    cr_assert_eq(counts.fallen_back + counts.unjudged, 1);
    icd_close();
    cr_assert_eq(heard.reasons[TWIN_REASON_WRONG_RESULT], 1);
}

Test(faults, a_crash_is_survived, .fini = icd_close)
{
    sabotage("crash-once");
    cr_assert(heard.reasons[TWIN_REASON_CRASH]);
    cr_assert_eq(guarded_counts().verified, 2);
    cr_assert_eq(guarded_counts().fallen_back, 1);
}

Test(faults, a_refused_launch_runs_on_the_twin, .fini = icd_close)
{
    sabotage("refuse");
    ASSERT_HEARD("CL_OUT_OF_RESOURCES");
    cr_assert_eq(guarded_counts().fallen_back, 3);
}

Test(faults, the_twin_is_the_device_where_there_is_no_driver, .fini = icd_close)
{
    setenv("OCL_ICD_VENDORS", TWIN_BINARY_DIR "/guarded/", 1);
    setenv("CLTWIN_VENDORS", TWIN_BINARY_DIR "/guarded/", 1);
    guarded_open();
    guarded_bump_thrice(guarded_build(guarded_source));
    cr_assert_eq(heard.reasons[TWIN_REASON_NO_DEVICE], 3);
    cr_assert_eq(guarded_counts().fallen_back, 3);
    cr_assert_null(dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}
