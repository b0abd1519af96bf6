/* The clock, the environment, and how much of the machine this process may use. */
#ifndef TWIN_CORE_OS_MACHINE_H
#define TWIN_CORE_OS_MACHINE_H

#include "core/status.h"

/* Seconds since some fixed moment; never runs backwards. */
double twin_clock_now(void);

/* The clock's time `seconds` from now. For 0 seconds, a deadline that never comes. */
double twin_clock_deadline(double seconds);

/* NULL where the variable is unset or empty, and in a set-user-id program. */
const char *twin_environment_get(const char *name);

/* The bytes of memory that this process may use: the least of RAM, its cgroups' and its rlimits. */
uint64_t twin_machine_memory(void);

/* The cores that this process may use, by its affinity and its cgroups' quota. */
uint32_t twin_machine_cores(void);

/* The size that no file may pass. Passing it raises SIGXFSZ, which would kill the host. */
uint64_t twin_machine_file_limit(void);

/* How many times as long work takes now as on an idle machine, by the load: at least 1. */
double twin_machine_slowdown(void);

#endif
