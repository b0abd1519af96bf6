/* The instruction sets that twins are compiled for, and the compiler's flags. */
#ifndef TWIN_EMU_RUN_ISA_H
#define TWIN_EMU_RUN_ISA_H

#include "core/status.h"

#include <stdbool.h>

typedef struct twin_isa {
    const char *name;
    const char *flag;
    uint32_t lanes; /* the floats in its widest vector */
    bool fuses;     /* it has a fused multiply-add */

    /* For its code in a file that has several: see ahead/section.h. NULL for a baseline. */
    const char *letter;
    const char *features; /* as the attribute `target` takes them */
    const char *macros;   /* that a compiler defines for those, separated by spaces */
} twin_isa;

/* Those of "x86_64" or "aarch64", from the least up; else NULL. */
const twin_isa *twin_isa_list(const char *machine, size_t *count);

/* The best that the processor has, or the lesser one that $CLTWIN_ISA names. */
twin_status twin_isa_choose(const twin_isa **out);

typedef struct twin_compiler_flags {
    const char *words[32]; /* up to a NULL */
} twin_compiler_flags;

/* For a twin of `length` bytes of C. */
twin_compiler_flags twin_isa_flags(const twin_isa *isa, size_t length);

#endif
