/* Ctrl-C and other signals that would end one of our programs before it has finished its work. */
#ifndef TWIN_CORE_OS_INTERRUPT_H
#define TWIN_CORE_OS_INTERRUPT_H

#include "core/status.h"

#include <stdatomic.h>
#include <stdbool.h>

/* Only our own programs call these two, since a library must leave its host's signals alone. After
 * the first, a write past `ulimit -f` fails and does not kill the process. After the second,
 * Ctrl-C, a request to terminate, a hang-up and a broken pipe only set the flag. */
void twin_survive_file_limit(void);
void twin_interrupt_catch(void);
extern atomic_bool twin_interrupted;

/* Whether the flag is set and not deferred. While it is, every wait for a child kills that child
 * and fails, so whatever was being worked out has to be thrown away. */
bool twin_interrupt_cancels(void);
void twin_interrupt_defer(bool defers);

/* `status`, or a failure if an interrupt cancels the work that gave it. */
twin_status twin_unless_cancelled(twin_status status);

/* What a shell reports for a program that this interrupt has ended. */
int twin_interrupt_exit_status(void);

/* Whether a deadline has passed, as all have once an interrupt cancels the work in hand. */
bool twin_clock_has_passed(double deadline);

#endif
