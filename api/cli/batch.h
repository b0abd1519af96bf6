/* Shares a command's cases among machines (--shard), processes (--jobs) and runs (--resume).
 *
 * Every process walks the same cases in the same order, and claims each before it works on it. The
 * results of a case go to a record in a folder. Under --jobs, copies of the command fill that
 * folder first, and the command itself then finds its cases done; one that a job left undone, it
 * does. */
#ifndef TWIN_API_CLI_BATCH_H
#define TWIN_API_CLI_BATCH_H

#include "api/cli/command.h"
#include "diffcheck/case/case.h"
#include "diffcheck/report/report.h"

typedef struct twin_batch {
    const twin_command_line *line;
    uint64_t shard, shard_count, jobs;
    const char *records; /* a folder; NULL if none are kept */
    const char *claims;  /* the folder of --jobs, among the command's temporaries; or NULL */
    bool is_job;         /* this process is one of the copies */
    bool resumes;

    uint64_t walked;  /* cases so far, whether taken or not */
    uint64_t resumed; /* of those, done by an earlier run */

    uint64_t left_undone; /* of those, because of an interrupt */

    /* The case in hand. */
    bool is_open;
    bool was_cut_short; /* by an interrupt, so that it gets no record */
    twin_cache_key name, fingerprint;
    size_t first_result, first_error;
} twin_batch;

/* Reads --jobs, --shard and --resume. */
void twin_batch_read(twin_batch *batch, const twin_command_line *line);

/* Runs the copies that --jobs asks for, to their end. */
void twin_batch_run_jobs(twin_batch *batch, const char *program);

typedef enum twin_claim {
    TWIN_CLAIM_TAKEN,   /* check it, and then record it */
    TWIN_CLAIM_SKIPPED, /* another shard's or job's, or nobody's after an interrupt */
    TWIN_CLAIM_BY_JOB,  /* its results, which a job has shown, are now in the report */
    TWIN_CLAIM_EARLIER  /* its results, from an earlier run, are now in the report */
} twin_claim;

/* Whether there is no point in walking further, after an interrupt. */
bool twin_batch_has_ended(const twin_batch *batch);

/* Walks past the next case if it is known to be another's, so that it need not be made. */
bool twin_batch_skip(twin_batch *batch);

/* `name` tells the case, and how it is checked, from all others. */
twin_claim twin_batch_claim(twin_batch *batch, const char *name, const twin_case *self,
                            twin_report *report);

/* Records what the report has gained since the claim. */
twin_status twin_batch_record_case(twin_batch *batch, const twin_report *report);

#endif
