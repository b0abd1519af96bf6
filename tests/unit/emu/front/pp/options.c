/* Build options, and the macros that come from them and from the target. */
#include "tests/unit/emu/front/pp/run.h"

#include "emu/emu.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(options, .fini = pp_clean_up);

Test(options, macros_are_defined_in_order_with_quotes_removed)
{
    pp_expect("A B C D E(2) F G H",
              "-DA -D B=2 -DC=\"1 + 2\" -D \"D=x y\" -DE(x)=x*x -DF= -DG -UG -DH=\\\"s\\\"",
              "1 2 1 + 2 x y 2 * 2 G \"s\"");
    pp_expect("A B", " \t-DA='x'\n'-DB=1 2' ", "'x' 1 2");
}

Test(options, as_with_clang_the_languages_own_macros_prevail)
{
    pp_expect("CHAR_BIT", "-DCHAR_BIT=9", "8");
}

Test(options, each_flag_sets_itself_and_what_it_implies)
{
    twin_arena arena = {0};
    twin_build_options o;
    cr_assert_eq(twin_build_options_parse(&o, &arena, "-cl-fast-relaxed-math -cl-std=CL2.0"),
                 TWIN_OK);
    cr_assert(o.finite_math_only && o.unsafe_math_optimizations && o.mad_enable &&
              o.no_signed_zeros);
    cr_assert(o.c_version == 200 && o.c_version_given);
    cr_assert_eq(twin_build_options_parse(&o, &arena, "-cl-mad-enable -create-library"), TWIN_OK);
    cr_assert(o.mad_enable && !o.no_signed_zeros && o.c_version == 120);
    twin_arena_release(&arena);
}

Test(options, vendors_options_are_tolerated)
{
    pp_expect("x",
              "-cl-nv-maxrregcount=32 -cl-intel-greater-than-4GB-buffer-required -O3 -g "
              "-fno-bin-llvmir -xc -x clc -Wno-unused -mllvm -inline-threshold=9",
              "x");
}

Test(options, nonsense_is_named)
{
    static const char *const mistakes[][2] = {
        {"-invalid-option", "`-invalid-option`"},
        {"stray", "`stray`"},
        {"-cl-fast-relaxed-maths", "maths`"},
        {"-cl-std=CL2.1", "expected CL1.0"},
        {"-cl-std=CL3", "expected CL1.0"},
        {"-D", "needs a value"},
        {"-D=3", "macro's name"},
        {"-DA=\"open", "not closed"},
    };
    for (size_t i = 0; i < TWIN_COUNT(mistakes); i++) {
        cr_expect_eq(pp_run("", mistakes[i][0])->status, TWIN_ERR_ARGUMENT, "%s", mistakes[i][0]);
        cr_expect_not_null(strstr(twin_last_error(), mistakes[i][1]), "%s", twin_last_error());
    }
}

Test(options, features_follow_the_language_version)
{
    const char *source =
        "__OPENCL_C_VERSION__ __opencl_c_subgroups __opencl_c_generic_address_space";
    pp_expect(source, "", "120 __opencl_c_subgroups __opencl_c_generic_address_space");
    pp_expect(source, "-cl-std=CL2.0", "200 __opencl_c_subgroups 1");
    pp_expect(source, "-cl-std=CL3.0", "300 1 1");
    pp_expect("__FAST_RELAXED_MATH__", "-cl-fast-relaxed-math", "1");
}

Test(options, a_later_version_is_taken_where_the_target_has_it)
{
    const twin_source_file file = {"k.cl", "__OPENCL_C_VERSION__ CL_VERSION_3_1", 35};
    pp_expect(file.text, "-cl-std=CL3.0", "300 CL_VERSION_3_1");
    pp_expect(file.text, "-cl-std=CL3.1", "310 310");
    pp_expect("cl_khr_subgroup_rotate __opencl_c_subgroups", "-cl-std=CL3.1", "1 1");
    pp_expect("__OPENCL_C_VERSION__ CL_VERSION_4_0", "-cl-std=CL4.0", "400 400");

    twin_profile device = {.name = "gpu", .address_bits = 64, .c_version = 320};
    const twin_source_unit unit = {&file, 1, .options = "-cl-std=CL3.2"};
    cr_expect_str_eq(pp_run_unit(&unit, &device)->spelled.data, "320 310");
    device.c_version = 310;
    cr_expect_eq(pp_run_unit(&unit, &device)->status, TWIN_ERR_ARGUMENT);
    cr_expect(strstr(twin_last_error(), "gpu has only OpenCL C 3.1"), "%s", twin_last_error());
}

Test(options, the_source_is_seen_as_the_target_sees_it)
{
    const twin_profile target = {.name = "small",
                                 .embedded = true,
                                 .address_bits = 32,
                                 .opencl_version = 120,
                                 .c_version = 120,
                                 .extensions = "cl_a cl_b",
                                 .macros = "__ACME__=7\n__NAME__=\"a b\"\n__BARE__=\n"};
    const char *text = "__OPENCL_VERSION__ __EMBEDDED_PROFILE__ __CLTWIN_ADDRESS_BITS__ cl_b "
                       "__ACME__ __NAME__ __BARE__ cl_khr_fp64 __IMAGE_SUPPORT__";
    const twin_source_file file = {"k.cl", text, strlen(text)};
    cr_assert_str_eq(
        pp_run_unit(&(twin_source_unit){&file, 1, .options = ""}, &target)->spelled.data,
        "120 1 32 1 7 \"a b\" cl_khr_fp64 __IMAGE_SUPPORT__");
    cr_assert_eq(
        pp_run_unit(&(twin_source_unit){&file, 1, .options = "-cl-std=CL2.0"}, &target)->status,
        TWIN_ERR_ARGUMENT);
}

Test(options, the_library_shares_names_but_not_macros_with_the_user)
{
    twin_profile target;
    twin_emu_profile(&target);
    const pp_result *user = pp_run("clamp\n#define clamp spoilt", "");
    twin_lexicon lexicon = user->lexicon;
    twin_diag diag = {.lexicon = &lexicon};
    twin_tokens library;
    twin_preprocess_builtins(&library, &diag, &(twin_build_options){.c_version = 120}, &target);
    size_t uses = 0;
    for (size_t i = 0; i < library.count; i++) {
        uses += library.items[i].name == user->first->name;
    }
    cr_assert_gt(uses, 0);
    cr_assert_eq(diag.warning_count, 0);
}
