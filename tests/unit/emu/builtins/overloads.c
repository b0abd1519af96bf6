/* Every numeric built-in translates for every type and width. Nothing is compiled or run: the other
 * tests have the values, and a vector form only repeats the scalar one. */
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

/* A family's calls see x of type T, its component s, and n, u and i of the types int, unsigned and
 * signed that go with T. They assign to x, or to the same variables where they give those. */
static const char *const floating_calls =
    "x = acos(acosh(acospi(asin(asinh(asinpi(atan(atanh(atanpi(cbrt(ceil(cos(x))))))))))));"
    "x = cosh(cospi(erfc(erf(exp(exp2(exp10(expm1(fabs(floor(lgamma(log(x))))))))))));"
    "x = log2(log10(log1p(logb(rint(round(rsqrt(sin(sinh(sinpi(sqrt(tan(x))))))))))));"
    "x = tanh(tanpi(tgamma(trunc(degrees(radians(sign(x))))))) + nan(u);"
    "x = atan2(x, atan2pi(x, copysign(x, fdim(x, fmax(x, fmin(x, fmod(x, hypot(x, x))))))));"
    "x = maxmag(x, minmag(x, nextafter(x, pow(x, powr(x, remainder(x, step(x, x)))))));"
    "x = fma(x, x, mad(x, x, mix(x, x, smoothstep(x, x, x)))) + ldexp(pown(rootn(x, n), n), n);"
    "x = fmax(fmin(ldexp(x, 1), s), s) + mix(x, x, s) + step(s, x) + smoothstep(s, s, x);"
    "x += fract(x, p); x += modf(x, &x); x += sincos(x, p); x += frexp(x, &n);"
    "x += lgamma_r(x, &n); x += remquo(x, x, &n); n = ilogb(x);"
    "i = isequal(x, x) + isnotequal(x, x) + isgreater(x, x) + isgreaterequal(x, x) + isless(x, x)"
    "  + islessequal(x, x) + islessgreater(x, x) + isordered(x, x) + isunordered(x, x)"
    "  + isfinite(x) + isinf(x) + isnan(x) + isnormal(x) + signbit(x);";

static const char *const fast_calls =
    "\n#define BOTH(f, ...) x = half_##f(__VA_ARGS__) + native_##f(__VA_ARGS__);\n"
    "BOTH(cos, x) BOTH(divide, x, x) BOTH(exp, x) BOTH(exp2, x) BOTH(exp10, x) BOTH(log, x)"
    "BOTH(log2, x) BOTH(log10, x) BOTH(powr, x, x) BOTH(recip, x) BOTH(rsqrt, x) BOTH(sin, x)"
    "BOTH(sqrt, x) BOTH(tan, x)";

static const char *const geometric_calls =
    "s = dot(x, x) + distance(x, x) + length(x); x = normalize(x);";

static const char *const integer_calls =
    "u = abs(x) + abs_diff(x, x) + bitfield_extract_unsigned(x, 1, 2);"
    "x = add_sat(x, sub_sat(x, hadd(x, rhadd(x, mul_hi(x, rotate(x, clz(ctz(popcount(x)))))))));"
    "x = mad_hi(x, x, mad_sat(x, x, bit_reverse(bitfield_insert(x, x, 1, 2))));"
    "i = bitfield_extract_signed(x, 1, 2); n = any(i) + all(i);";

static const char *const shared_calls =
    "x = clamp(x, x, clamp(x, s, s)) + min(x, min(x, s)) + max(x, max(x, s));"
    "x = bitselect(x, x, select(x, x, u)) + select(x, x, i);";

typedef struct type {
    const char *name, *as_integer;
    bool floating;
} type;

static const type types[] = {
    {"char", "char", false},    {"uchar", "char", false}, {"short", "short", false},
    {"ushort", "short", false}, {"int", "int", false},    {"uint", "int", false},
    {"long", "long", false},    {"ulong", "long", false}, {"half", "short", true},
    {"float", "int", true},     {"double", "long", true},
};

static void write_kernel(twin_text *source, const type *t, const char *width)
{
    twin_text_format(source, "kernel void of_%s%s(global %s%s *p) {\n", t->name, width, t->name,
                     width);
    twin_text_format(source, "%s%s x = *p; %s s = 1; int%s n = 1; u%s%s u = 1; %s%s i = 1;\n",
                     t->name, width, t->name, width, t->as_integer, width, t->as_integer, width);
    twin_text_add(source, shared_calls);
    twin_text_add(source, t->floating ? floating_calls : integer_calls);
    twin_text_add(source, strcmp(t->name, "float") == 0 ? fast_calls : "");
    twin_text_add(source, t->floating && strlen(width) < 2 && *width != '8' ? geometric_calls : "");
    twin_text_format(source, "*p = convert_%s%s_rtz(x) + convert_%s%s(convert_int%s_sat(x));\n}\n",
                     t->name, width, t->name, width, width);
}

static void expect_all_translate(twin_profile *profile, const char *options, size_t width_count)
{
    static const char *const widths[] = {"", "3", "2", "4", "8", "16"};
    bool has_optional_types = twin_profile_has(profile, "cl_khr_fp64");
    twin_text text = {0};
    twin_text_add(&text,
                  has_optional_types ? "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n" : "");
    for (const type *t = types; t < types + sizeof types / sizeof *types; t++) {
        bool optional = t->floating && strcmp(t->name, "float") != 0;
        for (size_t w = 0; w < width_count && (has_optional_types || !optional); w++) {
            write_kernel(&text, t, widths[w]);
        }
    }
    twin_source_file file = {"overloads.cl", twin_text_string(&text), text.length};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = options};
    twin_module *module;
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, profile, NULL));
    for (size_t k = 0; k < twin_module_kernel_count(module); k++) {
        const char *unsupported = twin_module_facts(module, k)->unsupported;
        cr_expect_null(unsupported, "%s", unsupported);
    }
    twin_module_destroy(module);
    twin_text_release(&text);
}

Test(overloads, exist_for_every_type_and_width)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    expect_all_translate(&profile, "", 6);
}

Test(overloads, exist_under_the_maths_options)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    expect_all_translate(&profile, "-cl-std=CL3.0 -cl-fast-relaxed-math", 2);
    expect_all_translate(&profile, "-cl-fp32-correctly-rounded-divide-sqrt", 1);
}

Test(overloads, exist_on_an_embedded_target_without_double_or_half)
{
    twin_profile profile;
    twin_emu_profile(&profile);
    profile.embedded = true;
    profile.address_bits = 32;
    strcpy(profile.extensions, "cl_khr_extended_bit_ops");
    profile.features[0] = '\0';
    expect_all_translate(&profile, "", 2);
}
