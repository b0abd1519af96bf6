/* Simulated faulty devices (docs/simulated-devices.md): the twin with one fault planted in it.
 * Only the doors know of them. To the checker, each is a device like any other. */
#ifndef TWIN_EMU_SIMULATED_SIMULATED_H
#define TWIN_EMU_SIMULATED_SIMULATED_H

#include "emu/emu.h"

typedef struct twin_defect_info {
    const char *name, *summary;
    bool waits;                /* it strikes after a number of launches */
    uint32_t default_launches; /* that number, unless one is given */
} twin_defect_info;

/* TWIN_DEFECT_NONE has no name. */
extern const twin_defect_info twin_defects[TWIN_DEFECT_COUNT];

/* Gives `options` the fault that `text` names, as NAME or NAME:LAUNCHES, and makes its profile that
 * of an independent device whose name says that it is simulated. */
twin_status twin_simulation_choose(twin_emu_options *options, const char *text);

/* twin_emu_open(), with the options' fault if they have one. Its buffers and programs are the
 * twin's own. A simulated crash or hang is a real one of the calling process. */
twin_status twin_simulation_open(twin_backend **out, const twin_emu_options *options);

#endif
