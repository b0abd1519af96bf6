/* Under the limits of ulimit, a host lives and gets right results. */
#include "tests/tools/support/scratch.h"
#include "tests/unit/api/host/host.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(limits, .init = host_set_up);

static rlim_t file_bytes;

static bool launch_with_small_files(void)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST);
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_bytes, file_bytes}) == 0 &&
           host_launch(&options) && host_launch_on_driver() && host_launch_isolated();
}

Test(limits, no_file_or_shared_memory_passes_the_limit_on_a_files_size)
{
    char folder[] = "/tmp/cltwin test XXXXXX";
    cr_assert_not_null(mkdtemp(folder));
    setenv("CLTWIN_CACHE_DIR", folder, 1);
    for (file_bytes = 1 << 10; file_bytes <= 1 << 20; file_bytes <<= 5) {
        cr_expect(host_in_child(launch_with_small_files), "%d bytes", (int)file_bytes);
    }
    twin_folder_remove(folder);
}

static pthread_barrier_t all_started;

static void *build_and_launch(void *right)
{
    pthread_barrier_wait(&all_started);
    *(bool *)right = host_launch_compiled();
    return NULL;
}

/* Less is left than one stack of 256 MiB. */
static bool build_in_threads_with_few_addresses(void)
{
    pthread_t threads[4];
    bool rights[4], right = true;
    char pages[64] = "";
    mallopt(M_ARENA_MAX, 1);
    setenv("OMP_NUM_THREADS", "1", 1);
    twin_file_read_start("/proc/self/statm", pages, sizeof pages - 1);
    const rlim_t bytes = strtoul(pages, NULL, 10) * (rlim_t)getpagesize() + (200 << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
    pthread_barrier_init(&all_started, NULL, TWIN_COUNT(threads));
    for (size_t i = 0; i < TWIN_COUNT(threads); i++) {
        pthread_create(&threads[i], NULL, build_and_launch, &rights[i]);
    }
    for (size_t i = 0; i < TWIN_COUNT(threads); i++) {
        pthread_join(threads[i], NULL);
        right &= rights[i];
    }
    return right;
}

Test(limits, a_small_program_is_built_on_a_small_stack, .disabled = TWIN_SANITIZED)
{
    cr_assert(host_launch(&(twin_context_options)TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_HOST)));
    cr_assert(host_in_child(build_in_threads_with_few_addresses));
}
