/* Adds each launch to the report, and saves those that fail or are chosen. */
#include "api/layer/checker/checker.h"
#include "core/file.h"
#include "diffcheck/case/store.h"
#include "diffcheck/report/exhibits.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

twin_status twin_checker_write_file(twin_checker *checker, const char *suffix,
                                    const twin_text *text)
{
    if (!checker->settings.report_folder) {
        return TWIN_OK;
    }
    twin_text path = {0};
    twin_text_format(&path, "%s/%010ld-%ld%s", checker->settings.report_folder, checker->program,
                     (long)getpid(), suffix);
    twin_status status = twin_text_status(text && text->failed ? text : &path);
    if (status == TWIN_OK && text) {
        status = twin_file_write(path.data, text->data, text->length);
    } else if (status == TWIN_OK) {
        unlink(path.data);
    }
    twin_text_release(&path);
    return status;
}

twin_status twin_checker_write_report(twin_checker *checker)
{
    twin_text record = {0};
    twin_report_write_record(&checker->report, &record);
    twin_status status = twin_checker_write_file(checker, ".json", &record);
    twin_text_release(&record);
    return status;
}

/* A name that no case in the folder has, and no other process is about to use. `claim` is a file to
 * remove afterwards. */
static const char *claim_name(twin_launch_check *self, const char *folder, const char **claim)
{
    twin_arena *arena = &self->arena;
    const char *first = twin_arena_format(arena, "%.200s-%" PRIu64, self->pending->call->kernel,
                                          self->pending->notice.number);
    for (unsigned ordinal = 1;; ordinal++) {
        const char *name = ordinal == 1 ? first : twin_arena_format(arena, "%s_%u", first, ordinal);
        *claim = twin_arena_format(arena, "%s/.%s.claim", folder, name);
        int handle = open(*claim, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (handle < 0 && errno == EEXIST) {
            continue;
        }
        if (handle >= 0) {
            close(handle);
        }
        if (!twin_file_exists(twin_arena_format(arena, "%s/%s.json", folder, name)) &&
            !twin_file_exists(twin_arena_format(arena, "%s/%s.cl", folder, name))) {
            return name;
        }
        unlink(*claim);
    }
}

void twin_launch_check_save(twin_launch_check *self)
{
    const char *folder = self->checker->settings.save_folder, *claim = NULL;
    if (!folder || self->saved || !self->launch.memories) {
        return;
    }
    twin_folder_create(folder, TWIN_FOLDER_PRIVATE);
    const char *name = claim_name(self, folder, &claim);
    twin_check_request request = self->request;
    request.launch = &self->launch;
    const char *description =
        twin_arena_format(&self->arena, "Launch %" PRIu64 " of a program, on %s.",
                          self->pending->notice.number, self->program->device->profile.name);
    const char *path = twin_arena_format(&self->arena, "%s/%s.json", folder, name);
    const twin_store_target target = {folder, name, TWIN_OUTPUT_CAPTURE, NULL};
    if (twin_launch_store(&request, description, &target) == TWIN_OK) {
        self->saved = path;
    } else {
        twin_report_add_error(&self->checker->report, path, twin_last_error());
    }
    unlink(claim);
}

void twin_launch_check_exhibit(twin_launch_check *self)
{
    if (self->result.exhibits || !self->result.finding_count || !self->launch.memories) {
        return;
    }
    twin_check_outputs outputs = self->outputs;
    if (outputs.device.step == TWIN_STEP_NONE && self->result.agreement != TWIN_OUTPUTS_UNKNOWN) {
        outputs.device = (twin_outcome){TWIN_STEP_DONE, .changed = self->after,
                                        .memory_count = self->launch.memory_count};
    }
    twin_exhibits_gather(&self->result,
                         &(twin_scene){&self->launch, self->request.signature, NULL, &outputs});
}

static void name_result(twin_launch_check *self)
{
    twin_result *result = &self->result;
    const twin_pending_launch *pending = self->pending;
    result->case_name = result->kernel = twin_result_format(result, "%s", pending->call->kernel);
    twin_result_set_target(result, &self->checker->devices[pending->notice.device]->profile, true);
    result->launches = 1;
    result->repaired =
        pending->notice.is_repaired && twin_result_verdict(result) != TWIN_VERDICT_MATCH;
    result->first_launch = pending->notice.number;
}

static void name_case(twin_launch_check *self)
{
    if (self->saved) {
        self->result.again = twin_result_format(&self->result, "cltwin check %s",
                                                twin_shell_quote(&self->arena, self->saved));
    }
}

void twin_launch_check_write_draft(twin_launch_check *self)
{
    twin_report *report = &self->checker->report;
    name_result(self);
    name_case(self);
    if (twin_report_add(report, &self->result) == TWIN_OK) {
        twin_checker_write_report(self->checker);
        twin_result_release(&report->results[--report->result_count]);
    }
}

void twin_launch_check_record(twin_launch_check *self)
{
    twin_checker *checker = self->checker;
    twin_result *result = &self->result;
    name_result(self);
    bool is_news = twin_report_is_news(&checker->report, result);
    if (checker->settings.saves_all || (is_news && twin_result_needs_attention(result))) {
        twin_launch_check_save(self);
    }
    if (is_news) {
        twin_launch_check_exhibit(self);
    }
    name_case(self);
    if (twin_report_absorb(&checker->report, result) != TWIN_OK) {
        twin_arena_escape(&checker->arena, TWIN_ERR_MEMORY);
    }
}
