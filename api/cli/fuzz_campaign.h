/* What `cltwin fuzz` does with each kernel: tests cltwin on it, then each device, and then reduces
 * and keeps what fails. */
#ifndef TWIN_API_CLI_FUZZ_CAMPAIGN_H
#define TWIN_API_CLI_FUZZ_CAMPAIGN_H

#include "api/cli/session.h"

typedef struct twin_campaign {
    twin_session *session;
    double reduce_seconds; /* 0 if findings are not reduced */
    const char *folder;    /* for what is saved, or NULL */
    bool saves_all;

    /* Starting a driver costs more than a small kernel does, so workers serve many kernels. */
    twin_cli_target twin;
    twin_runner *twin_runner, **runners;
    unsigned served;     /* kernels since they started */
    const char *scratch; /* where they cache what they compile */
} twin_campaign;

/* The user's case that is being varied. */
typedef struct twin_baseline {
    const twin_case *original;
    bool is_known;
    twin_status status;
    twin_trial trial; /* on the twin alone; the caller releases it */
} twin_baseline;

/* Reads its flags, and starts the session. */
void twin_campaign_start(twin_campaign *campaign, twin_session *session);

/* Claims the case, and if this process gets it, does all that is to be done. `baseline` is NULL for
 * a generated kernel; else the case is its original, or a variation of that. */
void twin_campaign_run(twin_campaign *campaign, const twin_case *self, const char *operands,
                       twin_baseline *baseline);

/* Shows the groups of findings, and finishes the session. */
int twin_campaign_finish(twin_campaign *campaign);

#endif
