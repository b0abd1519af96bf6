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

static void add_words(twin_arena *arena, command *c, const char *const *words)
{
    for (; *words; words++) {
        TWIN_PUSH(arena, c->words, c->count, *words);
    }
}

static void finish_words(twin_arena *arena, command *c, const char *const *words)
{
    add_words(arena, c, words);
    TWIN_PUSH(arena, c->words, c->count, NULL);
}

static void run(command *c)
{
    int exit_code = 0;
    c->status = twin_process_run(c->words, 0, &c->output, &exit_code);
    if (c->status != TWIN_OK) {
        twin_text_add(&c->output, twin_last_error());
    } else if (exit_code != 0) {
        c->status = TWIN_ERR_BUILD;
    }
}

/* Releases its output. A failure counts unless `status` is one already. */
static twin_status conclude(command *c, twin_status status)
{
    if (status == TWIN_OK && c->status != TWIN_OK) {
        status = twin_fail(c->status, "the compiler `%s` failed:\n%.*s", c->words[0], OUTPUT_SHOWN,
                           twin_text_string(&c->output));
    }
    twin_text_release(&c->output);
    return status;
}

twin_status twin_compiler_isas(twin_arena *arena, const char *const *compiler,
                               const twin_isa **isas, size_t *count)
{
    command ask = {0};
    add_words(arena, &ask, compiler);
    finish_words(arena, &ask, (const char *[]){"-dumpmachine", NULL});
    run(&ask);
    const char *answer = twin_text_string(&ask.output);
    const char *machine = twin_arena_string(arena, answer, strcspn(answer, "-\n"));
    twin_status status = conclude(&ask, TWIN_OK);
    *isas = twin_isa_list(machine, count);
    if (status == TWIN_OK && !*isas) {
        return twin_fail(TWIN_ERR_UNSUPPORTED,
                         "`%s` compiles for \"%s\", and twins run on x86_64 and aarch64",
                         compiler[0], machine);
    }
    return status;
}

/* The files of piece `index`, of which the one past the last is the table. */
static const char *work_file(twin_arena *arena, const char *folder, size_t index, char suffix)
{
    return twin_arena_format(arena, "%s/twin%zu.%c", folder, index, suffix);
}

static twin_status prepare(twin_arena *arena, const twin_object *object, const char *folder,
                           size_t index, const twin_piece *piece, command *out)
{
    const char *source = work_file(arena, folder, index, 'c');
    const char *symbol = twin_piece_symbol(arena, object, index);
    add_words(arena, out, object->request->compiler);
    if (piece->isa) {
        const twin_compiler_flags flags = twin_isa_flags(piece->isa, piece->length);
        add_words(arena, out, flags.words);
    }
    finish_words(arena, out,
                 (const char *[]){twin_arena_format(arena, "-D" TWIN_CODE_SYMBOL "=%s", symbol),
                                  "-w", "-fPIC", "-fvisibility=hidden", "-fno-lto", "-pipe", "-c",
                                  "-o", work_file(arena, folder, index, 'o'), "-x", "c", source,
                                  NULL});
    return twin_file_write(source, piece->text, piece->length);
}

typedef struct command_queue {
    command *commands;
    size_t count;
    atomic_size_t next;
} command_queue;

static void run_queued(void *context, uint32_t thread, uint32_t threads)
{
    (void)thread, (void)threads;
    command_queue *queue = context;
    for (size_t i; (i = queue->next++) < queue->count;) {
        run(&queue->commands[i]);
    }
}

static twin_status compile_all(twin_arena *arena, const twin_object *object, const char *folder)
{
    size_t count = object->piece_count + 1;
    command *commands = TWIN_NEW_ARRAY(arena, command, count);
    twin_text table = {0};
    twin_object_write_table(&table, arena, object);
    twin_piece last = {.text = table.data, .length = table.length};
    twin_status status = twin_text_status(&table);
    for (size_t i = 0; i < count && status == TWIN_OK; i++) {
        status = prepare(arena, object, folder, i, i + 1 < count ? &object->pieces[i] : &last,
                         &commands[i]);
    }
    twin_text_release(&table);
    if (status != TWIN_OK) {
        return status;
    }
    twin_parallel_run(0, run_queued, &(command_queue){commands, count, 0});
    for (size_t i = 0; i < count; i++) {
        status = conclude(&commands[i], status);
    }
    return status;
}

static twin_status join(twin_arena *arena, const twin_object *object, const char *folder,
                        twin_ahead_result *out)
{
    const char *path = twin_path_join(arena, folder, "joined.o");
    command link = {0};
    add_words(arena, &link, object->request->compiler);
    for (size_t i = 0; i <= object->piece_count; i++) {
        TWIN_PUSH(arena, link.words, link.count, work_file(arena, folder, i, 'o'));
    }
    finish_words(arena, &link, (const char *[]){"-r", "-nostdlib", "-o", path, NULL});
    run(&link);
    const twin_status status = conclude(&link, TWIN_OK);
    return status == TWIN_OK
               ? twin_file_load(arena, path, INT32_MAX, &out->object, &out->object_size)
               : status;
}

twin_status twin_object_compile(twin_arena *arena, const twin_object *object,
                                twin_ahead_result *out)
{
    const char *folder = NULL;
    twin_status status = twin_folder_create_temporary(arena, &folder);
    if (status != TWIN_OK) {
        return status;
    }
    status = compile_all(arena, object, folder);
    status = status == TWIN_OK ? join(arena, object, folder, out) : status;
    twin_folder_remove(folder);
    return status;
}
