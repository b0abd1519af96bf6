/* `cltwin scan`: the kernels of a source tree that use an idiom which some driver miscompiles. */
#include "api/cli/scan.h"

#include "core/codec.h"
#include "core/file.h"
#include "core/suggest.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static twin_status add_file(twin_files *files, twin_scan *scan, const char *path)
{
    twin_text text = {0};
    twin_status status = twin_files_add_input(files, path);
    status = status == TWIN_OK ? twin_file_read(&text, path, TWIN_SCAN_MAX_FILE_BYTES) : status;
    if (status == TWIN_OK) {
        twin_scan_add(scan, path, twin_text_string(&text), text.length);
    }
    twin_text_release(&text);
    return status;
}

/* A link to a folder is not followed, since it may lead back here. */
static twin_status add_folder(twin_files *files, twin_scan *scan, const char *folder)
{
    const char **paths = NULL;
    size_t count = 0;
    twin_status status = twin_folder_list(files->arena, folder, "", &paths, &count);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        struct stat facts;
        if (lstat(paths[i], &facts) == 0 && S_ISDIR(facts.st_mode)) {
            status = add_folder(files, scan, paths[i]);
        } else if (twin_scan_takes(paths[i]) && stat(paths[i], &facts) == 0 &&
                   S_ISREG(facts.st_mode)) {
            status = add_file(files, scan, paths[i]);
        }
        if (status == TWIN_ERR_IO) {
            twin_cli_warn("%s; it is left out", twin_last_error());
            status = TWIN_OK;
        }
    }
    return status;
}

twin_scan_findings twin_cli_scan(twin_files *files, const char *const *paths)
{
    twin_scan *scan = twin_scan_create(files->arena);
    for (; *paths; paths++) {
        twin_arena_require(files->arena, (twin_folder_exists(*paths) ? add_folder : add_file)(
                                             files, scan, *paths));
    }
    return twin_scan_finish(scan);
}

const char *twin_cli_describe_use(twin_arena *arena, const twin_idiom_use *use)
{
    return twin_arena_format(arena, "kernel `%s` %s %s, at %s:%u%s", use->kernel,
                             use->site.is_certain ? "has" : "may have",
                             twin_idioms[use->idiom].description, use->site.place.file,
                             use->site.place.line,
                             use->site.is_certain ? "" : " (the address space is not known)");
}

void twin_cli_write_use(twin_arena *arena, const twin_idiom_use *use, twin_text *out)
{
    const char *line =
        twin_arena_format(arena, "%s:%u: %s: %s\n", use->kernel_place.file, use->kernel_place.line,
                          twin_idioms[use->idiom].name, twin_cli_describe_use(arena, use));
    twin_text_add_printable(out, line, strlen(line));
}

static void choose_idioms(const twin_command_line *line, bool chosen[TWIN_IDIOM_COUNT])
{
    const char *const *wanted = twin_flag_values(line, "--idiom");
    const char *names[TWIN_IDIOM_COUNT];
    for (size_t i = 0; i < TWIN_IDIOM_COUNT; i++) {
        names[i] = twin_idioms[i].name;
        chosen[i] = !*wanted;
    }
    for (; *wanted; wanted++) {
        size_t i = 0;
        twin_cli_require(line, twin_name_find(&i, "idiom", *wanted, names, TWIN_IDIOM_COUNT));
        chosen[i] = true;
    }
}

static json_t *use_object(const twin_idiom_use *use)
{
    return json_pack(
        "{s:s,s:o,s:o,s:I,s:b,s:{s:o,s:I}}", "idiom", twin_idioms[use->idiom].name, "kernel",
        twin_json_text(use->kernel), "file", twin_json_text(use->kernel_place.file), "line",
        (json_int_t)use->kernel_place.line, "certain", use->site.is_certain, "at", "file",
        twin_json_text(use->site.place.file), "line", (json_int_t)use->site.place.line);
}

static int report(const twin_command_line *line, const twin_scan_findings *findings,
                  const bool chosen[TWIN_IDIOM_COUNT])
{
    const char *path = twin_flag_value(line, "--json");
    twin_text text = {0};
    json_t *uses = json_array();
    size_t count = 0;
    for (size_t i = 0; i < findings->use_count; i++) {
        if (chosen[findings->uses[i].idiom]) {
            twin_cli_write_use(line->arena, &findings->uses[i], &text);
            uses = twin_json_append(uses, use_object(&findings->uses[i]));
            count++;
        }
    }
    fprintf(path && twin_output_is_standard(path) ? stderr : stdout,
            "%s%zu use%s in %zu kernel%s\n", twin_text_string(&text), count, count == 1 ? "" : "s",
            findings->kernel_count, findings->kernel_count == 1 ? "" : "s");
    twin_text_release(&text);
    twin_json_write(json_pack("{s:i,s:I,s:o}", "format", 1, "kernels",
                              (json_int_t)findings->kernel_count, "uses", uses),
                    &text);
    twin_status status = path ? twin_cli_write(line, TWIN_OUTPUT_SCAN, path, &text) : TWIN_OK;
    twin_text_release(&text);
    twin_cli_require(line, status);
    if (count) {
        return TWIN_EXIT_FOUND;
    }
    return findings->kernel_count ? TWIN_EXIT_OK : TWIN_EXIT_NOTHING_COMPARED;
}

static int run_scan(const twin_command_line *line)
{
    if (line->operand_count == 0) {
        twin_cli_fail(line, "scan needs a source file or a folder");
    }
    const char **paths = TWIN_NEW_ARRAY(line->arena, const char *, line->operand_count + 1);
    memcpy((void *)paths, (const void *)line->operands, line->operand_count * sizeof *paths);
    bool chosen[TWIN_IDIOM_COUNT];
    choose_idioms(line, chosen);
    const twin_scan_findings findings = twin_cli_scan(line->files, paths);
    return report(line, &findings, chosen);
}

const twin_command twin_scan_command = {
    .name = "scan",
    .summary = "list the kernels of a source tree that use an idiom which some driver miscompiles",
    .operands = "PATH...",
    .description =
        "Reads files and folders of source without compiling them, so it needs no -D values and\n"
        "no device. `cltwin selftest --scan PATH` looks only for what a device gets wrong.\n\n"
        "Exit status: 2 for bad input, else 1 if an idiom is used, else 3 if no kernel was found,\n"
        "else 0.",
    .run = run_scan,
};
