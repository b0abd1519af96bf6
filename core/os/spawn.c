/* Starts a program with the environment, descriptors, signals and CPUs that a child should have. */
#include "core/os/linux.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void twin_descriptor_close(int *descriptor)
{
    /* In this order, so that a fork never copies a number that has been closed. */
    const int number = *descriptor;
    if (number >= 0) {
        *descriptor = -1;
        close(number);
    }
}

int twin_descriptor_raise(int descriptor)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO) {
        return descriptor;
    }
    const int raised = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return raised;
}

bool twin_changes_name(const char *const *changes, const char *variable)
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
        if (!twin_changes_name(changes, environ[i]) &&
            !twin_changes_name(twin_binding_variables, environ[i])) {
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

int twin_spawn(pid_t *out, const char *const *argv, const char *const *changes,
               const int ends[TWIN_CHILD_DESCRIPTORS], bool leads_group)
{
    const char **environment = environment_change(changes);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = environment
                    ? posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0)
                    : ENOMEM;

    /* An end may itself have a number that is to be assigned, so each goes by way of a copy. */
    int copies[TWIN_CHILD_DESCRIPTORS];
    for (int i = 1; i < TWIN_CHILD_DESCRIPTORS; i++) {
        const bool is_wanted = !error && ends[i] >= 0;
        copies[i] = is_wanted ? fcntl(ends[i], F_DUPFD_CLOEXEC, TWIN_CHILD_DESCRIPTORS) : -1;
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
                                              (leads_group ? POSIX_SPAWN_SETPGROUP : 0));
    if (!error) {
        const cpu_set_t affinity = twin_affinity_widen();
        error = posix_spawnp(out, argv[0], &actions, &attributes, (char *const *)argv,
                             (char *const *)environment);
        twin_affinity_set(&affinity);
    }
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 1; i < TWIN_CHILD_DESCRIPTORS; i++) {
        twin_descriptor_close(&copies[i]);
    }
    free((void *)environment);
    return error;
}
