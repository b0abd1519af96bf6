/* The lanes emitter. */
#include "emu/emit/writer.h"

const char *twin_lanes_obstacle(const twin_emit_input *input, size_t kernel)
{
    (void)input;
    (void)kernel;
    return "only the plain emitter exists";
}

void twin_write_lanes(twin_writer *w, const twin_ir_func *entry, const twin_grid *grid,
                      const char *name, const char *linkage)
{
    (void)grid;
    twin_write_plain(w, entry, name, linkage);
}
