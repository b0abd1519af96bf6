/* What the two halves of core/os.h share. */
#ifndef TWIN_CORE_OS_HANDLES_H
#define TWIN_CORE_OS_HANDLES_H

#include "core/os.h"

/* Closes it, unless it is -1, and leaves it so. */
void twin_descriptor_close(int *descriptor);

/* Takes over the descriptor. */
bool twin_shared_map(twin_shared *out, int handle, uint64_t size);

#endif
