/* The machine and this process, on Linux: clock, memory, libraries and paths. */
#include "core/file.h"
#include "core/os/linux.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <inttypes.h>
#include <link.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

/* GCC's frames take about 400 bytes for each level of a chain, and as much for each of the
 * parser's. The rest is for other compilers and flags, and for the sanitizers. */
enum {
    LEAST_STACK_BYTES = 8 << 20,
    MOST_STACK_BYTES = 256 << 20,
    STACK_BYTES_PER_LEVEL = 2048
};

double twin_clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double twin_clock_deadline(double seconds)
{
    return seconds > 0 ? twin_clock_now() + seconds : (double)INFINITY;
}

const char *twin_environment_get(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

double twin_machine_slowdown(void)
{
    double load = 0;
    getloadavg(&load, 1);
    return fmax(1, load / (double)sysconf(_SC_NPROCESSORS_ONLN));
}

/* Advises on those pages of this size that lie wholly within the bytes. */
static void advise_pages(void *bytes, uint64_t size, uint64_t page, int advice)
{
    uint64_t skipped = -(uintptr_t)bytes % page;
    if (size >= skipped + page) {
        madvise((char *)bytes + skipped, (size - skipped) / page * page, advice);
    }
}

void twin_memory_advise_large(void *bytes, uint64_t size)
{
    advise_pages(bytes, size, 2 << 20, MADV_HUGEPAGE);
}

void twin_memory_advise_soon(void *bytes, uint64_t size)
{
    const int populate_write = 23; /* MADV_POPULATE_WRITE, which older C libraries do not name */
    advise_pages(bytes, size, (uint64_t)sysconf(_SC_PAGESIZE), populate_write);
}

void twin_memory_advise_needed(void *mapping, uint64_t *ready, uint64_t size)
{
    if (size > *ready) {
        uint64_t start = *ready - *ready % (uint64_t)sysconf(_SC_PAGESIZE);
        twin_memory_advise_soon((char *)mapping + start, size - start);
        *ready = size;
    }
}

typedef struct deep_call {
    twin_status (*work)(void *context);
    void *context;
    twin_status status;
    char *message;
} deep_call;

static void *run_deep_call(void *argument)
{
    deep_call *call = argument;
    fesetenv(FE_DFL_ENV);
    call->status = call->work(call->context);
    if (call->status != TWIN_OK) {
        call->message = strdup(twin_last_error());
    }
    return NULL;
}

twin_status twin_os_call_deep(uint64_t levels, twin_status (*work)(void *context), void *context)
{
    deep_call call = {.work = work, .context = context};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    const uint64_t bytes = LEAST_STACK_BYTES + levels * STACK_BYTES_PER_LEVEL;
    pthread_attr_setstacksize(&attributes, bytes < MOST_STACK_BYTES ? bytes : MOST_STACK_BYTES);
    int error = pthread_create(&thread, &attributes, run_deep_call, &call);
    pthread_attr_destroy(&attributes);
    if (error) {
        return twin_fail(TWIN_ERR_MEMORY, "cannot start a thread: %s", strerror(error));
    }
    pthread_join(thread, NULL);
    if (call.status != TWIN_OK) {
        twin_error_set("%s", call.message ? call.message : "out of memory");
        free(call.message);
    }
    return call.status;
}

twin_status twin_library_open(twin_library **out, const char *path)
{
    twin_fork_block();
    *out = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    twin_fork_unblock();
    return *out ? TWIN_OK : twin_fail(TWIN_ERR_IO, "%s", dlerror());
}

void twin_library_close(twin_library *library)
{
    if (library) {
        twin_fork_block();
        dlclose(library);
        twin_fork_unblock();
    }
}

void *twin_library_data(twin_library *library, const char *name)
{
    return dlsym(library, name);
}

twin_entry_point twin_library_function(twin_library *library, const char *name)
{
    return (twin_entry_point)dlsym(library, name);
}

const char *twin_library_path_of(twin_entry_point function)
{
    Dl_info info;
    return dladdr((void *)function, &info) ? info.dli_fname : NULL;
}

twin_status twin_memory_make_writable(void *bytes, size_t size)
{
    const size_t before = (uintptr_t)bytes % (uintptr_t)sysconf(_SC_PAGESIZE);
    return mprotect((char *)bytes - before, before + size, PROT_READ | PROT_WRITE) == 0
               ? TWIN_OK
               : twin_fail(TWIN_ERR_IO, "cannot make memory writable: %s", strerror(errno));
}

bool twin_address_is_mapped(uintptr_t address)
{
    const uintptr_t page = address - address % (uintptr_t)sysconf(_SC_PAGESIZE);
    return msync((void *)page, 1, MS_ASYNC) == 0;
}

void twin_descriptor_close(int *descriptor)
{
    /* In this order, so that a fork never copies a number that has been closed. */
    const int number = *descriptor;
    if (number >= 0) {
        *descriptor = -1;
        close(number);
    }
}

bool twin_shared_map(twin_shared *out, int handle, uint64_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, handle, 0);
    if (bytes == MAP_FAILED) {
        close(handle);
        return false;
    }
    *out = (twin_shared){bytes, size, handle};
    return true;
}

static twin_status create_shared(twin_shared *out, uint64_t capacity, uint64_t mapped)
{
    *out = (twin_shared){0};
    if (twin_file_check_size("memory that is shared with a worker", capacity) != TWIN_OK) {
        return TWIN_ERR_MEMORY;
    }
    int handle = memfd_create("cltwin", MFD_CLOEXEC);
    if (handle >= 0 && ftruncate(handle, (off_t)capacity) != 0) {
        twin_descriptor_close(&handle);
    }
    if (handle < 0 || !twin_shared_map(out, handle, mapped)) {
        return twin_fail(TWIN_ERR_MEMORY, "cannot share %" PRIu64 " bytes of memory: %s", capacity,
                         strerror(errno));
    }
    return TWIN_OK;
}

twin_status twin_shared_create(twin_shared *out, uint64_t size)
{
    return create_shared(out, size, size);
}

twin_status twin_shared_reserve(twin_shared *out, uint64_t capacity)
{
    const twin_status status = create_shared(out, capacity, 1);
    if (status == TWIN_OK) {
        madvise(out->bytes, out->size, MADV_DONTDUMP);
        madvise(out->bytes, out->size, MADV_DONTFORK);
    }
    return status;
}

/* With an old size of 0, mremap() maps the same pages once more, and needs no descriptor. */
twin_status twin_shared_extend(twin_shared *shared, uint64_t size)
{
    if (size > shared->size) {
        void *bytes = mremap(shared->bytes, 0, size, MREMAP_MAYMOVE);
        if (bytes == MAP_FAILED) {
            return twin_fail(TWIN_ERR_MEMORY, "cannot map %" PRIu64 " bytes of shared memory: %s",
                             size, strerror(errno));
        }
        *shared = (twin_shared){bytes, size, shared->handle};
    }
    return TWIN_OK;
}

void twin_shared_release(twin_shared *shared)
{
    if (shared->bytes) {
        munmap(shared->bytes, shared->size);
        twin_descriptor_close(&shared->handle);
    }
    *shared = (twin_shared){0};
}

twin_status twin_process_own_path(char **out)
{
    *out = realpath("/proc/self/exe", NULL);
    return *out ? TWIN_OK
                : twin_fail(TWIN_ERR_IO, "cannot find this program's file: %s", strerror(errno));
}

/* The loader's record of the program itself has no name. */
twin_status twin_code_own_path(char **out)
{
    Dl_info info;
    struct link_map *map = NULL;
    dladdr1((void *)twin_code_own_path, &info, (void **)&map, RTLD_DL_LINKMAP);
    if (!map || !*map->l_name) {
        return twin_process_own_path(out);
    }
    *out = realpath(map->l_name, NULL);
    return *out ? TWIN_OK
                : twin_fail(TWIN_ERR_IO, "cannot find %s: %s", map->l_name, strerror(errno));
}

twin_status twin_folder_alias_create(twin_folder_alias *out, const char *folder)
{
    out->handle = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (out->handle < 0) {
        return twin_fail(TWIN_ERR_IO, "cannot open the folder %s: %s", folder, strerror(errno));
    }
    snprintf(out->path, sizeof out->path, "/proc/%ld/fd/%d", (long)getpid(), out->handle);
    return TWIN_OK;
}

void twin_folder_alias_release(twin_folder_alias *alias)
{
    twin_descriptor_close(&alias->handle);
}
