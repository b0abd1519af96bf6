/* Compiling, caching and loading. Each test is a process, with a folder of its own. */
#include "emu/run/jit.h"
#include "core/file.h"
#include "core/os/library.h"
#include "core/os/process.h"
#include "emu/run/cache.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char answer_source[] = "int answer(void) { return 6 * FACTOR; }";

static twin_arena arena;
static _Thread_local twin_text why_uncached;
static char root[] = "/tmp/cltwin test $(x)-XXXXXX";

static const char *in_root(const char *name)
{
    return twin_path_join(&arena, root, name);
}

/* The compiler is a script that counts its runs. */
static void write_compiler(const char *body)
{
    const char *script = twin_arena_format(&arena, "#!/bin/sh\nprintf x >>\"$0.runs\"\n%s\n", body);
    cr_assert_eq(twin_file_write(in_root("cc"), script, strlen(script)), TWIN_OK);
    cr_assert_eq(chmod(in_root("cc"), 0700), 0);
}

static void set_up(void)
{
    cr_assert_not_null(mkdtemp(root));
    cr_assert_eq(mkdir(in_root("tmp"), 0700), 0);
    write_compiler("exec cc \"$@\"");
    setenv("CLTWIN_CC", in_root("cc"), 1);
    setenv("CLTWIN_CACHE_DIR", in_root("cache"), 1);
    setenv("TMPDIR", in_root("tmp"), 1);
}

static void tear_down(void)
{
    int exit_code;
    twin_process_run((const char *[]){"rm", "-rf", root, NULL}, 0, NULL, &exit_code);
    twin_text_release(&why_uncached);
    twin_arena_release(&arena);
}

TestSuite(jit, .init = set_up, .fini = tear_down);

static long compiler_runs(void)
{
    struct stat facts;
    return stat(in_root("cc.runs"), &facts) == 0 ? facts.st_size : 0;
}

static size_t list(const char *folder, const char ***paths)
{
    const char **unused;
    size_t count;
    cr_assert_eq(twin_folder_list(&arena, in_root(folder), "", paths ? paths : &unused, &count),
                 TWIN_OK);
    return count;
}

/* -1 where it does not load. */
static int run(const char *source, const char *flag)
{
    twin_library *library;
    if (twin_jit_load(&library, source, strlen(source), (const char *[]){flag, NULL},
                      &why_uncached) != TWIN_OK) {
        return library ? -2 : -1;
    }
    int (*answer)(void) = (int (*)(void))twin_library_data(library, "answer");
    const int result = answer && !twin_library_data(library, "absent") ? answer() : -2;
    twin_library_close(library);
    return result;
}

static int run_answer(void)
{
    return run(answer_source, "-DFACTOR=7");
}

Test(jit, a_hit_runs_no_compiler)
{
    cr_assert_eq(run_answer(), 42, "%s", twin_last_error());
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(compiler_runs(), 1);
    cr_assert_eq(list("cache", NULL), 1);
    struct stat facts;
    cr_assert_eq(stat(in_root("cache"), &facts), 0);
    cr_assert_eq(facts.st_mode & 0777, 0700);
}

Test(jit, other_text_flags_or_compiler_is_another_entry)
{
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run(answer_source, "-DFACTOR=8"), 48);
    cr_assert_eq(run("int answer(void) { return FACTOR; }", "-DFACTOR=7"), 7);
    write_compiler("exec cc \"$@\" -UFACTOR -DFACTOR=1");
    cr_assert_eq(run_answer(), 6);
}

Test(jit, code_may_call_sleef_and_libm)
{
    cr_assert_eq(run("double Sleef_exp2_u10(double), cbrt(double); volatile double x = 27;"
                     "int answer(void) { return Sleef_exp2_u10(5) + cbrt(x) + 0.5; }",
                     "-O1"),
                 35, "%s", twin_last_error());
}

Test(jit, a_failure_gives_the_compilers_words)
{
    cr_assert_eq(run("int answer(void) { return no_such_name; }", "-O0"), -1);
    cr_assert_not_null(strstr(twin_last_error(), "no_such_name"));
    cr_assert_eq(compiler_runs(), 1);
}

Test(jit, a_missing_compiler_is_named)
{
    setenv("CLTWIN_CC", "cltwin-no-such-cc", 1);
    cr_assert_eq(run_answer(), -1);
    cr_assert_not_null(strstr(twin_last_error(), "`cltwin-no-such-cc` was not found"));
}

Test(jit, a_damaged_entry_is_rebuilt)
{
    cr_assert_eq(run_answer(), 42);
    const char **paths;
    cr_assert_eq(list("cache", &paths), 1);
    cr_assert_eq(truncate(paths[0], 5000), 0);
    cr_assert_eq(run_answer(), 42);

    const int file = open(paths[0], O_WRONLY);
    cr_assert_eq(pwrite(file, "damage", 6, 4200), 6);
    close(file);
    cr_assert_eq(run_answer(), 42);

    cr_assert_eq(truncate(paths[0], 0), 0);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(compiler_runs(), 4);
}

Test(jit, a_folder_that_others_can_write_gets_a_private_one_inside)
{
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(chmod(in_root("cache"), 0775), 0);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run(answer_source, "-DFACTOR=8"), 48);
    cr_assert_eq(compiler_runs(), 3, "the entry that others could have written is not used");
    cr_assert_eq(why_uncached.length, 0);

    const char *own = twin_arena_format(&arena, "cache/user-%u", (unsigned)geteuid());
    cr_assert_eq(list(own, NULL), 2);
    cr_assert_eq(chmod(in_root(own), 0777), 0);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(compiler_runs(), 4);
    cr_assert(strstr(twin_text_string(&why_uncached), "other users can write"));
    cr_assert_eq(list("tmp", NULL), 0);
}

/* The simulated compiler writes more than a pipe holds, so the host is waiting for it by the time
 * that it starts its own child. That child holds a FIFO open for as long as it lives. */
static void kill_host_while_it_compiles(void)
{
    write_compiler("head -c 1000000 /dev/zero; mktemp\n"
                   "(echo started; exec sleep 600) >\"$0.fifo\" & wait");
    cr_assert_eq(mkfifo(in_root("cc.fifo"), 0600), 0);
    const pid_t host = fork();
    if (host == 0) {
        _exit(run_answer());
    }
    char bytes[16];
    const int fifo = open(in_root("cc.fifo"), O_RDONLY);
    cr_assert_gt(read(fifo, bytes, sizeof bytes), 0);
    kill(host, SIGKILL);
    waitpid(host, NULL, 0);
    cr_assert_eq(poll(&(struct pollfd){fifo, POLLIN, 0}, 1, 300000), 1, "the compiler lives on");
    cr_assert_eq(read(fifo, bytes, sizeof bytes), 0);
    close(fifo);
    write_compiler("exec cc \"$@\"");
}

Test(jit, the_compiler_dies_with_its_host_and_the_next_removes_its_files)
{
    kill_host_while_it_compiles();
    cr_assert_eq(list("tmp", NULL), 0);
    cr_assert_gt(list("cache/.work", NULL), 0);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(list("cache/.work", NULL), 0);
    cr_assert_eq(list("cache", NULL), 1);
}

Test(jit, files_that_a_killed_host_left_outside_the_cache_are_removed_too)
{
    setenv("CLTWIN_CACHE_DIR", in_root("cc/below a file"), 1);
    kill_host_while_it_compiles();
    cr_assert_eq(twin_file_write(in_root("tmp/other.lock"), "", 0), TWIN_OK);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(list("tmp", NULL), 1);
}

Test(jit, with_no_folder_a_temporary_one_is_used_and_removed)
{
    setenv("CLTWIN_CACHE_DIR", in_root("cc/below a file"), 1);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run("broken", "-O0"), -1);
    cr_assert_eq(list("tmp", NULL), 0);
}

Test(jit, the_default_folder_follows_xdg_then_home)
{
    twin_cache cache;
    unsetenv("CLTWIN_CACHE_DIR");
    setenv("HOME", in_root("home"), 1);
    setenv("XDG_CACHE_HOME", in_root("xdg"), 1);
    cr_assert_eq(twin_cache_open(&cache), TWIN_OK);
    cr_assert(twin_path_has_suffix(cache.folder, "/xdg/cltwin"));
    setenv("XDG_CACHE_HOME", "", 1);
    cr_assert_eq(twin_cache_open(&cache), TWIN_OK);
    cr_assert(twin_path_has_suffix(cache.folder, "/home/.cache/cltwin"));
}

static void *run_in_thread(void *result)
{
    *(int *)result = run_answer();
    return NULL;
}

Test(jit, many_threads_and_processes_compile_once)
{
    pid_t children[3];
    for (size_t i = 0; i < TWIN_COUNT(children); i++) {
        children[i] = fork();
        if (children[i] == 0) {
            _exit(run_answer());
        }
    }
    pthread_t threads[4];
    int results[TWIN_COUNT(threads)];
    for (size_t i = 0; i < TWIN_COUNT(threads); i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, run_in_thread, &results[i]), 0);
    }
    for (size_t i = 0; i < TWIN_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        cr_assert_eq(results[i], 42);
    }
    for (size_t i = 0; i < TWIN_COUNT(children); i++) {
        int ending;
        cr_assert_eq(waitpid(children[i], &ending, 0), children[i]);
        cr_assert_eq(WEXITSTATUS(ending), 42);
    }
    cr_assert_eq(compiler_runs(), 1);
    cr_assert_eq(list("cache", NULL), 1);
}

Test(jit, a_host_that_ignores_sigchld_still_sees_success_and_failure)
{
    signal(SIGCHLD, SIG_IGN);
    cr_assert_eq(run_answer(), 42);
    cr_assert_eq(run("broken", "-O0"), -1);

    /* A simulated compiler that dies while it writes. */
    write_compiler("cc \"$@\"; while [ \"$1\" != -o ]; do shift; done; truncate -s 5000 \"$2\"");
    cr_assert_eq(run_answer(), -1);
}

Test(jit, trimming_removes_the_longest_unused_and_only_ours)
{
    twin_cache cache;
    twin_cache_key keys[3];
    cr_assert_eq(twin_cache_open(&cache), TWIN_OK);
    cr_assert_eq(twin_file_write(in_root("cache/notes.c"), "mine", 4), TWIN_OK);
    for (int i = 0; i < 3; i++) {
        twin_text library = {0};
        twin_text_format(&library, "%1000d", i);
        keys[i] = twin_cache_key_of(&i, sizeof i);
        cr_assert_eq(twin_cache_put(&cache, &keys[i], &library), TWIN_OK);
        twin_text_release(&library);
        const struct timespec times[2] = {{1000 + i, 0}, {1000 + i, 0}};
        const twin_cache_path entry = twin_cache_entry(&cache, &keys[i]);
        cr_assert_eq(utimensat(AT_FDCWD, entry.text, times, 0), 0);
    }
    cr_assert(twin_cache_has(&cache, &keys[0]));
    twin_cache_trim(&cache, 2500);
    cr_assert(twin_cache_has(&cache, &keys[0]));
    cr_assert_not(twin_cache_has(&cache, &keys[1]));
    cr_assert(twin_cache_has(&cache, &keys[2]));
    twin_cache_trim(&cache, 0);
    cr_assert_eq(list("cache", NULL), 1);
    cr_assert(twin_file_exists(in_root("cache/notes.c")));
}
