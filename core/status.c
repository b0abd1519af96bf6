/* Each thread's latest error message. */
#include "core/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Fixed, so that running out of memory can be reported. A longer message is cut. */
enum {
    MESSAGE_BYTES = 8192
};

static _Thread_local char message[MESSAGE_BYTES];

void twin_error_set(const char *format, ...)
{
    char fresh[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(fresh, sizeof fresh, format, args);
    va_end(args);
    memcpy(message, fresh, strlen(fresh) + 1);
}

const char *twin_last_error(void)
{
    return message;
}
