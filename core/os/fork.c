/* Keeps a host's fork() from copying our state half changed. */
#include "core/os/linux.h"

#include <pthread.h>

static pthread_rwlock_t fork_lock = PTHREAD_RWLOCK_INITIALIZER;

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

static void unlock_in_child(void)
{
    pthread_rwlock_init(&fork_lock, NULL);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_for_fork, twin_fork_unblock, unlock_in_child);
}
