/* Runs one OpenCL kernel, and holds its results against what the specification allows. Written by
 * cltwin; it needs only a C99 compiler and OpenCL 1.2.
 *
 *     cc THIS.c -o repro -lOpenCL         (macOS: -framework OpenCL)
 *     cl THIS.c OpenCL.lib                (Windows)
 *
 *     repro [DEVICE] [--save FILE] [--seconds N]
 *     repro --list
 *
 * DEVICE is a number from the list, or a part of a name. --save writes the outputs and a
 * description of the device, for `cltwin import`. --seconds limits the build and the launch
 * together.
 *
 * Exit status: 0, the results are allowed; 1, they are wrong, or the device failed or hung; 2, the
 * kernel could not be started; 4, the results are not known to be either right or wrong. */
#ifdef _WIN32
#define _CRT_SECURE_NO_WARNINGS
#endif
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/cl.h>
#endif

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#else
#include <signal.h>
#include <unistd.h>
#endif

#include "launch.h"

extern const launch_data launch;

/* From here on, it is the same for every kernel. */

#include "common.h"

#include "saving.h"

#include "device.h"

#include "running.h"

#include "judging.h"

/* The command line. */

static int run(const char *wish, const char *path, unsigned seconds)
{
    cl_int code = CL_SUCCESS;
    choose_device(wish);
    print_device("device", device);
    fflush(stdout);
    if (path) {
        start_saving(path);
    }
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &code);
    require(code, "clCreateCommandQueue");
    limit_time(seconds);
    cl_kernel kernel = build_kernel();
    create_objects(kernel);
    run_kernel(kernel);
    limit_time(0);
    save_memories();
    return judge();
}

int main(int argc, char **argv)
{
    const char *wish = NULL, *path = NULL;
    unsigned seconds = launch.seconds;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--list") == 0) {
            list_devices();
            return STATUS_RIGHT;
        }
        if (strcmp(argv[i], "--save") == 0 && i + 1 < argc) {
            path = argv[++i];
        } else if (strcmp(argv[i], "--seconds") == 0 && i + 1 < argc) {
            seconds = (unsigned)strtoul(argv[++i], NULL, 10);
        } else if (argv[i][0] != '-' && !wish) {
            wish = argv[i];
        } else {
            fprintf(stderr, "usage: %s [--list] [DEVICE] [--save FILE] [--seconds N]\n", argv[0]);
            return STATUS_TROUBLE;
        }
    }
    return run(wish, path, seconds);
}
