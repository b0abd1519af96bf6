/* Compiled bounds judge a device as the interpreter's do. Each device is simulated, by a change to
 * the twin's results. */
#include "emu/inspect.h"
#include "emu/vm/compute.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>

enum {
    ITEMS = 512,
    GROUP = 32,
    LATE = ITEMS - 3
};

/* Floats pass through a loop, private and local memory, built-ins, and the buffer itself. */
static const char mixed[] =
    "local float tile[32]; float kept[4]; float sum = out[i];"
    "for (int k = 0; k < 4; k++) kept[k] = exp(x * k - 1) / (2 + x);"
    "tile[i % 32] = kept[i % 4] * x - 0.25f; barrier(CLK_LOCAL_MEM_FENCE);"
    "for (int k = 0; k < 32; k++) { float p = tile[k] * (x - 0.5f); sum = sum - p; }"
    "out[i] = sum; out[i] = (out[i] + 30) * fmax(rsqrt(1 + x), fabs(sin(3 * x)));";

typedef struct launch {
    float in[ITEMS], out[ITEMS];
    twin_module *module;
    twin_memory memories[2];
    twin_arg args[2];
    twin_launch launch;
} launch;

static void prepare(launch *l, const char *body)
{
    twin_text text = {0};
    twin_text_format(&text,
                     "kernel void k(global float *out, global const float *in) { int i = "
                     "get_global_id(0); float x = in[i]; %s }",
                     body);
    twin_source_file file = {"bounds.cl", text.data, text.length};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_emu_options target = twin_test_options((twin_test_target){0});
    TWIN_ASSERT_OK(twin_module_create(&l->module, &(twin_source){&unit, 1}, &target.profile, NULL));
    twin_text_release(&text);
    for (size_t i = 0; i < ITEMS; i++) {
        l->in[i] = l->out[i] = (float)(i * 37 % 101) / 101;
    }
    for (size_t i = 0; i < 2; i++) {
        l->memories[i] = (twin_memory){"buffer", i ? l->in : l->out, sizeof l->in, NULL};
        l->args[i] = (twin_arg){TWIN_PARAM_BUFFER, .size = sizeof l->in, .memory = i};
    }
    l->launch =
        (twin_launch){.call = {"k", twin_test_range(ITEMS, GROUP), l->args, 2}, l->memories, 2};
}

typedef struct judged {
    twin_judgement judgement;
    twin_allowance allowed[ITEMS];
} judged;

/* The device's values from `first` to below `end` are so many ULPs off. */
static void judge(judged *out, const launch *l, twin_checks_engine engine, size_t first, size_t end,
                  uint32_t ulps)
{
    uint32_t device[ITEMS], nearest[ITEMS];
    twin_inspection *inspection;
    TWIN_ASSERT_OK(twin_inspection_create(&inspection, l->module, &l->launch,
                                          &(twin_inspect_options){.engine = engine}));
    cr_assert_eq(twin_inspection_report(inspection)->is_compiled, engine == TWIN_CHECKS_COMPILED);
    memcpy(device, twin_inspection_memory(inspection, 0), sizeof device);
    for (size_t i = first; i < end; i++) {
        device[i] += ulps;
    }
    TWIN_ASSERT_OK(twin_inspection_bound(inspection, (const void *const[]){device, l->in}));
    TWIN_ASSERT_OK(twin_inspection_judge(inspection, 0, device, nearest, NULL, &out->judgement));
    for (size_t i = 0; i < ITEMS; i++) {
        out->allowed[i] = twin_inspection_allowance(inspection, 0, i * sizeof(float));
    }
    twin_inspection_destroy(inspection);
}

Test(compiled_bounds, lie_within_the_interpreters_and_are_nearly_as_wide)
{
    static launch l;
    static judged inner, outer;
    prepare(&l, mixed);
    judge(&inner, &l, TWIN_CHECKS_COMPILED, 0, 0, 0);
    judge(&outer, &l, TWIN_CHECKS_INTERPRETED, 0, 0, 0);
    uint64_t inner_width = 0, outer_width = 0;
    for (size_t i = 0; i < ITEMS; i++) {
        const twin_allowance *x = &inner.allowed[i], *y = &outer.allowed[i];
        cr_assert(x->kind == TWIN_ALLOW_RANGE && y->kind == TWIN_ALLOW_RANGE, "out[%zu]", i);
        cr_assert(twin_f32_of(x->low) >= twin_f32_of(y->low) &&
                      twin_f32_of(x->high) <= twin_f32_of(y->high),
                  "out[%zu]", i);
        inner_width += x->high - x->low;
        outer_width += y->high - y->low;
    }
    cr_expect(inner_width < outer_width && 2 * inner_width > outer_width);
    twin_module_destroy(l.module);
}

Test(compiled_bounds, reject_just_what_the_interpreters_do)
{
    static launch l;
    static judged compiled, interpreted;
    uint64_t rejections = 0;
    prepare(&l, mixed);
    for (uint32_t ulps = 1; ulps <= 64; ulps *= 2) {
        for (size_t first = 0; first <= LATE; first += LATE) {
            judge(&compiled, &l, TWIN_CHECKS_COMPILED, first, LATE + 1, ulps);
            judge(&interpreted, &l, TWIN_CHECKS_INTERPRETED, first, LATE + 1, ulps);
            cr_expect_eq(compiled.judgement.outside, interpreted.judgement.outside,
                         "%u ULPs from %zu", ulps, first);
            cr_expect_eq(compiled.judgement.differing_unchecked, 0);
            cr_expect(ulps > 1 || !compiled.judgement.outside);
            rejections += compiled.judgement.outside;
        }
    }
    cr_expect_gt(rejections, ITEMS);
    twin_module_destroy(l.module);
}

/* Rounding decides whether the first work-item writes the last place, which on the twin the last
 * does. */
Test(compiled_bounds, convict_nothing_where_another_group_may_write)
{
    static launch l;
    static judged compiled, interpreted;
    prepare(&l, "if (i == 0 && exp(in[1]) != exp(in[1] + in[0])) out[511] = 1 + 0x1p-17f; if (i == "
                "511) out[i] = 1;");
    judge(&compiled, &l, TWIN_CHECKS_COMPILED, ITEMS - 1, ITEMS, 64);
    judge(&interpreted, &l, TWIN_CHECKS_INTERPRETED, ITEMS - 1, ITEMS, 64);
    cr_expect_eq(compiled.judgement.outside, interpreted.judgement.outside);
    cr_expect_arr_eq(&compiled.allowed[ITEMS - 1].high, &interpreted.allowed[ITEMS - 1].high,
                     sizeof(uint64_t));
    twin_module_destroy(l.module);
}
