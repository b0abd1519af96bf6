/* Reads a .sim file.
 *   file:     PROGRAM KERNEL size size size size size size {argument}
 *   argument: '<' {attribute} '>' {value}
 * Words are parted by white space, and '#' starts a comment. */
#include "diffcheck/case/oclgrind/sim.h"

#include "core/datum.h"
#include "core/file.h"
#include "core/option.h"
#include "diffcheck/case/case.h"

#include <string.h>

#define SPACES " \t\r\n\v\f"

typedef struct scanner {
    twin_sim *sim;
    const char *at;
    uint32_t line;
    twin_sim_word word; /* the current one; "" at the end */
} scanner;

static void advance(scanner *in)
{
    while (*in->at && strchr(SPACES "#", *in->at)) {
        in->line += *in->at == '\n';
        in->at += *in->at == '#' ? strcspn(in->at, "\r\n") : 1;
    }
    size_t length = *in->at == '<' || *in->at == '>' ? 1 : strcspn(in->at, SPACES "#<>");
    in->word.text = twin_arena_string(in->sim->arena, in->at, length);
    in->word.line = length ? in->line : in->word.line;
    in->at += length;
}

static bool is_at(const scanner *in, const char *text)
{
    return strcmp(in->word.text, text) == 0;
}

static _Noreturn void refuse_word(const scanner *in, const char *wanted)
{
    if (is_at(in, "")) {
        twin_sim_refuse(in->sim, in->word.line, "expected %s, and the file ends", wanted);
    }
    twin_sim_refuse(in->sim, in->word.line, "expected %s, not \"%.80s\"", wanted, in->word.text);
}

static uint64_t parse_size(const scanner *in, const char *text, int least, const char *wanted)
{
    twin_datum number;
    if (!twin_datum_parse(text, &number) || !number.is_integer || number.integer < least ||
        number.integer > INT64_MAX) {
        refuse_word(in, wanted);
    }
    return (uint64_t)number.integer;
}

static void read_sizes(scanner *in, uint64_t sizes[3], const char *wanted)
{
    for (int i = 0; i < 3; i++, advance(in)) {
        sizes[i] = parse_size(in, in->word.text, 1, wanted);
    }
}

/* Oclgrind looks in the current folder, which is usually the file's own. */
static void read_program(scanner *in)
{
    twin_sim *sim = in->sim;
    const char *name = in->word.text;
    if (!*name) {
        refuse_word(in, "the program's file");
    }
    const char *beside = twin_path_join(sim->arena, twin_path_folder(sim->arena, sim->path), name);
    sim->program = twin_file_exists(beside) ? beside : name;
    if (!twin_file_exists(sim->program)) {
        twin_sim_refuse(sim, in->word.line,
                        "the program %s is neither beside this file nor in the current folder",
                        name);
    }
    advance(in);
}

static const char *value_after(const scanner *in, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(in->word.text, prefix, length) == 0 ? in->word.text + length : NULL;
}

static void read_type(const scanner *in, twin_sim_argument *argument)
{
    twin_scalar type = TWIN_SCALAR_CHAR;
    while (type < TWIN_SCALAR_COUNT && !is_at(in, twin_scalars[type].name)) {
        type++;
    }
    if (type == TWIN_SCALAR_COUNT) {
        refuse_word(in, "size=, fill=, range=, a scalar type, hex, noinit, null, dump, ro, "
                        "wo or >");
    }
    if (argument->type != TWIN_SCALAR_COUNT) {
        twin_sim_refuse(in->sim, in->word.line, "the argument has two types");
    }
    argument->type = type;
}

/* Every buffer is compared and may be written, so dump, ro and wo change nothing. */
static void read_attribute(const scanner *in, twin_sim_argument *argument)
{
    if (value_after(in, "size=")) {
        argument->has_size = true;
        argument->size = parse_size(in, value_after(in, "size="), 0, "a size in bytes");
    } else if (value_after(in, "fill=")) {
        argument->fill = value_after(in, "fill=");
    } else if (value_after(in, "range=")) {
        argument->range = value_after(in, "range=");
    } else if (is_at(in, "hex")) {
        argument->is_hexadecimal = true;
    } else if (is_at(in, "noinit")) {
        argument->is_unset = true;
    } else if (is_at(in, "null")) {
        argument->is_null = true;
    } else if (!is_at(in, "dump") && !is_at(in, "ro") && !is_at(in, "wo")) {
        read_type(in, argument);
    }
}

static void check_argument(const twin_sim *sim, const twin_sim_argument *argument)
{
    int sources = !!argument->fill + !!argument->range + argument->is_unset + argument->is_null +
                  !!argument->value_count;
    if (sources > 1) {
        twin_sim_refuse(sim, argument->line,
                        "an argument has only one of fill=, range=, noinit, null and values");
    }
    if (argument->is_null == argument->has_size) {
        twin_sim_refuse(sim, argument->line, "an argument needs either size=BYTES or null");
    }
}

static void read_argument(scanner *in)
{
    twin_sim *sim = in->sim;
    twin_sim_argument argument = {.line = in->word.line, .type = TWIN_SCALAR_COUNT};
    if (!is_at(in, "<")) {
        refuse_word(in, "an argument's header, such as <size=4>");
    }
    for (advance(in); !is_at(in, ">"); advance(in)) {
        if (in->word.line != argument.line) {
            twin_sim_refuse(sim, argument.line, "the header lacks its >");
        }
        read_attribute(in, &argument);
    }
    for (advance(in); !is_at(in, "") && !is_at(in, "<"); advance(in)) {
        TWIN_PUSH(sim->arena, argument.values, argument.value_count, in->word);
    }
    TWIN_PUSH(sim->arena, sim->arguments, sim->argument_count, argument);
    check_argument(sim, &argument);
}

/* Oclgrind's test runner passes what follows "# ARGS:" on the first line to oclgrind-kernel. Of its
 * options only --build-options bears on the launch: the rest choose checks, logs and limits. */
static void read_command_line(twin_sim *sim, const char *text)
{
    static const char marker[] = "# ARGS:";
    if (strncmp(text, marker, strlen(marker)) != 0) {
        return;
    }
    text += strlen(marker);
    text = twin_arena_string(sim->arena, text, strcspn(text, "\r\n"));
    twin_option_reader reader = twin_option_reader_of(sim->arena, text);
    for (const char *word; (word = twin_option_read(&reader));) {
        if (strcmp(word, "--build-options") == 0) {
            const char *options = twin_option_read(&reader);
            if (!options || reader.unclosed) {
                twin_sim_refuse(sim, 1, "--build-options needs a word, or several in quotes");
            }
            sim->options = options;
        } else if (word[0] == '-' && word[1] != '-' && strlen(word) > 2) {
            twin_sim_refuse(sim, 1,
                            "%.80s is no option of oclgrind-kernel; put all the build "
                            "options in quotes after --build-options",
                            word);
        }
    }
}

twin_sim *twin_sim_read(twin_arena *arena, const char *path)
{
    twin_sim *sim = TWIN_NEW(arena, twin_sim);
    *sim = (twin_sim){.path = path, .options = "", .range.dims = 3, .arena = arena};
    scanner *in = &(scanner){.sim = sim, .line = 1, .word.line = 1};
    size_t length = 0;
    twin_arena_require(arena, twin_file_load(arena, path, TWIN_MAX_TEXT_BYTES, &in->at, &length));
    twin_arena_require(arena, twin_require_utf8(path, &in->at, &length));
    read_command_line(sim, in->at);
    advance(in);
    read_program(in);
    if (!twin_is_identifier(in->word.text)) {
        refuse_word(in, "the kernel's name");
    }
    sim->kernel = in->word;
    advance(in);
    read_sizes(in, sim->range.global, "three global sizes of at least 1");
    read_sizes(in, sim->range.local, "three local sizes of at least 1");
    while (!is_at(in, "")) {
        read_argument(in);
    }
    sim->last_line = in->word.line;
    return sim;
}
