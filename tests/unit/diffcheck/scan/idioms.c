/* Which kernels the scan lists, in source that does not compile as it stands. */
#include "diffcheck/case/series.h"
#include "diffcheck/scan/scan.h"
#include "tests/tools/support/harness.h"
#include "tests/tools/support/scratch.h"

static twin_text listed;

static void release(void)
{
    twin_text_release(&listed);
}

TestSuite(scan, .fini = release);

/* `files` holds paths and texts in turn. A kernel that only may use the idiom gets a `?`. */
static const char *users_of(twin_idiom idiom, const char *const *files)
{
    twin_arena arena = {0};
    twin_scan *scan = twin_scan_create(&arena);
    for (; *files; files += 2) {
        twin_scan_add(scan, files[0], files[1], strlen(files[1]));
    }
    const twin_scan_findings findings = twin_scan_finish(scan);
    twin_text_release(&listed);
    for (const twin_idiom_use *use = findings.uses; use && use < findings.uses + findings.use_count;
         use++) {
        if (use->idiom == idiom) {
            twin_text_format(&listed, "%s%s%s@%u", listed.length ? " " : "", use->kernel,
                             use->site.is_certain ? "" : "?", use->site.place.line);
        }
    }
    twin_arena_release(&arena);
    return twin_text_string(&listed);
}

#define ASSERT_USERS(idiom, wanted, ...)                                                           \
    cr_assert_str_eq(users_of(idiom, (const char *const[]){__VA_ARGS__, NULL}), wanted, "got %s",  \
                     twin_text_string(&listed))
#define ASSERT_SWAPPERS(wanted, ...) ASSERT_USERS(TWIN_IDIOM_LOCAL_FLOAT_CAS, wanted, __VA_ARGS__)

#define UNION_LOOP(space)                                                                          \
    "{ union { unsigned u; float f; } was, next;\n"                                                \
    "  do { was.f = *p; next.f = was.f + v; }\n"                                                   \
    "  while (atomic_cmpxchg((volatile " space " unsigned *)p, was.u, next.u) != was.u); }\n"

Test(scan, follows_a_header_and_tells_local_from_global)
{
    ASSERT_SWAPPERS("shared@3", "lib/atomics.h",
                    "void add_l(volatile __local float *p, float v)" UNION_LOOP(
                        "__local") "void add_g(__global float *p, float v)" UNION_LOOP("__global"),
                    "k.cl",
                    "#include <atomics.h>\n"
                    "void outer(__local REAL *p) { add_l(p, 1); }\n"
                    "__kernel void shared(__global REAL *o) { __local REAL s[N]; outer(s + 1); }\n"
                    "__kernel void direct(__global float *o) { add_g(o, 1); }\n");
}

Test(scan, reads_every_branch_but_a_dead_one)
{
    ASSERT_SWAPPERS("first@11", "k.cl",
                    "#ifdef WIDE\nkernel void first(local double *p, double v) {\n"
                    "#else\nkernel void first(local float *p, float v) {\n#endif\n"
                    "#if FAST\n  native_add(p, v);\n#else\n" UNION_LOOP(
                        "local") "#endif\n}\n"
                                 "#if 0\nkernel void dead(local float *p, float v)" UNION_LOOP(
                                     "local") "#endif\n"
                                              "kernel void after(local float *p) { *p = 1; }\n");
}

Test(scan, takes_the_address_space_from_the_caller_of_a_macro_or_overload)
{
    ASSERT_SWAPPERS(
        "by_macro@2 by_overload@7", "k.cl",
        "#define ADD(p, v) do { int was; do { was = as_int(*(p)); } while ( \\\r\n"
        "  atom_cmpxchg((p), was, as_int(as_float(was) + (v))) != was); } while (0)\n"
        "kernel void by_macro() { local float a[4]; ADD(&a[1], 2); }\n"
        "kernel void global_macro(global float *g, local int *i) { ADD(&g[i[0]], 2); }\n"
        "OVERLOAD void add(local float *p, float v)" UNION_LOOP(
            "local") "OVERLOAD void add(global float *p, float v)" UNION_LOOP("global") //
        "kernel void by_overload(local float *l) { add(l, 1); }\n"
        "kernel void global_overload(global float *g) { add(g, 1); }\n");
}

Test(scan, says_so_where_a_missing_value_decides_the_address_space)
{
    ASSERT_SWAPPERS("unknown?@3 known@3", "k.cl",
                    "void add(SPACE float *p, float v)" UNION_LOOP(
                        "SPACE") "KERNEL_FQ void unknown(SPACE float *p) { add(p, 1); }\n"
                                 "#define SHARED __local\n"
                                 "kernel void known() { SHARED float s; add(&s, 1); }\n");
}

Test(scan, expands_macros_that_define_functions_and_kernels)
{
    ASSERT_SWAPPERS(
        "sum_a@4", "k.cl",
        "#define ADDER(space) void add_##space(space float *p, float v) { for (;;) { \\\n"
        " uint was = *(space uint *)p; if (was == atomic_cmpxchg((space uint *)p, was, "
        "as_uint(as_float(was) + v))) break; } }\n"
        "#define SUM(n, s) kernel void sum_##n(s float *p) { add_##s(p, 1); }\n"
        "ADDER(local) ADDER(global)\nSUM(a, local)\nSUM(b, global)\n");
}

Test(scan, expands_a_files_own_macro_however_many_others_have_its_name)
{
#define OTHER(name) name, "#define MAKE(n) kernel void n() {}\n"
    ASSERT_SWAPPERS("made@2", OTHER("1.cl"), OTHER("2.cl"), OTHER("3.cl"), OTHER("4.cl"),
                    OTHER("5.cl"), OTHER("6.cl"), OTHER("7.cl"), OTHER("8.cl"), "k.cl",
                    "#define MAKE(n) kernel void n(local int *p) { while (atomic_cmpxchg(p, 0, "
                    "as_int(1.f))); }\n"
                    "MAKE(made)\n");
}

Test(scan, passes_over_integers_single_swaps_and_comments)
{
    ASSERT_SWAPPERS("", "k.cl",
                    "void most(local int *p, int v) { int was; do { was = *p; }\n"
                    "  while (atomic_cmpxchg(p, was, max(was, v)) != was); }\n"
                    "kernel void integers(global float *f) { local int m; most(&m, f[0]); }\n"
                    "kernel void once(local uint *p, float v) {\n"
                    "  for (int i = 0; i < 4; i++) atomic_cmpxchg(p + i, 0, as_uint(v)); }\n"
                    "kernel void quiet(local float *p) {\n"
                    "  /* while (atomic_cmpxchg(p, 0, as_int(1.f))); */ printf(\"while (\"); }\n");
}

Test(scan, finds_kernels_in_a_hosts_strings)
{
    ASSERT_SWAPPERS("in_c@4 in_python@4", "host.cpp",
                    "int main() { const char *s =\n"
                    "\"__kernel void in_c(__local float *p) {\\n\"\n"
                    "\"  int was; do was = as_int(*p);\\n\"\n"
                    "\"  while (atomic_cmpxchg(p, was, as_int(*p + 1)) != was); }\\n\"; }\n",
                    "host.py",
                    "# the kernel's text\nSOURCE = \"\"\"__kernel void in_python(__local float *p, "
                    "float v)" UNION_LOOP("__local") "\"\"\"\n");
}

Test(scan, follows_floats_through_assignments_and_wrappers)
{
    ASSERT_SWAPPERS("assigned@3 wrapped@4", "k.cl",
                    "kernel void assigned(local uint *p) { uint was, next;\n"
                    "  do { was = *p; next = as_uint(as_float(was) + 1); }\n"
                    "  while (atomic_cmpxchg(p, was, next) != was); }\n"
                    "uint swap(local uint *p, uint a, uint b) { return atomic_cmpxchg(p, a, b); }\n"
                    "kernel void wrapped(local uint *p) { uint was = *p, seen;\n"
                    "  while ((seen = swap(p, was, as_uint(1.f))) != was) was = seen; }\n"
                    "kernel void lock(local uint *p, global float *out) {\n"
                    "  while (swap(p, 0, 1)) {} out[0] += 1.f; }\n");
}

Test(scan, lists_a_discarded_division_only_of_integers)
{
    ASSERT_USERS(TWIN_IDIOM_DIVISION_IN_SELECT, "whole@1", "k.cl",
                 "kernel void whole(int n) { n = select(9 % n, 0, n == 0); }\n"
                 "kernel void real(float4 x) { x = select(1 / x, x, x == 0); }\n"
                 "kernel void tested(int n) { n = select(n, 0, n / 2); }\n");
}

Test(scan, each_probe_has_the_idiom_that_names_it)
{
    twin_arena arena = {0};
    for (twin_idiom idiom = 0; idiom < TWIN_IDIOM_COUNT; idiom++) {
        const char *probe = twin_idioms[idiom].probes[0];
        const char *path =
            twin_arena_format(&arena, TWIN_SOURCE_DIR "/kernels/faults/%s.cl", probe);
        const char *text = NULL;
        size_t length = 0;
        TWIN_ASSERT_OK(twin_file_load(&arena, path, 1 << 20, &text, &length));
        cr_assert(strstr(users_of(idiom, (const char *const[]){path, text, NULL}), probe), "%s",
                  probe);
    }
    twin_arena_release(&arena);
}

Test(scan, no_jumble_in_one_file_hides_a_use_in_another)
{
    static const char *const pieces[] = {"(",
                                         ")",
                                         "{",
                                         "}",
                                         "[",
                                         "]",
                                         ";",
                                         ",",
                                         "=",
                                         "*",
                                         "\n",
                                         "\\",
                                         "\"",
                                         "'",
                                         "/*",
                                         "*/",
                                         "##",
                                         "\n#define ",
                                         "\n#if ",
                                         "\n#else\n",
                                         "\n#endif\n",
                                         "\n#include ",
                                         " kernel void ",
                                         " a ",
                                         " b ",
                                         "a(",
                                         "b(",
                                         " do ",
                                         " while ",
                                         " for ",
                                         " if ",
                                         " else ",
                                         " local ",
                                         " union ",
                                         " return ",
                                         " barrier",
                                         " atomic_cmpxchg(",
                                         " select(",
                                         " __attribute__",
                                         "0",
                                         "\xE9"};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        twin_text jumble = {0};
        for (uint64_t i = 0; i <= seed % 120; i++) {
            twin_text_add(&jumble, pieces[twin_random_bits(seed << 32, i) % TWIN_COUNT(pieces)]);
        }
        const char *const files[] = {
            seed % 2 ? "x/j.cl" : "x/j.h", jumble.data, "k.cl",
            "kernel void sound(local float *p, float v)" UNION_LOOP("local"), NULL};
        cr_assert(strstr(users_of(TWIN_IDIOM_LOCAL_FLOAT_CAS, files), "sound@3"), "%s",
                  jumble.data);
        twin_text_release(&jumble);
    }
}
