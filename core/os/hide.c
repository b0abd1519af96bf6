/* Hides a child from the application that started it, whose wait() for all of its children would
 * otherwise never end.
 *
 * The child forks twice, and its first process exits. The second stays as the parent of the third,
 * which does the work. It writes two ints to TWIN_CHILD_NEWS: the id of the third, and later how
 * that has ended. It never reaps it, so the id is not used again before their group is killed. */
#include "core/os/linux.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void watch(pid_t worker)
{
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    close(TWIN_CHILD_CHANNEL);
    siginfo_t ended = {0};
    int news = worker;
    if (write(TWIN_CHILD_NEWS, &news, sizeof news) < 0 ||
        waitid(P_PID, (id_t)worker, &ended, WEXITED | WNOWAIT) != 0) {
        _exit(EXIT_FAILURE);
    }
    news = ended.si_code == CLD_EXITED ? W_EXITCODE(ended.si_status, 0) : ended.si_status;
    if (write(TWIN_CHILD_NEWS, &news, sizeof news) > 0) {
        pause();
    }
    _exit(EXIT_SUCCESS);
}

void twin_process_hide_if_asked(void)
{
    if (!getenv(TWIN_HIDDEN_VARIABLE)) {
        return;
    }
    unsetenv(TWIN_HIDDEN_VARIABLE);
    if (twin_process_detach() == TWIN_OK) {
        const pid_t worker = fork();
        if (worker < 0) {
            _exit(EXIT_FAILURE);
        }
        if (worker > 0) {
            watch(worker);
        }
    }
    close(TWIN_CHILD_NEWS);
}
