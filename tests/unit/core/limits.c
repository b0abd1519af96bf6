/* The limits of cgroups, read from mock files, and those of setrlimit(). */
#include "core/os/linux.h"
#include "core/os/machine.h"
#include "tests/tools/support/scratch.h"

#include <sys/resource.h>

static twin_scratch scratch;

static void set_up(void)
{
    scratch = twin_scratch_create();
}

static void tear_down(void)
{
    twin_scratch_destroy(&scratch);
}

TestSuite(limits, .init = set_up, .fini = tear_down);

static void put(const char *name, const char *text)
{
    const char *folder = twin_path_folder(&scratch.arena, twin_scratch_path(&scratch, name));
    cr_assert_eq(twin_folder_create(folder, 0700), TWIN_OK);
    twin_scratch_write(&scratch, name, text);
}

/* `@` stands for the scratch folder, whose spaces are escaped as the system does. */
static void put_mounts(const char *lines)
{
    twin_text text = {0};
    for (; *lines; lines++) {
        for (const char *c = scratch.path; *lines == '@' && *c; c++) {
            twin_text_format(&text, *c == ' ' ? "\\%03o" : "%c", *c);
        }
        twin_text_append(&text, lines, *lines != '@');
    }
    put("mountinfo", text.data);
    twin_text_release(&text);
}

static void expect_limits(uint64_t memory, uint64_t cores)
{
    const twin_cgroup_limits limits = twin_cgroup_read(scratch.path);
    cr_expect_eq(limits.memory, memory);
    cr_expect_eq(limits.cores, cores);
}

Test(limits, version_2_gives_the_tightest_of_all_ancestors)
{
    put("cgroup", "0::/jobs/a:b/step\n");
    put_mounts("20 1 0:1 / / rw - ext4 /dev/sda rw\n"
               "30 20 0:2 / @/v2 rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n");
    put("v2/jobs/a:b/step/memory.max", "max\n");
    put("v2/jobs/a:b/step/cpu.max", "max 100000\n");
    put("v2/other/memory.max", "1\n");
    expect_limits(UINT64_MAX, UINT64_MAX);
    put("v2/jobs/a:b/memory.max", "9000\n");
    put("v2/jobs/memory.max", "5000\n");
    put("v2/jobs/a:b/cpu.max", "250000 100000\n");
    expect_limits(5000, 3);
    put("v2/memory.high", "4000\n");
    put("v2/cpu.max", "5000 100000\n");
    expect_limits(4000, 1);
}

Test(limits, version_1_has_a_hierarchy_for_each_controller)
{
    put("cgroup", "5:cpuset:/x\n4:memory:/a/b\n3:cpu,cpuacct:/c\n0::/\n");
    put_mounts("30 20 0:2 / @/cpuset rw - cgroup cgroup rw,cpuset\n"
               "31 20 0:3 / @/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
               "32 20 0:4 / @/memory rw - cgroup cgroup rw,memory\n");
    put("memory/a/b/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/a/memory.limit_in_bytes", "7000\n");
    put("memory/c/memory.limit_in_bytes", "1\n");
    put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put("cpu,cpuacct/c/cpu.cfs_quota_us", "100000\n");
    put("cpu,cpuacct/c/cpu.cfs_period_us", "50000\n");
    expect_limits(7000, 2);
}

Test(limits, a_container_sees_only_its_own_part_of_a_hierarchy)
{
    put_mounts("32 20 0:4 /docker/ab @/memory ro - cgroup cgroup rw,memory\n");
    put("memory.limit_in_bytes", "1\n");
    put("memory/memory.limit_in_bytes", "8000\n");
    put("memory/inner/memory.limit_in_bytes", "6000\n");
    put("cgroup", "4:memory:/docker/ab\n");
    expect_limits(8000, UINT64_MAX);
    put("cgroup", "4:memory:/docker/ab/inner\n");
    expect_limits(6000, UINT64_MAX);
}

Test(limits, missing_or_damaged_files_mean_no_limit)
{
    expect_limits(UINT64_MAX, UINT64_MAX);
    put("cgroup", "\n:\n0::\n0::/\n");
    put_mounts(" - cgroup2 \n1 2 3 / @/v2 rw - cgroup2 none rw\n");
    put("v2/memory.max", "");
    put("v2/cpu.max", "100 0\n");
    expect_limits(UINT64_MAX, UINT64_MAX);
}

/* AddressSanitizer has mapped more than either limit already. */
Test(limits, memory_is_within_the_rlimits, .disabled = TWIN_SANITIZED)
{
    static const __rlimit_resource_t resources[] = {RLIMIT_AS, RLIMIT_DATA};
    const uint64_t half = twin_machine_memory() / 2;
    for (size_t i = 0; i < TWIN_COUNT(resources); i++) {
        struct rlimit before;
        getrlimit(resources[i], &before);
        cr_assert_eq(setrlimit(resources[i], &(struct rlimit){half, before.rlim_max}), 0);
        const uint64_t memory = twin_machine_memory();
        setrlimit(resources[i], &before);
        cr_assert_eq(memory, half);
    }
}
