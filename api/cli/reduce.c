/* `cltwin reduce`: finds the device that fails, shows the progress, and keeps the best on disk. */
#include "diffcheck/reduce/reduce.h"
#include "api/cli/session.h"
#include "api/cli/sources.h"
#include "core/file.h"
#include "core/os/interrupt.h"
#include "core/os/machine.h"
#include "diffcheck/case/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEFAULT_SECONDS = 540,
    USUAL_THREADS = 8, /* more would mostly try what an earlier cut makes pointless */
    LINE_SECONDS = 5,
    SAVING_SHARE = 10 /* large buffers are saved for at most one part in so many of the time */
};

typedef struct reducer {
    twin_session session;
    twin_arena *arena;
    twin_case *input;
    twin_store_target output;
    double deadline, seconds;
    uint64_t thread_count;
    twin_trial trial;

    int exit_status;
    bool has_reduced;
    unsigned saves;
    double next_save, next_line;
} reducer;

static const char *output_path(const reducer *self, const char *suffix)
{
    return twin_path_join(self->arena, self->output.folder,
                          twin_arena_format(self->arena, "%s%s", self->output.name, suffix));
}

static const char *step_suffix(unsigned save)
{
    return save % 2 ? ".step1" : ".step2";
}

static twin_status check_tree(const reducer *self, const char *path)
{
    const char **paths = NULL;
    size_t count = 0;
    twin_status status =
        twin_folder_exists(path)
            ? twin_folder_list(self->arena, path, "", &paths, &count)
            : twin_output_check(self->output.files, self->output.kind, path, NULL, 0);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = check_tree(self, paths[i]);
    }
    return status;
}

/* Fails if a file that the reduction may replace or remove is the user's, or has been edited. */
static twin_status check_outputs(const reducer *self)
{
    static const char *const suffixes[] = {".json",  ".c",       ".md",    ".cl",   ".bin",
                                           ".unset", ".include", ".step1", ".step2"};
    const char *prefix = output_path(self, "."), **paths = NULL;
    size_t count = 0;
    twin_status status =
        twin_folder_exists(self->output.folder)
            ? twin_folder_list(self->arena, self->output.folder, "", &paths, &count)
            : TWIN_OK;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < TWIN_COUNT(suffixes) && status == TWIN_OK; j++) {
            if (strncmp(paths[i], prefix, strlen(prefix)) == 0 &&
                twin_path_has_suffix(paths[i], suffixes[j])) {
                status = check_tree(self, paths[i]);
            }
        }
    }
    return status == TWIN_OK ? status : twin_fail(status, "-o: %s", twin_last_error());
}

/* The new files go beside the old, and one replacement of the case file turns from those to these.
 */
static twin_status save_step(reducer *self, const twin_check_request *best)
{
    const char *step = step_suffix(++self->saves);
    const char *name =
        twin_arena_format(self->arena, "%s%s/%s", self->output.name, step, self->output.name);
    twin_store_target target = self->output;
    target.name = name;
    twin_status status = check_outputs(self);
    if (status != TWIN_OK) {
        return status;
    }
    twin_folder_remove(output_path(self, step));
    remove(output_path(self, ".c"));
    remove(output_path(self, ".md"));
    const char *draft = twin_arena_format(self->arena, "%s/%s.json", target.folder, name);
    twin_text text = {0};
    status = twin_launch_store(best, "The best so far of a reduction that did not finish", &target);
    status = status == TWIN_OK ? twin_file_read(&text, draft, TWIN_MAX_TEXT_BYTES) : status;
    if (status == TWIN_OK) {
        status = twin_cli_write(self->session.line, target.kind, output_path(self, ".json"), &text);
    }
    if (status == TWIN_OK) {
        remove(draft);
        twin_folder_remove(output_path(self, step_suffix(self->saves + 1)));
    }
    twin_text_release(&text);
    return status;
}

/* A terminal gets one line that changes. A log gets a line now and then. */
static void show_progress(reducer *self, const twin_reduce_progress *progress)
{
    const bool is_terminal = self->session.shows_progress;
    if (is_terminal || progress->seconds >= self->next_line) {
        fprintf(stderr, "%s%u:%02u  %zu lines, %" PRIu64 " work-items  %" PRIu64 " tries  %s%s",
                is_terminal ? "\r\033[K" : "", (unsigned)progress->seconds / 60,
                (unsigned)progress->seconds % 60, progress->size.lines, progress->size.items,
                progress->tries, progress->pass, is_terminal ? "" : "\n");
        self->next_line = progress->seconds + LINE_SECONDS;
    }
}

static twin_status follow(void *context, const twin_reduce_progress *progress,
                          const twin_check_request *better)
{
    reducer *self = context;
    /* Once the first check has passed undisturbed, an interrupt only ends the search early. */
    if (twin_unless_cancelled(TWIN_OK) != TWIN_OK) {
        return TWIN_ERR_IO;
    }
    twin_interrupt_defer(true);
    show_progress(self, progress);
    const double start = twin_clock_now();
    if (!better || start < self->next_save) {
        return TWIN_OK;
    }
    const twin_status status = save_step(self, better);
    const bool is_large = progress->size.bytes > (1 << 20);
    self->next_save = is_large ? start + (SAVING_SHARE * (twin_clock_now() - start)) : 0;
    return status;
}

static void print_result(reducer *self, twin_result *result, const twin_source *source,
                         const char *name)
{
    twin_text text = {0};
    result->case_name = name;
    twin_result_write_text(result, source, self->session.colour, &text);
    twin_session_print(&self->session, &text);
}

static twin_status write_results(reducer *self, twin_reduction *reduction)
{
    const twin_reduce_progress *progress = &reduction->progress;
    const twin_reduce_size *start = &progress->start, *size = &progress->size;
    print_result(self, &reduction->result, &reduction->best.launch->source, self->output.name);
    twin_status status = check_outputs(self);
    status = status == TWIN_OK ? twin_reduction_write(reduction, &self->output) : status;
    if (status != TWIN_OK) {
        return status;
    }
    twin_folder_remove(output_path(self, step_suffix(0)));
    twin_folder_remove(output_path(self, step_suffix(1)));
    printf("\n%zu lines to %zu, %" PRIu64 " work-items to %" PRIu64 ", %" PRIu64
           " bytes to %" PRIu64 "\n%" PRIu64 " tries, %" PRIu64 " on the device, in %.0f s\n",
           start->lines, size->lines, start->items, size->items, start->bytes, size->bytes,
           progress->tries, progress->device_runs, progress->seconds);
    if (!reduction->exhausted) {
        printf("It %s: reducing the result again may take it further.\n",
               twin_interrupted ? "was interrupted" : "stopped early");
    }
    printf("case:    %s\nprogram: %s\nreport:  %s\n", output_path(self, ".json"),
           output_path(self, ".c"), output_path(self, ".md"));
    return TWIN_OK;
}

static twin_status run_reduction(reducer *self, twin_runner *const *runners, twin_verdict *verdict)
{
    const double left = self->deadline - twin_clock_now();
    const twin_reduce_request request = {
        .check = self->trial.request,
        .runners = runners,
        .runner_count = self->thread_count,
        .source_name = twin_arena_format(self->arena, "%s.cl", self->output.name),
        .seconds = self->seconds == 0 ? 0 : (left > 1e-3 ? left : 1e-3),
        .stop = &twin_interrupted,
        .report = follow,
        .context = self};
    twin_reduction reduction;
    twin_status status = twin_reduce(&reduction, &request);
    fputs(self->session.shows_progress ? "\r\033[K" : "", stderr);
    *verdict = twin_result_verdict(&reduction.result);
    status = twin_unless_cancelled(status);
    if (status == TWIN_OK && reduction.best.launch) {
        self->has_reduced = true;
        status = write_results(self, &reduction);
    } else if (status == TWIN_OK) {
        print_result(self, &reduction.result, &self->input->source, self->input->name);
    }
    twin_reduction_release(&reduction);
    return status;
}

static twin_status reduce_on(reducer *self, twin_cli_target *target, twin_verdict *verdict)
{
    twin_runner **runners = TWIN_NEW_ARRAY(self->arena, twin_runner *, self->thread_count);
    twin_trial *trial = &self->trial;
    twin_status status = TWIN_OK;
    for (size_t i = 0; i < self->thread_count && status == TWIN_OK; i++) {
        status = twin_cli_runner_create(&runners[i], target);
    }
    if (status == TWIN_OK) {
        status = twin_session_prepare(&self->session, target, runners[0], self->input, trial);
    }
    status = twin_unless_cancelled(status);
    *verdict = TWIN_VERDICT_SKIPPED;
    if (status == TWIN_OK && trial->signature) {
        status = run_reduction(self, runners, verdict);
    } else if (status == TWIN_OK) {
        print_result(self, &trial->result, &self->input->source, self->input->name);
    }
    for (size_t i = 0; i < self->thread_count; i++) {
        twin_runner_destroy(runners[i]);
    }
    twin_trial_release(trial);
    return status;
}

static int reduce_first_failure(reducer *self)
{
    bool has_matched = false, is_inconclusive = false;
    for (size_t i = 0; i < self->session.target_count; i++) {
        twin_verdict verdict = TWIN_VERDICT_SKIPPED;
        if (reduce_on(self, &self->session.targets[i], &verdict) != TWIN_OK) {
            return twin_cli_refuse();
        }
        if (self->has_reduced) {
            return TWIN_EXIT_FOUND;
        }
        has_matched |= verdict == TWIN_VERDICT_MATCH;
        is_inconclusive |= verdict == TWIN_VERDICT_INCONCLUSIVE || self->saves;
    }
    if (self->saves) {
        twin_cli_warn("the failure did not come again in the last check, so %s is unconfirmed",
                      output_path(self, ".json"));
    } else {
        twin_cli_warn("%s %s, so there is nothing to reduce", self->input->path,
                      is_inconclusive ? "is not known to fail"
                      : has_matched   ? "does not fail"
                                      : "could not be checked");
    }
    if (is_inconclusive) {
        return self->session.report.allows_inconclusive ? TWIN_EXIT_OK : TWIN_EXIT_INCONCLUSIVE;
    }
    return has_matched ? TWIN_EXIT_OK : TWIN_EXIT_NOTHING_COMPARED;
}

static void reduce_case(void *context)
{
    reducer *self = context;
    const twin_command_line *line = self->session.line;
    self->output.name = twin_arena_format(self->arena, "%s-reduced", self->input->name);
    twin_cli_require(line, twin_cli_add_case(line, self->input));
    twin_cli_require(line, check_outputs(self));
    twin_cli_require(line, twin_cli_use_scratch_caches(line->arena, &(const char *){NULL}));
    twin_session_start(&self->session);
    self->exit_status = reduce_first_failure(self);
}

static int run_reduce(const twin_command_line *line)
{
    const char *folder = twin_flag_value(line, "-o");
    if (line->operand_count != 1 || !folder || !*folder) {
        twin_cli_fail(line, "reduce needs one case file, and -o DIR");
    }
    if (twin_file_exists(folder)) {
        twin_cli_fail(line, "-o: %s is a file, and not a folder", folder);
    }
    reducer self = {.arena = line->arena,
                    .output = {folder, .kind = TWIN_OUTPUT_TRACKED, .files = line->files},
                    .seconds = twin_flag_real(line, "--time", DEFAULT_SECONDS),
                    .thread_count = twin_flag_integer(
                        line, "--threads", twin_min(twin_machine_cores(), USUAL_THREADS))};
    twin_session_open(&self.session, line);
    twin_cli_require(line, twin_case_load(&self.input, line->operands[0], NULL));
    self.deadline = twin_clock_deadline(self.seconds);
    const twin_status status = twin_arena_guard(line->arena, reduce_case, &self);
    twin_case_destroy(self.input);
    return status == TWIN_OK ? self.exit_status : twin_cli_refuse();
}

const twin_command twin_reduce_command = {
    .name = "reduce",
    .summary = "shrink a failing case to a small reproducer and a bug report",
    .operands = "CASE.json -o DIR",
    .description =
        "Shrinks the source, range, data and options of a case while it fails in the same way and\n"
        "its kernel stays clean. DIR gets NAME-reduced.json with its source, a standalone C "
        "program\n"
        "and a bug report. The best case so far is there at all times, and Ctrl-C finishes "
        "early." TWIN_EXIT_STATUS_HELP " So a case that was reduced gives 1.",
    .handles_interrupts = true,
    .run = run_reduce,
};
