/* Children, on Linux: their output, their ends, and their ties to this process. */
#include "core/os/process.h"

#include "core/os/interrupt.h"
#include "core/os/linux.h"
#include "core/os/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    OUTPUT_LIMIT = 64 << 20,
    ERRORS_KEPT = 4096,
    PIPE_BYTES = 65536,
    NEWS_SECONDS = 30,
    INTERRUPT_MILLISECONDS =
        200, /* a signal wakes only one thread, so the others look this often */
};

struct twin_child {
    LIST_ENTRY(twin_child) in_children;
    pid_t pid;          /* 0 once it has been waited for */
    pid_t hidden_group; /* of a child that has hidden itself; else 0 */
    int ending;
    double cpu_seconds;
    bool leads_group;
    bool is_inherited; /* this process is a fork of its parent */
    twin_channel channel;
    int output_pipe, errors_pipe, lifeline, news; /* -1 where closed */
    twin_text output, errors;
};

static pthread_mutex_t children_lock = PTHREAD_MUTEX_INITIALIZER; /* taken with forks blocked */
static LIST_HEAD(, twin_child) children;

static void close_descriptors(twin_child *child)
{
    twin_channel_close(&child->channel);
    twin_descriptor_close(&child->output_pipe);
    twin_descriptor_close(&child->errors_pipe);
    twin_descriptor_close(&child->lifeline);
    twin_descriptor_close(&child->news);
}

/* A fork must not talk to the children of its parent, kill them, or keep them alive. */
static void disown_children(void)
{
    for (twin_child *child = LIST_FIRST(&children); child; child = LIST_NEXT(child, in_children)) {
        child->pid = 0;
        child->is_inherited = true;
        close_descriptors(child);
    }
    LIST_INIT(&children);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, disown_children);
}

/* `ours_at` is 0 if we read, and 1 if we write. Returns an errno value. */
static int make_pipe(int ours_at, int *ours, int *theirs)
{
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return errno;
    }
    *theirs = ends[1 - ours_at];
    *ours = twin_descriptor_raise(ends[ours_at]);
    return *ours >= 0 && fcntl(*ours, F_SETFL, O_NONBLOCK) == 0 ? 0 : errno;
}

/* The child holds the reading end of a pipe to which nothing is written. When our end closes, as it
 * does however we die, the system sends the signal of F_SETSIG to the owner of the child's end.
 * This needs no help from the child, and unlike PR_SET_PDEATHSIG it reaches a whole group. */
static void tie_to_parent(const twin_child *child, int reading_end)
{
    fcntl(reading_end, F_SETSIG, SIGKILL);
    fcntl(reading_end, F_SETOWN, child->leads_group ? -child->pid : child->pid);
    fcntl(reading_end, F_SETFL, O_ASYNC);
}

typedef enum child_kind {
    CHILD_BESIDE,   /* shares our streams and our process group */
    CHILD_CAPTURED, /* both of its streams go to `output` */
    CHILD_WITH_CHANNEL
} child_kind;

/* Makes both ends of all that leads to the child. Returns an errno value. */
static int connect_child(twin_child *child, child_kind kind, int ends[TWIN_CHILD_DESCRIPTORS])
{
    int error = make_pipe(1, &child->lifeline, &ends[TWIN_CHILD_LIFELINE]);
    if (error || kind == CHILD_BESIDE) {
        return error;
    }
    error = make_pipe(0, &child->output_pipe, &ends[STDOUT_FILENO]);
    if (error) {
        return error;
    }
    if (kind == CHILD_CAPTURED) {
        ends[STDERR_FILENO] = fcntl(ends[STDOUT_FILENO], F_DUPFD_CLOEXEC, 0);
        return ends[STDERR_FILENO] < 0 ? errno : 0;
    }
    twin_channel theirs;
    if (twin_channel_create(&child->channel, &theirs) != TWIN_OK) {
        return errno;
    }
    child->channel.child = child;
    ends[TWIN_CHILD_CHANNEL] = theirs.handle;
    return make_pipe(0, &child->errors_pipe, &ends[STDERR_FILENO]);
}

static twin_status fail_to_start(const char *program, int error)
{
    return twin_fail(error == ENOMEM ? TWIN_ERR_MEMORY : TWIN_ERR_IO, "cannot run %s: %s", program,
                     strerror(error));
}

/* Where the application ignores SIGCHLD the system discards the status, which then reads as 0. */
static void child_wait(twin_child *child)
{
    while (waitpid(child->pid, &child->ending, 0) < 0 && errno == EINTR) {
    }
    child->pid = 0;
}

/* The next number that a hidden child's parent writes: see hide.c. */
static bool read_news(twin_child *child, int *out)
{
    return twin_child_poll(child, child->news, POLLIN, twin_clock_deadline(NEWS_SECONDS)) &&
           read(child->news, out, sizeof *out) == sizeof *out;
}

/* On failure too, child_release() must follow. */
static twin_status child_start(twin_child *child, child_kind kind, const char *const *argv,
                               const char *const *changes)
{
    *child = (twin_child){.leads_group = kind != CHILD_BESIDE,
                          .channel.handle = -1,
                          .output_pipe = -1,
                          .errors_pipe = -1,
                          .lifeline = -1,
                          .news = -1};
    int ends[TWIN_CHILD_DESCRIPTORS];
    memset(ends, -1, sizeof ends);
    twin_fork_block();
    pthread_mutex_lock(&children_lock);
    LIST_INSERT_HEAD(&children, child, in_children);
    pthread_mutex_unlock(&children_lock);
    int error = connect_child(child, kind, ends);
    if (!error && twin_changes_name(changes, TWIN_HIDDEN_VARIABLE)) {
        error = make_pipe(0, &child->news, &ends[TWIN_CHILD_NEWS]);
    }
    error = error ? error : twin_spawn(&child->pid, argv, changes, ends, child->leads_group);
    if (error) {
        child->pid = 0;
    } else {
        tie_to_parent(child, ends[TWIN_CHILD_LIFELINE]);
    }
    for (int i = 1; i < TWIN_CHILD_DESCRIPTORS; i++) {
        twin_descriptor_close(&ends[i]);
    }
    twin_fork_unblock();
    int hidden = 0;
    if (!error && child->news >= 0 && read_news(child, &hidden)) {
        child->hidden_group = child->pid;
        child_wait(child);
        child->pid = hidden;
    }
    return error ? fail_to_start(argv[0], error) : TWIN_OK;
}

/* One read empties a pipe, and does not let an endless writer hold us. */
static void pipe_read(int *pipe, twin_text *text)
{
    char bytes[PIPE_BYTES];
    ssize_t count = *pipe >= 0 ? read(*pipe, bytes, sizeof bytes) : 0;
    if (count > 0 && text->length < OUTPUT_LIMIT) {
        twin_text_append(text, bytes, (size_t)count);
    } else if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) {
        twin_descriptor_close(pipe);
    }
}

static void child_collect(twin_child *child)
{
    twin_text *errors = &child->errors;
    pipe_read(&child->output_pipe, &child->output);
    pipe_read(&child->errors_pipe, errors);
    if (errors->length > ERRORS_KEPT) {
        memmove(errors->data, errors->data + errors->length - ERRORS_KEPT, ERRORS_KEPT + 1);
        errors->length = ERRORS_KEPT;
    }
}

/* With no descriptor, it is the end of the child's output that is waited for. */
int twin_child_poll(twin_child *child, int descriptor, short events, double deadline)
{
    for (;;) {
        const double milliseconds = ceil(1e3 * (deadline - twin_clock_now()));
        struct pollfd watched[] = {{descriptor, events, 0},
                                   {child ? child->output_pipe : -1, POLLIN, 0},
                                   {child ? child->errors_pipe : -1, POLLIN, 0}};
        if (descriptor < 0 && watched[1].fd < 0) {
            return POLLHUP;
        }
        poll(watched, TWIN_COUNT(watched),
             (int)fmax(0, fmin(milliseconds, INTERRUPT_MILLISECONDS)));
        if (child && (watched[1].revents || watched[2].revents)) {
            child_collect(child);
        }
        if (watched[0].revents || milliseconds <= 0 || twin_interrupt_cancels()) {
            return watched[0].revents;
        }
    }
}

double twin_child_cpu_seconds(twin_child *child)
{
    clockid_t clock;
    struct timespec used;
    if (child->pid && clock_getcpuclockid(child->pid, &clock) == 0 &&
        clock_gettime(clock, &used) == 0) {
        child->cpu_seconds = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    }
    return child->cpu_seconds;
}

/* The group goes last, as it holds the process that tells how the child has ended. */
static void kill_hidden(twin_child *child)
{
    kill(child->pid, SIGKILL);
    if (!read_news(child, &child->ending)) {
        child->ending = SIGKILL;
    }
    kill(-child->hidden_group, SIGKILL);
    child->pid = 0;
}

void twin_child_kill(twin_child *child)
{
    if (child->pid) {
        twin_child_cpu_seconds(child);
        if (child->hidden_group) {
            kill_hidden(child);
        } else {
            kill(child->leads_group ? -child->pid : child->pid, SIGKILL);
            child_wait(child);
        }
        child_collect(child);
    }
    twin_channel_close(&child->channel);
}

static void child_release(twin_child *child)
{
    twin_child_kill(child);
    twin_fork_block();
    close_descriptors(child);
    if (!child->is_inherited) {
        pthread_mutex_lock(&children_lock);
        LIST_REMOVE(child, in_children);
        pthread_mutex_unlock(&children_lock);
    }
    twin_fork_unblock();
    twin_text_release(&child->output);
    twin_text_release(&child->errors);
}

twin_status twin_child_fail(const twin_child *child, const char *name)
{
    if (child->is_inherited) {
        return twin_fail(TWIN_ERR_IO, "%s belongs to the process that this one was forked from",
                         name);
    }
    if (!WIFSIGNALED(child->ending)) {
        return twin_fail(TWIN_ERR_CRASH, "%s exited with status %d", name,
                         WEXITSTATUS(child->ending));
    }
    int number = WTERMSIG(child->ending);
    if (number == SIGXFSZ) {
        return twin_fail(TWIN_ERR_IO, "%s passed the limit on a file's size (ulimit -f)", name);
    }
    const char *abbreviation = sigabbrev_np(number);
    return twin_fail(TWIN_ERR_CRASH, "%s was killed by SIG%s (%s)", name,
                     abbreviation ? abbreviation : "RT", strsignal(number));
}

twin_status twin_process_run(const char *const *argv, double seconds, twin_text *output,
                             int *exit_code)
{
    return twin_process_run_in(NULL, argv, seconds, output, exit_code);
}

twin_status twin_process_run_in(const char *folder, const char *const *argv, double seconds,
                                twin_text *output, int *exit_code)
{
    char variable[PATH_MAX + sizeof "TMPDIR="];
    snprintf(variable, sizeof variable, "TMPDIR=%s", folder ? folder : "");
    twin_child child;
    double deadline = twin_clock_deadline(seconds);
    twin_status status =
        child_start(&child, CHILD_CAPTURED, argv, (const char *[]){folder ? variable : NULL, NULL});
    if (status == TWIN_OK && !twin_child_poll(&child, -1, 0, deadline)) {
        status = twin_unless_cancelled(
            twin_fail(TWIN_ERR_TIMEOUT, "%s ran for more than %g s", argv[0], seconds));
    }
    if (status == TWIN_OK) {
        child_wait(&child);
        *exit_code = WEXITSTATUS(child.ending);
        status = WIFSIGNALED(child.ending) ? twin_child_fail(&child, argv[0]) : TWIN_OK;
    }
    if (output) {
        twin_text_append(output, child.output.data, child.output.length);
    }
    child_release(&child);
    return status;
}

static twin_status child_create(twin_child **out, child_kind kind, const char *const *argv,
                                const char *const *environment)
{
    *out = malloc(sizeof **out);
    twin_status status = *out ? child_start(*out, kind, argv, environment) : twin_fail_memory();
    if (status != TWIN_OK) {
        twin_child_destroy(*out);
        *out = NULL;
    }
    return status;
}

twin_status twin_child_start(twin_child **out, const char *const *argv,
                             const char *const *environment)
{
    return child_create(out, CHILD_WITH_CHANNEL, argv, environment);
}

twin_status twin_child_start_beside(twin_child **out, const char *const *argv,
                                    const char *const *environment)
{
    return child_create(out, CHILD_BESIDE, argv, environment);
}

twin_status twin_child_finish(twin_child *child, const char *name)
{
    siginfo_t ended = {0};
    while (waitid(P_PID, (id_t)child->pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ended.si_pid && !twin_interrupted) {
        poll(NULL, 0, INTERRUPT_MILLISECONDS / 10);
    }
    if (twin_interrupted) {
        kill(child->pid, SIGTERM);
    }
    child_wait(child);
    return WIFSIGNALED(child->ending) ? twin_child_fail(child, name) : TWIN_OK;
}

twin_status twin_process_start_detached(const char *const *argv, const char *const *environment,
                                        const twin_channel *channel)
{
    /* It must not keep our streams open, unless the user wants its log. */
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC), ends[TWIN_CHILD_DESCRIPTORS];
    memset(ends, -1, sizeof ends);
    ends[STDOUT_FILENO] = nowhere;
    ends[STDERR_FILENO] = twin_environment_get("CLTWIN_LOG") ? -1 : nowhere;
    ends[TWIN_CHILD_CHANNEL] = channel->handle;
    twin_child child = {0};
    const int error = nowhere < 0 ? errno : twin_spawn(&child.pid, argv, environment, ends, false);
    twin_descriptor_close(&nowhere);
    if (error) {
        return fail_to_start(argv[0], error);
    }
    child_wait(&child);
    return child.ending ? twin_child_fail(&child, argv[0]) : TWIN_OK;
}

twin_status twin_process_detach(void)
{
    setpgid(0, 0);
    pid_t pid = fork();
    if (pid > 0) {
        _exit(EXIT_SUCCESS);
    }
    return pid == 0 ? TWIN_OK : twin_fail(TWIN_ERR_IO, "cannot fork: %s", strerror(errno));
}

void twin_child_destroy(twin_child *child)
{
    if (child) {
        child_release(child);
        free(child);
    }
}

const twin_channel *twin_child_channel(const twin_child *child)
{
    return &child->channel;
}

twin_text *twin_child_output(twin_child *child)
{
    child_collect(child);
    return &child->output;
}

twin_text *twin_child_errors(twin_child *child)
{
    child_collect(child);
    return &child->errors;
}

void twin_process_lower_priority(void)
{
    setpriority(PRIO_PROCESS, 0, 10);
}

void twin_process_expect_crashes(void)
{
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}
