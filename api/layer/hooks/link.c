/* The layer's end of the link to its checker, and the thread that listens there. */
#include "api/layer/hooks/capture.h"
#include "core/os/channel.h"
#include "core/os/memory.h"
#include "opencl/driver.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_OUTBOX_BYTES = 64 << 10
};

typedef struct known_device {
    twin_profile profile;
    uint32_t number;
} known_device;

typedef struct link_state {
    pthread_mutex_t lock;
    enum {
        NOT_STARTED,
        RUNNING,
        LOST
    } state;
    twin_channel channel;
    twin_shared space;
    twin_text outbox; /* messages not yet sent */
    twin_arena arena;
    twin_map devices, programs; /* that the checker knows */
    uint32_t device_count;
} link_state;

static link_state self = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void *listen_to_checker(void *unused)
{
    for (twin_message message;
         twin_channel_receive(&self.channel, &message, INFINITY) == TWIN_OK;) {
        twin_captures_finish(message.body);
        twin_message_release(&message);
    }
    twin_captures_abandon();
    return unused;
}

/* The program's signals are for its own threads. */
static twin_status start_listener(void)
{
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, listen_to_checker, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        return twin_fail(TWIN_ERR_IO, "cannot start a thread: %s", strerror(error));
    }
    pthread_detach(thread);
    return TWIN_OK;
}

static void say_goodbye(void)
{
    if (self.state == RUNNING) {
        twin_link_post(TWIN_MESSAGE_GOODBYE, &(twin_text){0}, true);
    }
}

static twin_status start(void)
{
    twin_channel theirs;
    twin_status status = twin_channel_create(&self.channel, &theirs);
    if (status != TWIN_OK) {
        return status;
    }
    status = twin_shared_reserve(&self.space, twin_layer.settings.memory_bytes);
    if (status == TWIN_OK) {
        status = twin_channel_send(&self.channel, TWIN_MESSAGE_SPACE, &(twin_text){0}, &self.space,
                                   INFINITY);
    }
    status = status == TWIN_OK ? twin_checker_spawn(&theirs) : status;
    twin_channel_close(&theirs);
    status = status == TWIN_OK ? start_listener() : status;
    if (status != TWIN_OK) {
        twin_channel_close(&self.channel);
        return status;
    }
    atexit(say_goodbye);
    return TWIN_OK;
}

/* The rest are called with the lock held. */

static bool is_running(void)
{
    if (self.state == NOT_STARTED) {
        self.state = start() == TWIN_OK ? RUNNING : LOST;
        if (self.state == LOST) {
            twin_layer_report_unfinished();
        }
    }
    return self.state == RUNNING;
}

static void flush(void)
{
    const twin_status status =
        is_running() ? twin_channel_flush(&self.channel, &self.outbox, INFINITY) : TWIN_OK;
    /* A checker that has died has said so itself. */
    if (status != TWIN_OK && status != TWIN_ERR_CRASH) {
        twin_error_set("the link to its checker failed: %s", twin_last_error());
        twin_layer_report_unfinished();
    }
    if (status == TWIN_ERR_MEMORY) {
        twin_channel_shut(&self.channel);
    }
    self.state = status == TWIN_OK ? self.state : LOST;
    twin_text_release(&self.outbox);
}

static void post(twin_message_kind kind, twin_text *body, bool urgent)
{
    twin_message_put(&self.outbox, kind, body);
    if (urgent || self.outbox.length > MOST_OUTBOX_BYTES) {
        flush();
    }
}

void twin_link_post(twin_message_kind kind, twin_text *body, bool urgent)
{
    pthread_mutex_lock(&self.lock);
    post(kind, body, urgent);
    pthread_mutex_unlock(&self.lock);
}

void twin_link_post_record(twin_message_kind kind, const void *record, size_t size, bool urgent)
{
    twin_text body = {0};
    twin_wire_put_bytes(&body, record, size);
    twin_link_post(kind, &body, urgent);
}

/* A query that fails leaves its field 0, which the checker then makes do with. */
static void describe(cl_device_id id, twin_profile *out)
{
    const twin_cl functions = {.GetDeviceInfo = twin_layer.below->clGetDeviceInfo,
                               .GetPlatformInfo = twin_layer.below->clGetPlatformInfo};
    twin_cl_device device = {.cl = &functions, .id = id};
    functions.GetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof device.platform,
                            (void *)&device.platform, NULL);
    twin_cl_device_describe(&device);
    *out = device.backend.profile;
}

static const known_device *register_device(cl_device_id id, const twin_profile *profile)
{
    void **slot = twin_map_slot(&self.devices, &self.arena, (void *)&id, sizeof id);
    known_device *fresh = slot && !*slot ? TWIN_NEW(&self.arena, known_device) : NULL;
    if (fresh) {
        twin_text body = {0};
        if (profile) {
            fresh->profile = *profile;
        } else {
            describe(id, &fresh->profile);
        }
        fresh->number = self.device_count++;
        twin_wire_put_bytes(&body, &fresh->profile, sizeof fresh->profile);
        post(TWIN_MESSAGE_DEVICE, &body, false);
        *slot = fresh;
    }
    return slot ? *slot : NULL;
}

static bool register_program(const twin_build *build)
{
    void **slot = twin_map_slot(&self.programs, &self.arena, &build->key, sizeof build->key);
    if (slot && !*slot) {
        twin_text body = {0};
        twin_wire_put_bytes(&body, &build->key, sizeof build->key);
        twin_wire_put_bytes(&body, build->recipe.data, build->recipe.length);
        post(TWIN_MESSAGE_PROGRAM, &body, false);
        *slot = &self;
    }
    return slot != NULL;
}

bool twin_link_register(cl_device_id device, const twin_profile *profile, const twin_build *build,
                        uint32_t *number)
{
    pthread_mutex_lock(&self.lock);
    const known_device *known = is_running() ? register_device(device, profile) : NULL;
    if (known && build && !register_program(build)) {
        known = NULL;
    }
    pthread_mutex_unlock(&self.lock);
    *number = known ? known->number : 0;
    return known != NULL;
}

twin_shared *twin_link_space(void)
{
    return &self.space;
}

/* The parent's checker must see the channel close when the parent ends. Another thread may have
 * been changing the rest, so that is left alone. */
void twin_link_reset_after_fork(void)
{
    if (self.state == RUNNING) {
        twin_channel_close(&self.channel);
    }
    self = (link_state){.lock = PTHREAD_MUTEX_INITIALIZER};
}
