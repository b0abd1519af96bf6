/* Sharing a command's cases among machines, processes and runs. */
#include "api/cli/batch.h"

#include "core/file.h"
#include "core/os/interrupt.h"
#include "core/os/machine.h"
#include "core/os/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Makes a process a job, and names the folder of the claims. */
#define JOB_VARIABLE "CLTWIN_JOB_OF"

/* Shard 0 is shard N, so that a scheduler may count from either 0 or 1. */
static void read_shard(twin_batch *batch, const char *text)
{
    size_t before = strspn(text, "0123456789");
    size_t after = text[before] == '/' ? strspn(text + before + 1, "0123456789") : 0;
    if (before && after && before < 10 && after < 10 && !text[before + 1 + after]) {
        batch->shard = strtoull(text, NULL, 10);
        batch->shard_count = strtoull(text + before + 1, NULL, 10);
        if (batch->shard_count && batch->shard <= batch->shard_count) {
            return;
        }
    }
    twin_cli_fail(batch->line, "--shard needs I/N with I up to N, such as 2/8, not \"%s\"", text);
}

/* The next run would take the records for cases, if they were among them. */
static void create_records_folder(const twin_batch *batch)
{
    const twin_file_info folder = twin_file_stat(batch->records);
    for (size_t i = 0; folder.type == TWIN_FILE_FOLDER && i < batch->line->operand_count; i++) {
        const twin_file_id operand = twin_file_stat(batch->line->operands[i]).id;
        if (memcmp(&operand, &folder.id, sizeof operand) == 0) {
            twin_cli_fail(batch->line,
                          "--resume: %s is an input, and the results need a folder of their own",
                          batch->records);
        }
    }
    twin_cli_require(batch->line, twin_folder_create(batch->records, 0777));
}

void twin_batch_read(twin_batch *batch, const twin_command_line *line)
{
    *batch =
        (twin_batch){.line = line, .shard_count = 1, .jobs = twin_flag_integer(line, "--jobs", 1)};
    const char *shard = twin_flag_value(line, "--shard");
    if (shard) {
        read_shard(batch, shard);
    }
    batch->jobs = batch->jobs ? batch->jobs : twin_machine_cores();
    batch->claims = twin_environment_get(JOB_VARIABLE);
    batch->is_job = batch->claims != NULL;
    batch->records = twin_flag_value(line, "--resume");
    batch->resumes = batch->records != NULL;
    batch->records = batch->resumes ? batch->records : batch->claims;
    if (batch->resumes) {
        create_records_folder(batch);
    }
}

/* Each job gets its share of the cores, unless the user has chosen. */
static twin_status spawn_jobs(const twin_batch *batch, const char *const *command)
{
    twin_arena *arena = batch->line->arena;
    uint64_t threads = (twin_machine_cores() + batch->jobs - 1) / batch->jobs;
    const char *environment[] = {
        twin_arena_format(arena, JOB_VARIABLE "=%s", batch->claims),
        twin_environment_get("OMP_NUM_THREADS")
            ? NULL
            : twin_arena_format(arena, "OMP_NUM_THREADS=%" PRIu64, threads),
        NULL};
    twin_child **jobs = TWIN_NEW_ARRAY(arena, twin_child *, batch->jobs);
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < batch->jobs && status == TWIN_OK; i++) {
        status = twin_child_start_beside(&jobs[i], command, environment);
    }
    for (size_t i = 0; i < batch->jobs; i++) {
        if (status == TWIN_OK && twin_child_finish(jobs[i], "a job") != TWIN_OK &&
            !twin_interrupted) {
            twin_cli_warn("%s; its case will be run again", twin_last_error());
        }
        twin_child_destroy(jobs[i]);
    }
    return status;
}

void twin_batch_run_jobs(twin_batch *batch, const char *program)
{
    const twin_command_line *line = batch->line;
    if (!batch->is_job && batch->jobs > 1) {
        twin_cli_require(line, twin_folder_create_temporary(line->arena, &batch->claims));
        batch->records = batch->resumes ? batch->records : batch->claims;
        line->words[0] = program;
        twin_cli_require(line, spawn_jobs(batch, line->words));
    }
}

static const char *record_path(const twin_batch *batch, const char *suffix)
{
    return twin_arena_format(batch->line->arena, "%s/%s%s", batch->records, batch->name.digits,
                             suffix);
}

static const char *claim_path(const twin_batch *batch)
{
    return twin_arena_format(batch->line->arena, "%s/%" PRIu64, batch->claims, batch->walked);
}

/* The stamp holds the fingerprint of the case that a record is for, and is written last. */
static bool is_recorded(const twin_batch *batch)
{
    twin_text stamp = {0};
    bool is_current = twin_file_read(&stamp, record_path(batch, ".stamp"),
                                     sizeof batch->fingerprint) == TWIN_OK &&
                      strcmp(twin_text_string(&stamp), batch->fingerprint.digits) == 0;
    twin_text_release(&stamp);
    return is_current;
}

/* Each job leaves at most one case undone before the last that any of them has done. */
bool twin_batch_has_ended(const twin_batch *batch)
{
    return twin_interrupted && (batch->is_job || batch->left_undone >= batch->jobs);
}

bool twin_batch_skip(twin_batch *batch)
{
    bool is_skipped = ++batch->walked % batch->shard_count != batch->shard % batch->shard_count ||
                      (batch->is_job && twin_folder_exists(claim_path(batch)));
    batch->walked -= !is_skipped;
    return is_skipped;
}

twin_claim twin_batch_claim(twin_batch *batch, const char *name, const twin_case *self,
                            twin_report *report)
{
    if (twin_batch_skip(batch)) {
        return TWIN_CLAIM_SKIPPED;
    }
    batch->walked++;
    batch->name = twin_cache_key_of(name, strlen(name));
    batch->fingerprint = batch->name;
    bool is_known = !batch->resumes ||
                    twin_case_fingerprint(self, batch->line->arena, &batch->fingerprint) == TWIN_OK;
    bool is_done = batch->records && is_known && is_recorded(batch);
    if (batch->is_job && (is_done || mkdir(claim_path(batch), 0700) != 0)) {
        return TWIN_CLAIM_SKIPPED;
    }
    if (is_done && twin_report_read(report, record_path(batch, ".json")) == TWIN_OK) {
        bool by_job = batch->claims && (!batch->resumes || twin_folder_exists(claim_path(batch)));
        batch->resumed += !by_job;
        return by_job ? TWIN_CLAIM_BY_JOB : TWIN_CLAIM_EARLIER;
    }
    if (twin_interrupted) {
        batch->left_undone++;
        return TWIN_CLAIM_SKIPPED;
    }
    batch->is_open = true;
    batch->first_result = report->result_count;
    batch->first_error = report->error_count;
    return TWIN_CLAIM_TAKEN;
}

/* Bad input may be mended in ways that no fingerprint shows, and a machine may have more time or
 * memory, or a device that works, when the run is resumed. */
static bool is_final(const twin_report *gained)
{
    bool final = !gained->error_count;
    for (size_t i = 0; i < gained->result_count; i++) {
        const twin_result *result = &gained->results[i];
        final &= result->gap != TWIN_GAP_TIME_LIMIT && result->gap != TWIN_GAP_RESOURCES &&
                 !result->is_device_unusable;
    }
    return final;
}

twin_status twin_batch_record_case(twin_batch *batch, const twin_report *report)
{
    batch->is_open = false;
    if (!batch->records || batch->was_cut_short) {
        return TWIN_OK;
    }
    twin_report gained = {.result_count = report->result_count - batch->first_result,
                          .error_count = report->error_count - batch->first_error};
    gained.results = gained.result_count ? &report->results[batch->first_result] : NULL;
    gained.errors = gained.error_count ? &report->errors[batch->first_error] : NULL;
    const char *stamp = record_path(batch, ".stamp");
    remove(stamp);
    twin_text text = {0};
    twin_report_write_record(&gained, &text);
    twin_status status = text.failed
                             ? twin_fail_memory()
                             : twin_file_write(record_path(batch, ".json"), text.data, text.length);
    twin_text_release(&text);

    if (status == TWIN_OK && (!batch->resumes || is_final(&gained))) {
        status =
            twin_file_write(stamp, batch->fingerprint.digits, strlen(batch->fingerprint.digits));
    }
    return status;
}
