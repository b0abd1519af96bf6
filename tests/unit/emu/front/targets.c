/* What depends on the target: the types that it has, and the built-ins that it is offered. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/emu/front/front.h"

static twin_profile bare_target(void)
{
    twin_profile target = front_target(32);
    target.extensions[0] = target.features[0] = '\0';
    return target;
}

Test(targets, without_fp64_double_is_refused_and_literals_are_float)
{
    const twin_profile target = bare_target();
    TWIN_ASSERT_FAILS(front_build("double f(void);", "", &target), TWIN_ERR_SOURCE,
                      "k.cl:1:1: error: `double` needs cl_khr_fp64");
    TWIN_ASSERT_FAILS(front_build("void f(void) { convert_double(1); }", "", &target),
                      TWIN_ERR_SOURCE, "no overload");
    cr_expect_eq(
        front_build("typedef float2 double2; _Static_assert(sizeof M_PI == 4, \"\");\n"
                    "kernel void k(global float4 *p) { *p = *p * 0.5 + sin(1) + tgamma(*p); }",
                    "", &target),
        TWIN_OK, "%s", twin_last_error());
}

Test(targets, version_3_has_only_the_features_of_the_device)
{
    const twin_profile bare = bare_target(), full = front_target(64);
    const char *const sources[] = {"int counter;", "int *f(global int *p) { return p; }"};
    for (size_t i = 0; i < TWIN_COUNT(sources); i++) {
        TWIN_ASSERT_FAILS(front_build(sources[i], "-cl-std=CL3.0", &bare), TWIN_ERR_SOURCE,
                          "address space");
        cr_expect_eq(front_build(sources[i], "-cl-std=CL3.0", &full), TWIN_OK);
    }
}

static void check_library(const twin_profile *target, const char *options, size_t at_least)
{
    twin_arena arena = {0};
    const twin_unit *unit = front_parse(&arena, twin_parse_library, "", options, target);
    cr_expect_geq(unit->function_count, at_least);
    twin_arena_release(&arena);
}

Test(targets, every_overload_of_every_built_in_is_well_typed)
{
    const twin_profile bare = bare_target(), full = front_target(64);
    check_library(&full, "-cl-std=CL3.0", 15000);
    check_library(&bare, "-cl-std=CL1.2", 8000);
}

Test(targets, only_the_built_ins_that_are_called_are_read)
{
    twin_arena arena = {0};
    const twin_profile target = front_target(64);
    const twin_unit *unit =
        front_parse(&arena, twin_parse_unit,
                    "kernel void k(global int *p) { p[get_global_id(0)] = abs(1); }", "", &target);
    cr_expect_leq(unit->function_count, 6);
    twin_arena_release(&arena);
}

Test(targets, warnings_stop_a_build_only_under_werror)
{
    const twin_profile target = front_target(64);
    const char *source = "void f(global int *p) { global float *q = p; }";
    cr_expect_eq(front_build(source, "", &target), TWIN_OK);
    TWIN_ASSERT_FAILS(front_build(source, "-Werror", &target), TWIN_ERR_SOURCE, "k.cl:1:43");
}

Test(targets, long_long_is_noted_as_nonstandard)
{
    twin_arena arena = {0};
    const twin_profile target = front_target(64);
    cr_expect_null(
        front_parse(&arena, twin_parse_unit, "constant ulong x = ~0UL >> 1;", "", &target)
            ->nonstandard);
    const twin_unit *unit =
        front_parse(&arena, twin_parse_unit, "constant ulong x = ~0ULL >> 1;", "", &target);
    cr_expect(strstr(unit->nonstandard, "k.cl:1:21: `long long`"));
    twin_arena_release(&arena);
}
