/* The worker's side of the benchmark. A time runs from clEnqueueNDRangeKernel to the return of
 * clFinish, on an in-order queue without profiling, with buffers that the driver allocated. */
#include "tests/tools/bench/host.h"

#include "core/os/machine.h"
#include "core/range.h"
#include "opencl/driver.h"
#include "tests/tools/bench/machine.h"

#include <omp.h>
#include <stdlib.h>

typedef struct timing {
    const bench_turn *turn;
    twin_cl_buffer *const *buffers;
    cl_mem originals[BENCH_MAX_MEMORIES];
    double carried; /* seconds to add to the first launch's */
    twin_text *answer;
} timing;

static void set_if(bool wanted, const char *name, const char *value)
{
    if (wanted) {
        setenv(name, value, 1);
    }
}

static twin_status open_host(twin_backend **out, const void *blob, size_t size)
{
    (void)size;
    const bench_setup *setup = blob;
    set_if(true, "OCL_ICD_VENDORS", setup->driver);
    set_if(setup->plain, "CLTWIN_EMITTER", "plain");
    set_if(setup->avx2, "CLTWIN_ISA", "avx2");
    set_if(setup->avx2, "POCL_LLVM_CPU_NAME", "haswell");
    set_if(setup->avx2, "POCL_KERNELLIB_NAME", "avx2");
    set_if(setup->avx2, "CL_CONFIG_CPU_TARGET_ARCH", "core-avx2");
    set_if(*setup->cold, "CLTWIN_CACHE_DIR", setup->cold);
    set_if(*setup->cold, "POCL_KERNEL_CACHE", "0");
    if (setup->threads) {
        omp_set_num_threads(setup->threads);
    }
    twin_status status = twin_device_open(out, setup->index);
    if (status != TWIN_OK) {
        return status;
    }
    twin_cl_device *device = (twin_cl_device *)*out;
    cl_int code;
    device->cl->ReleaseCommandQueue(device->queue);
    device->queue = device->cl->CreateCommandQueue(device->context, device->id, 0, &code);
    return twin_cl_check("clCreateCommandQueue", code);
}

/* Before the first launch it saves the contents that a launch changes, and later restores them. */
static twin_status rewind_memories(const twin_cl_device *device, timing *t)
{
    const twin_cl *cl = device->cl;
    cl_int code = CL_SUCCESS;
    for (size_t m = 0; m < BENCH_MAX_MEMORIES && code == CL_SUCCESS; m++) {
        if (!t->turn->restored[m]) {
            continue;
        }
        uint64_t size = t->buffers[m]->size;
        cl_mem from = t->originals[m], to = t->buffers[m]->memory;
        if (!from) {
            from = to;
            to = cl->CreateBuffer(device->context, CL_MEM_READ_WRITE, size, NULL, &code);
            t->originals[m] = to;
        }
        if (code == CL_SUCCESS) {
            code = cl->EnqueueCopyBuffer(device->queue, from, to, 0, 0, size, 0, NULL, NULL);
        }
    }
    return twin_cl_check("restoring a buffer", code ? code : cl->Finish(device->queue));
}

static twin_status time_launch(const twin_cl_device *device, cl_kernel kernel,
                               const twin_range *range, double *seconds)
{
    const size_t *local = twin_range_has_local(range) ? range->local : NULL;
    double start = twin_clock_now();
    cl_int code = device->cl->EnqueueNDRangeKernel(
        device->queue, kernel, range->dims, range->offset, range->global, local, 0, NULL, NULL);
    code = code ? code : device->cl->Finish(device->queue);
    *seconds = twin_clock_now() - start;
    return twin_cl_check("clEnqueueNDRangeKernel", code);
}

static twin_status time_launches(const twin_cl_device *device, cl_kernel kernel,
                                 const twin_range *range, void *context)
{
    timing *t = context;
    twin_status status = TWIN_OK;
    double spent = 0;
    for (unsigned i = 0; i < t->turn->launches && status == TWIN_OK; i++) {
        double seconds = 0;
        status = rewind_memories(device, t);
        status = status == TWIN_OK ? time_launch(device, kernel, range, &seconds) : status;
        seconds += i == 0 ? t->carried : 0;
        twin_text_append(t->answer, &seconds, sizeof seconds);
        spent += seconds;
        if (spent > t->turn->enough_seconds) {
            break;
        }
    }
    return status;
}

static twin_status take_turn(twin_backend *backend, twin_backend_program *program,
                             const twin_call *call, twin_backend_buffer *const *buffers,
                             const void *question, size_t size, twin_text *answer)
{
    (void)size;
    twin_cl_device *device = (twin_cl_device *)backend;
    timing t = {.turn = question, .buffers = (twin_cl_buffer *const *)buffers, .answer = answer};
    cl_kernel kernel;
    double start = twin_clock_now();
    twin_status status = twin_cl_kernel_get(device, program, call->kernel, &kernel);
    t.carried = t.turn->counts_kernel_creation ? twin_clock_now() - start : 0;
    if (status == TWIN_OK) {
        status = twin_cl_launch_with(backend, program, call, buffers, time_launches, &t);
    }
    for (size_t m = 0; m < BENCH_MAX_MEMORIES; m++) {
        if (t.originals[m]) {
            device->cl->ReleaseMemObject(t.originals[m]);
        }
    }
    bench_rest();
    return status;
}

const twin_worker_service bench_service = {.open = open_host, .inspect = take_turn};
