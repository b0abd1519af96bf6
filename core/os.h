/* All that cltwin asks of the operating system beyond files and threads: a clock, dynamic loading,
 * shared memory and processes. */
#ifndef TWIN_CORE_OS_H
#define TWIN_CORE_OS_H

#include "core/text.h"

#include <stdatomic.h>

/* Seconds since some fixed moment; never runs backwards. */
double twin_clock_now(void);

/* The clock's time `seconds` from now. For 0 seconds, a deadline that never comes. */
double twin_clock_deadline(double seconds);

/* Whether a deadline has passed, as all have once an interrupt cancels the work in hand. */
bool twin_clock_has_passed(double deadline);

/* NULL where the variable is unset or empty, and in a set-user-id program. */
const char *twin_environment_get(const char *name);

/* The bytes of memory that this process may use: the least of RAM, its cgroups' and its rlimits. */
uint64_t twin_machine_memory(void);

/* The cores that this process may use, by its affinity and its cgroups' quota. */
uint32_t twin_machine_cores(void);

/* The size that no file may pass. Passing it raises SIGXFSZ, which would kill the host. */
uint64_t twin_machine_file_limit(void);

/* How many times as long work takes now as on an idle machine, by the load: at least 1. */
double twin_machine_slowdown(void);

/* Asks for large pages under fresh memory that is large enough for them. Only a hint. */
void twin_memory_advise_large(void *bytes, uint64_t size);

/* Asks for the pages of memory that is about to be written, all in one fault. Only a hint. */
void twin_memory_advise_soon(void *bytes, uint64_t size);

/* The same for a mapping that is used again: from `*ready` up to `size`, which it then becomes. */
void twin_memory_advise_needed(void *mapping, uint64_t *ready, uint64_t size);

/* Runs `work` on a thread whose stack suits a recursion `levels` deep, however small the caller's
 * is. Waits for it, and gives its status with its message. Even with 0 levels the stack has 8 MiB.
 * The thread rounds to nearest and keeps subnormals, whatever the caller has set. */
twin_status twin_os_call_deep(uint64_t levels, twin_status (*work)(void *context), void *context);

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

typedef struct twin_library twin_library;
typedef void (*twin_entry_point)(void);

/* The library's symbols stay private to it. Failure is TWIN_ERR_IO. */
twin_status twin_library_open(twin_library **out, const char *path);
void twin_library_close(twin_library *library);

/* NULL where there is no such symbol. */
void *twin_library_data(twin_library *library, const char *name);
twin_entry_point twin_library_function(twin_library *library, const char *name);

/* The file that a loaded function came from, or NULL. */
const char *twin_library_path_of(twin_entry_point function);

/* Lifts the write protection from data of a loaded library, for good. */
twin_status twin_memory_make_writable(void *bytes, size_t size);

/* Whether the page that holds `address` is part of this process. */
bool twin_address_is_mapped(uintptr_t address);

/* Zeroed, page-aligned memory that can be sent once to a child. A zeroed record holds none. */
typedef struct twin_shared {
    void *bytes;
    uint64_t size;
    int handle;
} twin_shared;

twin_status twin_shared_create(twin_shared *out, uint64_t size);
void twin_shared_release(twin_shared *shared);

/* Shared memory that takes addresses only as it is extended, up to `capacity`. It lasts as long as
 * the process, and is left out of core files and forks. */
twin_status twin_shared_reserve(twin_shared *out, uint64_t capacity);

/* Makes `bytes` reach at least `size` bytes. It may change, but earlier pointers stay valid. */
twin_status twin_shared_extend(twin_shared *shared, uint64_t size);

/* Every child may use all of this process's cores, and its OpenMP binds no threads. It is killed,
 * with its process group if it leads one, when this process ends in any way. A fork of this
 * process does not inherit it. */

/* Runs argv[0], found on PATH, with no shell and no input. What it prints on either stream is
 * appended to `output`, which may be NULL. If it exits, its status goes to `exit_code`. Otherwise:
 * TWIN_ERR_IO if it cannot start, TWIN_ERR_CRASH if a signal ends it, and TWIN_ERR_TIMEOUT if it
 * had to be killed after `seconds` (0 for no limit). */
twin_status twin_process_run(const char *const *argv, double seconds, twin_text *output,
                             int *exit_code);

/* The same, with `folder` as the program's folder for temporary files. */
twin_status twin_process_run_in(const char *folder, const char *const *argv, double seconds,
                                twin_text *output, int *exit_code);

/* The path of the program that is running. The caller frees it. */
twin_status twin_process_own_path(char **out);

/* The same for the file that holds this code: a shared library, or that program. */
twin_status twin_code_own_path(char **out);

/* A second name for a folder, with no space or quote in it, valid until it is released. */
typedef struct twin_folder_alias {
    char path[48];
    int handle;
} twin_folder_alias;

twin_status twin_folder_alias_create(twin_folder_alias *out, const char *folder);
void twin_folder_alias_release(twin_folder_alias *alias);

/* A child in a process group of its own, with a channel to its parent. */
typedef struct twin_child twin_child;

/* `environment` is NULL or lists changes to ours, up to a NULL: "NAME=VALUE" sets a variable and
 * "NAME" removes it. */
twin_status twin_child_start(twin_child **out, const char *const *argv,
                             const char *const *environment);

/* A child with no channel, which shares our standard output and error and our process group. */
twin_status twin_child_start_beside(twin_child **out, const char *const *argv,
                                    const char *const *environment);

/* Waits for its end. TWIN_ERR_CRASH, calling it `name`, if that is by a signal.
 * An interrupt is passed on to it. */
twin_status twin_child_finish(twin_child *child, const char *name);

/* Runs a program that leaves its work to a process of its own, through twin_process_detach(), and
 * waits until it has. `descriptors` become its numbers 3 and up; there are at most 4. */
twin_status twin_process_hand_over(const char *const *argv, const char *const *environment,
                                   const int *descriptors, size_t count);

/* Returns in a new process that is nobody's child, outside our process group. The old one exits
 * with 0. */
twin_status twin_process_detach(void);

/* Kills the child with its whole group, and waits for it. */
void twin_child_destroy(twin_child *child);

/* Both fail with TWIN_ERR_TIMEOUT at the deadline, and with TWIN_ERR_CRASH, saying how it ended,
 * if the child is gone. After either, it has been killed. `shared` may be NULL. */
twin_status twin_child_send(twin_child *child, const void *bytes, size_t size, twin_shared *shared,
                            double deadline);
twin_status twin_child_receive(twin_child *child, void *bytes, size_t size, double deadline);

/* Whether there is something to receive, or the child is gone, by the deadline. It is not killed.
 */
bool twin_child_answers(twin_child *child, double deadline);

/* The seconds of processor time that it has used, or had when it was killed. */
double twin_child_work(twin_child *child);

/* What it has printed so far, which the caller may release: the first 64 MiB of its standard
 * output, and at least the last 4 KiB of its standard error. */
twin_text *twin_child_output(twin_child *child);
twin_text *twin_child_errors(twin_child *child);

/* The child's side. */
twin_status twin_parent_attach(void);
twin_status twin_parent_send(const void *bytes, size_t size);

/* Memory that was sent with these bytes is mapped into `shared`, which may be NULL. If it cannot
 * be mapped, or none was sent, `shared` holds none. */
twin_status twin_parent_receive(void *bytes, size_t size, twin_shared *shared);

#endif
