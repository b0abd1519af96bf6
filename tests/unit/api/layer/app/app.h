/* An OpenCL program that plays the scenes named on its command line. Each holds its results against
 * answers worked out by hand: the program prints "wrong: ..." and exits with 10 if one differs. */
#ifndef TWIN_TESTS_LAYER_APP_APP_H
#define TWIN_TESTS_LAYER_APP_APP_H

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>

enum {
    ITEMS = 64,
    GROUP = 16,
    BYTES = ITEMS * sizeof(cl_int),
    EXIT_WRONG = 10
};

typedef struct app {
    const char *path;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel bump; /* out[i] = in[i] + step */
} app;

#define EXPECT(condition) app_expect(condition, #condition)
#define CALL(call) app_expect((call) == CL_SUCCESS, #call)
void app_expect(bool holds, const char *what);

void app_open(app *self);
void app_close(app *self);
cl_program app_source(const app *self, const char *text);
cl_kernel app_kernel(cl_program program, const char *name);

/* Of `count` ints that hold their own indices. */
cl_mem app_buffer(const app *self, cl_mem_flags flags, size_t count);

/* Launches a kernel whose arguments are like bump's over ITEMS. The events may be NULL. */
void app_launch(cl_command_queue queue, cl_kernel kernel, cl_mem out, cl_mem in, cl_int step,
                cl_event wait, cl_event *event);

/* Expects the ITEMS ints from `first` on to be `start`, `start + 1`... */
void app_expect_series(const app *self, cl_mem buffer, size_t first, cl_int start);

typedef void app_scene(app *self);

app_scene scene_thrice, scene_unseen, scene_printf, scene_grouping, scene_wild, scene_rounding,
    scene_children, scene_warning;
app_scene scene_memory, scene_images, scene_shared, scene_twofold, scene_unset, scene_all_set,
    scene_flags;
app_scene scene_user_events, scene_queues, scene_threads, scene_callbacks, scene_cancelled;
app_scene scene_linked, scene_included, scene_cached, scene_only_binary, scene_clones;

#endif
