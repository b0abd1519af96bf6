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

static twin_status visit(const twin_command_line *line, const char *folder, bool clears)
{
    twin_trust_record *records = NULL;
    size_t count = 0, chosen = 0;
    twin_status status = twin_trust_record_list(line->arena, folder, &records, &count);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        if (!is_chosen(line, &records[i])) {
            continue;
        }
        chosen++;
        if (clears) {
            status = twin_trust_record_remove(folder, &records[i].key);
        } else {
            print_record(&records[i]);
        }
    }
    if (status == TWIN_OK) {
        printf("%zu record%s %s %s\n", chosen, chosen == 1 ? "" : "s",
               clears ? "removed from" : "in", folder);
    }
    return status;
}

static int run_trust(const twin_command_line *line)
{
    const char *action = line->operand_count ? line->operands[0] : "list";
    bool clears = strcmp(action, "clear") == 0;
    if (line->operand_count > 1 || (!clears && strcmp(action, "list") != 0)) {
        twin_cli_warn("trust takes either `list` or `clear`, not \"%s\"",
                      line->operands[line->operand_count - 1]);
        return TWIN_EXIT_BAD_INPUT;
    }
    const char *named = twin_flag_value(line, "--folder");
    const char *folder = NULL;
    twin_status status = twin_trust_folder(
        line->arena, named ? named : twin_environment_get("CLTWIN_TRUST_DIR"), &folder);
    status = status == TWIN_OK ? visit(line, folder, clears) : status;
    return status == TWIN_OK ? TWIN_EXIT_OK : twin_cli_refuse();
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
