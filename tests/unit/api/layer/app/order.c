/* Scenes about events, queues, threads and callbacks. */
#include "tests/unit/api/layer/app/app.h"

#include <pthread.h>
#include <semaphore.h>

enum {
    TURNS = 100, /* more than the layer likes to have in flight */
    THREADS = 4
};

/* The launches wait for an event that is set only after a later one has ended, and read what only a
 * later command sets. 101 launches. */
void scene_user_events(app *self)
{
    cl_command_queue other = clCreateCommandQueue(self->context, self->device, 0, NULL);
    cl_mem values = clCreateBuffer(self->context, 0, BYTES, NULL, NULL);
    cl_event go = clCreateUserEvent(self->context, NULL), first = NULL;
    for (int turn = 0; turn < TURNS; turn++) {
        app_launch(self->queue, self->bump, values, values, 1, go, NULL);
    }
    app_launch(other, self->bump, values, NULL, 1000, NULL, &first);
    CALL(clWaitForEvents(1, &first));
    CALL(clSetUserEventStatus(go, CL_COMPLETE));
    app_expect_series(self, values, 0, 1000 + TURNS);
    CALL(clReleaseEvent(go));
    CALL(clReleaseEvent(first));
    CALL(clReleaseMemObject(values));
    CALL(clReleaseCommandQueue(other));
}

void scene_cancelled(app *self)
{
    cl_command_queue other = clCreateCommandQueue(self->context, self->device, 0, NULL);
    cl_mem values = app_buffer(self, 0, ITEMS);
    cl_event go = clCreateUserEvent(self->context, NULL), event = NULL;
    app_launch(other, self->bump, values, values, 1, go, &event);
    CALL(clSetUserEventStatus(go, -1));
    EXPECT(clWaitForEvents(1, &event) == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    app_expect_series(self, values, 0, 0);
    CALL(clReleaseEvent(go));
    CALL(clReleaseEvent(event));
    CALL(clReleaseMemObject(values));
    CALL(clReleaseCommandQueue(other));
}

/* Launches that nothing orders write their own parts of one buffer. 8 launches. */
void scene_queues(app *self)
{
    enum {
        PARTS = 8
    };
    cl_command_queue loose = clCreateCommandQueue(self->context, self->device,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem values = app_buffer(self, 0, PARTS * ITEMS);
    CALL(clSetKernelArg(self->bump, 0, sizeof values, (void *)&values));
    CALL(clSetKernelArg(self->bump, 1, sizeof values, (void *)&values));
    CALL(clSetKernelArg(self->bump, 2, sizeof(cl_int), &(cl_int){5}));
    for (size_t part = 0; part < PARTS; part++) {
        CALL(clEnqueueNDRangeKernel(part % 3 && loose ? loose : self->queue, self->bump, 1,
                                    &(size_t){part * ITEMS}, &(size_t){ITEMS}, &(size_t){GROUP}, 0,
                                    NULL, NULL));
    }
    if (loose) {
        CALL(clFinish(loose));
        CALL(clReleaseCommandQueue(loose));
    }
    for (size_t part = 0; part < PARTS; part++) {
        app_expect_series(self, values, part * ITEMS, (cl_int)(part * ITEMS + 5));
    }
    CALL(clReleaseMemObject(values));
}

typedef struct shared_work {
    app *self;
    cl_mem values;
    int turns_left;
    sem_t done;
} shared_work;

static void *work_together(void *argument)
{
    const shared_work *work = argument;
    cl_kernel kernel = app_kernel(work->self->program, "bump");
    for (int turn = 0; turn < TURNS; turn++) {
        app_launch(work->self->queue, kernel, work->values, work->values, 1, NULL, NULL);
    }
    CALL(clReleaseKernel(kernel));
    return NULL;
}

/* Threads share a queue and a buffer, while another context is at work. 403 launches. */
void scene_threads(app *self)
{
    shared_work work = {self, .values = app_buffer(self, 0, ITEMS)};
    app other = {0};
    app_open(&other);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        EXPECT(pthread_create(&threads[i], NULL, work_together, &work) == 0);
    }
    scene_thrice(&other);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    app_close(&other);
    app_expect_series(self, work.values, 0, THREADS * TURNS);
    CALL(clReleaseMemObject(work.values));
}

static void CL_CALLBACK launch_next(cl_event before, cl_int status, void *argument)
{
    (void)before;
    shared_work *work = argument;
    EXPECT(status == CL_COMPLETE);
    if (work->turns_left-- == 0) {
        sem_post(&work->done);
        return;
    }
    cl_event event = NULL;
    cl_command_queue queue = work->self->queue;
    app_launch(queue, work->self->bump, work->values, work->values, 1, NULL, &event);
    CALL(clSetEventCallback(event, CL_COMPLETE, launch_next, work));
    CALL(clFlush(queue));
    CALL(clReleaseEvent(event));
}

/* Each launch is enqueued by the callback of the one before. 10 launches. */
void scene_callbacks(app *self)
{
    static shared_work work;
    work = (shared_work){self, app_buffer(self, 0, ITEMS), .turns_left = 10};
    sem_init(&work.done, 0, 0);
    launch_next(NULL, CL_COMPLETE, &work);
    sem_wait(&work.done);
    app_expect_series(self, work.values, 0, 10);
    CALL(clReleaseMemObject(work.values));
}
