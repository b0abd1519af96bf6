/* The end of a context and of a program, when the last handle that needs it has gone. */
#include "api/runtime/runtime.h"

#include <stdlib.h>

void twin_context_release(twin_context *context)
{
    if (--context->references) {
        return;
    }
    for (twin_pending_verdict *pending; (pending = context->pending);) {
        context->pending = pending->next;
        twin_judge_process_destroy(pending->judge);
        free(pending);
    }
    twin_runner_destroy(context->runner);
    twin_runner_destroy(context->hand_written_runner);
    for (size_t side = 0; side < TWIN_SIDE_COUNT; side++) {
        if (context->backends[side]) {
            context->backends[side]->ops->close(context->backends[side]);
        }
    }
    twin_trust_destroy(context->trust);
    twin_text_release(&context->device.absence.message);
    twin_arena_release(&context->arena);
    free(context);
}

void twin_program_destroy(twin_program *program)
{
    if (!program || --program->references) {
        return;
    }
    for (const twin_derived *derived = program->derived; derived; derived = derived->next) {
        twin_emu_derived_destroy(derived->in_lockstep);
        twin_emu_derived_destroy(derived->covering);
    }
    for (size_t side = 0; side < TWIN_SIDE_COUNT; side++) {
        const twin_program_view *view = &program->views[side];
        twin_backend *backend = view->own_twin ? view->own_twin : program->context->backends[side];
        if (view->built) {
            backend->ops->program_destroy(backend, view->built);
        }
        if (view->own_twin) {
            backend->ops->close(backend);
        }
    }
    /* The host's module belongs to the twin's program. */
    if (program->views[TWIN_SIDE_DEVICE].module) {
        twin_module_destroy(program->views[TWIN_SIDE_DEVICE].module);
    }
    LIST_REMOVE(program, link);
    twin_program_destroy(program->parent);
    twin_context_release(program->context);
    twin_text_release(&program->refusal.cause.message);
    twin_text_release(&program->log);
    twin_arena_release(&program->arena);
    free(program);
}
