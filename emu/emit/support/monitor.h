/* What instrumented code tells its host. Each thread has a launch of its own, whose `sink` is its
 * monitor. */
#ifndef TW_MONITOR_H
#define TW_MONITOR_H

#include "abi.h"

typedef struct tw_monitor {
    u64 tally;
    u32 ticks; /* iterations of loops that are left before the next poll */
    void (*poll)(struct tw_monitor *monitor);
    __attribute__((noreturn)) void (*abandon)(struct tw_monitor *monitor);
} tw_monitor;

#define tw_monitor_of(item) ((tw_monitor *)(item)->group->launch->sink)

#define tw_abandon_if(item, failed)                                                                \
    (__builtin_expect(failed, 0) ? tw_monitor_of(item)->abandon(tw_monitor_of(item)) : (void)0)

#define tw_tally(item, count) (void)(tw_monitor_of(item)->tally += (count))

#define tw_tick(item)                                                                              \
    (__builtin_expect(!--tw_monitor_of(item)->ticks, 0)                                            \
         ? tw_monitor_of(item)->poll(tw_monitor_of(item))                                          \
         : (void)0)

#endif
