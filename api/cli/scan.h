/* Scanning source trees for idioms, for `cltwin scan` and `cltwin selftest --scan`. */
#ifndef TWIN_API_CLI_SCAN_H
#define TWIN_API_CLI_SCAN_H

#include "api/cli/command.h"
#include "diffcheck/scan/scan.h"

/* `paths`, up to a NULL, are files and folders. Something below a folder that cannot be read gets a
 * warning. */
twin_scan_findings twin_cli_scan(twin_files *files, const char *const *paths);

/* "kernel `k` has a ..., at f.h:3". */
const char *twin_cli_describe_use(twin_arena *arena, const twin_idiom_use *use);

/* Appends "k.cl:9: IDIOM: " and that, as a line. */
void twin_cli_write_use(twin_arena *arena, const twin_idiom_use *use, twin_text *out);

#endif
