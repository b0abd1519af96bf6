/* Prepares the code for the bounds by ticket: see emu/bounds/tickets.c. */
#include "emu/vm/assembler.h"

static bool uses(const twin_ir_inst *user, const twin_ir_inst *value)
{
    bool found = false;
    for (uint32_t i = 0; i < user->arg_count; i++) {
        found |= user->args[i] == value;
    }
    return found;
}

/* `link` leads to an addition. Gives the link that does so afterwards. */
static twin_ir_inst **delay(twin_ir_block *block, twin_ir_inst **link)
{
    twin_ir_inst *draw = *link;
    twin_ir_inst *last = draw; /* or the SET that keeps its ticket */
    for (twin_ir_inst *next; (next = last->next) != NULL;) {
        bool sets = next->op == TWIN_IR_SET && (last == draw || next->var != last->var);
        if (sets && last == draw && uses(next, draw)) {
            last = next;
        } else if ((sets || twin_ir_op_is(next->op, TWIN_OP_PURE)) && !uses(next, draw)) {
            last->next = next->next;
            block->last = block->last == next ? last : block->last;
            next->next = draw;
            *link = next;
            link = &next->next;
        } else {
            break;
        }
    }
    return link;
}

void twin_draws_delay(twin_ir_block *block)
{
    for (twin_ir_inst **link = &block->first; *link; link = &(*link)->next) {
        twin_draws_delay(&(*link)->body);
        twin_draws_delay(&(*link)->otherwise);
        link = (*link)->op == TWIN_IR_ATOMIC_ADD ? delay(block, link) : link;
    }
}

typedef struct held_finder {
    twin_access_site *site;
    const twin_registers *r;
} held_finder;

static void add_held(const held_finder *f, twin_span span, twin_typed_register change)
{
    uint32_t id = f->site->inst->id;
    uint32_t position = f->r->live.extent[id].start;
    if (change.reg && change.reg != f->r->of_value[id] && span.start < position &&
        span.end > position) {
        TWIN_PUSH(f->r->as->arena, f->site->held, f->site->held_count, change);
    }
}

static void add_held_value(twin_ir_inst *inst, void *context)
{
    const held_finder *f = context;
    add_held(f, f->r->live.value[inst->id],
             (twin_typed_register){f->r->of_value[inst->id], inst->type});
}

void twin_site_add_held(twin_access_site *site, const twin_registers *r, const twin_ir_func *func)
{
    held_finder f = {site, r};
    twin_ir_walk(&func->body, add_held_value, &f);
    for (size_t i = 0; i < func->var_count; i++) {
        add_held(&f, r->live.var[i], (twin_typed_register){r->of_var[i], func->vars[i]->type});
    }
}
