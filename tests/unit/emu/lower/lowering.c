/* What the IR of a program looks like, and what its module says of it. Nothing here is compiled. */
#include "emu/lower/lower.h"
#include "emu/module/module.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>

static twin_module *module;
static twin_text text;

static void release(void)
{
    twin_module_destroy(module);
    module = NULL;
    twin_text_release(&text);
}

TestSuite(lowering, .fini = release);

/* `second` may be NULL. */
static twin_status link_units(const char *first, const char *second, const char *options)
{
    twin_source_file files[] = {{"a.cl", first, strlen(first)},
                                {"b.cl", second, second ? strlen(second) : 0}};
    twin_source_unit units[] = {{.files = &files[0], .file_count = 1, .options = options},
                                {.files = &files[1], .file_count = 1, .options = options}};
    twin_profile profile;
    twin_emu_profile(&profile);
    twin_module_destroy(module);
    return twin_module_create(&module, &(twin_source){units, second ? 2 : 1}, &profile, NULL);
}

/* The IR of the first kernel itself, as text. */
static const char *ir_of(const char *source, const char *options)
{
    TWIN_ASSERT_OK(link_units(source, NULL, options));
    twin_text_release(&text);
    twin_ir_print(twin_module_ir(module)->kernels[0].entry, &text);
    return twin_text_string(&text);
}

static int occurrences(const char *haystack, const char *needle)
{
    int count = 0;
    for (const char *at = haystack; (at = strstr(at, needle)); at++) {
        count++;
    }
    return count;
}

#define EXPECT_COUNT(ir, needle, count)                                                            \
    cr_expect_eq(occurrences(ir, needle), count, "`%s` in\n%s", needle, ir)

static void expect_refusal(const char *first, const char *second, const char *place,
                           const char *cause)
{
    cr_assert_eq(link_units(first, second, ""), TWIN_ERR_SOURCE);
    cr_expect_null(module);
    cr_expect(strstr(twin_last_error(), place) && strstr(twin_last_error(), cause), "%s",
              twin_last_error());
}

Test(lowering, ordinary_jumps_stay_structured)
{
    const char *ir =
        ir_of("kernel void k(global int *p, int n) {\n"
              "  for (int i = 0; i < n && p[i]; i++) {\n"
              "    switch (p[i]) { case 1: continue; case 2: goto out; case 3: return; }\n"
              "  }\n"
              "  *p = 1;\n"
              "out:\n"
              "  p[1] = 2;\n"
              "}",
              "");
    EXPECT_COUNT(ir, "goto", 0);
    EXPECT_COUNT(ir, "label", 0);
    EXPECT_COUNT(ir, "= loop", 1);
    EXPECT_COUNT(ir, "= block", 3);
    EXPECT_COUNT(ir, "zext", 0);
}

Test(lowering, only_signed_arithmetic_of_int_and_long_may_not_overflow)
{
    const char *ir = ir_of("kernel void k(global long *p, int i, uint u, char2 c) {\n"
                           "  p[u * u] = -(i * i) + 1L + (c + c).x + (i << 1); }",
                           "");
    EXPECT_COUNT(ir, "signed", 5);
}

Test(lowering, float_division_is_inexact_unless_an_option_says_otherwise)
{
    const char *source = "kernel void k(global float *f, global double *d) { *f /= 3; *d /= 3; }";
    EXPECT_COUNT(ir_of(source, ""), "f32:2.5", 1);
    EXPECT_COUNT(ir_of(source, "-cl-fp32-correctly-rounded-divide-sqrt"), "inexact", 0);
    cr_expect_eq(twin_module_ir(module)->math, 0);
    ir_of(source, "-cl-mad-enable -cl-denorms-are-zero");
    cr_expect_eq(twin_module_ir(module)->math,
                 TWIN_IR_MATH_MAD_ENABLE | TWIN_IR_MATH_DENORMS_ARE_ZERO);
}

Test(lowering, an_access_asks_for_the_alignment_that_the_source_promises)
{
    const char *ir = ir_of("typedef struct __attribute__((packed)) { char c; int a[2]; } P;\n"
                           "kernel void k(global float3 *v, global P *p, int i) {\n"
                           "  v[i] = (float3)(p->a[i]); }",
                           "");
    EXPECT_COUNT(ir, "store", 3);
    EXPECT_COUNT(ir, "[global align 16]", 1);
    EXPECT_COUNT(ir, "[global align 1]", 3);
}

Test(lowering, constant_data_that_is_only_read_is_not_copied)
{
    const char *ir = ir_of("typedef struct { int dims[4]; } S;\n"
                           "kernel void k(global int *p, S s) {\n"
                           "  int t[] = {3, 1, 2}; *p = s.dims[t[*p]]; }",
                           "");
    EXPECT_COUNT(ir, "private", 0);
    EXPECT_COUNT(ir, "[constant", 2);
    cr_expect_eq(twin_module_facts(module, 0)->private_bytes, 0);
}

static void find_store(twin_ir_inst *inst, void *site)
{
    if (inst->op == TWIN_IR_STORE) {
        *(const twin_ir_site **)site = inst->site;
    }
}

Test(lowering, a_site_has_the_line_and_the_whole_statement)
{
    const twin_ir_site *site = NULL;
    ir_of("kernel void k(global int *p)\n{\n  p[0]\n    = 1 +\n\t2;\n}", "");
    twin_ir_walk(&twin_module_ir(module)->kernels[0].entry->body, find_store, (void *)&site);
    cr_assert_not_null(site);
    cr_expect(site->place.line == 4 && site->place.column == 5);
    cr_expect_str_eq(site->function, "k");
    cr_expect_str_eq(site->statement, "p[0] = 1 + 2;");
}

Test(lowering, facts_are_those_of_each_kernel_with_what_it_calls)
{
    size_t index;
    ir_of("void wait(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n"
          "void odd(void) { __asm__(\"nop\"); }\n"
          "kernel void simple(global float *p) { printf(\"%f\", sin(p[get_global_id(0)])); }\n"
          "kernel void busy(global double *p) {\n"
          "  local char c[3]; local int n; c[0] = 1; *p *= atomic_inc(&n); wait(); }\n"
          "__attribute__((intel_reqd_sub_group_size(8))) kernel void stuck(void) { odd(); }",
          "");
    const twin_kernel_facts *simple = twin_module_facts(module, 0);
    cr_expect(!simple->unsupported && !simple->observes_groups && !simple->non_uniform_groups);
    cr_expect(simple->uses_printf && !simple->uses_double && !simple->uses_atomics);
    cr_expect_eq(simple->sub_group_size, 16);
    const twin_kernel_facts *busy = twin_module_facts(module, 1);
    cr_expect(busy->observes_groups && busy->uses_double && busy->uses_atomics);
    cr_expect_eq(busy->local_bytes, 8);
    cr_assert(twin_module_find(module, "stuck", &index) &&
              !twin_module_find(module, "odd", &index));
    const twin_kernel_facts *stuck = twin_module_facts(module, index);
    cr_expect(strstr(stuck->unsupported, "a.cl:2:") && strstr(stuck->unsupported, "assembly"));
    cr_expect_eq(stuck->sub_group_size, 8);

    ir_of("kernel void k(void) {}", "-cl-std=CL2.0");
    cr_expect(twin_module_facts(module, 0)->non_uniform_groups);
    ir_of("kernel void k(void) {}", "-cl-std=CL2.0 -cl-uniform-work-group-size");
    cr_expect(!twin_module_facts(module, 0)->non_uniform_groups);
}

Test(lowering, undefined_macros_of_all_units_are_listed_once)
{
    size_t count;
    TWIN_ASSERT_OK(link_units("#ifdef A\n#endif\n", "#if defined A || B\n#endif\n", ""));
    const char *const *names = twin_module_undefined_macros(module, &count);
    cr_assert_eq(count, 2);
    cr_expect(strcmp(names[0], "A") == 0 && strcmp(names[1], "B") == 0);
}

Test(lowering, faults_of_linking_are_refused_with_their_place)
{
    const char *caller = "int f(int);\nkernel void k(global int *p) { *p = f(1); }";
    expect_refusal(caller, NULL, "a.cl:2:", "never defined");
    expect_refusal(caller, "static int f(int n) { return n; }", "a.cl:2:", "never defined");
    expect_refusal(caller, "int f(float n) { return n; }", "b.cl:1", "another type");
    expect_refusal("kernel void k(void) {}", "\nkernel void k(void) {}", "b.cl:2:", "already");
    expect_refusal("extern constant int n;\nkernel void k(global int *p) { *p = n; }", NULL,
                   "a.cl:1:", "never defined");
    expect_refusal(caller,
                   "int f(int);\nint g(int n) { return f(n); }\nint f(int n) { return g(n); }",
                   "b.cl:2:", "recursion");
    TWIN_ASSERT_OK(link_units("int f(int); int unused(void) { return f(1); }", NULL, ""));
}

static void repeat(const char *piece, int times)
{
    for (int i = 0; i < times; i++) {
        twin_text_add(&text, piece);
    }
}

static twin_status link_chain_of_calls(int length)
{
    twin_text_release(&text);
    twin_text_add(&text, "void f1(void) {}\n");
    for (int i = 2; i <= length; i++) {
        twin_text_format(&text, "%svoid f%d(void) { f%d(); }\n", i == length ? "kernel " : "", i,
                         i - 1);
    }
    return link_units(twin_text_string(&text), NULL, "");
}

Test(lowering, the_depth_of_calls_is_limited)
{
    TWIN_ASSERT_OK(link_chain_of_calls(TWIN_MAX_CALL_DEPTH));
    cr_assert_eq(link_chain_of_calls(TWIN_MAX_CALL_DEPTH + 1), TWIN_ERR_SOURCE);
    cr_expect(strstr(twin_last_error(), "limit of 256"), "%s", twin_last_error());
}

static void *link_text(void *status)
{
    *(twin_status *)status = link_units(twin_text_string(&text), NULL, "");
    return NULL;
}

static unsigned depth_of(const twin_ir_block *block)
{
    unsigned deepest = 0;
    for (const twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        unsigned body = depth_of(&inst->body);
        unsigned otherwise = depth_of(&inst->otherwise);
        deepest = body > deepest ? body : deepest;
        deepest = otherwise > deepest ? otherwise : deepest;
    }
    return block->first ? deepest + 1 : 0;
}

Test(lowering, long_chains_need_neither_the_callers_stack_nor_deep_blocks)
{
    twin_text_add(&text, "kernel void k(global int *p, int n) { *p = n");
    repeat(" + n", 20000);
    twin_text_add(&text, ";");
    repeat("if (n) n++; else ", 5000);
    twin_text_add(&text, "*p = ");
    repeat("n ? 1 : ", 500);
    twin_text_add(&text, "0; }");

    twin_status status = TWIN_ERR_INTERNAL;
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 << 10);
    cr_assert_eq(pthread_create(&thread, &small, link_text, &status), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&small);
    cr_assert_eq(status, TWIN_OK);
    cr_expect_leq(depth_of(&twin_module_ir(module)->kernels[0].entry->body), 4);
}
