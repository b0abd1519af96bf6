/* Errors and warnings about the source, as a compiler writes them:
 *
 *     scan.cl:14:5: error: use of undeclared name `tmp`
 *        14 |     tmp[lid] += 1;
 *           |     ^
 */
#ifndef TWIN_EMU_FRONT_DIAG_H
#define TWIN_EMU_FRONT_DIAG_H

#include "core/text.h"
#include "emu/front/token.h"

/* Later warnings are dropped. */
#define TWIN_MAX_WARNINGS 100

typedef struct twin_diag {
    twin_lexicon *lexicon;
    twin_text *log;           /* may be NULL */
    bool no_warnings;         /* -w */
    bool warnings_are_errors; /* -Werror */
    unsigned warning_count;
    struct twin_outline *outline; /* NULL unless one is wanted */
} twin_diag;

/* Logs the error, makes it the message of twin_last_error(), and leaves through the arena's
 * `escape` with TWIN_ERR_SOURCE. `at` may be 0. */
_Noreturn void twin_diag_error(twin_diag *diag, twin_pos at, const char *format, ...)
    TWIN_PRINTF(3, 4);

/* The same, and where the token comes from a macro, a note shows it there. */
_Noreturn void twin_diag_token_error(twin_diag *diag, const twin_token *token, const char *format,
                                     ...) TWIN_PRINTF(3, 4);

/* Under -Werror this is twin_diag_error(). */
void twin_diag_warning(twin_diag *diag, twin_pos at, const char *format, ...) TWIN_PRINTF(3, 4);

#endif
