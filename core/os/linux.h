/* What the Linux files of core/os share. */
#ifndef TWIN_CORE_OS_LINUX_H
#define TWIN_CORE_OS_LINUX_H

#include "core/os/process.h"

#include <sched.h>

/* Closes it, unless it is -1, and leaves it so. */
void twin_descriptor_close(int *descriptor);

/* Takes over a descriptor, and gives one above those of the standard streams, or -1. A host that
 * has closed a stream may still write to its number. */
int twin_descriptor_raise(int descriptor);

/* Maps the segment or, if that is -1, the file. The descriptor stays the caller's. */
bool twin_shared_map(twin_shared *out, int handle, int segment, uint64_t size);

/* A child's descriptors, beyond the standard streams. */
enum {
    TWIN_CHILD_CHANNEL = 3,
    TWIN_CHILD_NEWS = 4,     /* see hide.c */
    TWIN_CHILD_LIFELINE = 9, /* see tie_to_parent() in process.c */
    TWIN_CHILD_DESCRIPTORS
};

/* `ends` are what the child's descriptors from 1 up are to be, or -1 for no change. Its standard
 * input is empty. Returns an errno value. */
int twin_spawn(pid_t *out, const char *const *argv, const char *const *changes,
               const int ends[TWIN_CHILD_DESCRIPTORS], bool leads_group);

/* Whether a list of changes to the environment, which may be NULL, has one for this variable. */
bool twin_changes_name(const char *const *changes, const char *variable);

/* Waits for poll()'s `events` on a descriptor, and meanwhile collects what the child prints, unless
 * that is NULL. Gives the events that came, or 0 at the deadline or an interrupt. */
int twin_child_poll(twin_child *child, int descriptor, short events, double deadline);

/* Between these, a fork() in another thread waits. For steps that a child must not inherit half
 * done, such as loading a library. They nest, and any number of threads may be between them. */
void twin_fork_block(void);
void twin_fork_unblock(void);

/* The variables that make an OpenMP runtime bind threads to CPUs, up to a NULL. */
extern const char *const twin_binding_variables[];

/* Lets the calling thread use all the CPUs of its process, even where an OpenMP runtime has bound
 * it to one. Returns its former affinity, for twin_affinity_set(). */
cpu_set_t twin_affinity_widen(void);
void twin_affinity_set(const cpu_set_t *cpus);

/* The tightest limits of a process's cgroups and their ancestors; UINT64_MAX where there is none.
 */
typedef struct twin_cgroup_limits {
    uint64_t memory; /* bytes */
    uint64_t cores;  /* the CPU quota, rounded up */
} twin_cgroup_limits;

/* `process` is the process's folder under /proc. */
twin_cgroup_limits twin_cgroup_read(const char *process);

#endif
