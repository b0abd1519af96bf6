/* The compiled checks pass a clean launch, and none that the interpreter has a word about. A kernel
 * here is clean when n is 0, and each other n plants one fault, so that it is compiled only once.
 */
#include "tests/unit/emu/sanitize/trial.h"

static void expect_only_first_clean(trial t, int faults)
{
    t.compiled = true;
    for (t.n = 0; t.n <= faults; t.n++) {
        outcome o = trial_run(t);
        bool is_silent = !o.fault_count && !*o.warnings;
        cr_expect_eq(is_silent, t.n == 0, "n = %d in `%s`:\n%s%s", t.n, t.body, o.faults,
                     o.warnings);
        cr_expect_eq(o.report.is_compiled, t.n == 0, "n = %d in `%s`", t.n, t.body);
    }
}

#define ONLY_FIRST_CLEAN(faults, ...) expect_only_first_clean((trial){.body = __VA_ARGS__}, faults)

Test(compiled, undefined_values)
{
    ONLY_FIRST_CLEAN(12,
                     "#define AT(k) (n == k && gid == 37)\n"
                     "int x = in[gid], maybe; long wide = x; float f = x;"
                     "if (!AT(1)) maybe = 1;"
                     "int r = maybe ^ (x + (AT(2) ? INT_MAX : 1)) ^ (-x - (AT(3) ? INT_MAX : 1));"
                     "r ^= x * (AT(4) ? 1 << 26 : 3) ^ (AT(5) ? 1 << 29 : x) * 4;"
                     "r ^= 7 / (AT(6) ? 0 : x + 1) ^ (AT(7) ? INT_MIN : x) % (x - 38 | 1);"
                     "r ^= (int)(f * (AT(8) ? 1e9f : 2)) ^ convert_int_sat(f * 1e30f);"
                     "r ^= clamp(x, AT(9) ? 9 : 1, 5) ^ -(AT(10) ? INT_MIN : x);"
                     "r ^= (wide + (AT(11) ? LONG_MAX : 1)) >> 40;"
                     "out[gid] = r ^ ((int4)(1, 2, 3, 4))[AT(12) ? 4 : x & 3];");
}

Test(compiled, addresses)
{
    ONLY_FIRST_CLEAN(
        9, "#define AT(k) (n == k && gid == 63)\n"
           "int grid[2][3] = {{1, 2, 3}, {4, 5, 6}};"
           "int r = in[gid + AT(1)] + in[AT(2) ? -1 : 0] + in[gid + (AT(3) ? 1L << 30 : 0)];"
           "global int *p = in; for (int i = 0; i < 4; i++) p += AT(4) << 28;"
           "r += *p + grid[0][AT(5) ? 3 : gid % 3] + vload2(0, in + 62 + AT(6)).x;"
           "r += *(global int *)((global char *)in + 4 + 2 * AT(7));"
           "global int *either = gid & 1 ? in : out + gid;"
           "r += either[AT(8) * 64];"
           "int unused = in[gid + AT(9)];"
           "out[gid] = r;");
}

Test(compiled, private_memory)
{
    ONLY_FIRST_CLEAN(4,
                     "#define AT(k) (n == k && gid == 21)\n"
                     "int big[100]; pair a, b; int r = 0, *kept = &r;"
                     "for (int i = AT(1); i < 100; i++) big[i] = i;"
                     "a.c = 1; if (!AT(2)) a.i = gid;"
                     "b = a;"
                     "for (int i = 0; i < 2; i++) { int again[2]; if (!i || !AT(3)) again[lid & 1] "
                     "= i; r += again[gid & 1]; }"
                     "{ int inner = 5; if (AT(4)) kept = &inner; }"
                     "out[gid] = big[in[gid] % 21] + b.i + b.c + *kept;",
                     .before = "typedef struct { char c; int i; } pair;");
}

Test(compiled, local_memory)
{
    ONLY_FIRST_CLEAN(8,
                     "#define AT(k) (n == k && group == 1)\n"
                     "local int count;"
                     "if (!(AT(1) && lid == 100)) tmp[AT(2) && lid == 3 ? 4 : lid] = gid;"
                     "if (lid == 0) count = 0;"
                     "if (!AT(3)) LOCAL;"
                     "int r = tmp[127 - lid];"
                     "if (AT(4) && lid == 0) tmp[0] = r + 1;"
                     "LOCAL;"
                     "r += tmp[AT(5) && lid == 6 ? 7 : lid]; tmp[lid] = r + 1;"
                     "atomic_add(&count, r); if (AT(6)) r += count;"
                     "LOCAL; if (AT(7) && lid == 127) count = 1;"
                     "if (AT(8) && lid == 70) tmp[2] = -1; tmp[lid]++;"
                     "out[gid] = r + count + tmp[lid];",
                     .global = 256, .local = 128);
}

Test(compiled, barriers)
{
    ONLY_FIRST_CLEAN(4,
                     "#define AT(k) (n == k && group == 1)\n"
                     "if (AT(1) && lid >= 64) return;"
                     "if (AT(2) && lid == 5) LOCAL; else LOCAL;"
                     "for (int i = 0; i < 2; i++) if (i == (AT(3) && lid >= 64)) LOCAL;"
                     "if (AT(4) && lid < 64) LOCAL;"
                     "out[gid] = 1;",
                     .global = 256, .local = 128);
}

Test(compiled, global_stores)
{
    ONLY_FIRST_CLEAN(
        3,
        "int at = n == 1 && gid == 9 ? 8 : n == 2 && gid == 4000 ? 1 : in[gid];"
        "out[at] = gid + 1; if (n == 3 && gid == 0) ((global char *)out)[4 * 4095 + 1] = 9;",
        .global = 4096);
}

Test(compiled, global_memory_that_is_read_and_written)
{
    ONLY_FIRST_CLEAN(
        5,
        "#define AT(k) (n == k && gid == 2000)\n"
        "if (gid < 8) return;"
        "int r = out[0] + out[AT(1) ? 9 : AT(2) ? 4095 : gid];"
        "atomic_add(out + (AT(3) ? 0 : 1), 1); atomic_max(out + (AT(4) ? 3000 : 2), gid);"
        "if (r >= 0) out[AT(5) ? 1 : gid] = r + gid;",
        .global = 4096);
}

Test(compiled, buffers_that_nothing_wrote)
{
    ONLY_FIRST_CLEAN(2,
                     "if (gid % 3) out[gid] = 1 + in[n == 1 ? 32 : 31];"
                     "if (gid == 4 || (gid == 6 && n == 2)) out[gid] += 1;",
                     .blank = true);
}

Test(compiled, a_buffer_that_is_given_twice)
{
    ONLY_FIRST_CLEAN(1, "out[gid] = in[gid ^ (n && gid == 40)] + 1;", .aliased = true);
}

/* The step and the distance are arguments, which the proof takes at their values. */
Test(compiled, affine_accesses_are_proved_disjoint_only_if_they_are)
{
    for (int n = 0; n <= 40; n += n < 3 ? 1 : 7) {
        outcome steps = RUN("if (gid < 8) out[lid * n + group] = gid + 1;", .n = n % 8,
                            .compiled = true, .global = 64, .local = 4);
        cr_expect_eq(steps.report.is_compiled, !steps.fault_count, "a step of %d", n);
        outcome apart = RUN("if (gid < 20) out[gid] = out[gid + n] + 1;", .n = n, .compiled = true);
        cr_expect_eq(apart.report.is_compiled, n == 0 || n >= 20, "a distance of %d", n);
    }
}

Test(compiled, a_sum_by_compare_and_swap_depends_on_the_order)
{
    outcome o = RUN("volatile global int *slot = out; int seen;"
                    "do seen = *slot; while (atomic_cmpxchg(slot, seen, as_int(as_float(seen) + "
                    "gid)) != seen);",
                    .compiled = true);
    cr_expect(o.report.is_compiled && o.report.order_dependent && !o.fault_count);
}

Test(compiled, what_they_do_not_model_is_left_to_the_interpreter)
{
    static const char *const bodies[] = {
        "out[atomic_inc(in)] = 1;",
        "out[gid] = (int)((size_t)(in + gid) & 3);",
        "wait_group_events(1, &(event_t){async_work_group_copy(tmp, in, 16, 0)});",
    };
    for (size_t i = 0; i < TWIN_COUNT(bodies); i++) {
        outcome o = RUN(bodies[i], .compiled = true);
        cr_expect(o.report.complete && !o.fault_count && !o.report.is_compiled, "%s", bodies[i]);
    }
}
