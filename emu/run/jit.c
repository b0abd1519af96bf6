/* Compiles C with the host's compiler and loads the result, through a cache on disk. */
#include "emu/run/jit.h"

#include "core/file.h"
#include "core/os/machine.h"
#include "core/os/process.h"
#include "core/os/workspace.h"
#include "emu/run/cache.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

/* Declared here because sleef.h brings in all the intrinsics. */
double Sleef_sin_u10(double x);

enum {
    COMPILE_SECONDS = 3600,
    OUTPUT_SHOWN = 6000
};

typedef struct job {
    const char *text;
    size_t length;
    const char *const *flags;
    const char *sleef; /* NULL where the text does not need it */
    char compiler[PATH_MAX];
    twin_cache_key key;
} job;

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && twin_file_exists(path);
}

/* As a shell would, so that the key can name the very file that runs. */
static twin_status find_compiler(char *out, size_t size)
{
    const char *name = twin_environment_get("CLTWIN_CC");
    const char *folders = twin_environment_get("PATH");
    name = name ? name : "cc";
    folders = folders ? folders : "/usr/local/bin:/usr/bin:/bin";
    bool found = false;
    if (strchr(name, '/')) {
        found = (size_t)snprintf(out, size, "%s", name) < size && is_program(out);
        folders = "";
    }
    while (!found && *folders) {
        const int length = (int)strcspn(folders, ":");
        found = length > 0 &&
                (size_t)snprintf(out, size, "%.*s/%s", length, folders, name) < size &&
                is_program(out);
        folders += length + (folders[length] == ':');
    }
    return found ? TWIN_OK
                 : twin_fail(TWIN_ERR_BUILD,
                             "the C compiler `%s` was not found: install GCC or Clang, or name one "
                             "in CLTWIN_CC",
                             name);
}

/* An upgrade changes the size or the time, and asking for a version would take a process. */
static void describe_file(twin_text *out, const char *path)
{
    char real[PATH_MAX];
    struct stat facts;
    if (realpath(path, real) && stat(real, &facts) == 0) {
        twin_text_format(out, "%s %lld %lld.%ld\n", real, (long long)facts.st_size,
                         (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
    }
}

/* What -march=native depends on: a home folder may be shared by different machines. */
static void describe_processor(twin_text *out)
{
    twin_text_format(out, "%lx %lx %lx\n", getauxval(AT_HWCAP), getauxval(AT_HWCAP2),
                     getauxval(AT_MINSIGSTKSZ));
#ifdef __x86_64__
    static const unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {13, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < TWIN_COUNT(leaves); i++) {
        unsigned r[4] = {0};
        __get_cpuid_count(leaves[i][0], leaves[i][1], &r[0], &r[1], &r[2], &r[3]);
        /* Leaf 1 gives the number of the core that happens to be asked. */
        twin_text_format(out, "%x %x %x %x\n", r[0], leaves[i][0] == 1 ? 0 : r[1], r[2], r[3]);
    }
#endif
}

static twin_status make_key(job *work)
{
    twin_text all = {0};
    const twin_cache_key text_key = twin_cache_key_of(work->text, work->length);
    twin_text_add(&all, text_key.digits);
    for (const char *const *flag = work->flags; *flag; flag++) {
        twin_text_append(&all, *flag, strlen(*flag) + 1);
    }
    describe_file(&all, work->compiler);
    if (work->sleef) {
        describe_file(&all, work->sleef);
    }
    describe_processor(&all);
    work->key = twin_cache_key_of(all.data, all.length);
    const twin_status status = twin_text_status(&all);
    twin_text_release(&all);
    return status;
}

static twin_status run_compiler(const job *work, const char *folder, const char *source,
                                const char *result, twin_text *output, int *exit_code)
{
    const char *const tail[] = {"-shared", "-fPIC", "-pipe",     "-o", result,
                                source,    "-lm",   work->sleef, NULL};
    size_t count = 0;
    while (work->flags[count]) {
        count++;
    }
    const char **argv = calloc(1 + count + TWIN_COUNT(tail), sizeof *argv);
    if (!argv) {
        return twin_fail_memory();
    }
    argv[0] = work->compiler;
    memcpy(argv + 1, work->flags, count * sizeof *argv);
    memcpy(argv + 1 + count, tail, sizeof tail);
    const twin_status status =
        twin_process_run_in(folder, argv, COMPILE_SECONDS, output, exit_code);
    free(argv);
    return status == TWIN_OK ? TWIN_OK : twin_fail(TWIN_ERR_BUILD, "%s", twin_last_error());
}

/* A host that ignores SIGCHLD hides how the compiler ended, so its result has to show. A linker
 * writes the table of sections last. */
static bool read_whole_library(twin_text *library, const char *path)
{
    ElfW(Ehdr) header;
    if (twin_file_read(library, path, TWIN_CACHE_BYTES) != TWIN_OK ||
        library->length < sizeof header) {
        return false;
    }
    memcpy(&header, library->data, sizeof header);
    return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= library->length;
}

/* Leaves the library in the workspace, at `*path`, and appends its bytes to `library`. */
static twin_status compile(twin_workspace *workspace, const job *work, const char **path,
                           twin_text *library)
{
    const char *source = twin_path_join(&workspace->arena, workspace->folder, "twin.c");
    *path = twin_path_join(&workspace->arena, workspace->folder, "twin.so");
    if (!source || !*path) {
        return twin_fail_memory();
    }
    twin_text output = {0};
    int exit_code = 0;
    twin_status status = twin_file_write(source, work->text, work->length);
    if (status == TWIN_OK) {
        status = run_compiler(work, workspace->folder, source, *path, &output, &exit_code);
    }
    if (status == TWIN_OK && (exit_code != 0 || !read_whole_library(library, *path))) {
        status = twin_fail(TWIN_ERR_BUILD, "%s could not compile the twin:\n%.*s", work->compiler,
                           OUTPUT_SHOWN, twin_text_string(&output));
    }
    twin_text_release(&output);
    return status;
}

#define WORK_FOLDER ".work"

void twin_jit_sweep(twin_arena *arena)
{
    twin_cache cache;
    const char *parent = twin_cache_open(&cache) == TWIN_OK
                             ? twin_path_join(arena, cache.folder, WORK_FOLDER)
                             : NULL;
    if (parent) {
        twin_workspace_sweep(arena, parent);
    }
}

/* The workspace is named for the entry, so others who want it wait here, and then find it. */
static twin_status add_to_cache(const twin_cache *cache, const job *work)
{
    /* Listing the folder is slow, so one miss in 16 does it. */
    if (work->key.digits[0] == '0') {
        twin_cache_trim(cache, TWIN_CACHE_BYTES);
    }
    twin_cache_path parent;
    twin_workspace workspace;
    snprintf(parent.text, sizeof parent.text, "%s/" WORK_FOLDER, cache->folder);
    twin_status status = twin_folder_create(parent.text, TWIN_FOLDER_PRIVATE);
    if (status == TWIN_OK) {
        status = twin_workspace_open(&workspace, parent.text, work->key.digits);
    }
    if (status != TWIN_OK) {
        return status;
    }
    if (!twin_cache_has(cache, &work->key)) {
        const char *path;
        twin_text library = {0};
        status = compile(&workspace, work, &path, &library);
        status = status == TWIN_OK ? twin_cache_put(cache, &work->key, &library) : status;
        twin_text_release(&library);
    }
    twin_workspace_close(&workspace);
    return status;
}

static twin_status load_cached(twin_library **out, const job *work)
{
    twin_cache cache;
    twin_status status = twin_cache_open(&cache);
    if (status != TWIN_OK) {
        return status;
    }
    twin_folder_alias alias;
    status = twin_cache_pin(&cache, &alias);
    if (status == TWIN_OK && !twin_cache_has(&cache, &work->key)) {
        status = add_to_cache(&cache, work);
    }
    if (status == TWIN_OK) {
        const twin_cache_path entry = twin_cache_entry(&cache, &work->key);
        status = twin_library_open(out, entry.text);
    }
    twin_folder_alias_release(&alias);
    return status;
}

static twin_status load_uncached(twin_library **out, const job *work)
{
    twin_workspace workspace;
    twin_status status = twin_workspace_open(&workspace, NULL, NULL);
    if (status == TWIN_OK) {
        const char *path;
        twin_text library = {0};
        status = compile(&workspace, work, &path, &library);
        status = status == TWIN_OK ? twin_library_open(out, path) : status;
        twin_text_release(&library);
        twin_workspace_close(&workspace);
    }
    return status;
}

twin_status twin_jit_load(twin_library **out, const char *c_text, size_t length,
                          const char *const *flags, twin_text *why_uncached)
{
    job work = {.text = c_text, .length = length, .flags = flags};
    if (memmem(c_text, length, "Sleef_", strlen("Sleef_"))) {
        work.sleef = twin_library_path_of((twin_entry_point)Sleef_sin_u10);
    }
    *out = NULL;
    twin_status status = find_compiler(work.compiler, sizeof work.compiler);
    if (status == TWIN_OK) {
        status = make_key(&work);
    }
    if (status == TWIN_OK) {
        status = load_cached(out, &work);
    }
    /* The folder may be unsafe, full, read-only or mounted noexec, or the entry just evicted. */
    if (status == TWIN_ERR_IO) {
        if (why_uncached) {
            twin_text_add(why_uncached, twin_last_error());
        }
        status = load_uncached(out, &work);
    }
    return status;
}
