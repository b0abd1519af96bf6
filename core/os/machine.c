/* The clock, the environment and the limits of this process, on Linux. */
#include "core/os/machine.h"

#include "core/os/linux.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

double twin_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double twin_clock_deadline(double seconds)
{
    return seconds > 0 ? twin_clock_now() + seconds : (double)INFINITY;
}

const char *twin_environment_get(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

double twin_machine_slowdown(void)
{
    double load = 0;
    getloadavg(&load, 1);
    return fmax(1, load / (double)sysconf(_SC_NPROCESSORS_ONLN));
}

static uint64_t soft_limit(int resource)
{
    struct rlimit limit;
    return getrlimit((__rlimit_resource_t)resource, &limit) == 0 ? limit.rlim_cur : UINT64_MAX;
}

uint64_t twin_machine_memory(void)
{
    const uint64_t ram = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return twin_min(twin_min(ram, twin_cgroup_read("/proc/self").memory),
                    twin_min(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA)));
}

uint64_t twin_machine_file_limit(void)
{
    return soft_limit(RLIMIT_FSIZE);
}
