/* What the policies cost, beside plain OpenCL on the same driver.
 *
 *   fallback_cost [--seconds S] [WORKLOAD]...
 *
 * Each workload is run in a new process for each way of running it, for about S seconds (default
 * 2) after its first launch. A workload with no size is sized so that a plain launch takes 1 ms. */
#include "core/os/machine.h"
#include "core/os/memory.h"
#include "core/os/workspace.h"
#include "opencl/driver.h"
#include "tests/unit/api/runtime/fallback/tools/tool.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    GROUP = 64,
    MOST_ITEMS = 1 << 28
};

static const char source[] =
    "#define KERNEL(name, type) kernel void name(global type *y, global const type *x, int n)\n"
    "#define i get_global_id(0)\n"
    "KERNEL(axpy, float) { y[i] += 0.5f * x[i]; }\n"
    "KERNEL(hash, uint) {\n"
    "    uint v = y[i] + x[i];\n"
    "    for (uint k = 0; k < 4096; k++) v = (v ^ v >> 7) * 747796405u + k;\n"
    "    y[i] = v;\n"
    "}\n"
    "KERNEL(nbody, float4) {\n"
    "    float3 a = 0;\n"
    "    for (int j = 0; j < n; j++) {\n"
    "        float3 d = x[j].xyz - x[i].xyz;\n"
    "        float r = rsqrt(dot(d, d) + 0.01f);\n"
    "        a += d * (x[j].w * r * r * r);\n"
    "    }\n"
    "    y[i] = (float4)(a, 0);\n"
    "}\n"
    "KERNEL(blur, float) {\n"
    "    float sum = 0, total = 0;\n"
    "    for (int j = -12; j <= 12; j++) {\n"
    "        float q = x[clamp((int)i + j, 0, n - 1)], d = q - x[i];\n"
    "        float w = exp(-d * d * 8 - j * j * 0.02f);\n"
    "        sum += w * q, total += w;\n"
    "    }\n"
    "    y[i] = sum / total;\n"
    "}\n"
    "KERNEL(tone, float) { y[i] = pow(x[i], 0.4545f); }\n"
    "KERNEL(mix_frames, float4) { y[i] = 1 - 0.75f * y[i] - 0.25f * x[i]; }\n";

typedef enum way {
    PLAIN,
    TWIN,
    DEFAULT,
    SAMPLE,
    SAMPLE_AGAIN,
    WAYS
} way;

static const char *const way_names[] = {"plain OpenCL", "the twin alone", "default",
                                        "sample, first run", "sample, next run"};

typedef struct workload {
    const char *name, *kernel;
    size_t items, item_bytes;
    bool waits;    /* for each launch, where otherwise they are queued */
    bool streams;  /* each launch has its input written and its output read */
    unsigned ways; /* beside plain OpenCL */
} workload;

#define SAMPLED (1U << SAMPLE | 1U << SAMPLE_AGAIN)
#define VERIFIED (1U << TWIN | 1U << DEFAULT)

static const workload workloads[] = {
    {"tiny", "axpy", GROUP, 4, .ways = SAMPLED | VERIFIED},
    {"arithmetic", "hash", 0, 4, .ways = SAMPLED},
    {"memory", "axpy", 0, 4, .ways = SAMPLED},
    {"nbody", "nbody", 16384, 16, .waits = true, .ways = SAMPLED | VERIFIED},
    {"blur", "blur", 1 << 20, 4, .waits = true, .ways = VERIFIED},
    {"tone", "tone", 1 << 20, 4, .waits = true, .ways = VERIFIED},
    {"stream", "mix_frames", 1920UL * 1080, 16, .streams = true, .ways = SAMPLED | VERIFIED},
};

/* Either `context` is there, or the rest of plain OpenCL. */
typedef struct session {
    const workload *work;
    size_t bytes;
    float *frame;
    twin_context *context;
    twin_kernel *kernel;
    twin_buffer *buffers[2];
    twin_cl_device device;
    cl_kernel plain_kernel;
    cl_mem memories[2];
} session;

typedef struct measurement {
    double first, each, cpu_each; /* seconds; the last is of the application's own process */
    double mebibytes, worker_mebibytes;
    twin_counts counts;
} measurement;

static void must_cl(cl_int code)
{
    must(twin_cl_check("plain OpenCL", code));
}

static void plain_open(session *self)
{
    twin_cl_device *device = &self->device;
    must(twin_cl_device_find(device, 0));
    const twin_cl *cl = device->cl;
    cl_int code;
    device->context = cl->CreateContext(NULL, 1, &device->id, NULL, NULL, &code);
    must_cl(code);
    device->queue = cl->CreateCommandQueue(device->context, device->id, 0, &code);
    must_cl(code);
    cl_program program =
        cl->CreateProgramWithSource(device->context, 1, (const char *[]){source}, NULL, &code);
    must_cl(code);
    must_cl(cl->BuildProgram(program, 0, NULL, "", NULL, NULL));
    self->plain_kernel = cl->CreateKernel(program, self->work->kernel, &code);
    must_cl(code);
    for (cl_uint i = 0; i < 2; i++) {
        self->memories[i] = cl->CreateBuffer(device->context, CL_MEM_COPY_HOST_PTR, self->bytes,
                                             self->frame, &code);
        must_cl(code);
        must_cl(
            cl->SetKernelArg(self->plain_kernel, i, sizeof(cl_mem), (void *)&self->memories[i]));
    }
}

static void library_open(session *self, way how, const char *trust_folder)
{
    twin_context_options options = TWIN_CONTEXT_OPTIONS_INIT(TWIN_MODE_DEFAULT);
    options.policy = how == TWIN      ? TWIN_POLICY_HOST
                     : how == DEFAULT ? TWIN_POLICY_DEFAULT
                                      : TWIN_POLICY_SAMPLE;
    options.flags = how == DEFAULT ? TWIN_NO_TRUST_RECORDS : 0;
    options.trust_folder = trust_folder;
    must(twin_context_create(&self->context, &options));
    if (how != TWIN && !twin_context_device_name(self->context)) {
        must(twin_fail(TWIN_ERR_NO_DEVICE, "this needs a device"));
    }
    self->kernel = must_kernel(self->context, source, self->work->kernel);
    for (size_t i = 0; i < 2; i++) {
        must(twin_buffer_create(&self->buffers[i], self->context, self->bytes, self->frame));
        must(twin_kernel_set_at(self->kernel, i, twin_arg_buffer(self->buffers[i])));
    }
}

static void output_read(const session *self, size_t bytes)
{
    if (self->context) {
        must(twin_buffer_read(self->buffers[0], 0, bytes, self->frame));
    } else {
        must_cl(self->device.cl->EnqueueReadBuffer(self->device.queue, self->memories[0], CL_TRUE,
                                                   0, bytes, self->frame, 0, NULL, NULL));
    }
}

static void launch(const session *self)
{
    const workload *work = self->work;
    const twin_cl *cl = self->device.cl;
    const int count = (int)work->items;
    if (self->context) {
        must(twin_buffer_write(self->buffers[1], 0, work->streams ? self->bytes : 0, self->frame));
        must(twin_kernel_set_at(self->kernel, 2, twin_arg_int(count)));
        must(twin_kernel_launch(self->kernel, &(twin_range){1, {work->items}, {GROUP}, {0}}, NULL));
    } else {
        must_cl(work->streams
                    ? cl->EnqueueWriteBuffer(self->device.queue, self->memories[1], CL_TRUE, 0,
                                             self->bytes, self->frame, 0, NULL, NULL)
                    : CL_SUCCESS);
        must_cl(cl->SetKernelArg(self->plain_kernel, 2, sizeof count, &count));
        must_cl(cl->EnqueueNDRangeKernel(self->device.queue, self->plain_kernel, 1, NULL,
                                         &work->items, &(size_t){GROUP}, 0, NULL, NULL));
    }
    if (work->waits || work->streams) {
        output_read(self, work->streams ? self->bytes : 1);
    }
}

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static double peak_mebibytes(int who)
{
    struct rusage usage;
    getrusage(who, &usage);
    return (double)usage.ru_maxrss / 1024;
}

static void run(const workload *work, way how, double seconds, const char *trust_folder,
                measurement *out)
{
    session self = {work, .bytes = work->items * work->item_bytes};
    self.frame = must_allocate(self.bytes, 1);
    for (uint32_t i = 0; i < self.bytes / sizeof(float); i++) {
        self.frame[i] = (float)(i * 2654435761U >> 8) / (1 << 24);
    }
    how == PLAIN ? plain_open(&self) : library_open(&self, how, trust_folder);
    double start = twin_clock_now();
    launch(&self);
    output_read(&self, 1);
    out->first = twin_clock_now() - start;

    const double cpu_start = cpu_seconds();
    double launches = 0;
    start = twin_clock_now();
    for (unsigned burst = 1; twin_clock_now() < start + seconds;) {
        const double burst_start = twin_clock_now();
        for (unsigned i = 0; i < burst; i++) {
            launch(&self);
        }
        output_read(&self, 1);
        launches += burst;
        burst *= twin_clock_now() - burst_start < seconds / 20 ? 2 : 1;
    }
    out->each = (twin_clock_now() - start) / launches;
    out->cpu_each = (cpu_seconds() - cpu_start) / launches;
    out->mebibytes = peak_mebibytes(RUSAGE_SELF);
    if (self.context) {
        out->counts = *twin_context_counts(self.context);
        twin_kernel_destroy(self.kernel);
        twin_buffer_destroy(self.buffers[0]);
        twin_buffer_destroy(self.buffers[1]);
        twin_context_destroy(self.context);
    }
    out->worker_mebibytes = self.context ? peak_mebibytes(RUSAGE_CHILDREN) : 0;
}

static measurement measure(const workload *work, way how, double seconds, const char *trust_folder)
{
    twin_shared shared;
    must(twin_shared_create(&shared, sizeof(measurement)));
    const pid_t child = fork();
    if (child == 0) {
        run(work, how, seconds, trust_folder, shared.bytes);
        _exit(0);
    }
    int ending = 0;
    if (waitpid(child, &ending, 0) != child || ending) {
        must(twin_fail(TWIN_ERR_CRASH, "%s failed as %s", work->name, way_names[how]));
    }
    const measurement result = *(measurement *)shared.bytes;
    twin_shared_release(&shared);
    return result;
}

static void size_to_a_millisecond(workload *work)
{
    for (work->items = 16UL * GROUP; work->items < MOST_ITEMS;) {
        const double each = measure(work, PLAIN, 0.1, NULL).each;
        if (each >= 1e-3) {
            return;
        }
        work->items = (size_t)ceil((double)work->items / GROUP * fmin(1.05e-3 / each, 64)) * GROUP;
    }
}

static void report(workload work, double seconds)
{
    twin_workspace records;
    must(twin_workspace_open(&records, NULL, NULL));
    if (!work.items) {
        size_to_a_millisecond(&work);
    }
    printf("%s: %zu work-items, 2 buffers of %.1f MiB\n", work.name, work.items,
           (double)(work.items * work.item_bytes) / (1 << 20));
    double plain = 0;
    for (way how = PLAIN; how < WAYS; how++) {
        if (how == PLAIN || (work.ways >> how & 1)) {
            const measurement m = measure(&work, how, seconds, records.folder);
            plain = how == PLAIN ? m.each : plain;
            printf("  %-18s %9.1f %11.2f %8.3f %11.2f %6.0f %7.0f  %llu/%llu/%llu/%llu\n",
                   way_names[how], 1e3 * m.first, 1e6 * m.each, m.each / plain, 1e6 * m.cpu_each,
                   m.mebibytes, m.worker_mebibytes, (unsigned long long)m.counts.verified,
                   (unsigned long long)m.counts.unjudged, (unsigned long long)m.counts.unverified,
                   (unsigned long long)m.counts.fallen_back);
        }
    }
    twin_workspace_close(&records);
}

int main(int argc, char **argv)
{
    const int first = argc > 2 && strcmp(argv[1], "--seconds") == 0 ? 3 : 1;
    const double seconds = first == 3 ? strtod(argv[2], NULL) : 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    printf("  %-18s %9s %11s %8s %11s %6s %7s  %s\n", "", "first ms", "then us", "/ plain",
           "own CPU us", "MiB", "worker", "verified/unjudged/unverified/fallen back");
    for (size_t i = 0; i < TWIN_COUNT(workloads); i++) {
        bool is_chosen = first == argc;
        for (int k = first; k < argc; k++) {
            is_chosen |= strcmp(argv[k], workloads[i].name) == 0;
        }
        if (is_chosen && seconds > 0) {
            report(workloads[i], seconds);
        }
    }
    return 0;
}
