/* Finds what a kernel does whose outcome the specification leaves to the device, and that neither
 * the sanitizers nor the bounds follow. No device is blamed for such a kernel. */
#ifndef TWIN_EMU_ANALYSIS_CHOICES_H
#define TWIN_EMU_ANALYSIS_CHOICES_H

#include "emu/analysis/reach.h"

typedef struct twin_open_choice {
    const char *what; /* a static sentence, or NULL if there is none */
    twin_place place;
} twin_open_choice;

/* The first such thing. For an arena whose `escape` is set. */
twin_open_choice twin_open_choice_find(twin_arena *arena, const twin_reach *reach,
                                       const twin_signature *signature);

#endif
