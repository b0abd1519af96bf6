/* Starts the program and waits for it. A signal that would end `cltwin run` goes to the program
 * instead, so that there is still a report. */
#include "api/cli/run_program.h"

#include "api/layer/settings.h"
#include "core/file.h"
#include "diffcheck/report/report.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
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

/* Shows how far a long check has got, on the terminal's last line, or wipes that line. */
static void show_progress(const char *folder, bool *is_shown)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    twin_text line = {0};
    if (isatty(STDERR_FILENO) &&
        twin_folder_list(&arena, folder, TWIN_RUN_PROGRESS, &paths, &count) == TWIN_OK && count) {
        twin_file_read(&line, paths[0], NOTICE_BYTES);
    }
    if (line.length || *is_shown) {
        fprintf(stderr, "%s%s\033[K\r", line.length ? "cltwin: " : "", twin_text_string(&line));
    }
    *is_shown = line.length > 0;
    twin_text_release(&line);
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

static int await_program(pid_t program, const sigset_t *signals, const char *folder,
                         bool *shows_progress)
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
        show_progress(folder, shows_progress);
    }
    return ending;
}

/* A signal ends the wait, and the checkers that are still at work count as unfinished. One that
 * comes with the program's end, as when it was sent to both of us, does not. */
static void await_checkers(int lock, const sigset_t *signals, const char *folder,
                           bool *shows_progress)
{
    enum {
        GRACE_POLLS = 200
    };
    const struct timespec pause = {.tv_nsec = CHECKER_POLL_NANOSECONDS};
    for (uint64_t polls = 0; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; polls++) {
        int number = sigtimedwait(signals, NULL, &pause);
        if (number > 0 && number != SIGCHLD && polls >= GRACE_POLLS) {
            return;
        }
        if (polls % GRACE_POLLS == 0) {
            show_progress(folder, shows_progress);
        }
        if (polls == QUIET_CHECKER_POLLS && !*shows_progress && isatty(STDERR_FILENO)) {
            twin_cli_warn("the program has ended; waiting for the last checks, and for any "
                          "process of its own that still uses OpenCL");
        }
    }
}

static bool has_file(const char *folder, const char *suffix)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    twin_folder_list(&arena, folder, suffix, &paths, &count);
    twin_arena_release(&arena);
    return count > 0;
}

/* Gives its descriptor, or -1. */
static int create_file(const char *folder, const char *name)
{
    twin_text path = {0};
    twin_text_format(&path, "%s/%s", folder, name);
    int file = open(twin_text_string(&path), O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    twin_text_release(&path);
    return file;
}

static twin_status run_once(const char *const *argv, const char *folder, const sigset_t *signals,
                            const sigset_t *program_mask, int *ending)
{
    int lock = create_file(folder, TWIN_RUN_LOCK_FILE);
    if (lock < 0) {
        return twin_fail(TWIN_ERR_IO, "cannot write in %s: %s", folder, strerror(errno));
    }
    pid_t program = 0;
    twin_status status = start(argv, program_mask, &program);
    if (status == TWIN_OK) {
        bool shows_progress = false;
        *ending = await_program(program, signals, folder, &shows_progress);
        await_checkers(lock, signals, folder, &shows_progress);
        fputs(shows_progress ? "\033[K" : "", stderr);
        show_notices(folder);
    }
    close(lock);
    return status;
}

/* A report that cannot be read may have had some. */
static bool has_launches(const char *folder)
{
    twin_arena arena = {0};
    const char **paths = NULL;
    size_t count = 0;
    bool is_found = twin_folder_list(&arena, folder, ".json", &paths, &count) != TWIN_OK;
    for (size_t i = 0; i < count && !is_found; i++) {
        twin_report report = {0};
        is_found = twin_report_read(&report, paths[i]) != TWIN_OK || report.result_count > 0;
        twin_report_release(&report);
    }
    twin_arena_release(&arena);
    return is_found;
}

/* Nothing tells beforehand whether a program can build from source. One that failed at a refusal
 * is started again with its binaries, unless it had launched kernels or its input may be used up.
 */
static bool should_restart(const char *folder, int ending, off_t input_start)
{
    bool is_interrupted =
        WIFSIGNALED(ending) && WTERMSIG(ending) != SIGABRT && WTERMSIG(ending) != SIGSEGV;
    if (ending == 0 || is_interrupted || !has_file(folder, TWIN_RUN_REFUSED)) {
        return false;
    }
    bool restarts = !has_launches(folder) &&
                    (isatty(STDIN_FILENO) || lseek(STDIN_FILENO, input_start, SEEK_SET) >= 0);
    twin_cli_warn("--rebuild refused a binary, and the program failed without building from "
                  "source; %s",
                  restarts ? "starting it again with its binaries" : "run it without --rebuild");
    return restarts;
}

twin_status twin_cli_run_program(const char *const *argv, const char *folder, int *ending)
{
    static const int numbers[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    twin_status status = twin_cli_export_layer(folder);
    if (status != TWIN_OK) {
        return status;
    }
    close(create_file(folder, TWIN_RUN_UNLOADED_FILE));
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < TWIN_COUNT(numbers); i++) {
        sigaddset(&signals, numbers[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    status = run_once(argv, folder, &signals, &before, ending);
    if (status == TWIN_OK && should_restart(folder, *ending, input_start)) {
        unsetenv("CLTWIN_RUN_REBUILD");
        status = run_once(argv, folder, &signals, &before, ending);
    }
    return status;
}

const char *twin_cli_why_unseen(const char *folder)
{
    if (getenv("CLTWIN_RUN_REBUILD") && has_file(folder, TWIN_RUN_REFUSED)) {
        return "--rebuild refused a binary, and the program did not build from source instead";
    }
    if (!has_file(folder, TWIN_RUN_UNLOADED_FILE)) {
        return "the program started OpenCL, and launched no kernel";
    }
    return "no OpenCL loader loaded cltwin's layer. Either the program did not use OpenCL, or it "
           "found no driver, or it cleared its environment, or it calls a driver directly. If it "
           "has its own copy of ocl-icd 2.2, choose its drivers with OCL_ICD_VENDORS";
}
