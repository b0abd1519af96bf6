/* A variation is as clean as its original, and leaves the same bytes. */
#include "tests/unit/diffcheck/fuzz/fixture.h"

static void expect_equivalent(const twin_case *original, uint64_t count)
{
    twin_profile target;
    twin_emu_profile(&target);
    const uint64_t expected = run_clean(original, 64);
    for (uint64_t number = 1; number <= count; number++) {
        twin_variation made;
        TWIN_ASSERT_OK(twin_variation_make(&made, original, &target, 1, number));
        cr_assert(strstr(made.unit.files->text, "(0) > ") ||
                      strstr(made.unit.files->text, "barrier"),
                  "%s", made.unit.files->text);
        cr_assert_eq(run_clean(&made.self, 64), expected, "%s", made.unit.files->text);
        twin_variation_release(&made);
    }
}

Test(variations, of_generated_kernels_change_no_result)
{
    twin_arena grammar = {0};
    twin_generator *generator = twin_generator_create(&grammar);
    for (uint64_t number = 1; number <= 8; number++) {
        twin_generated made;
        TWIN_ASSERT_OK(twin_generator_make(generator, 9, number, &made));
        expect_equivalent(made.self, 2);
        twin_generated_release(&made);
    }
    twin_arena_release(&grammar);
}

Test(variations, leave_alone_what_must_be_constant_or_stay_in_its_block)
{
    static const char source[] = "#define ROW 4\n"
                                 "enum { TWO = 1 + 1 };\n"
                                 "int pick(int x) { if (x & 1) return x * 3; else return -x; }\n"
                                 "kernel void k(global int *out, global float *real, int n)\n"
                                 "{\n"
                                 "    local int row[ROW * TWO];\n"
                                 "    constant int step = ROW + 1;\n"
                                 "    const int three = 3;\n"
                                 "    int id = get_local_id(0), *p, *none = (int *)(TWO - 2);\n"
                                 "    p = (int[]){id + 1, step - 1};\n"
                                 "    row[id] = sizeof(id + 1) + ({ int t = id * 2; t + 1; });\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    real[id] = 0.1f * (three + 4) + real[id];\n"
                                 "    if (id >= n) return;\n"
                                 "    for (int i = 0; i < ROW; i++) {\n"
                                 "        switch (i + id) { case TWO + 1: continue; case 4: if "
                                 "(!none) break; default: n++; }\n"
                                 "        if (i > 2) break; else if (i == id) goto out;\n"
                                 "        out[id] += pick(row[7 - id] + p[i % 2]) + n;\n"
                                 "    }\n"
                                 "out:\n"
                                 "    out[id] ^= 1;\n"
                                 "}\n";
    static const char description[] =
        "{\"source\": \"k.cl\", \"kernel\": \"k\", \"global\": [8], \"local\": [8], "
        "\"offset\": [5], \"args\": {\"out\": {\"count\": 8}, \"n\": 6, "
        "\"real\": {\"count\": 8, \"random\": [-1, 0]}}}";
    const twin_embedded_file files[] = {
        {"k.cl", source, sizeof source - 1}, {"k.json", description, sizeof description - 1}, {0}};
    twin_case *original = NULL;
    TWIN_ASSERT_OK(twin_case_load(&original, "k.json", files));
    expect_equivalent(original, 40);
    twin_case_destroy(original);
}
