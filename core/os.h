/* All of core/os. */
#include "core/os/alias.h"
#include "core/os/interrupt.h"
#include "core/os/library.h"
#include "core/os/machine.h"
#include "core/os/memory.h"
#include "core/os/process.h"
#include "core/os/thread.h"
