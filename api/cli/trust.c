/* `cltwin trust`: lists and clears what applications have learnt of kernels on devices. */
#include "api/cli/command.h"
#include "core/os/machine.h"
#include "diffcheck/policy/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* A damaged or newer record says nothing of itself, so only the whole list has it. */
static bool is_chosen(const twin_command_line *line, const twin_trust_record *record)
{
    const char *device = twin_flag_value(line, "--device");
    const char *kernel = twin_flag_value(line, "--kernel");
    if (!record->kernel) {
        return !device && !kernel;
    }
    return (!device || strstr(record->device, device)) &&
           (!kernel || strcmp(record->kernel, kernel) == 0);
}

static void print_record(const twin_trust_record *record)
{
    if (record->is_newer) {
        printf("newer    %s: it needs a newer cltwin\n", record->key.digits);
        return;
    }
    if (!record->kernel) {
        printf("damaged  %s: its kernel will be checked again\n", record->key.digits);
        return;
    }
    char date[32] = "";
    struct tm parts;
    if (gmtime_r(&(time_t){record->time}, &parts)) {
        strftime(date, sizeof date, "%Y-%m-%d", &parts);
    }
    printf("%-8s %s (%s) on %s, driver %s\n         %s: ", record->objection ? "wrong" : "passed",
           record->kernel, record->source, record->device, record->driver, date);
    if (record->objection) {
        fputs(record->objection, stdout);
    } else {
        uint64_t passes = record->sampling.passes;
        printf("%" PRIu64 " launch%s verified", passes, passes == 1 ? "" : "es");
    }
    if (strcmp(record->version, TWIN_VERSION_TEXT) != 0) {
        printf(" (under cltwin %s)", record->version);
    }
    putchar('\n');
}

static int run_trust(const twin_command_line *line)
{
    const char *action = line->operand_count ? line->operands[0] : "list";
    bool clears = strcmp(action, "clear") == 0;
    if (line->operand_count > 1 || (!clears && strcmp(action, "list") != 0)) {
        twin_cli_fail(line, "trust takes either `list` or `clear`, not \"%s\"",
                      line->operands[line->operand_count - 1]);
    }
    const char *named = twin_flag_value(line, "--folder");
    const char *folder = NULL;
    twin_cli_require(
        line, twin_trust_folder(line->arena,
                                named ? named : twin_environment_get("CLTWIN_TRUST_DIR"), &folder));
    twin_trust_record *records = NULL;
    size_t count = 0, chosen = 0;
    twin_cli_require(line, twin_trust_record_list(line->arena, folder, &records, &count));
    for (size_t i = 0; i < count; i++) {
        const bool is_wanted = is_chosen(line, &records[i]);
        chosen += is_wanted;
        if (is_wanted && clears) {
            twin_cli_require(line, twin_trust_record_remove(folder, &records[i].key));
        } else if (is_wanted) {
            print_record(&records[i]);
        }
    }
    printf("%zu record%s %s %s\n", chosen, chosen == 1 ? "" : "s", clears ? "removed from" : "in",
           folder);
    return TWIN_EXIT_OK;
}

const twin_command twin_trust_command = {
    .name = "trust",
    .summary = "list or clear the records of kernels that were verified on devices",
    .operands = "[list|clear]",
    .description = "Applications record which kernels have passed verification on a device, and\n"
                   "which gave a wrong result and are kept from it. Once a record is cleared, its\n"
                   "kernel is checked afresh.",
    .run = run_trust,
};
