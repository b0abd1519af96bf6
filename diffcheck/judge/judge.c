/* Both ends of a judge's channel. The request is a `request_head`, the source, the call, the
 * memories' sizes, the suppressions and what the device printed. Its shared memory has room for the
 * time that judging takes, and then each memory's contents before and after the launch. The reply's
 * kind is a status, and its body a JSON report or an error. */
#include "diffcheck/judge/judge.h"

#include "core/os/machine.h"
#include "core/os/process.h"
#include "diffcheck/check/serve.h"
#include "diffcheck/policy/trust.h"
#include "diffcheck/report/report.h"
#include "opencl/worker/wire.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct request_head {
    uint64_t signature;
    twin_judge_process_options options;
    twin_profile target;
    twin_check_options checks; /* its pointers mean nothing */
    bool macros_unknown, printed_elsewhere;
    double device_seconds;
} request_head;

struct twin_judge_process {
    twin_text request;
    twin_shared shared;
    twin_child *child; /* NULL until it is started */
};

static uint64_t slot_bytes(uint64_t size)
{
    return size + -size % TWIN_BUFFER_ALIGNMENT;
}

uint64_t twin_judge_process_bytes(const twin_launch *launch)
{
    uint64_t bytes = TWIN_BUFFER_ALIGNMENT;
    for (size_t i = 0; i < launch->memory_count; i++) {
        bytes += 2 * slot_bytes(launch->memories[i].size);
    }
    return bytes;
}

static void request_write(twin_text *body, const twin_check_request *request,
                          const twin_judge_process_options *options)
{
    const twin_launch *launch = request->launch;
    const twin_outcome *observed = request->observed;
    const char *suppressions = request->options.suppressions;
    const request_head head = {twin_wire_signature(),   *options,
                               *request->target,        request->options,
                               request->macros_unknown, observed->printed_elsewhere,
                               observed->seconds};
    twin_wire_put_bytes(body, &head, sizeof head);
    twin_wire_put_source(body, &launch->source);
    twin_wire_put_call(body, &launch->call);
    twin_wire_put_bytes(body, launch->memories, launch->memory_count * sizeof(twin_memory));
    for (size_t i = 0; i < launch->memory_count; i++) {
        twin_wire_put_string(body, launch->memories[i].name);
    }
    twin_wire_put_string(body, suppressions ? suppressions : "");
    twin_wire_put_bytes(body, observed->printed.data, observed->printed.length);
}

twin_status twin_judge_process_create(twin_judge_process **out, const twin_check_request *request,
                                      const twin_judge_process_options *options)
{
    const twin_launch *launch = request->launch;
    twin_judge_process *judge = calloc(1, sizeof *judge);
    *out = NULL;
    if (!judge) {
        return twin_fail_memory();
    }
    request_write(&judge->request, request, options);
    twin_status status = twin_text_status(&judge->request);
    status = status == TWIN_OK
                 ? twin_shared_create(&judge->shared, twin_judge_process_bytes(launch))
                 : status;
    if (status != TWIN_OK) {
        twin_judge_process_destroy(judge);
        return status;
    }
    char *slot = (char *)judge->shared.bytes + TWIN_BUFFER_ALIGNMENT;
    for (size_t i = 0; i < launch->memory_count; i++) {
        const uint64_t size = launch->memories[i].size;
        memcpy(slot, launch->memories[i].bytes, size);
        memcpy(slot + slot_bytes(size), twin_outcome_bytes(request->observed, launch, i), size);
        slot += 2 * slot_bytes(size);
    }
    *out = judge;
    return TWIN_OK;
}

double twin_judge_process_seconds(const twin_judge_process *judge)
{
    return *(const double *)judge->shared.bytes;
}

void twin_judge_process_destroy(twin_judge_process *judge)
{
    if (judge) {
        twin_child_destroy(judge->child);
        twin_shared_release(&judge->shared);
        twin_text_release(&judge->request);
        free(judge);
    }
}

static twin_status judge_start(twin_judge_process *judge, const twin_worker_options *worker)
{
    const char *const argv[] = {worker->command[0], TWIN_JUDGE_ARGUMENT, NULL};
    twin_status status = twin_child_start(&judge->child, argv, worker->environment);
    return status == TWIN_OK
               ? twin_channel_send(twin_child_channel(judge->child), 0, &judge->request,
                                   &judge->shared, twin_clock_deadline(TWIN_STARTUP_SECONDS))
               : status;
}

static twin_status reply_read(const twin_message *reply, twin_result *result)
{
    if (reply->kind != TWIN_OK) {
        return twin_fail((twin_status)reply->kind, "%.*s", (int)reply->size, reply->body);
    }
    twin_report report = {0};
    twin_status status =
        twin_report_parse(&report, (twin_source_file){"the verdict", reply->body, reply->size});
    if (status == TWIN_OK && report.result_count) {
        *result = report.results[--report.result_count];
    }
    twin_report_release(&report);
    return status;
}

bool twin_judge_process_await(twin_judge_process *judge, const twin_worker_options *worker,
                              double deadline, twin_status *status, twin_result *result)
{
    *status = judge->child ? TWIN_OK : judge_start(judge, worker);
    if (*status != TWIN_OK) {
        return true;
    }
    const twin_channel *channel = twin_child_channel(judge->child);
    if (!twin_channel_await(channel, false, deadline)) {
        return false;
    }
    twin_message reply;
    *status = twin_channel_receive(channel, &reply, twin_clock_deadline(TWIN_STARTUP_SECONDS));
    if (*status == TWIN_OK) {
        *status = reply_read(&reply, result);
        twin_message_release(&reply);
    }
    return true;
}

/* The judge's own process. */

typedef struct server {
    twin_worker_options worker; /* first: it is the supplier's context */
    twin_arena arena;
    request_head *head;
    twin_launch launch;
    twin_outcome observed;
} server;

static twin_status open_device(void *context, twin_backend **out)
{
    const server *self = context;
    const twin_judge_process_options *options = &self->head->options;
    return options->simulation.fault
               ? twin_worker_open(out, &self->worker, &options->simulation,
                                  sizeof options->simulation)
               : twin_worker_open_device(out, &self->worker, &options->device);
}

static twin_status request_read(server *self, const twin_message *message)
{
    char *cursor = message->body, *slot = message->shared.bytes;
    size_t size;
    self->head = twin_wire_take_bytes(&cursor, &size);
    if (size != sizeof *self->head || self->head->signature != twin_wire_signature()) {
        return twin_fail(TWIN_ERR_UNSUPPORTED, "the worker is from another version of cltwin");
    }
    self->launch.source = *twin_wire_take_source(&cursor);
    self->launch.call = *twin_wire_take_call(&cursor);
    twin_memory *memories = twin_wire_take_bytes(&cursor, &size);
    const size_t count = size / sizeof *memories;
    void **changed = TWIN_NEW_ARRAY(&self->arena, void *, count);
    if (!slot || !changed) {
        return twin_fail_memory();
    }
    slot += TWIN_BUFFER_ALIGNMENT;
    for (size_t i = 0; i < count; i++) {
        size = memories[i].size;
        memories[i] = (twin_memory){twin_wire_take_string(&cursor), slot, size, NULL};
        changed[i] = slot + slot_bytes(size);
        slot += 2 * slot_bytes(size);
    }
    self->launch.memories = memories;
    self->launch.memory_count = count;
    const char *suppressions = twin_wire_take_string(&cursor);
    self->head->checks.suppressions = *suppressions ? suppressions : NULL;
    self->head->checks.progress = NULL;
    self->observed = (twin_outcome){.step = TWIN_STEP_DONE,
                                    .printed_elsewhere = self->head->printed_elsewhere,
                                    .seconds = self->head->device_seconds,
                                    .changed = changed,
                                    .memory_count = count};
    self->observed.printed.data = twin_wire_take_bytes(&cursor, &self->observed.printed.length);
    return TWIN_OK;
}

static twin_status module_parse(const server *self, twin_module **out, size_t *kernel)
{
    const request_head *head = self->head;
    twin_cache_key key;
    twin_status status = twin_trust_program_key(&self->launch.source, &head->target, &key);
    if (status == TWIN_OK && strcmp(key.digits, head->options.program.digits) != 0) {
        return twin_fail(TWIN_ERR_SOURCE, "a header has changed since the program was made");
    }
    status = status == TWIN_OK ? twin_module_create(out, &self->launch.source, &head->target, NULL)
                               : status;
    if (status == TWIN_OK && !twin_module_find(*out, self->launch.call.kernel, kernel)) {
        return twin_fail(TWIN_ERR_INTERNAL, "the judge finds no such kernel");
    }
    return status;
}

static twin_status check(server *self, twin_report *report)
{
    twin_supplier supplier = twin_supplier_of_workers(&self->worker, open_device);
    twin_runner *runner = NULL;
    twin_module *module = NULL;
    twin_result result = {0};
    size_t kernel = 0;
    twin_status status = module_parse(self, &module, &kernel);
    status = status == TWIN_OK ? twin_runner_create(&runner, &supplier) : status;
    if (status == TWIN_OK) {
        const twin_check_request request = {.launch = &self->launch,
                                            .target = &self->head->target,
                                            .module = module,
                                            .signature = twin_module_signature(module, kernel),
                                            .facts = twin_module_facts(module, kernel),
                                            .observed = &self->observed,
                                            .macros_unknown = self->head->macros_unknown,
                                            .options = self->head->checks};
        status = twin_check(runner, &request, &result, NULL);
    }
    status = status == TWIN_OK ? twin_report_add(report, &result) : status;
    twin_result_release(&result);
    twin_runner_destroy(runner);
    twin_module_destroy(module);
    return status;
}

twin_status twin_judge_process_serve(const char *program)
{
    twin_channel channel;
    twin_message message;
    twin_status status = twin_channel_inherit(&channel, NULL);
    status = status == TWIN_OK ? twin_channel_receive(&channel, &message, INFINITY) : status;
    if (status != TWIN_OK) {
        return status;
    }
    server self = {
        .worker = {.command = (const char *[]){program, NULL}, .seconds = TWIN_STARTUP_SECONDS}};
    twin_report report = {0};
    twin_text reply = {0};
    status = request_read(&self, &message);
    if (status == TWIN_OK && !self.head->options.is_urgent) {
        twin_process_lower_priority();
    }
    if (status == TWIN_OK) {
        const double start = twin_clock_now();
        status = check(&self, &report);
        *(double *)message.shared.bytes = twin_clock_now() - start;
    }
    if (status == TWIN_OK) {
        twin_report_write_json(&report, &reply);
    } else {
        twin_text_add(&reply, twin_last_error());
    }
    twin_report_release(&report);
    twin_arena_release(&self.arena);
    twin_message_release(&message);
    return twin_channel_send(&channel, status, &reply, NULL, INFINITY);
}
