/* Starts the program and sees it out. A signal that would end us ends it, so that there is a
 * report.
 */
#include "api/cli/run_program.h"

#include "api/layer/settings.h"
#include "core/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOTICE_BYTES = 4096,
    PROGRAM_POLL_NANOSECONDS = 500 * 1000 * 1000,
    CHECKER_POLL_NANOSECONDS = 1000 * 1000,
    QUIET_CHECKER_POLLS = 5000
};

static void show_notices(const char *folder)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    twin_folder_list(&arena, folder, TWIN_RUN_NOTICE, &paths, &count);
    for (size_t i = 0; i < count; i++) {
        twin_text notice = {0};
        if (twin_file_read(&notice, paths[i], NOTICE_BYTES) == TWIN_OK) {
            twin_cli_warn("%s", twin_text_string(&notice));
        }
        twin_text_release(&notice);
        unlink(paths[i]);
    }
    twin_arena_release(&arena);
}

static twin_status start(const char *const *argv, const sigset_t *mask, pid_t *out)
{
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(out, argv[0], NULL, &attributes, (char *const *)argv, environ);
    posix_spawnattr_destroy(&attributes);
    return error ? twin_fail(TWIN_ERR_IO, "cannot run %s: %s", argv[0], strerror(error)) : TWIN_OK;
}

static int await_program(pid_t program, const sigset_t *signals, const char *folder)
{
    int ending = 0;
    while (waitpid(program, &ending, WNOHANG) == 0) {
        siginfo_t origin;
        int number =
            sigtimedwait(signals, &origin, &(struct timespec){.tv_nsec = PROGRAM_POLL_NANOSECONDS});
        /* A terminal's signals reach the program by themselves. */
        if (number > 0 && number != SIGCHLD && origin.si_code != SI_KERNEL) {
            kill(program, number);
        }
        show_notices(folder);
    }
    return ending;
}

/* A signal ends the wait, and the checkers that are still at work count as unfinished. One that
 * comes with the program's end, as when it was sent to both of us, does not. */
static void await_checkers(int lock, const sigset_t *signals)
{
    enum {
        DEAF_POLLS = 200
    };
    const struct timespec pause = {.tv_nsec = CHECKER_POLL_NANOSECONDS};
    for (uint64_t polls = 0; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; polls++) {
        int number = sigtimedwait(signals, NULL, &pause);
        if (number > 0 && number != SIGCHLD && polls >= DEAF_POLLS) {
            return;
        }
        if (polls == QUIET_CHECKER_POLLS && isatty(STDERR_FILENO)) {
            twin_cli_warn("the program has ended; waiting for the last checks, and for any "
                          "process of its own that still uses OpenCL");
        }
    }
}

twin_status twin_cli_run_program(const char *const *argv, const char *folder, int *ending)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    twin_text path = {0};
    twin_text_format(&path, "%s/" TWIN_RUN_LOCK_FILE, folder);
    int lock = open(twin_text_string(&path), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    twin_text_release(&path);
    if (lock < 0) {
        return twin_fail(TWIN_ERR_IO, "cannot write in %s: %s", folder, strerror(errno));
    }
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < TWIN_COUNT(numbers); i++) {
        sigaddset(&signals, numbers[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t program = 0;
    twin_status status = start(argv, &before, &program);
    if (status == TWIN_OK) {
        *ending = await_program(program, &signals, folder);
        await_checkers(lock, &signals);
        show_notices(folder);
    }
    close(lock);
    return status;
}
