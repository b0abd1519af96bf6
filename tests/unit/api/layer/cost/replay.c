/* Runs cases on the first OpenCL device, in this process, as an ordinary program would: it builds,
 * uploads, launches and downloads. usage: layer_replay LAUNCHES CASE... */
#include "tests/tools/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>

static twin_status transfer(twin_backend *device, const twin_launch *launch,
                            twin_backend_buffer **buffers, bool uploads)
{
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < launch->memory_count && status == TWIN_OK; i++) {
        const twin_memory *memory = &launch->memories[i];
        if (uploads) {
            status = device->ops->buffer_create(device, &buffers[i], memory->size);
        }
        if (status == TWIN_OK) {
            status =
                uploads
                    ? device->ops->buffer_write(device, buffers[i], 0, memory->size, memory->bytes)
                    : device->ops->buffer_read(device, buffers[i], 0, memory->size, memory->bytes);
        }
    }
    return status;
}

static twin_status replay(twin_backend *device, const twin_launch *launch, long launches)
{
    twin_backend_program *program = NULL;
    twin_backend_buffer *buffers[BENCH_MAX_MEMORIES] = {0};
    twin_status status = device->ops->program_build(device, &program, &launch->source, NULL);
    status = status == TWIN_OK ? transfer(device, launch, buffers, true) : status;
    for (long i = 0; i < launches && status == TWIN_OK; i++) {
        status = device->ops->launch(device, program, &launch->call, buffers, NULL);
    }
    status = status == TWIN_OK ? transfer(device, launch, buffers, false) : status;
    for (size_t i = 0; i < launch->memory_count; i++) {
        device->ops->buffer_destroy(device, buffers[i]);
    }
    device->ops->program_destroy(device, program);
    return status;
}

int main(int argc, char **argv)
{
    twin_backend *device = NULL;
    twin_status status = twin_device_open(&device, 0);
    for (int i = 2; i < argc && status == TWIN_OK; i++) {
        bench_subject subject = {0};
        status = bench_subject_load(&subject, argv[i]);
        if (status == TWIN_OK) {
            status = replay(device, &subject.binding.launch, strtol(argv[1], NULL, 10));
        }
        bench_subject_release(&subject);
    }
    if (device) {
        device->ops->close(device);
    }
    if (status != TWIN_OK) {
        fprintf(stderr, "%s\n", twin_last_error());
    }
    return status == TWIN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
