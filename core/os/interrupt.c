/* Ctrl-C and its kin, for a program that has work to finish before it exits. */
#include "core/os/interrupt.h"

#include "core/os/machine.h"

#include <signal.h>

enum {
    SIGNAL_STATUS = 128
};

atomic_bool twin_interrupted;
static atomic_int first_signal;
static atomic_bool is_deferred;

/* A second Ctrl-C ends the process. timeout(1) sends each signal twice, but with no pause. */
static void note_signal(int number)
{
    static _Atomic double first_time;
    if (atomic_compare_exchange_strong(&first_signal, &(int){0}, number)) {
        first_time = twin_clock_now();
    } else if (number == SIGINT && twin_interrupted && twin_clock_now() > first_time + 0.5) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
    twin_interrupted = true;
}

static void ignore_signal(int number)
{
    (void)number;
}

/* Unlike SIG_IGN, a handler is not inherited by the programs that we start. */
void twin_survive_file_limit(void)
{
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = ignore_signal}, NULL);
}

void twin_interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, hang_up;
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGPIPE, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) { /* nohup(1) */
        sigaction(SIGHUP, &action, NULL);
    }
    sigaction(SIGINT, &action, NULL);
}

void twin_interrupt_defer(bool defers)
{
    is_deferred = defers;
}

bool twin_interrupt_cancels(void)
{
    return twin_interrupted && !is_deferred;
}

bool twin_clock_has_passed(double deadline)
{
    return twin_interrupt_cancels() || twin_clock_now() > deadline;
}

twin_status twin_unless_cancelled(twin_status status)
{
    return twin_interrupt_cancels() ? twin_fail(TWIN_ERR_IO, "interrupted") : status;
}

int twin_interrupt_exit_status(void)
{
    return SIGNAL_STATUS + first_signal;
}
