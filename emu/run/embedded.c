/* Finds a launch's code among the twins that an application has embedded. */
#include "emu/run/embedded.h"

#include <string.h>

/* Whether all that the code was promised holds of the launch. Its width and height are no promises.
 */
static bool serves(const twin_grid *code, twin_grid launch)
{
    if (code->lanes && launch.lanes) {
        for (int d = 0; d < 2; d++) {
            bool holds = launch.divides[d] % code->divides[d] == 0;
            launch.divides[d] = holds ? code->divides[d] : 0;
        }
        if (!code->local[0]) {
            memset(launch.local, 0, sizeof launch.local);
        }
        memset(launch.images, 0, sizeof launch.images);
        launch.one_row &= code->one_row;
        launch.no_alias &= code->no_alias;
        launch.tall = code->tall;
        launch.width = code->width;
    }
    return memcmp(code, &launch, sizeof launch) == 0;
}

/* A kernel's twins are listed with the fastest first. */
const tw_code *twin_embedded_code(const twin_embedded *embedded, const twin_cache_key *kernel,
                                  const twin_isa *isa, const twin_grid *grid, const char **why)
{
    if (strcmp(embedded->release, TWIN_VERSION_TEXT) != 0) {
        *why = "the embedded twins are from another release of cltwin";
        return NULL;
    }
    *why = "with these options and this device's traits, the kernel is none that was embedded";
    for (uint32_t i = 0; i < embedded->twin_count; i++) {
        const tw_compiled *twin = &embedded->twins[i];
        if (strcmp(twin->kernel, kernel->digits) != 0 || strcmp(twin->isa, isa->name) != 0) {
            continue;
        }
        twin_grid promised;
        memcpy(&promised, twin->grid, sizeof promised);
        if (serves(&promised, *grid)) {
            *why = NULL;
            return twin->code;
        }
        *why = "the kernel was not embedded in lanes for such groups and sub-groups";
    }
    return NULL;
}
