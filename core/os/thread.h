/* Calls that need a larger stack than the caller may have. */
#ifndef TWIN_CORE_OS_THREAD_H
#define TWIN_CORE_OS_THREAD_H

#include "core/status.h"

/* Runs `work` on a thread whose stack suits a recursion `levels` deep, however small the caller's
 * is. Waits for it, and gives its status with its message. Even with 0 levels the stack has 8 MiB.
 * The thread rounds to nearest and keeps subnormals, whatever the caller has set. */
twin_status twin_os_call_deep(uint64_t levels, twin_status (*work)(void *context), void *context);

#endif
