/* The preprocessor: source text to tokens. Everything is allocated in the lexicon's arena, and an
 * error leaves through its `escape`. Nothing of the caller's text is kept. */
#ifndef TWIN_EMU_FRONT_PREPROCESS_H
#define TWIN_EMU_FRONT_PREPROCESS_H

#include "core/launch.h"
#include "core/profile.h"
#include "emu/front/diag.h"
#include "emu/front/options.h"

/* Input past one of these limits is refused where it passes it. */
#define TWIN_MAX_SOURCE_BYTES ((size_t)256 << 20)  /* of a program; a header counts each time */
#define TWIN_MAX_TOKENS ((size_t)1 << 23)          /* of a unit, after expansion */
#define TWIN_MAX_USE_TOKENS ((size_t)1 << 23)      /* handled in expanding one use of a macro */
#define TWIN_MAX_EXPANDED_TOKENS ((size_t)1 << 27) /* handled in expanding all of a unit's */
#define TWIN_MAX_MACRO_NESTING 512 /* of macro uses in arguments, and of an #if's expression */
#define TWIN_MAX_IF_NESTING 1024
#define TWIN_MAX_INCLUDE_NESTING 200
#define TWIN_MAX_INCLUDES 65536

/* A header that a unit included. */
typedef struct twin_included {
    const char *path; /* on disk; NULL for one of the unit's own */

    /* Its name is the one that would find it if all the unit's headers lay in one folder. */
    twin_source_file file;
} twin_included;

typedef struct twin_tokens {
    const twin_lexicon *lexicon;
    const struct twin_input *files; /* the unit's own */
    twin_token *items;              /* items[count] is a TWIN_TOKEN_END */
    size_t count;
    size_t user_start; /* the tokens before this one are the declarations of prelude.h */

    /* The names that the user's conditionals tested and that nothing had defined, each once. */
    const char **undefined;
    size_t undefined_count;

    /* The predefined macros that the user undefined or redefined, whose names may be tokens now. */
    twin_name **displaced;
    size_t displaced_count;

    twin_included *included; /* each header once for each name */
    size_t included_count;
    bool needs_folders; /* no one folder could hold those under their names */
} twin_tokens;

/* Preprocesses prelude.h and then the unit's files. `options` is the unit's, parsed; its -w and
 * -Werror are copied to `diag`. A -cl-std that the target lacks leaves with TWIN_ERR_ARGUMENT. */
void twin_preprocess_unit(twin_tokens *out, twin_diag *diag, const twin_source_unit *unit,
                          const twin_build_options *options, const twin_profile *target);

/* Preprocesses the built-in library: types.h, then each .cl file. It sees the macros of the target,
 * of the language version and of prelude.h, but no -D option. prelude.h gives it no tokens. */
void twin_preprocess_builtins(twin_tokens *out, twin_diag *diag, const twin_build_options *options,
                              const twin_profile *target);

/* Appends text that gives the user's tokens again, on their lines of their files, with no header
 * and no -D option. */
void twin_tokens_write(twin_text *out, const twin_tokens *tokens);

#endif
