/* Launches with groups enough for several threads give what one thread gives. */
#include "tests/unit/emu/sanitize/trial.h"

#include <omp.h>
#include <string.h>

static void expect_same_with_threads(size_t fault_count, const char *body)
{
    omp_set_num_threads(1);
    outcome alone = RUN(body, .global = 4096);
    cr_expect_eq(alone.fault_count, fault_count, "%s\n%s", body, alone.faults);
    omp_set_num_threads(4);
    for (int round = 0; round < 3; round++) {
        outcome shared = RUN(body, .global = 4096);
        cr_expect_str_eq(shared.faults, alone.faults, "%s\n%s", body, shared.faults);
        cr_expect_eq(shared.report.groups_run, alone.report.groups_run, "%s", body);
        cr_expect_arr_eq(shared.out, alone.out, sizeof alone.out, "%s", body);
    }
}

Test(threads, clean_kernels_stay_clean)
{
    expect_same_with_threads(0, "out[4095 - gid] = in[gid] + in[0];");
    expect_same_with_threads(0, "out[gid] += 1; GLOBAL; in[gid] += out[gid ^ 1] + out[gid & ~15];");
    expect_same_with_threads(0, "tmp[lid] = gid; LOCAL; out[4095 - gid] = tmp[15 - lid];");
    expect_same_with_threads(0, "if (gid > 4000) out[0] = 1;");
    expect_same_with_threads(0, "out[gid] = 1; if (gid > 4000) ((global char *)out)[4 * gid] = 2;");
}

Test(threads, a_race_of_late_groups_is_found)
{
    expect_same_with_threads(1, "out[gid == 4000 ? 2000 : gid] = gid;");
    expect_same_with_threads(1, "out[gid] += 1; if (gid == 2000) in[gid] = out[4000];");
    expect_same_with_threads(1, "out[gid] += 1; if (gid == 4000) in[gid] = out[2000];");
    expect_same_with_threads(1, "out[gid] = in[gid]; if (gid == 4000) in[2000] = 1;");
    expect_same_with_threads(
        1, "out[gid] = in[gid] + (gid == 4000 ? in[2000] : 0); GLOBAL; in[gid]++;");
    expect_same_with_threads(1, "tmp[lid] = 1; if (group == 200) out[gid] = tmp[0];");
}

Test(threads, other_faults_of_late_groups_are_found)
{
    expect_same_with_threads(1, "out[gid] = in[gid + 1];");
    expect_same_with_threads(1, "out[gid] = 7 / (gid - 3000);");
    expect_same_with_threads(1, "if (gid != 3000) tmp[lid] = 1; out[gid] = tmp[lid];");
    expect_same_with_threads(1, "out[gid] = 1; if (gid != 3000) LOCAL;");
    expect_same_with_threads(1, "out[gid] = 1; while (gid == 3000);");
}
