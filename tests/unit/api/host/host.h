/* Whole uses of cltwin, from a new context to a checked result. They assert nothing, so that a
 * forked child or another thread may call them; each says whether all went well. */
#ifndef TWIN_TESTS_HOST_H
#define TWIN_TESTS_HOST_H

#include "cltwin.h"

#include <stdbool.h>

/* A suite's `init`: the twin is the only driver, and has four threads on any machine. */
void host_set_up(void);

bool host_launch(const twin_context_options *options);
bool host_launch_compiled(void);
bool host_launch_interpreted(void);
bool host_launch_embedded(void);
bool host_launch_checked(void);
bool host_launch_isolated(void);
bool host_launch_on_driver(void);

/* Opens a parallel region of two threads, as a host that uses OpenMP does. */
bool host_use_openmp(void);

/* Calls `work` in a forked child, which a hang kills. */
bool host_in_child(bool (*work)(void));

#endif
