/* Pages of memory, on Linux. */
#include "core/os/memory.h"

#include "core/os/linux.h"
#include "core/os/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* A segment is attached whole, and then cut down to what is wanted. */
static void *attach_segment(int segment, uint64_t size)
{
    struct shmid_ds facts;
    char *bytes = shmctl(segment, IPC_STAT, &facts) == 0 ? shmat(segment, NULL, 0) : MAP_FAILED;
    const uint64_t kept = size + -size % (uint64_t)sysconf(_SC_PAGESIZE);
    if (bytes != MAP_FAILED && facts.shm_segsz > kept) {
        munmap(bytes + kept, facts.shm_segsz - kept);
    }
    return bytes;
}

bool twin_shared_map(twin_shared *out, int handle, int segment, uint64_t size)
{
    void *bytes = segment >= 0 ? attach_segment(segment, size)
                               : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, handle, 0);
    *out = bytes == MAP_FAILED ? (twin_shared){0} : (twin_shared){bytes, size, -1, segment};
    return out->bytes != NULL;
}

/* A memfd counts as a file for `ulimit -f`. A System V segment does not, but a machine allows only
 * a few thousand. Marked as removed, it can still be attached until its last mapping is gone. */
static twin_status create_shared(twin_shared *out, uint64_t capacity, uint64_t mapped)
{
    *out = (twin_shared){0};
    const bool is_file = capacity <= twin_machine_file_limit();
    int handle = is_file ? memfd_create("cltwin", MFD_CLOEXEC) : -1;
    const int segment =
        is_file ? -1 : shmget(IPC_PRIVATE, capacity, SHM_NORESERVE | S_IRUSR | S_IWUSR);
    twin_status status = TWIN_OK;
    if ((segment >= 0 || (handle >= 0 && ftruncate(handle, (off_t)capacity) == 0)) &&
        twin_shared_map(out, handle, segment, mapped)) {
        out->handle = handle;
    } else {
        status = twin_fail(TWIN_ERR_MEMORY, "cannot share %" PRIu64 " bytes of memory: %s",
                           capacity, strerror(errno));
        twin_descriptor_close(&handle);
    }
    if (segment >= 0) {
        shmctl(segment, IPC_RMID, NULL);
    }
    return status;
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
        shared->bytes = bytes;
        shared->size = size;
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
