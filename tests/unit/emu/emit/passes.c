/* The passes keep the IR well formed, and lanes finds the shapes that its speed depends on. */
#include "emu/emit/emit.h"
#include "tests/tools/support/random_kernel.h"
#include "tests/unit/emu/emit/fixture.h"

enum {
    RANDOM_KERNELS = 40
};

static const twin_grid rows_of_64 = {
    .lanes = 8, .local = {64, 1, 1}, .divides = {64, 1}, .width = 64, .one_row = 1};

typedef struct job {
    const twin_module *module;
    twin_text text;
    const char *obstacle;
    twin_status verified;
} job;

static void verify_passes(twin_arena *arena, void *context)
{
    job *j = context;
    const twin_ir_module *ir = twin_module_ir(j->module);
    const twin_traits *traits = twin_traits_find(arena, ir);
    const twin_ir_func *entry = ir->kernels[0].entry;
    if (traits[entry->id].jumps) {
        return;
    }
    twin_warp warp = {.lanes = 8, .columns = 2, .rows = 1, .flat = true};
    twin_ir_func *lanes = twin_passes_for_lanes(arena, entry, traits, &warp, TWIN_STRIP_ALL);
    twin_passes_for_warp(arena, lanes, &warp);
    twin_ir_func *selects = twin_pass_inline(arena, entry, traits, TWIN_INLINE_LANES);
    twin_passes_for_bytecode(arena, selects, true);
    j->verified = twin_ir_verify(lanes);
    j->verified = j->verified == TWIN_OK ? twin_ir_verify(selects) : j->verified;
}

Test(passes, random_kernels_stay_well_formed)
{
    for (uint64_t seed = 1; seed <= RANDOM_KERNELS; seed++) {
        twin_arena arena = {0};
        twin_random_kernel kernel;
        TWIN_ASSERT_OK(twin_random_kernel_make(&kernel, seed, twin_test_targets[1]));
        job j = {.module = kernel.module};
        TWIN_ASSERT_OK(twin_emit_guarded(&arena, twin_module_ir(j.module), verify_passes, &j));
        cr_assert_eq(j.verified, TWIN_OK, "seed %d", (int)seed);
        twin_arena_release(&arena);
        twin_random_kernel_release(&kernel);
    }
}

static void emit(twin_arena *arena, void *context)
{
    job *j = context;
    twin_emit_input input;
    twin_emit_input_make(&input, arena, twin_module_ir(j->module));
    j->obstacle = twin_lanes_obstacle(&input, 0, &rows_of_64);
    if (!j->obstacle) {
        twin_emit_kernel(&j->text, arena, &input, 0, &rows_of_64);
    }
}

/* The C that lanes makes of a kernel's body, without the support code; or why it makes none. */
static void expect_lanes(const char *body, const char *wanted, const char *unwanted)
{
    twin_arena arena = {0};
    twin_module *module = module_of(twin_arena_format(
        &arena,
        "kernel void k(global float *out, global float *in, global int *at, int n) {"
        "int i = get_global_id(0); %s }",
        body));
    job j = {.module = module};
    TWIN_ASSERT_OK(twin_emit_guarded(&arena, twin_module_ir(j.module), emit, &j));
    const char *code = j.obstacle ? j.obstacle : strstr(j.text.data, TWIN_CODE_SYMBOL "_step");
    cr_assert_not_null(code);
    cr_expect(strstr(code, wanted), "%s: no `%s` in\n%s", body, wanted, code);
    cr_expect(!strstr(code, unwanted), "%s: `%s` in\n%s", body, unwanted, code);
    twin_text_release(&j.text);
    twin_module_destroy(module);
    twin_arena_release(&arena);
}

Test(lanes, an_access_is_as_cheap_as_its_index_allows)
{
    expect_lanes("out[i] = in[i + n];", "tw_load_u32(", "gather");
    expect_lanes("out[i] = in[(uint)i - 1u];", "tw_load_u32(", "gather");
    expect_lanes("if (i < n) out[i] = in[i];", "tw_load_some_u32(", "gather");
    expect_lanes("out[i] = in[i * n];", "tw_load_near_u32(", "gather");
    expect_lanes("out[i] = in[n];", "tw_at(f32, ", "tw_load_");
    expect_lanes("out[i] = in[3 * i];", "tw_load_strided_u32(", "gather");
    expect_lanes("out[i] = in[clamp(i - 1, 0, n)];", "tw_load_near_u32(", "gather");
    expect_lanes("out[i] = in[at[i]];", "tw_gather_u32(", "vu64");
}

Test(lanes, neighbouring_accesses_of_a_work_item_are_one)
{
    expect_lanes("((global float4 *)out)[i] = 2 * vload4(i, in);", "tw_store_u32x4(", "_u32(");
    expect_lanes("out[i] = length(vload3(at[i], in));", "tw_gather_all_u32x3(", "gather_u32(");
    expect_lanes("out[i] = in[2 * i] * in[1 + (i << 1)];", "tw_load_u32x2(", "strided");
    expect_lanes("at[i] = 0; for (int k = 0; k < 4; k++) out[4 * i + k] = n;", "u32x4(", "for (");
    expect_lanes("uchar4 v = ((global uchar4 *)in)[i]; out[i] = v.x * v.y + v.z * v.w;",
                 "tw_load_u32(", "u8");
    expect_lanes("uchar3 v = vload3(i, (global uchar *)in); out[i] = v.x + v.y + v.z;",
                 "tw_load_u24(", "u8");
    expect_lanes("out[i] = in[i] + in[i + 1];", "tw_load_u32(", "u32x2");
    expect_lanes("out[i] = in[4 * i] + in[4 * i + 2];", "tw_load_strided_u32(", "u32x");
}

Test(lanes, a_walk_along_a_row_loads_four_elements_at_once)
{
    expect_lanes("float s = 0; for (int k = 0; k < n; k++) s += in[i * n + k]; out[i] = s;",
                 "tw_gather_all_u32x4(", "prefetch");
}

Test(lanes, a_loop_that_leaps_through_a_buffer_prefetches)
{
    expect_lanes("for (int k = i; k < n; k += get_global_size(0)) out[k] = 1;", "prefetch",
                 "gather");
    expect_lanes("float s = 0; for (int k = 0; k < n; k++) s += in[i + k]; out[i] = s;",
                 "tw_load_u32(", "prefetch");
}

Test(lanes, sparse_rows_of_unequal_length_run_one_at_a_time)
{
    expect_lanes("float s = 0; for (int k = at[i]; k < at[i + 1]; k++) s += in[at[k]]; out[i] = s;",
                 "tw_at(f32, ", "vmask");
}

Test(lanes, what_the_size_of_a_group_decides_is_not_tested)
{
    expect_lanes("int l = get_local_id(0), t = l + 64 * (n & 3);"
                 "if (l < 64) out[t % 64] = in[t / 64];",
                 "tw_store_u32(", "tw_test");
    expect_lanes("int l = get_local_id(0); if (l < 63) out[l] = 1;", "tw_test", "gather");
}

Test(lanes, a_short_guarded_stretch_has_a_copy_without_masks)
{
    expect_lanes("if (i >= n) return; out[i] = in[i];", "tw_store_u32(", "gather");
}

Test(lanes, an_index_that_is_mirrored_in_a_loop_is_still_nearly_consecutive)
{
    expect_lanes("int x = i - 2; while (x < 0 || x >= n) x = x < 0 ? -x : 2 * n - 2 - x;"
                 "out[i] = in[x];",
                 "tw_load_near_u32(", "gather");
}

Test(lanes, takes_a_loop_that_only_retries_a_swap_and_none_that_could_wait)
{
    expect_lanes("int seen; do { seen = *(volatile global int *)at; }"
                 "while (atomic_cmpxchg(at, seen, seen + i) != seen);",
                 "__atomic_fetch_add", "cmpxchg");
    expect_lanes("int was, is = *at; do { was = is; } "
                 "while ((is = atomic_cmpxchg(at, was, min(i, was))) != was);",
                 "tw_replace", "cmpxchg");
    expect_lanes("while (atomic_cmpxchg(at, 0, 1) != 0) {} out[0] += 1; *at = 0;", "polls", "tw_");
    expect_lanes("int was, is = 0; do { was = is & ~1; }"
                 "while ((is = atomic_cmpxchg(at, was, was | 1)) != was);",
                 "polls", "tw_");
    expect_lanes("int seen; do { seen = *at; } while (atomic_cmpxchg(at, seen, seen | 1) == seen);",
                 "polls", "tw_");
}

Test(lanes, a_pointer_that_walks_one_buffer_stays_consecutive)
{
    expect_lanes("global float *p = in + i; float s = 0;"
                 "for (int k = 0; k < n; k++, p += n) s += *p; out[i] = s;",
                 "tw_load_u32(", "gather");
}

Test(lanes, a_loop_that_all_take_alike_needs_no_mask)
{
    expect_lanes("int k; float s = 0; for (k = 0; k < i; k++) s += 1; out[i] = s;"
                 "for (k = 0; k < n; k++) out[i] += in[k];",
                 "tw_at(f32, ", "gather");
    expect_lanes("for (int k = 0; k < n; k++) out[i] += in[k];", "for (;;)", "tw_any");
}

Test(lanes, a_private_array_with_known_indices_becomes_values)
{
    expect_lanes("float s[4]; for (int k = 0; k < 4; k++) s[k] = in[i + k * n];"
                 "out[i] = s[0] * s[1] + s[2] * s[3];",
                 "tw_fmuladd", "_Alignas");
}

Test(lanes, says_why_it_leaves_a_kernel_to_plain)
{
    expect_lanes("again: out[i] += 1; if (out[i] < n) goto again;", "goto", "tw_");
    expect_lanes("while (atomic_xchg(at, 1)) {} out[0] += 1; atomic_xchg(at, 0);", "polls", "tw_");
    expect_lanes("while (!atomic_add(at + i, 0)) {} atomic_inc(at + i + 1);", "polls", "tw_");
    expect_lanes("for (int k = 0; k < n; k++) atomic_add(at + k, 1);", "for (;;)", "polls");
    expect_lanes("float s[100000]; s[n] = 1; out[i] = s[at[i]];", "too large", "tw_");
}

Test(lanes, a_warp_holds_whole_sub_groups_and_is_ragged_only_where_it_says)
{
    for (uint32_t shape = 0; shape < 3 * 70 * 8 * 4 * 4; shape++) {
        uint32_t width = shape / 3 % 70 + 1;
        uint32_t height = shape / 210 % 8 + 1;
        twin_grid grid = {
            .lanes = 4u << shape % 3,
            .local = {width, height, 1},
            .divides = {(width | 64) & -(width | 64), (height | 4) & -(height | 4)},
            .width = width > 32 ? 64 : 1u << (width > 1 ? 32 - __builtin_clz(width - 1) : 0),
            .one_row = height == 1,
            .sub_group_size = (uint32_t[]){0, 2, 16, 32}[shape / 1680 % 4]};
        twin_warp warp = twin_warp_begin(&grid);
        twin_warp_widen(&warp, &grid, 1u << shape / 6720, (twin_rows)(shape / 3 % 4));
        uint32_t row = warp.flat ? width * height : width;
        cr_assert(twin_warp_items(&warp) <= TWIN_WARP_MOST && height % warp.rows == 0, "%u", shape);
        cr_assert(warp.ragged || row % twin_warp_width(&warp) == 0, "%u", shape);
        if (grid.sub_group_size) {
            cr_assert_eq(twin_warp_width(&warp) % grid.sub_group_size, 0, "%u", shape);
            cr_assert(warp.flat || height == 1 || width % grid.sub_group_size == 0, "%u", shape);
        }
    }
}
