/* Which engine checks a launch, and what is interpreted of a large one that has a fault. */
#include "emu/inspect.h"
#include "tests/tools/support/harness.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    GROUP = 64,
    ITEMS = 1 << 16
};

typedef struct large {
    twin_module *module;
    twin_inspection *inspection;
    const twin_inspect_report *report;
    int rounds;
    twin_memory memory;
    twin_arg args[2];
    twin_launch launch;
} large;

static twin_module *parse(const char *body, uint32_t address_bits)
{
    twin_text text = {0};
    twin_text_format(
        &text,
        "kernel void k(global uint *out, int rounds) {\n size_t i = get_global_id(0); uint x = i;\n"
        "for (int r = 0; r < rounds; r++) x = x * 5 + 1;\n%s\n}",
        body);
    twin_source_file file = {"large.cl", text.data, text.length};
    twin_source_unit unit = {.files = &file, .file_count = 1, .options = ""};
    twin_emu_options target = twin_test_options((twin_test_target){.address_bits = address_bits});
    twin_module *module;
    TWIN_ASSERT_OK(twin_module_create(&module, &(twin_source){&unit, 1}, &target.profile, NULL));
    twin_text_release(&text);
    return module;
}

static void inspect(large *out, const char *body, int rounds, twin_inspect_options options)
{
    static uint32_t zeros[ITEMS];
    *out = (large){parse(body, 64), .rounds = rounds, .memory = {"out", zeros, sizeof zeros, NULL}};
    out->args[0] = (twin_arg){TWIN_PARAM_BUFFER, .size = sizeof zeros};
    out->args[1] = (twin_arg){TWIN_PARAM_VALUE, &out->rounds, .size = sizeof rounds};
    out->launch =
        (twin_launch){.call = {"k", twin_test_range(ITEMS, GROUP), out->args, 2}, &out->memory, 1};
    TWIN_ASSERT_OK(twin_inspection_create(&out->inspection, out->module, &out->launch, &options));
    out->report = twin_inspection_report(out->inspection);
}

static void release(large *l)
{
    twin_inspection_destroy(l->inspection);
    twin_module_destroy(l->module);
}

Test(large, only_a_large_launch_is_compiled_and_only_within_its_budget)
{
    static const struct {
        int rounds;
        uint64_t budget;
        bool is_compiled, is_complete;
    } rows[] = {{1, 0, false, true}, {1000, 0, true, true}, {1000, 1 << 22, false, false}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        large l;
        inspect(&l, "out[i] = x;", rows[i].rounds,
                (twin_inspect_options){.operations = rows[i].budget});
        cr_expect_eq(l.report->is_compiled, rows[i].is_compiled, "row %zu", i);
        cr_expect_eq(l.report->complete, rows[i].is_complete, "row %zu", i);
        release(&l);
    }
}

Test(large, a_late_fault_is_explained_from_its_own_groups)
{
    static const struct {
        const char *body, *words, *actor;
    } rows[] = {
        {"out[i + (i == 65535)] = x;", "out of bounds", "group 1023"},
        {"out[i == 65000 ? 700 : i] = x | 1;", "data race on global `out[700]`", "group 10"}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        large l;
        inspect(&l, rows[i].body, 20000, (twin_inspect_options){0});
        cr_assert_eq(l.report->fault_count, 1, "%s", rows[i].body);
        const twin_fault *fault = l.report->faults;
        cr_expect(strstr(fault->message, rows[i].words), "%s", fault->message);
        cr_expect(strstr(fault->sites[fault->site_count - 1].action, rows[i].actor), "%s",
                  fault->sites[fault->site_count - 1].action);
        cr_expect(l.report->suspects_only && !l.report->complete && l.report->groups_run <= 20);
        release(&l);
    }
}

Test(large, the_other_width_is_covered_only_if_it_does_the_same)
{
    static const struct {
        const char *body;
        bool is_covered;
    } rows[] = {{"out[i] = x;", true},
                {"out[i] = x + sizeof(size_t);", false},
                {"out[i] = x + (i << 20 >> 20);", false},
                {"out[i] = x + 1 / (8 / (int)(12 - sizeof(size_t)) - 1) * 0;", false}};
    for (size_t i = 0; i < TWIN_COUNT(rows); i++) {
        large l;
        twin_module *narrow = parse(rows[i].body, 32);
        inspect(&l, rows[i].body, 1, (twin_inspect_options){.engine = TWIN_CHECKS_COMPILED});
        cr_expect(l.report->is_compiled, "%s", rows[i].body);
        cr_expect_eq(twin_inspection_covers(l.inspection, narrow), rows[i].is_covered, "%s",
                     rows[i].body);
        twin_module_destroy(narrow);
        release(&l);
    }
}

/* The device is simulated: it has one wrong value, in group 1000. */
Test(large, the_groups_that_write_some_bytes_are_known_after_compiled_bounds)
{
    static uint32_t device[ITEMS];
    static uint8_t marks[sizeof device];
    const size_t early = 3 * GROUP + 1, late = 1000 * GROUP + 5;
    large l;
    inspect(&l, "((global float *)out)[i] = sqrt((float)x);", 1000, (twin_inspect_options){0});
    memset(marks + early * sizeof *device, 1, sizeof *device);
    memset(marks + late * sizeof *device, 1, sizeof *device);
    cr_expect_null(twin_inspection_writers(l.inspection, (const uint8_t *[]){marks}));
    memcpy(device, twin_inspection_memory(l.inspection, 0), sizeof device);
    device[late] += 1000;
    TWIN_ASSERT_OK(twin_inspection_bound(l.inspection, (const void *[]){device}));
    uint8_t *writers = twin_inspection_writers(l.inspection, (const uint8_t *[]){marks});
    cr_assert_not_null(writers);
    for (size_t group = 0; group < ITEMS / GROUP; group++) {
        cr_expect_eq(writers[group], group == 3 || group == 1000, "group %zu", group);
    }
    free(writers);
    release(&l);
}
