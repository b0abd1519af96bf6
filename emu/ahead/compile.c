/* Runs the application's compiler on the pieces of an object. They get the flags of a twin that is
 * compiled at run time and none of the application's, which could change their arithmetic. */
#include "emu/ahead/steps.h"

#include "core/file.h"
#include "core/os/parallel.h"
#include "core/os/process.h"

#include <stdatomic.h>
#include <string.h>

enum {
    OUTPUT_SHOWN = 6000
};

/* One run of the compiler. Several go on at once, so each keeps its own failure. */
typedef struct command {
    const char **words;
    size_t count;
    twin_text output;
    twin_status status;
} command;

typedef struct compilation {
    twin_arena *arena;
    const char *const *compiler;
    const twin_object *object;
    const char *folder;
    twin_ahead_result *result;
    command *commands; /* that wait to be run */
    size_t count;
    atomic_size_t next;
} compilation;

/* The compiler with two lists of arguments, each up to a NULL. */
static void add_command(compilation *self, const char *const *first, const char *const *second)
{
    command c = {0};
    const char *const *lists[] = {self->compiler, first, second};
    for (size_t i = 0; i < TWIN_COUNT(lists); i++) {
        for (const char *const *word = lists[i]; word && *word; word++) {
            TWIN_PUSH(self->arena, c.words, c.count, *word);
        }
    }
    TWIN_PUSH(self->arena, c.words, c.count, NULL);
    TWIN_PUSH(self->arena, self->commands, self->count, c);
}

static void run_some(void *context, uint32_t thread, uint32_t threads)
{
    (void)thread, (void)threads;
    compilation *self = context;
    for (size_t i; (i = self->next++) < self->count;) {
        command *c = &self->commands[i];
        int exit_code = 0;
        c->status = twin_process_run(c->words, 0, &c->output, &exit_code);
        twin_text_add(&c->output, c->status == TWIN_OK ? "" : twin_last_error());
        c->status = c->status == TWIN_OK && exit_code != 0 ? TWIN_ERR_BUILD : c->status;
    }
}

/* Runs the commands that wait, and gives the output of the first. */
static const char *run_all(compilation *self)
{
    twin_parallel_run(self->count > 1 ? 0 : 1, run_some, self);
    twin_status status = TWIN_OK;
    const char *output = NULL;
    for (self->next = 0; self->count > 0;) {
        command *c = &self->commands[--self->count];
        output = twin_text_keep(&c->output, self->arena);
        if (c->status != TWIN_OK) {
            status = twin_fail(c->status, "the compiler `%s` failed:\n%.*s", c->words[0],
                               OUTPUT_SHOWN, output);
        }
    }
    twin_arena_require(self->arena, status);
    return output;
}

const twin_isa *twin_compiler_isas(twin_arena *arena, const char *const *compiler, size_t *count)
{
    compilation ask = {arena, .compiler = compiler};
    add_command(&ask, (const char *[]){"-dumpmachine", NULL}, NULL);
    const char *answer = run_all(&ask);
    const char *machine = twin_arena_string(arena, answer, strcspn(answer, "-\n"));
    const twin_isa *isas = twin_isa_list(machine, count);
    if (!isas) {
        twin_arena_fail(arena, TWIN_ERR_UNSUPPORTED,
                        "`%s` compiles for \"%s\", and twins run on x86_64 and aarch64",
                        compiler[0], machine);
    }
    return isas;
}

/* Gives the path of the object file that the piece will become. */
static const char *add_piece(compilation *self, size_t index, const twin_piece *piece)
{
    twin_arena *arena = self->arena;
    const char *source = twin_arena_format(arena, "%s/twin%zu.c", self->folder, index);
    const char *target = twin_arena_format(arena, "%s/twin%zu.o", self->folder, index);
    const char *symbol = twin_arena_format(arena, "-D" TWIN_CODE_SYMBOL "=%s",
                                           twin_piece_symbol(arena, self->object, index));
    const size_t length = strlen(piece->text);
    const twin_compiler_flags flags =
        piece->isa ? twin_isa_flags(piece->isa, length) : (twin_compiler_flags){0};
    add_command(self, flags.words,
                (const char *[]){symbol, "-w", "-fPIC", "-fvisibility=hidden", "-fno-lto", "-pipe",
                                 "-c", "-o", target, "-x", "c", source, NULL});
    twin_arena_require(arena, twin_file_write(source, piece->text, length));
    return target;
}

/* The table is the piece after the last. */
static void compile_and_join(void *context)
{
    compilation *self = context;
    const size_t count = self->object->piece_count;
    const char **objects = TWIN_NEW_ARRAY(self->arena, const char *, count + 2);
    for (size_t i = 0; i < count; i++) {
        objects[i] = add_piece(self, i, &self->object->pieces[i]);
    }
    twin_text table = {0};
    twin_object_write_table(&table, self->arena, self->object);
    objects[count] =
        add_piece(self, count, &(twin_piece){twin_text_keep(&table, self->arena), NULL});
    run_all(self);
    const char *path = twin_path_join(self->arena, self->folder, "joined.o");
    add_command(self, objects, (const char *[]){"-r", "-nostdlib", "-o", path, NULL});
    run_all(self);
    twin_arena_require(self->arena,
                       twin_file_load(self->arena, path, INT32_MAX, &self->result->object,
                                      &self->result->object_size));
}

void twin_object_compile(twin_arena *arena, const twin_object *object, twin_ahead_result *out)
{
    compilation self = {arena, object->request->compiler, object, .result = out};
    twin_arena_require(arena, twin_folder_create_temporary(arena, &self.folder));
    const twin_status status = twin_arena_guard(arena, compile_and_join, &self);
    twin_folder_remove(self.folder);
    twin_arena_require(arena, status);
}
