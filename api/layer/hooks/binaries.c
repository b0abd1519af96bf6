/* Program binaries: finding their source again, and --rebuild for those that have none. */
#include "api/layer/hooks/layer.h"
#include "api/layer/recipe.h"
#include "core/file.h"
#include "core/os/machine.h"

#include <errno.h>
#include <unistd.h>

/* Recipes that the cache would not take, by their binaries' keys. Under the layer's lock. */
static twin_map uncached;

static atomic_bool is_refusal_open, can_rebuild;

void twin_binary_remember(const twin_text *recipe, const void *binary, size_t size)
{
    twin_recipe_remember(recipe, binary, size);
    twin_text stored = {0};
    if (!twin_binary_recall(&stored, binary, size)) {
        const twin_cache_key key = twin_cache_key_of(binary, size);
        pthread_mutex_lock(&twin_layer.lock);
        void **slot = twin_map_slot(&uncached, &twin_layer.arena, &key, sizeof key);
        twin_text *copy = slot ? TWIN_NEW(&twin_layer.arena, twin_text) : NULL;
        if (copy) {
            twin_text_append(copy, recipe->data, recipe->length);
            *slot = copy;
        }
        pthread_mutex_unlock(&twin_layer.lock);
    }
    twin_text_release(&stored);
}

bool twin_binary_recall(twin_text *out, const void *binary, size_t size)
{
    const twin_cache_key key = twin_cache_key_of(binary, size);
    pthread_mutex_lock(&twin_layer.lock);
    const twin_text *recipe = twin_map_get(&uncached, &key, sizeof key);
    pthread_mutex_unlock(&twin_layer.lock);
    if (recipe) {
        twin_text_append(out, recipe->data, recipe->length);
    }
    return recipe || twin_recipe_recall(out, binary, size);
}

/* A refusal may make the program fail. `cltwin run` can start it again if it has launched nothing,
 * so after a launch only a program that has shown that it rebuilds is refused. */
bool twin_binaries_refuse(cl_uint count, const size_t *lengths, const unsigned char **binaries)
{
    pthread_mutex_lock(&twin_layer.lock);
    bool may_refuse = twin_layer.settings.rebuilds && (!twin_layer.launch_count || can_rebuild);
    pthread_mutex_unlock(&twin_layer.lock);
    bool refuses = false;
    for (cl_uint i = 0; may_refuse && lengths && binaries && i < count; i++) {
        twin_text recipe = {0};
        refuses |= binaries[i] && !twin_binary_recall(&recipe, binaries[i], lengths[i]);
        twin_text_release(&recipe);
    }
    if (refuses && !atomic_exchange(&is_refusal_open, true)) {
        twin_text path = twin_layer_report_path(TWIN_RUN_REFUSED);
        if (path.length) {
            twin_file_write(path.data, "", 0);
        }
        twin_text_release(&path);
    }
    return refuses;
}

void twin_binaries_note_source(void)
{
    if (atomic_exchange(&is_refusal_open, false)) {
        can_rebuild = true;
        twin_text path = twin_layer_report_path(TWIN_RUN_REFUSED);
        unlink(twin_text_string(&path));
        twin_text_release(&path);
    }
}

static twin_text unknown_binary_reason;

/* Most programs that cache binaries, hashcat and darktable among them, follow the XDG rules. */
static void write_reason(void)
{
    const char *cache = twin_environment_get("XDG_CACHE_HOME");
    const char *home = twin_environment_get("HOME");
    twin_text folder = {0};
    twin_text_format(&folder, "%s%s/%s",
                     cache  ? cache
                     : home ? home
                            : "",
                     cache ? "" : "/.cache", program_invocation_short_name);
    twin_text *reason = &unknown_binary_reason;
    twin_text_add(reason, "its program was made from a binary whose source cltwin has not seen. "
                          "Delete the program's cached binaries");
    if (twin_folder_exists(twin_text_string(&folder))) {
        twin_text_format(reason, " (look in %s)", folder.data);
    }
    twin_text_add(reason, " and run it under cltwin again, so that it builds from source");
    twin_text_release(&folder);
}

const char *twin_binary_why_no_source(const twin_build *build)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!build) {
        return "its program was made from IL or from built-in kernels, so it has no OpenCL C";
    }
    pthread_once(&once, write_reason);
    return twin_text_string(&unknown_binary_reason);
}
