/* Queues, events and the order of commands. */
#include "tests/unit/api/icd/fixture.h"

#include <pthread.h>
#include <semaphore.h>

TestSuite(icd_events, .init = icd_open, .fini = icd_close);

static cl_event user_event(void)
{
    cl_event event = clCreateUserEvent(icd.context, &icd.code);
    OK(icd.code);
    return event;
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

/* `after` may be NULL. */
static cl_event store(cl_command_queue queue, cl_mem buffer, cl_int value, cl_event after)
{
    cl_event event;
    OK(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, sizeof value, after != NULL,
                           after ? &after : NULL, &event));
    return event;
}

static cl_int load(cl_mem buffer)
{
    cl_int value;
    icd_read(buffer, sizeof value, &value);
    return value;
}

static void release_all(const cl_event *events)
{
    for (; *events; events++) {
        OK(clReleaseEvent(*events));
    }
}

Test(icd_events, a_user_event_holds_back_what_follows_in_its_queue)
{
    cl_mem buffer = icd_buffer(sizeof(cl_int), NULL);
    cl_event gate = user_event();
    cl_event first = store(icd.queue, buffer, 1, gate);
    cl_event second = store(icd.queue, buffer, 2, NULL);
    cr_assert_eq(status_of(second), CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    cr_assert_eq(load(buffer), 2);

    cl_ulong times[3];
    OK(clGetEventProfilingInfo(second, CL_PROFILING_COMMAND_QUEUED, sizeof *times, &times[0],
                               NULL));
    OK(clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_END, sizeof *times, &times[1], NULL));
    OK(clGetEventProfilingInfo(second, CL_PROFILING_COMMAND_START, sizeof *times, &times[2], NULL));
    cr_assert(times[0] > 0 && times[0] <= times[1] && times[1] <= times[2]);
    release_all((cl_event[]){gate, first, second, NULL});
    OK(clReleaseMemObject(buffer));
}

Test(icd_events, an_out_of_order_queue_passes_a_blocked_command_until_a_barrier)
{
    cl_command_queue queue =
        clCreateCommandQueue(icd.context, icd.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem buffer = icd_buffer(sizeof(cl_int), NULL);
    cl_event gate = user_event();
    cl_event blocked = store(queue, buffer, 1, gate);
    cl_event marker;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
    cl_event passing = store(queue, buffer, 2, NULL);
    OK(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    cl_event last = store(queue, buffer, 3, NULL);
    OK(clWaitForEvents(1, &passing));
    cr_assert(status_of(marker) == CL_QUEUED && status_of(last) == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    cr_assert_eq(load(buffer), 3);
    release_all((cl_event[]){gate, blocked, marker, passing, last, NULL});
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(queue));
}

Test(icd_events, a_failed_event_ends_only_the_commands_that_wait_for_it)
{
    cl_int value = 7;
    cl_mem buffer = icd_buffer(sizeof value, &value);
    cl_event gate = user_event();
    cl_event doomed = store(icd.queue, buffer, 1, gate);
    OK(clSetUserEventStatus(gate, -1));
    EXPECT(clWaitForEvents(1, &doomed), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EXPECT(clEnqueueReadBuffer(icd.queue, buffer, CL_TRUE, 0, 4, &value, 1, &doomed, NULL),
           CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    cr_assert_eq(load(buffer), 7);
    release_all((cl_event[]){gate, doomed, NULL});
    OK(clReleaseMemObject(buffer));
}

static void open_gate(cl_event event, cl_int status, void *gate)
{
    (void)event;
    clSetUserEventStatus(gate, status);
}

Test(icd_events, a_callback_may_set_the_user_event_that_its_queue_waits_for)
{
    cl_mem buffer = icd_buffer(sizeof(cl_int), NULL);
    cl_event gates[] = {user_event(), user_event(), user_event()};
    cl_event first = store(icd.queue, buffer, 1, gates[0]);
    cl_event second = store(icd.queue, buffer, 2, gates[1]);
    OK(clSetEventCallback(first, CL_COMPLETE, open_gate, gates[1]));
    OK(clSetUserEventStatus(gates[0], CL_COMPLETE));
    cr_assert_eq(load(buffer), 2);

    OK(clSetEventCallback(second, CL_COMPLETE, open_gate, gates[2])); /* after the fact */
    OK(clWaitForEvents(1, &gates[2]));
    release_all((cl_event[]){gates[0], gates[1], gates[2], first, second, NULL});
    OK(clReleaseMemObject(buffer));
}

static void post(cl_mem memory, void *semaphore)
{
    (void)memory;
    sem_post(semaphore);
}

Test(icd_events, a_waiting_command_keeps_its_buffer_and_its_queue)
{
    cl_int value = 5;
    cl_int read = 0;
    sem_t destroyed;
    sem_init(&destroyed, 0, 0);
    cl_command_queue queue = clCreateCommandQueue(icd.context, icd.device, 0, NULL);
    cl_mem buffer = icd_buffer(sizeof value, &value);
    cl_event gate = user_event();
    OK(clSetMemObjectDestructorCallback(buffer, post, &destroyed));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof read, &read, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(queue));
    cr_assert_neq(sem_trywait(&destroyed), 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    sem_wait(&destroyed);
    cr_assert_eq(read, 5);
    OK(clReleaseEvent(gate));
}

enum {
    THREADS = 4,
    LAUNCHES = 500
};

static void *launch_many(void *kernel)
{
    cl_kernel own = clCloneKernel(kernel, NULL);
    for (int i = 0; i < LAUNCHES; i++) {
        clEnqueueTask(icd.queue, own, 0, NULL, NULL);
    }
    clReleaseKernel(own);
    return NULL;
}

Test(icd_events, threads_that_share_a_queue_run_one_command_at_a_time)
{
    cl_mem buffer = icd_buffer(sizeof(cl_int), &(cl_int){0});
    cl_kernel kernel = icd_kernel("kernel void k(global int *o) { ++*o; }", NULL);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        cr_assert_eq(pthread_create(&threads[i], NULL, launch_many, kernel), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    cr_assert_eq(load(buffer), THREADS * LAUNCHES);
    OK(clReleaseKernel(kernel));
    OK(clReleaseMemObject(buffer));
}
