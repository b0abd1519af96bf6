/* cltwin-checker: detaches from the program, and handles the layer's messages until it ends. */
#include "api/layer/checker/checker.h"
#include "core/file.h"
#include "core/os/machine.h"
#include "core/os/memory.h"
#include "core/os/process.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum {
    DRAFT_SECONDS = 5,
    MOST_OPTION_BYTES = 64 << 20
};

static const double watch_seconds = 0.25;

static void note_bypass(twin_checker *checker, const char *function)
{
    twin_result result = {.device = "any device"};
    result.kernel = result.case_name = twin_result_format(&result, "%s", function);
    twin_result_give_up(
        &result, TWIN_GAP_UNSUPPORTED,
        "the program asked for this function, and cltwin cannot follow what goes through it");
    twin_report_absorb(&checker->report, &result);
    checker->is_bypassed = true;
}

static void take(twin_checker *checker, twin_message message)
{
    char *cursor = message.body;
    switch (message.kind) {
    case TWIN_MESSAGE_DEVICE:
        twin_checker_add_device(checker, twin_wire_take_bytes(&cursor, NULL));
        break;
    case TWIN_MESSAGE_PROGRAM: {
        size_t size = 0;
        const twin_cache_key *key = twin_wire_take_bytes(&cursor, NULL);
        const void *recipe = twin_wire_take_bytes(&cursor, &size);
        twin_checker_add_recipe(checker, key, recipe, size);
        break;
    }
    case TWIN_MESSAGE_CHANGE:
        twin_unset_note_change(checker, twin_wire_take_bytes(&cursor, NULL));
        break;
    case TWIN_MESSAGE_LAUNCH:
        twin_checker_add_launch(checker, message.body);
        return;
    case TWIN_MESSAGE_DONE:
        twin_checker_end_launch(checker, twin_wire_take_bytes(&cursor, NULL));
        break;
    case TWIN_MESSAGE_BYPASS:
        note_bypass(checker, twin_wire_take_string(&cursor));
        break;
    default:
        checker->said_goodbye = true;
    }
    free(message.body);
}

/* Never waits, since the layer may itself be waiting for room to send. */
static void send_some(twin_checker *checker)
{
    if (twin_channel_flush(&checker->channel, &checker->outbox, 0) == TWIN_ERR_CRASH) {
        twin_text_release(&checker->outbox);
    }
}

static twin_status map_snapshots(twin_checker *checker, twin_message message)
{
    if (message.kind != TWIN_MESSAGE_LAUNCH) {
        return TWIN_OK;
    }
    const twin_launch_notice *notice = twin_wire_take_bytes(&message.body, NULL);
    return twin_shared_extend(&checker->space, notice->space_bytes);
}

static twin_status serve(twin_checker *checker)
{
    double next_draft = twin_clock_deadline(DRAFT_SECONDS);
    while (!checker->outbox.failed) {
        send_some(checker);
        /* So that a long run that is killed, checker and all, has still said something. */
        if (checker->settings.report_folder && twin_clock_now() > next_draft) {
            twin_checker_write_report(checker);
            next_draft = twin_clock_deadline(DRAFT_SECONDS);
        }
        const double deadline = twin_clock_deadline(checker->pending ? watch_seconds : 0);
        if (!twin_channel_await(&checker->channel, checker->outbox.length > 0, deadline)) {
            twin_checker_watch(checker);
            continue;
        }
        twin_message message;
        twin_status status = twin_channel_receive(&checker->channel, &message, INFINITY);
        if (status == TWIN_ERR_CRASH) {
            twin_checker_end_pending(checker);
            return TWIN_OK;
        }
        status = status == TWIN_OK ? map_snapshots(checker, message) : status;
        if (status != TWIN_OK) {
            twin_message_release(&message);
            return status;
        }
        take(checker, message);
    }
    return twin_fail_memory();
}

static void read_options(twin_checker *checker)
{
    const char *folder = checker->settings.report_folder;
    const char *bytes = NULL;
    size_t length = 0;
    if (folder &&
        twin_file_load(&checker->arena,
                       twin_path_join(&checker->arena, folder, TWIN_RUN_OPTIONS_FILE),
                       MOST_OPTION_BYTES, &bytes, &length) == TWIN_OK &&
        length >= sizeof checker->options) {
        memcpy(&checker->options, bytes, sizeof checker->options);
        checker->options.suppressions = bytes + sizeof checker->options;
        checker->is_watched = true;
    }
}

static twin_status prepare(twin_checker *checker)
{
    if (!checker->space.bytes) {
        return twin_fail(TWIN_ERR_MEMORY, "cannot map the snapshots");
    }
    read_options(checker);
    /* An application that ships the layer for its repairs verifies as the library does. */
    checker->options.quick =
        checker->settings.is_quick ||
        (checker->settings.repairs && !checker->is_watched && !checker->settings.is_thorough);
    /* Idle threads of the twin would spin on cores that the program needs. */
    setenv("OMP_WAIT_POLICY", "passive", false);
    checker->worker.seconds = TWIN_STARTUP_SECONDS;
    checker->last_op = &checker->ops;
    return twin_worker_find(&checker->arena, NULL, NULL, &checker->worker);
}

static void work(void *context)
{
    twin_checker *checker = context;
    twin_status status = prepare(checker);
    status = status == TWIN_OK ? serve(checker) : status;
    status = status == TWIN_OK ? twin_checker_write_report(checker) : status;
    twin_arena_require(&checker->arena, status);
}

static void report_unfinished(twin_checker *checker, const char *why)
{
    twin_text text = {0};
    twin_text_format(&text, "its launches were not all checked: %s", why);
    twin_checker_write_file(checker, TWIN_RUN_UNFINISHED, &text);
    twin_text_release(&text);
}

/* The lock is taken before the layer goes on, so `cltwin run` cannot miss this process. */
static twin_status connect_to_layer(twin_checker *checker)
{
    twin_message first;
    twin_status status = twin_channel_inherit(&checker->channel, &checker->program);
    status = status == TWIN_OK ? twin_channel_receive(&checker->channel, &first, INFINITY) : status;
    if (status != TWIN_OK) {
        return status;
    }
    checker->space = first.shared;
    free(first.body);
    closefrom(checker->channel.handle + 1);
    status = twin_run_settings_read(&checker->settings, &checker->arena);
    const char *folder = checker->settings.report_folder;
    if (status == TWIN_OK && folder) {
        twin_folder_create(folder, TWIN_FOLDER_PRIVATE);
        const char *path = twin_path_join(&checker->arena, folder, TWIN_RUN_LOCK_FILE);
        flock(path ? open(path, O_RDONLY | O_CLOEXEC) : -1, LOCK_SH);
    }
    return status;
}

/* Stops the workers. Memory is left for the exit to free. */
static void release(twin_checker *checker)
{
    for (size_t i = 0; i < checker->device_count; i++) {
        twin_runner_destroy(checker->devices[i]->runner);
    }
}

int main(int argc, char **argv)
{
    static twin_checker checker;
    if (argc != 2 || strcmp(argv[1], twin_protocol_signature().digits) != 0) {
        twin_error_set("it is started by the layer of its own version of cltwin");
    } else if (connect_to_layer(&checker) == TWIN_OK && twin_process_detach() == TWIN_OK) {
        report_unfinished(&checker, "its checker ended early");
        twin_status status = twin_arena_guard(&checker.arena, work, &checker);
        if (status == TWIN_OK) {
            twin_checker_write_file(&checker, TWIN_RUN_UNFINISHED, NULL);
        } else {
            report_unfinished(&checker, twin_last_error());
        }
        release(&checker);
        return status == TWIN_OK ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    fprintf(stderr, TWIN_CHECKER_FILE ": %s\n", twin_last_error());
    return EXIT_FAILURE;
}
