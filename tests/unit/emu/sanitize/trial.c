/* Wraps a trial in a kernel and a launch, and runs the checks. */
#include "tests/unit/emu/sanitize/trial.h"

#include "tests/tools/support/harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUP = 16,
    MOST_ITEMS = 1 << 14,
    SET_BITMAP_BYTES = 32 * sizeof(int) / 8,
    FIRST_IMAGE = 4,
    IMAGE_SIDE = 4,
    ORDER_R = 0x10B0,
    TYPE_FLOAT = 0x10DE
};

static twin_module *compile(const trial *t)
{
    twin_text text = {0};
    twin_text_format(
        &text,
        "#define LOCAL barrier(CLK_LOCAL_MEM_FENCE)\n#define GLOBAL barrier(CLK_GLOBAL_MEM_FENCE)\n"
        "%s\nkernel void k(global int *%s out, global int *in, local int *tmp, int n%s) {\n"
        "int gid = get_global_id(0), lid = get_local_id(0), group = get_group_id(0);\n"
        "#line 1\n%s\n}\n",
        t->before ? t->before : "", t->qualifier ? t->qualifier : "",
        t->parameters ? t->parameters : "", t->body);
    twin_source_file file = {"trial.cl", text.data, text.length};
    twin_source_unit unit = {
        .files = &file, .file_count = 1, .options = t->c2 ? "-cl-std=CL2.0" : ""};
    twin_emu_options target = twin_test_options(
        (twin_test_target){.address_bits = t->address_bits, .sub_group_size = t->sub_group_size});
    twin_module *module;
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, &target.profile, NULL));
    twin_text_release(&text);
    return module;
}

static outcome summarize(const twin_inspection *inspection, size_t out_memory)
{
    const twin_inspect_report *report = twin_inspection_report(inspection);
    outcome o = {.fault_count = report->fault_count, .report = *report};
    twin_text text = {0};
    for (size_t i = 0; i < report->fault_count; i++) {
        const twin_fault *fault = &report->faults[i];
        twin_text_format(&text, "%s: %s", twin_finding_kind_name(fault->kind), fault->message);
        for (size_t s = 0; s < fault->site_count; s++) {
            twin_text_format(&text, " {%s}", fault->sites[s].action);
            o.lines[s] = i == 0 ? fault->sites[s].place.line : o.lines[s];
        }
        twin_text_add(&text, "\n");
    }
    for (size_t i = 0, used = 0; i < report->warning_count && used < sizeof o.warnings; i++) {
        const twin_fault *warning = &report->warnings[i];
        used += (size_t)snprintf(o.warnings + used, sizeof o.warnings - used, "%s: %s: %s\n",
                                 warning->harm == TWIN_HARM_NONE ? "harmless" : "if exploited",
                                 twin_finding_kind_name(warning->kind), warning->message);
    }
    o.is_volatile = report->fault_count && report->faults[0].is_volatile;
    o.report.faults = NULL;
    snprintf(o.faults, sizeof o.faults, "%s", twin_text_string(&text));
    memcpy(o.out, twin_inspection_memory(inspection, out_memory), sizeof o.out);
    const uint8_t *unset = twin_inspection_unset(inspection, out_memory);
    for (unsigned i = 0; i < TWIN_COUNT(o.out); i++) {
        o.unset |= (uint64_t)twin_byte_is_unset(unset, i * sizeof(int)) << i;
    }
    twin_text_release(&text);
    return o;
}

static outcome inspect(const twin_module *module, const twin_launch *launch, const trial *t)
{
    twin_inspection *inspection;
    TWIN_ASSERT_OK(twin_inspection_create(&inspection, module, launch, &t->options));
    outcome o = summarize(inspection, t->aliased);
    twin_inspection_destroy(inspection);
    return o;
}

static void expect_same(const outcome *actual, const outcome *expected, const char *what,
                        const char *body)
{
    cr_expect_str_eq(actual->faults, expected->faults, "%s differ in `%s`:\n%s%s", what, body,
                     actual->faults, expected->faults);
    cr_expect_str_eq(actual->warnings, expected->warnings, "%s differ in `%s`", what, body);
    cr_expect_eq(actual->unset, expected->unset, "%s differ in `%s`", what, body);
    if (!actual->report.is_compiled || !actual->report.order_dependent) {
        cr_expect_arr_eq(actual->out, expected->out, sizeof actual->out, "%s differ in `%s`", what,
                         body);
        cr_expect_eq(actual->report.order_dependent, expected->report.order_dependent,
                     "%s differ in `%s`", what, body);
    }
}

outcome trial_run(trial t)
{
    static int zeros[MOST_ITEMS];
    static int counting[MOST_ITEMS];
    static float texels[2][IMAGE_SIDE * IMAGE_SIDE];
    for (int i = 0; i < MOST_ITEMS; i++) {
        counting[i] = i;
    }
    static uint8_t unset[SET_BITMAP_BYTES + sizeof zeros / 8];
    memset(unset + SET_BITMAP_BYTES, UINT8_MAX, sizeof zeros / 8);
    uint64_t items = t.global ? t.global : 64;
    uint64_t group = t.local ? t.local : GROUP;
    uint64_t size = items * sizeof(int);
    twin_memory memories[] = {{"out", zeros, size, t.blank ? unset + SET_BITMAP_BYTES : NULL},
                              {"in", counting, size, t.blank ? unset : NULL},
                              {"first", texels[0], sizeof texels[0], NULL},
                              {"second", texels[1], sizeof texels[1], NULL}};
    twin_arg args[FIRST_IMAGE + 2] = {
        {.kind = TWIN_PARAM_BUFFER, .memory = t.aliased, .size = size},
        {.kind = TWIN_PARAM_BUFFER, .memory = 1, .size = size},
        {.kind = TWIN_PARAM_LOCAL, .size = group * sizeof(int)},
        {.kind = TWIN_PARAM_VALUE, .value = &t.n, .size = sizeof t.n}};
    for (size_t i = 0; i < 2; i++) {
        args[FIRST_IMAGE + i] = (twin_arg){.kind = TWIN_PARAM_IMAGE,
                                           .memory = 2 + i,
                                           .size = sizeof texels[i],
                                           .image = {.kind = TWIN_IMAGE_2D,
                                                     .width = IMAGE_SIDE,
                                                     .height = IMAGE_SIDE,
                                                     .depth = 1,
                                                     .layers = 1,
                                                     .row_pitch = IMAGE_SIDE * sizeof(float),
                                                     .channel_order = ORDER_R,
                                                     .channel_type = TYPE_FLOAT}};
    }
    twin_module *module = compile(&t);
    twin_launch launch = {.call = {"k", twin_test_range(items, group), args,
                                   twin_module_signature(module, 0)->param_count},
                          .memories = memories,
                          .memory_count = TWIN_COUNT(memories)};
    t.options.engine = TWIN_CHECKS_INTERPRETED;
    outcome o = inspect(module, &launch, &t);
    if (o.report.in_batches && o.report.complete) {
        t.options.singly = true;
        outcome singly = inspect(module, &launch, &t);
        expect_same(&o, &singly, "batches", t.body);
    }
    if ((t.compiled || getenv("CLTWIN_HOLD_COMPILED")) && !t.options.operations) {
        t.options.singly = false;
        t.options.engine = TWIN_CHECKS_COMPILED;
        outcome compiled = inspect(module, &launch, &t);
        expect_same(&compiled, &o, "compiled checks", t.body);
        o.report.is_compiled = compiled.report.is_compiled;
    }
    twin_module_destroy(module);
    return o;
}
