/* Pending captures: allocating their shared memory, ordering them, and finishing them. */
#include "api/layer/hooks/capture.h"
#include "core/os/machine.h"
#include "core/os/memory.h"

#include <stdlib.h>
#include <time.h>

enum {
    ALIGNMENT = 128,

    /* Past either limit, a launch waits for the checker. Memory that is used again is far cheaper
     * than fresh pages, so these are well below the hard limit. */
    SOFT_LIMIT_COUNT = 64,
    SOFT_LIMIT_BYTES = 64 << 20,

    POLL_NANOSECONDS = 2000000
};

/* The program may be holding up what the layer waits for, as from inside a callback. So each wait
 * for the device has a time limit, which halves with each of the thread's timeouts. */
static const double wait_seconds = 10;
static const double wait_seconds_with_callbacks = 0.25;
static const double wait_seconds_for_room = 30;
static _Thread_local unsigned timeouts;

/* Under the layer's lock. */
static struct {
    twin_capture *first;
    pthread_cond_t changed;
    uint64_t ready; /* the bytes of the shared space that have pages */
    bool is_abandoned;
} pending = {.changed = PTHREAD_COND_INITIALIZER};

static double wait_limit(void)
{
    double most = twin_layer.has_callbacks ? wait_seconds_with_callbacks : wait_seconds;
    return most / (double)(1U << (timeouts < 12 ? timeouts : 12));
}

/* With the lock held. */
static void wait_for_change(void)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000L;
    until.tv_nsec %= 1000000000L;
    pthread_cond_timedwait(&pending.changed, &twin_layer.lock, &until);
}

static void CL_CALLBACK wake(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_cond_broadcast(&pending.changed);
}

void twin_capture_await(cl_event event)
{
    double deadline = twin_clock_now() + wait_limit();
    twin_layer.below->clSetEventCallback(event, CL_COMPLETE, wake, NULL);
    while (twin_event_status(event) > CL_COMPLETE) {
        if (twin_clock_now() > deadline) {
            timeouts++;
            return;
        }
        pthread_mutex_lock(&twin_layer.lock);
        wait_for_change();
        pthread_mutex_unlock(&twin_layer.lock);
    }
    timeouts = 0;
}

typedef struct free_space {
    twin_capture **link; /* where the new capture fits into the list; NULL if nowhere */
    uint64_t place;
    bool is_over_soft_limit;
    bool is_being_checked; /* the checker has a capture that it is sure to finish */
    bool is_running;       /* a capture waits only for the device */
} free_space;

static free_space find_free_space(uint64_t size)
{
    free_space found = {0};
    uint64_t end = 0, bytes = size;
    size_t count = 0;
    for (twin_capture **link = &pending.first;; link = &(*link)->next) {
        const twin_capture *next = *link;
        if (!found.link && (next ? next->place : twin_layer.settings.memory_bytes) - end >= size) {
            found.link = link;
            found.place = end;
        }
        if (!next) {
            break;
        }
        end = next->place + next->size;
        bytes += next->size;
        count++;
        found.is_being_checked |= next->is_done;
        found.is_running |= !next->notice.waits;
    }
    found.is_over_soft_limit = count >= SOFT_LIMIT_COUNT || (count && bytes > SOFT_LIMIT_BYTES);
    return found;
}

static uint64_t padded(uint64_t size)
{
    return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* With the lock held. The space is mapped only as far as launches need it, doubling each time. */
static bool map_space(twin_capture *capture, uint64_t end)
{
    twin_shared *space = twin_link_space();
    if (end > space->size) {
        const uint64_t limit = twin_layer.settings.memory_bytes;
        const uint64_t doubled = 2 * space->size < limit ? 2 * space->size : limit;
        if (twin_shared_extend(space, end > doubled ? end : doubled) != TWIN_OK) {
            return false;
        }
        pending.ready = 0;
    }
    if (end > pending.ready) {
        twin_memory_advise_soon((char *)space->bytes + pending.ready, end - pending.ready);
        pending.ready = end;
    }
    capture->space = space->bytes;
    capture->notice.space_bytes = space->size;
    return true;
}

bool twin_capture_reserve(twin_capture *capture)
{
    uint64_t half = 0;
    for (size_t i = 0; i < capture->part_count; i++) {
        half += padded(capture->parts[i].size);
    }
    if (2 * half > twin_layer.settings.memory_bytes) {
        return false;
    }
    pthread_mutex_lock(&twin_layer.lock);
    double start = twin_clock_now();
    free_space room = find_free_space(2 * half);
    while ((!room.link || room.is_over_soft_limit) &&
           (room.is_being_checked ||
            (room.is_running &&
             twin_clock_now() - start < (room.link ? wait_limit() : wait_seconds_for_room)))) {
        wait_for_change();
        room = find_free_space(2 * half);
    }
    timeouts += room.link && room.is_over_soft_limit && room.is_running;
    const bool fits = room.link && map_space(capture, room.place + 2 * half);
    if (fits) {
        capture->place = room.place;
        capture->size = 2 * half;
        capture->next = *room.link;
        *room.link = capture;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    for (size_t i = 0; i < capture->part_count; i++) {
        capture->snapshots[i].before = room.place;
        capture->snapshots[i].after = room.place + half;
        room.place += padded(capture->parts[i].size);
    }
    return fits;
}

static bool share_memory(const twin_capture *a, const twin_capture *b)
{
    for (size_t i = 0; i < a->part_count; i++) {
        for (size_t j = 0; j < b->part_count; j++) {
            if (a->parts[i].root == b->parts[j].root) {
                return true;
            }
        }
    }
    return false;
}

/* Launches on one memory are serialised, so that neither shows in the other's snapshots. To wait
 * for one that is behind a user event could deadlock, so such a pair is marked as contended. */
twin_held_event **twin_capture_order(twin_capture *capture, size_t *count)
{
    twin_held_event **ends = NULL;
    *count = 0;
    pthread_mutex_lock(&twin_layer.lock);
    for (twin_capture *other = pending.first; other; other = other->next) {
        if (!other->end || !share_memory(capture, other) ||
            (capture->writer.is_in_order && other->writer.queue == capture->writer.queue)) {
            continue;
        }
        twin_held_event **grown =
            other->notice.waits
                ? NULL
                : twin_arena_grow(&capture->arena, (void *)ends, *count, sizeof *ends);
        if (grown) {
            ends = grown;
            ends[(*count)++] = other->end;
            other->end->holders++;
        } else {
            capture->done.is_contended = other->done.is_contended = true;
        }
    }
    for (size_t i = 0; i < capture->part_count; i++) {
        twin_memory_record *root = capture->parts[i].root;
        twin_memory_claim(root, capture->writer, true);
        capture->done.is_contended |= root->write_maps > 0 || twin_layer.is_bypassed;
        root->captures++;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    return ends;
}

void twin_held_event_drop(twin_held_event *held)
{
    if (held && --held->holders == 0) {
        twin_layer.below->clReleaseEvent(held->event);
        free(held);
    }
}

void twin_capture_destroy(twin_capture *capture)
{
    pthread_mutex_lock(&twin_layer.lock);
    twin_capture **link = &pending.first;
    while (*link && *link != capture) {
        link = &(*link)->next;
    }
    if (*link) {
        *link = capture->next;
        pthread_cond_broadcast(&pending.changed);
    }
    pthread_mutex_unlock(&twin_layer.lock);
    for (size_t i = 0; i < capture->part_count; i++) {
        twin_record_drop(capture->parts[i].root);
    }
    twin_arena_release(&capture->arena);
    free(capture);
}

void twin_capture_end(twin_capture *capture)
{
    pthread_mutex_lock(&twin_layer.lock);
    const twin_done_notice done = capture->done;
    const bool is_abandoned = pending.is_abandoned;
    capture->is_done = !is_abandoned;
    pthread_mutex_unlock(&twin_layer.lock);
    if (is_abandoned) {
        twin_capture_destroy(capture);
    } else {
        twin_link_post_record(TWIN_MESSAGE_DONE, &done, sizeof done, true);
    }
}

static void CL_CALLBACK note_done(cl_event event, cl_int status, void *data)
{
    (void)event;
    twin_capture *capture = data;
    const cl_event *events = (const void *)capture->events.data;
    for (size_t i = 0; status == CL_COMPLETE && i < capture->events.length / sizeof *events; i++) {
        twin_layer.below->clReleaseEvent(events[i]);
    }
    twin_text_release(&capture->events);
    pthread_mutex_lock(&twin_layer.lock);
    capture->done.status = status;
    for (size_t i = 0; i < capture->part_count; i++) {
        capture->done.is_contended |= capture->parts[i].root->is_contended;
        capture->parts[i].root->captures--;
    }
    twin_held_event *end = capture->end;
    capture->end = NULL;
    pthread_mutex_unlock(&twin_layer.lock);
    twin_held_event_drop(end);
    twin_capture_end(capture);
}

void twin_capture_follow(twin_capture *capture, cl_event last)
{
    const cl_icd_dispatch *below = twin_layer.below;
    twin_held_event *held = last ? malloc(sizeof *held) : NULL;
    if (held) {
        below->clRetainEvent(last);
        *held = (twin_held_event){last, 1};
    }
    pthread_mutex_lock(&twin_layer.lock);
    capture->end = held;
    pthread_mutex_unlock(&twin_layer.lock);
    /* Not every driver calls back for an event that is complete already. */
    cl_int status = last ? twin_event_status(last) : CL_COMPLETE;
    if (status <= CL_COMPLETE) {
        note_done(last, status, capture);
    } else if (below->clSetEventCallback(last, CL_COMPLETE, note_done, capture) != CL_SUCCESS) {
        note_done(last, below->clWaitForEvents(1, &last), capture);
    }
}

/* Takes the completed capture with this number. 0 takes any, and means that the checker is lost. */
static twin_capture *take_done(uint64_t number)
{
    pthread_mutex_lock(&twin_layer.lock);
    pending.is_abandoned |= !number;
    twin_capture *capture = pending.first;
    while (capture && !(capture->is_done && (!number || capture->notice.number == number))) {
        capture = capture->next;
    }
    if (capture) {
        capture->is_done = false;
    }
    pthread_mutex_unlock(&twin_layer.lock);
    return capture;
}

void twin_captures_finish(char *message)
{
    twin_capture *capture = take_done(*(const uint64_t *)twin_wire_take_bytes(&message, NULL));
    if (capture) {
        twin_capture_destroy(capture);
    }
}

void twin_captures_abandon(void)
{
    for (twin_capture *capture; (capture = take_done(0));) {
        twin_capture_destroy(capture);
    }
}

/* The captures belong to the parent, and the driver's threads that would end them are gone. */
void twin_captures_reset_after_fork(void)
{
    pending.first = NULL;
    pending.ready = 0;
    pending.is_abandoned = false;
    pthread_cond_init(&pending.changed, NULL);
}
