/* Other processes, on Linux: starting them, and the channel between a parent and a child. */
#include "core/os/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PARENT_CHANNEL = 3, /* the child's descriptor for its channel */
    LIFELINE = 9,       /* its last descriptor: see tie_to_parent() */
    OUTPUT_LIMIT = 64 << 20,
    ERRORS_KEPT = 4096,
    PIPE_BYTES = 65536,
    INTERRUPT_MILLISECONDS =
        200, /* a signal wakes only one thread, so the others look this often */
};

struct twin_child {
    LIST_ENTRY(twin_child) in_children;
    pid_t pid; /* 0 once it has been waited for */
    int ending;
    double worked; /* see twin_child_work() */
    bool leads_group;
    bool is_inherited;                               /* this process is a fork of its parent */
    int channel, output_pipe, errors_pipe, lifeline; /* -1 where closed */
    twin_text output, errors;
};

static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t children_lock = PTHREAD_MUTEX_INITIALIZER; /* taken with forks blocked */
static LIST_HEAD(, twin_child) children;

void twin_fork_block(void)
{
    pthread_rwlock_rdlock(&fork_lock);
}

void twin_fork_unblock(void)
{
    pthread_rwlock_unlock(&fork_lock);
}

static void lock_for_fork(void)
{
    pthread_rwlock_wrlock(&fork_lock);
}

static void close_descriptors(twin_child *child)
{
    twin_descriptor_close(&child->channel);
    twin_descriptor_close(&child->output_pipe);
    twin_descriptor_close(&child->errors_pipe);
    twin_descriptor_close(&child->lifeline);
}

/* A fork must not talk to the children of its parent, kill them, or keep them alive. */
static void disown_children(void)
{
    pthread_rwlock_init(&fork_lock, NULL);
    for (twin_child *child = LIST_FIRST(&children); child; child = LIST_NEXT(child, in_children)) {
        child->pid = 0;
        child->is_inherited = true;
        close_descriptors(child);
    }
    LIST_INIT(&children);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_for_fork, twin_fork_unblock, disown_children);
}

static bool is_named_in(const char *const *changes, const char *variable)
{
    const size_t name = strcspn(variable, "=");
    for (; changes && *changes; changes++) {
        if (strcspn(*changes, "=") == name && strncmp(*changes, variable, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The caller frees the array, but not its strings. */
static const char **environment_change(const char *const *changes)
{
    size_t old_count = 0, change_count = 0, count = 0;
    while (environ && environ[old_count]) {
        old_count++;
    }
    while (changes && changes[change_count]) {
        change_count++;
    }
    const char **result = calloc(old_count + change_count + 1, sizeof *result);
    if (!result) {
        return NULL;
    }
    for (size_t i = 0; i < old_count; i++) {
        if (!is_named_in(changes, environ[i]) && !is_named_in(twin_binding_variables, environ[i])) {
            result[count++] = environ[i];
        }
    }
    for (size_t j = 0; j < change_count; j++) {
        if (strchr(changes[j], '=')) {
            result[count++] = changes[j];
        }
    }
    return result;
}

/* `ends` are what the child's descriptors from 1 to LIFELINE are to be, or -1 for no change.
 * Returns an errno value. */
static int spawn(twin_child *child, const char *const *argv, const char *const *changes,
                 const int ends[LIFELINE + 1])
{
    const char **environment = environment_change(changes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = environment
                    ? posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)
                    : ENOMEM;

    /* An end may itself have a number that is to be assigned, so each goes by way of a copy. */
    int copies[LIFELINE + 1];
    for (int i = 1; i <= LIFELINE; i++) {
        const bool is_wanted = !error && ends[i] >= 0;
        copies[i] = is_wanted ? fcntl(ends[i], F_DUPFD_CLOEXEC, LIFELINE + 1) : -1;
        if (is_wanted) {
            error =
                copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(&actions, copies[i], i);
        }
    }

    /* Signals that the application blocks or ignores must work in the child. */
    posix_spawnattr_t attributes;
    sigset_t signals;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              (child->leads_group ? POSIX_SPAWN_SETPGROUP : 0));
    if (!error) {
        const cpu_set_t affinity = twin_affinity_widen();
        error = posix_spawnp(&child->pid, argv[0], &actions, &attributes, (char *const *)argv,
                             (char *const *)environment);
        twin_affinity_set(&affinity);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 1; i <= LIFELINE; i++) {
        twin_descriptor_close(&copies[i]);
    }
    free((void *)environment);
    return error;
}

/* A host that has closed a standard stream may still write to its number, so ours is above them. */
static bool connect_ends(bool both_ways, int ours_at, int *ours, int *theirs)
{
    int ends[2];
    if ((both_ways ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)
                   : pipe2(ends, O_CLOEXEC)) != 0) {
        return false;
    }
    *theirs = ends[1 - ours_at];
    *ours = fcntl(ends[ours_at], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(ends[ours_at]);
    return *ours >= 0 && fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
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

/* On failure too, child_release() must follow. */
static twin_status child_start(twin_child *child, child_kind kind, const char *const *argv,
                               const char *const *changes)
{
    *child = (twin_child){.leads_group = kind != CHILD_BESIDE,
                          .channel = -1,
                          .output_pipe = -1,
                          .errors_pipe = -1,
                          .lifeline = -1};
    int ends[LIFELINE + 1];
    memset(ends, -1, sizeof ends);
    twin_fork_block();
    pthread_mutex_lock(&children_lock);
    LIST_INSERT_HEAD(&children, child, in_children);
    pthread_mutex_unlock(&children_lock);
    bool ready = connect_ends(false, 1, &child->lifeline, &ends[LIFELINE]) &&
                 (kind == CHILD_BESIDE || connect_ends(false, 0, &child->output_pipe, &ends[1]));
    if (ready && kind == CHILD_CAPTURED) {
        ends[2] = fcntl(ends[1], F_DUPFD_CLOEXEC, 0);
        ready = ends[2] >= 0;
    } else if (ready && kind == CHILD_WITH_CHANNEL) {
        ready = connect_ends(false, 0, &child->errors_pipe, &ends[2]) &&
                connect_ends(true, 0, &child->channel, &ends[PARENT_CHANNEL]);
    }
    const int error = ready ? spawn(child, argv, changes, ends) : errno;
    if (ready && !error) {
        tie_to_parent(child, ends[LIFELINE]);
    }
    for (int i = 1; i <= LIFELINE; i++) {
        twin_descriptor_close(&ends[i]);
    }
    twin_fork_unblock();
    if (!ready || error) {
        child->pid = 0;
        return twin_fail(TWIN_ERR_IO, "cannot run %s: %s", argv[0], strerror(error));
    }
    return TWIN_OK;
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

/* Waits for output, or for `events` on the channel. False at the deadline or an interrupt. */
static bool child_poll(twin_child *child, short events, double deadline)
{
    double milliseconds = ceil(1e3 * (deadline - twin_clock_now()));
    if (milliseconds <= 0 || twin_interrupt_cancels()) {
        return false;
    }
    struct pollfd watched[] = {{child->channel, events, 0},
                               {child->output_pipe, POLLIN, 0},
                               {child->errors_pipe, POLLIN, 0}};
    poll(watched, TWIN_COUNT(watched), (int)fmin(milliseconds, INTERRUPT_MILLISECONDS));
    if (watched[1].revents || watched[2].revents) {
        child_collect(child);
    }
    return true;
}

/* Where the application ignores SIGCHLD the system discards the status, which then reads as 0. */
static void child_wait(twin_child *child)
{
    while (waitpid(child->pid, &child->ending, 0) < 0 && errno == EINTR) {
    }
    child->pid = 0;
}

double twin_child_work(twin_child *child)
{
    clockid_t clock;
    struct timespec used;
    if (child->pid && clock_getcpuclockid(child->pid, &clock) == 0 &&
        clock_gettime(clock, &used) == 0) {
        child->worked = (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
    }
    return child->worked;
}

/* A child that is already exiting keeps its own status. */
static void child_kill(twin_child *child)
{
    if (child->pid) {
        twin_child_work(child);
        kill(child->leads_group ? -child->pid : child->pid, SIGKILL);
        child_wait(child);
        child_collect(child);
    }
    twin_descriptor_close(&child->channel);
}

static void child_release(twin_child *child)
{
    child_kill(child);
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

static twin_status child_fail_ended(const twin_child *child, const char *name)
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
    while (status == TWIN_OK && child.output_pipe >= 0) {
        if (!child_poll(&child, 0, deadline)) {
            status = twin_unless_cancelled(
                twin_fail(TWIN_ERR_TIMEOUT, "%s ran for more than %g s", argv[0], seconds));
        }
    }
    if (status == TWIN_OK) {
        child_wait(&child);
        *exit_code = WEXITSTATUS(child.ending);
        status = WIFSIGNALED(child.ending) ? child_fail_ended(&child, argv[0]) : TWIN_OK;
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
    return WIFSIGNALED(child->ending) ? child_fail_ended(child, name) : TWIN_OK;
}

twin_status twin_process_hand_over(const char *const *argv, const char *const *environment,
                                   const int *descriptors, size_t count)
{
    /* It must not keep our streams open, unless the user wants its log. */
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC), ends[LIFELINE + 1];
    memset(ends, -1, sizeof ends);
    ends[1] = nowhere;
    ends[2] = twin_environment_get("CLTWIN_LOG") ? -1 : nowhere;
    memcpy(ends + PARENT_CHANNEL, descriptors, count * sizeof *ends);
    twin_child child = {0};
    const int error = nowhere < 0 ? errno : spawn(&child, argv, environment, ends);
    twin_descriptor_close(&nowhere);
    if (error) {
        return twin_fail(TWIN_ERR_IO, "cannot run %s: %s", argv[0], strerror(error));
    }
    child_wait(&child);
    return child.ending ? child_fail_ended(&child, argv[0]) : TWIN_OK;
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

/* Deals with a transfer that moved nothing. TWIN_OK means that it is worth trying again. */
static twin_status child_await(twin_child *child, ssize_t result, short events, double deadline)
{
    if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
        child_kill(child);
        return child_fail_ended(child, "the process");
    }
    if (!child_poll(child, events, deadline)) {
        child_kill(child);
        return twin_unless_cancelled(
            twin_fail(TWIN_ERR_TIMEOUT, "the process did not answer in time"));
    }
    return TWIN_OK;
}

typedef union descriptor_control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} descriptor_control;

static ssize_t channel_send(int channel, const void *bytes, size_t size, const twin_shared *shared)
{
    struct iovec part = {(void *)bytes, size};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    descriptor_control control = {.bytes = {0}};
    if (shared) {
        message.msg_control = &control;
        message.msg_controllen = sizeof control;
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        memcpy(CMSG_DATA(&control.header), &shared->handle, sizeof(int));
    }
    return sendmsg(channel, &message, MSG_NOSIGNAL);
}

twin_status twin_child_send(twin_child *child, const void *bytes, size_t size, twin_shared *shared,
                            double deadline)
{
    twin_status status = TWIN_OK;
    for (size_t done = 0; done < size && status == TWIN_OK;) {
        ssize_t count = channel_send(child->channel, (const char *)bytes + done, size - done,
                                     done == 0 ? shared : NULL);
        if (count > 0) {
            done += (size_t)count;
        } else {
            status = child_await(child, count, POLLOUT, deadline);
        }
    }
    if (shared) {
        twin_descriptor_close(&shared->handle);
    }
    return status;
}

twin_status twin_child_receive(twin_child *child, void *bytes, size_t size, double deadline)
{
    twin_status status = TWIN_OK;
    for (size_t done = 0; done < size && status == TWIN_OK;) {
        ssize_t count = recv(child->channel, (char *)bytes + done, size - done, 0);
        if (count > 0) {
            done += (size_t)count;
        } else {
            status = child_await(child, count, POLLIN, deadline);
        }
    }
    return status;
}

bool twin_child_answers(twin_child *child, double deadline)
{
    struct pollfd channel = {child->channel, POLLIN, 0};
    while (poll(&channel, 1, 0) < 1) {
        if (!child_poll(child, POLLIN, deadline)) {
            return false;
        }
    }
    return true;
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

static twin_status parent_gone(void)
{
    return twin_fail(TWIN_ERR_IO, "the parent process is gone");
}

twin_status twin_parent_attach(void)
{
    int type;
    socklen_t size = sizeof type;
    if (getsockopt(PARENT_CHANNEL, SOL_SOCKET, SO_TYPE, &type, &size) != 0) {
        return twin_fail(TWIN_ERR_ARGUMENT, "a worker process is started by cltwin, not by hand");
    }
    fcntl(PARENT_CHANNEL, F_SETFD, FD_CLOEXEC);

    /* Crashes are expected here. They leave no core files, and reach the parent as signals even
     * where a sanitizer would turn them into an exit status. */
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    struct rlimit limit = {0, 0};
    setrlimit(RLIMIT_CORE, &limit);
    return TWIN_OK;
}

twin_status twin_parent_send(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = channel_send(PARENT_CHANNEL, (const char *)bytes + done, size - done, NULL);
        if (count > 0) {
            done += (size_t)count;
        } else if (errno != EINTR) {
            return parent_gone();
        }
    }
    return TWIN_OK;
}

twin_status twin_parent_receive(void *bytes, size_t size, twin_shared *shared)
{
    if (shared) {
        *shared = (twin_shared){0};
    }
    for (size_t done = 0; done < size;) {
        descriptor_control control = {.bytes = {0}};
        struct iovec part = {(char *)bytes + done, size - done};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = &control,
                                 .msg_controllen = shared ? sizeof control : 0};
        ssize_t count = recvmsg(PARENT_CHANNEL, &message, MSG_CMSG_CLOEXEC);
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return parent_gone();
        }
        if (shared && control.header.cmsg_type == SCM_RIGHTS) {
            int handle;
            memcpy(&handle, CMSG_DATA(&control.header), sizeof handle);
            if (twin_shared_map(shared, handle, (uint64_t)lseek(handle, 0, SEEK_END))) {
                twin_descriptor_close(&shared->handle);
            }
        }
    }
    return TWIN_OK;
}
