/* What the specification allows at the edges of floating point, and what it does not. Each device
 * is simulated, by other statements that the instrumented twin runs in place of the kernel's. */
#include "diffcheck/check/examination.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

typedef enum answer {
    ALLOWED,
    UNDECIDED,
    WRONG
} answer;

/* A kernel of one work-item that has `a`, `b` and `c` of the type `T`, and `out` for its results.
 */
typedef struct setting {
    const char *type;
    double in[3];
    const char *options;
    bool flushes_halves, truncates_halves, embedded;
} setting;

typedef struct run {
    setting given;
    twin_text text;
    twin_source_file file;
    twin_source_unit unit;
    uint64_t zeros[2];
    twin_memory memories[2];
    twin_arg args[2];
    twin_launch launch;
    twin_examination exam;
} run;

static void start(run *r, setting given, const char *statements)
{
    *r = (run){.given = given};
    twin_text_format(&r->text,
                     "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#define T %s\n"
                     "kernel void k(global T *out, global const double *in) {\n%s"
                     "T a = in[0], b = in[1], c = in[2];\n{\n%s;\n} }",
                     given.type, "global int *whole = (global int *)out; ", statements);
    r->file = (twin_source_file){"k.cl", r->text.data, r->text.length};
    r->unit = (twin_source_unit){
        .files = &r->file, .file_count = 1, .options = given.options ? given.options : ""};
    r->memories[0] = (twin_memory){"out", r->zeros, sizeof r->zeros, NULL};
    r->memories[1] = (twin_memory){"in", r->given.in, sizeof given.in, NULL};
    for (size_t i = 0; i < 2; i++) {
        r->args[i] =
            (twin_arg){.kind = TWIN_PARAM_BUFFER, .size = r->memories[i].size, .memory = i};
    }
    twin_range range = {.dims = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
    r->launch = (twin_launch){{&r->unit, 1}, {"k", range, r->args, 2}, r->memories, 2};
    twin_profile target;
    twin_emu_profile(&target);
    target.embedded = given.embedded;
    target.flushes_halves = given.flushes_halves;
    target.truncates_halves = given.truncates_halves;
    TWIN_ASSERT_OK(twin_examination_open(&r->exam, &r->launch, &target, NULL));
    TWIN_ASSERT_OK(twin_examination_run(&r->exam, (twin_inspect_options){0}));
}

static void start_clean(run *r, setting given, const char *statements)
{
    start(r, given, statements);
    cr_assert(twin_examination_is_clean(&r->exam), "%s", statements);
    TWIN_ASSERT_OK(twin_examination_bound(&r->exam, NULL));
}

static void finish(run *r)
{
    twin_examination_release(&r->exam);
    twin_text_release(&r->text);
}

static answer judge(setting given, const char *kernel, const char *device)
{
    run ours;
    run theirs;
    uint64_t nearest[2];
    twin_judgement j;
    start_clean(&ours, given, kernel);
    given.options = NULL;
    start(&theirs, given, device);
    TWIN_ASSERT_OK(twin_inspection_judge(ours.exam.inspection, 0,
                                         twin_inspection_memory(theirs.exam.inspection, 0), nearest,
                                         NULL, &j));
    answer got = j.outside                                   ? WRONG
                 : j.differing_unchecked + j.differing_vague ? UNDECIDED
                                                             : ALLOWED;
    cr_expect(j.differing, "`%s` gives the twin's bits", device);
    finish(&ours);
    finish(&theirs);
    return got;
}

static void expect(answer wanted, setting given, const char *kernel, const char *device)
{
    answer got = judge(given, kernel, device);
    cr_expect_eq(got, wanted, "`%s` for `%s`: %d", device, kernel, (int)got);
}

Test(edges, half_may_fuse_and_compute_in_float)
{
    setting s = {.type = "half", .in = {1.0205078125, 1.0205078125, -1}};
    setting large = {.type = "half", .in = {300, 300, 40000}};
    expect(ALLOWED, s, "*out = a * b + c * 0.9h", "*out = fma(a, b, c * 0.9h)");
    expect(WRONG, s, "*out = a * b + c * 0.9h", "*out = a * b + c * 0.9h + 0.002h");
    expect(WRONG, s, "*out = a * b", "*out = nextafter(a * b, 0.0h)");
    expect(UNDECIDED, large, "*out = a * b - c - c", "*out = (float)a * b - c - c");
}

Test(edges, unsafe_maths_regroups_half_at_its_own_precision)
{
    setting s = {.type = "half", .in = {1000, 0.2, 0.2}};
    expect(WRONG, s, "*out = a + b + c", "*out = a + (b + c) + 1");
    s.options = "-cl-unsafe-math-optimizations";
    expect(ALLOWED, s, "*out = a + b + c", "*out = a + (b + c) + 1");
}

Test(edges, half_divides_and_takes_roots_inexactly)
{
    setting s = {.type = "half", .in = {2, 3}};
    expect(ALLOWED, s, "*out = a / b", "*out = nextafter(a / b, 9.0h)");
    expect(WRONG, s, "*out = a / b", "*out = a / b + 0.002h");
    expect(ALLOWED, s, "*out = sqrt(a)", "*out = nextafter(sqrt(a), 9.0h)");
}

Test(edges, half_flushes_and_truncates_where_the_device_says_so)
{
    setting tiny = {.type = "half", .in = {0.001, 0.01}};
    setting s = {.type = "half", .in = {1.0205078125, 1.0263671875}};
    const char *truncated = "*out = convert_half_rtz((float)a * b)";
    expect(WRONG, tiny, "*out = a * b", "*out = 0");
    expect(WRONG, s, "*out = a * b", truncated);
    tiny.flushes_halves = s.truncates_halves = true;
    expect(ALLOWED, tiny, "*out = a * b", "*out = 0");
    expect(ALLOWED, s, "*out = a * b", truncated);
    tiny.type = "float";
    expect(WRONG, tiny, "vstore_half(a * b, 0, (global half *)out)", "*out = 0");
}

Test(edges, a_subnormal_float_is_flushed_only_where_that_is_allowed)
{
    setting s = {.type = "float", .in = {1e-20, 1e-20}};
    expect(WRONG, s, "*out = a * b", "*out = 0");
    expect(WRONG, s, "*out = nextafter(c, 1)", "*out = FLT_MIN");
    s.options = "-cl-denorms-are-zero";
    expect(ALLOWED, s, "*out = nextafter(c, 1)", "*out = FLT_MIN");
    expect(ALLOWED, s, "*out = a * b", "*out = 0");
}

Test(edges, the_sign_of_a_zero_is_open_only_where_that_is_allowed)
{
    setting s = {.type = "float", .in = {-0.0, 0.0}};
    expect(WRONG, s, "*out = a + b", "*out = a");
    expect(ALLOWED, s, "*out = fmax(a, b)", "*out = -fmax(a, b)");
    s.options = "-cl-no-signed-zeros";
    expect(ALLOWED, s, "*out = a + b", "*out = a");
}

Test(edges, a_zero_of_either_sign_reaches_what_can_tell_them_apart)
{
    static const char *const uses[] = {"*out = atan2(z, -1)",
                                       "*out = atan2pi(z, -1)",
                                       "*out = copysign(1, z)",
                                       "*whole = signbit(z)",
                                       "*out = 1 / z",
                                       "*out = rsqrt(z)",
                                       "*out = pow(z, -1)",
                                       "*out = tgamma(z)",
                                       "*whole = as_int(z)",
                                       "*whole = as_uchar4(z).w",
                                       "*out = pown(z, -3)",
                                       "*out = rootn(z, -3)",
                                       "*whole = ((union { T f; int i; }){z}).i"};
    twin_arena arena = {0};
    for (size_t i = 0; i < TWIN_COUNT(uses); i++) {
        const char *kernel = twin_arena_format(&arena, "T z = a + 0; %s", uses[i]);
        const char *device = twin_arena_format(&arena, "T z = a; %s", uses[i]);
        setting s = {.type = "float", .in = {-0.0}};
        cr_expect_eq(judge(s, kernel, device), WRONG, "%s", uses[i]);
        s.options = "-cl-no-signed-zeros";
        cr_expect_neq(judge(s, kernel, device), WRONG, "%s", uses[i]);
    }
    twin_arena_release(&arena);
    setting s = {.type = "float", .in = {-0.0, 0.0}};
    cr_expect_neq(judge(s, "*out = atan2(fmax(a, b), -1)", "*out = -atan2(fmax(a, b), -1)"), WRONG);
    s.options = "-cl-no-signed-zeros";
    expect(WRONG, s, "*out = cos(a) + copysign(a, b)", "*out = 1.001f");
    expect(WRONG, s, "*whole = as_int(a) & INT_MAX", "*whole = 1");
}

Test(edges, an_embedded_device_may_round_towards_zero)
{
    setting s = {.type = "float", .in = {FLT_MAX, FLT_MAX}};
    expect(WRONG, s, "*out = a + b", "*out = FLT_MAX");
    s.embedded = true;
    expect(ALLOWED, s, "*out = a + b", "*out = FLT_MAX");
}

Test(edges, arguments_that_are_undefined_but_common_have_their_natural_value)
{
    setting s = {.type = "float", .in = {1, INFINITY, 2}};
    expect(WRONG, s, "*out = min(a, b)", "*out = NAN");
    expect(WRONG, s, "*out = mix(a, c, c)", "*out = c");
}

Test(edges, a_nan_may_have_any_bits)
{
    expect(ALLOWED, (setting){.type = "float", .in = {-1}}, "*out = sqrt(a)",
           "*out = as_float(0x7fc01234)");
    static const char *const nans[] = {"sqrt(a)", "acosh(a)", "sin(a / b)", "b / b + 1"};
    static const char *const uses[] = {"*out = copysign(1, n)", "*whole = signbit(n)",
                                       "*whole = as_uint(n) >> 20"};
    twin_arena arena = {0};
    setting s = {.type = "float", .in = {-1}};
    for (size_t i = 0; i < TWIN_COUNT(nans) * TWIN_COUNT(uses); i++) {
        const char *nan = nans[i / TWIN_COUNT(uses)];
        const char *use = uses[i % TWIN_COUNT(uses)];
        cr_expect_neq(judge(s, twin_arena_format(&arena, "T n = %s; %s", nan, use),
                            twin_arena_format(&arena, "T n = -(%s); %s", nan, use)),
                      WRONG, "%s of %s", use, nan);
    }
    twin_arena_release(&arena);
    expect(WRONG, s, "*whole = (as_int(sqrt(a)) & INT_MAX) > 0x7f800000", "*whole = 0");
    expect(WRONG, s, "*whole = as_int(as_float((int)a)) + 5", "*whole = 3");
}

Test(edges, a_limit_reaches_across_overflow)
{
    expect(ALLOWED, (setting){.type = "float", .in = {FLT_MAX, 0x1.fffffep-1}}, "*out = a / b",
           "*out = FLT_MAX");
    expect(WRONG, (setting){.type = "float", .in = {FLT_MAX, 0.99}}, "*out = a / b",
           "*out = FLT_MAX");
    expect(ALLOWED, (setting){.type = "float", .in = {FLT_MAX, 1}}, "*out = a / b",
           "*out = INFINITY");
    expect(ALLOWED, (setting){.type = "float", .in = {2, 128}}, "*out = pow(a, b)",
           "*out = FLT_MAX");
    expect(ALLOWED, (setting){.type = "double", .in = {2, 1024}}, "*out = pow(a, b)",
           "*out = DBL_MAX");
    expect(ALLOWED, (setting){.type = "half", .in = {16}}, "*out = exp2(a)", "*out = HALF_MAX");
    expect(WRONG, (setting){.type = "float", .in = {89}}, "*out = exp(a)", "*out = FLT_MAX");
}

Test(edges, a_limit_reaches_across_underflow_and_keeps_the_sign)
{
    setting s = {.type = "float", .in = {-0x1.543fcp-120, 0x1.c42338p28}};
    expect(ALLOWED, s, "*out = atan2pi(a, b)", "*out = -0x1p-149f");
    expect(WRONG, s, "*out = atan2pi(a, b)", "*out = 0x1p-149f");
    expect(ALLOWED, (setting){.type = "float", .in = {-0x1p-149, 4}}, "*out = a / b", "*out = a");
}

Test(edges, a_product_that_overflows_may_be_fused_or_not)
{
    setting s = {.type = "double", .in = {1e200, 2e108, -1.7e308}};
    expect(UNDECIDED, s, "*out = a * b + c", "*out = INFINITY");
    expect(UNDECIDED, s, "T p = a * b; *out = p + c", "*out = fma(a, b, c)");
    expect(WRONG, s, "*out = a * b", "*out = DBL_MAX");
}

Test(edges, dot_has_the_tolerance_that_is_stated_however_wide)
{
    const char *dot = "*out = dot((float2)(a, b), (float2)(b, -a))";
    expect(ALLOWED, (setting){.type = "float", .in = {2.4e26, 9.7e17}}, dot, "*out = NAN");
    expect(ALLOWED, (setting){.type = "float", .in = {1000, 3}}, dot, "*out = 0.25f");
    expect(WRONG, (setting){.type = "float", .in = {1000, 3}}, dot, "*out = 1");
    expect(ALLOWED, (setting){.type = "float", .in = {INFINITY, 1}}, dot, "*out = INFINITY");
}

Test(edges, the_formulas_of_mix_and_smoothstep_may_overflow)
{
    const char *step = "*out = smoothstep(a, b, c)";
    expect(ALLOWED, (setting){.type = "half", .in = {-40000, 40000, 20000}}, step, "*out = 0");
    expect(WRONG, (setting){.type = "half", .in = {-4000, 4000, 2000}}, step, "*out = 0");
    expect(ALLOWED, (setting){.type = "half", .in = {-40000, 40000, 0.5}}, "*out = mix(a, b, c)",
           "*out = INFINITY");
}

Test(edges, where_a_formula_and_its_edge_cases_disagree_either_is_allowed)
{
    setting s = {.type = "float", .in = {INFINITY, NAN, -0.0}};
    setting large = {.type = "float", .in = {3e30, 4e30}};
    expect(ALLOWED, s, "*out = length((float2)(a, b))", "*out = INFINITY");
    expect(WRONG, s, "*out = length((float2)(c, b))", "*out = INFINITY");
    expect(WRONG, s, "*out = length((float2)(a, c))", "*out = NAN");
    expect(ALLOWED, s, "*out = mix(a, a, 0.5f)", "*out = INFINITY");
    expect(ALLOWED, s, "T w; *out = fract(c, &w)", "*out = 0");
    expect(ALLOWED, s, "lgamma_r(c, whole)", "*whole = -1");
    expect(WRONG, s, "lgamma_r(c + 2, whole)", "*whole = 0");
    expect(UNDECIDED, s, "*out = native_powr(-c, -1)", "*out = 0");
    expect(ALLOWED, large, "*out = fast_length((float2)(a, b))", "*out = 5e30f");
    expect(ALLOWED, large, "*out = fast_distance((float2)(a, b), (float2)0)", "*out = 5e30f");
    expect(WRONG, large, "*out = fast_length((float2)(a, b) / 1e30f)", "*out = 5.1f");
}

Test(edges, remquo_fixes_the_sign_and_seven_bits)
{
    setting s = {.type = "float", .in = {-1000, 3}};
    const char *quotient = "int q; remquo(a, b, &q); *whole = q";
    expect(ALLOWED, s, quotient, "*whole = -333");
    expect(WRONG, s, quotient, "*whole = -334");
    expect(WRONG, s, quotient, "*whole = 51");
    expect(ALLOWED, (setting){.type = "float", .in = {127.6, 1}}, quotient, "*whole = 128");
    expect(WRONG, s, "int q; remquo(a, b, &q); *whole = q & 3", "*whole = 2");
}

Test(edges, built_ins_without_a_limit_have_an_assumed_one)
{
    setting s = {.type = "float", .in = {2.5}};
    expect(ALLOWED, s, "*out = native_exp(a)", "*out = exp(a) * 1.0003f");
    expect(WRONG, s, "*out = native_exp(a)", "*out = exp(a) * 1.003f");
    expect(UNDECIDED, (setting){.type = "float", .in = {INFINITY, FLT_MAX}},
           "*out = native_divide(a, b)", "*out = NAN");
    expect(UNDECIDED, s, "*out = native_sqrt(-a)", "*out = 0");
    expect(WRONG, s, "*out = half_sqrt(-a)", "*out = 0");
    expect(ALLOWED, s, "*out = lgamma(a)", "*out = lgamma(a) * 1.0003f");
    expect(ALLOWED, (setting){.type = "float"}, "*whole = ilogb(a)", "*whole = -INT_MAX");
    s = (setting){.type = "double", .in = {2.5}, .options = "-cl-fast-relaxed-math"};
    expect(ALLOWED, s, "*out = exp(a)", "*out = exp(a) * (1 + 1e-9)");
    expect(WRONG, s, "*out = exp(a)", "*out = exp(a) * (1 + 1e-6)");
}

Test(edges, fp_contract_off_forbids_fusing)
{
    static const char *const types[] = {"float", "double"};
    for (size_t i = 0; i < TWIN_COUNT(types); i++) {
        setting s = {.type = types[i], .in = {1.1, 1.7, -1.86}};
        const char *off = "#pragma OPENCL FP_CONTRACT OFF\n*out = a * b + c";
        expect(ALLOWED, s, "T p = a * b; *out = p + c", "*out = fma(a, b, c)");
        expect(WRONG, s, off, "*out = fma(a, b, c)");
        s.options = "-cl-mad-enable";
        expect(ALLOWED, s, off, "*out = fma(a, b, c)");
    }
}

Test(edges, a_copy_of_a_union_keeps_its_bounds)
{
    const char *copy = "typedef union { T v[2]; long bits; } U; U u = {{exp(a), b}}, w = u;"
                       "*(global U *)out = w";
    expect(ALLOWED, (setting){.type = "double", .in = {1}}, copy, "*out = nextafter(exp(a), 9.0)");
    expect(WRONG, (setting){.type = "double", .in = {1}}, copy, "*out = exp(a) + 1e-12");
    expect(ALLOWED, (setting){.type = "half", .in = {1}}, copy, "*out = nextafter(exp(a), 9.0h)");
    expect(WRONG, (setting){.type = "half", .in = {1}}, copy, "*out = exp(a) + 0.1h");
}

static twin_inspect_report report_of(setting given, const char *statements)
{
    run r;
    start_clean(&r, given, statements);
    twin_inspect_report report = *r.exam.report;
    finish(&r);
    return report;
}

Test(edges, unsafe_maths_may_leave_the_range_of_its_limits)
{
    setting s = {
        .type = "float", .in = {3e24, 1e11, 100}, .options = "-cl-unsafe-math-optimizations"};
    cr_expect_eq(report_of(s, "*out = 7e-11f * a / b * a / b").relaxed_place.line, 6);
    cr_expect_eq(report_of(s, "*out = tanh(c)").relaxed_place.line, 6);
    cr_expect_eq(report_of(s, "*out = tanh(c / 2) * b / c").relaxed_place.line, 0);
    s.options = NULL;
    cr_expect_eq(report_of(s, "*out = 7e-11f * a / b * a / b").relaxed_place.line, 0);
    s = (setting){.type = "half", .in = {300, 200, 2}, .options = "-cl-fast-relaxed-math"};
    cr_expect_eq(report_of(s, "*out = a / b * a").relaxed_place.line, 6);
    cr_expect_eq(report_of(s, "*out = a / c * c").relaxed_place.line, 0);
}

Test(edges, printf_is_exact_unless_rounding_reaches_it)
{
    setting s = {.type = "float", .in = {1.5, 3}};
    cr_expect(report_of(s, "*out = exp(a); printf(\"%d %f\", 1, a * b)").prints_exactly);
    cr_expect_not(report_of(s, "printf(\"%f\", exp(a))").prints_exactly);
    cr_expect_not(report_of(s, "printf(\"%.0f\", a)").prints_exactly);
    cr_expect_not(report_of(s, "if (b / a > 2) printf(\"over\")").prints_exactly);
}

Test(edges, an_infinity_is_a_fault_where_options_promise_none)
{
    static const struct {
        const char *statements;
        size_t faults;
    } rows[] = {{"*out = fmin(1, a / b)", 1},  {"*out = isinf(c)", 1},
                {"*out = a < c", 1},           {"*out = a / c", 1},
                {"*out = log(b)", 1},          {"*out = c", 0},
                {"*out = select(a, c, 0)", 0}, {"T t = a / b; *out = b > 0 ? t : 0", 0}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        run r;
        start(&r,
              (setting){.type = "float", .in = {1, 0, INFINITY}, .options = "-cl-finite-math-only"},
              rows[i].statements);
        cr_expect_eq(r.exam.report->fault_count, rows[i].faults, "%s", rows[i].statements);
        finish(&r);
    }
}
