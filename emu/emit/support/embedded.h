/* A program as `cltwin embed` puts it into an application, which may meet any later library. */
#ifndef TW_EMBEDDED_H
#define TW_EMBEDDED_H

#include "abi.h"

/* Of tw_file and twin_embedded, which grow only at the end. */
#define TW_EMBEDDED_FORMAT 1

typedef struct tw_file {
    const char *name, *text;
    u64 length;
} tw_file;

struct twin_embedded {
    u32 format;
    u32 file_count, header_count;
    const tw_file *files; /* the sources, then the headers */
    const char *options;
    const char *release; /* no other release of cltwin reads `twins` */
    u32 twin_count;
    const struct tw_compiled *twins;
};

/* One kernel, compiled for one instruction set and grid. */
typedef struct tw_compiled {
    const char *kernel; /* a hash of what it does */
    const char *isa;
    const u32 *grid;
    const tw_code *code;
} tw_compiled;

#endif
