/* Merges the accesses that a work-item makes to neighbouring bytes, such as a vector's components.
 *   before:  a = load.u8(p); b = load.u8(p + 1); c = load.u8(p + 2); d = load.u8(p + 3);
 *   after:   w = load.u32(p); a = trunc(w); b = trunc(w >> 8)...
 * Up to four bytes become one access. Up to 16 become a record: accesses of words, in a row and in
 * the order of their addresses, which have TWIN_IR_FIELD. No byte is touched that was not before.
 * A load moves up to the first of its kind and a store down to the last, never past an access that
 * might be to the same bytes. Assumes simplified addresses. */
#include "emu/passes/passes.h"

#include "emu/analysis/uniformity.h"
#include "emu/passes/rewrite.h"

#include <stdlib.h>

enum {
    WORD = 4,
    LARGEST_PIECE = 16,
    MOST_OPEN_FAMILIES = 64, /* these two keep the pass linear */
    LARGEST_FAMILY = 512
};

typedef struct member {
    twin_ir_inst *access;
    int64_t displacement;
    uint32_t order;
} member;

/* Loads, or stores, of one size, whose addresses differ by constants. */
typedef struct family {
    twin_ir_inst *root, *base; /* the address, but for the constant */
    member *members;
    size_t count;
} family;

/* The bytes that one merged access covers. */
typedef struct piece {
    const family *family;
    twin_ir_inst *base; /* the family's, as rewritten */
    int64_t displacement;
    unsigned size;
    twin_ir_inst *anchor;                /* the member at whose place it stands */
    twin_ir_inst *values[LARGEST_PIECE]; /* loaded or to be stored, one for each element */
} piece;

typedef struct share {
    piece *piece;
    unsigned index;
} share;

typedef struct merger {
    twin_ir_rewriter base;
    twin_arena *arena;
    twin_uniformity uniformity;
    bool merges_stores;
    family *open[MOST_OPEN_FAMILIES];
    size_t open_count;
    share *shares; /* by id */
} merger;

static int by_displacement(const void *first, const void *second)
{
    const member *a = first;
    const member *b = second;
    if (a->displacement != b->displacement) {
        return a->displacement < b->displacement ? -1 : 1;
    }
    return a->order < b->order ? -1 : 1;
}

/* The most bytes, up to `room`, that a piece of such elements can have. */
static unsigned piece_size(unsigned element, int64_t room)
{
    static const unsigned sizes[] = {LARGEST_PIECE, 12, 8, WORD, 3, 2};
    for (size_t i = 0; i < TWIN_COUNT(sizes); i++) {
        if (sizes[i] <= room && sizes[i] % element == 0) {
            return sizes[i];
        }
    }
    return element;
}

/* Gives the piece the members from `first` on that lie in it. Returns the first that does not. */
static size_t assign_members(merger *m, piece wanted, size_t first)
{
    piece *p = twin_arena_copy(m->arena, &wanted, sizeof wanted);
    const family *f = p->family;
    unsigned element = twin_access_size(f->members[first].access);
    bool loads = f->members[first].access->op == TWIN_IR_LOAD;
    const member *anchor = &f->members[first];
    for (; first < f->count && f->members[first].displacement < p->displacement + p->size;
         first++) {
        const member *one = &f->members[first];
        m->shares[one->access->id] =
            (share){p, (unsigned)(one->displacement - p->displacement) / element};
        anchor = (one->order < anchor->order) == loads ? one : anchor;
    }
    p->anchor = anchor->access;
    return first;
}

/* Cuts the contiguous members from `first` to `end` into pieces. A piece that is no longer than the
 * stride between lanes becomes one vector access. */
static void cut_run(merger *m, const family *f, size_t first, size_t end)
{
    const twin_ir_inst *access = f->members[first].access;
    unsigned element = twin_access_size(access);
    twin_lane_shape shape = m->uniformity.value[access->args[0]->id];
    int64_t stride = shape.guessed ? 0 : llabs(shape.stride);
    int64_t most = stride && stride < LARGEST_PIECE ? stride : LARGEST_PIECE;
    int64_t start = f->members[first].displacement;
    int64_t stop = f->members[end - 1].displacement + element;
    while (first < end) {
        int64_t at = f->members[first].displacement;
        bool overlaps = access->op == TWIN_IR_LOAD && most <= WORD && stop - start >= most &&
                        most % element == 0;
        at = overlaps && stop - at < most ? stop - most : at;
        unsigned size = piece_size(element, stop - at < most ? stop - at : most);
        if (size > element) {
            first =
                assign_members(m, (piece){.family = f, .displacement = at, .size = size}, first);
        } else {
            first++;
        }
    }
}

static void close_family(merger *m, size_t index)
{
    family *f = m->open[index];
    m->open[index] = m->open[--m->open_count];
    unsigned element = twin_access_size(f->members[0].access);
    qsort(f->members, f->count, sizeof *f->members, by_displacement);
    for (size_t first = 0, end = 1; first < f->count; end++) {
        if (end == f->count ||
            f->members[end].displacement - f->members[end - 1].displacement > element) {
            cut_run(m, f, first, end);
            first = end;
        }
    }
}

static void close_all(merger *m)
{
    while (m->open_count) {
        close_family(m, 0);
    }
}

/* Whether an access can join a family: its members are whole elements apart, and no two stores
 * overlap. */
static bool admits(const family *f, const family *own, const member *one)
{
    const twin_ir_inst *first = f->members[0].access;
    unsigned element = twin_access_size(first);
    bool fits = f->root == own->root && f->base == own->base && first->op == one->access->op &&
                element == twin_access_size(one->access) && f->count < LARGEST_FAMILY &&
                (one->displacement - f->members[0].displacement) % element == 0;
    for (size_t i = 0; fits && first->op == TWIN_IR_STORE && i < f->count; i++) {
        fits = f->members[i].displacement != one->displacement;
    }
    return fits;
}

/* Fills in the family that the access would start, unless it is of no use to merge it. */
static bool start_family(const merger *m, family *own, member *one)
{
    const twin_ir_inst *address = one->access->args[0];
    if (address->op != TWIN_IR_PTRADD || address->args[1]->type != TWIN_IR_I32 ||
        twin_lane_shape_is_flat(m->uniformity.value[address->id]) ||
        !twin_lane_shape_is_flat(m->uniformity.value[address->args[0]->id]) ||
        (one->access->op == TWIN_IR_STORE && !m->merges_stores)) {
        return false;
    }
    *own = (family){.root = address->args[0], .base = address->args[1]};
    if (own->base->op == TWIN_IR_ADD && own->base->args[1]->op == TWIN_IR_CONST) {
        one->displacement = twin_ir_const_signed(own->base->args[1]);
        own->base = own->base->args[0];
    }
    return true;
}

static void survey_access(merger *m, member one)
{
    family own = {0};
    family *home = NULL;
    bool merges = start_family(m, &own, &one);
    for (size_t i = m->open_count; i-- > 0;) {
        const twin_ir_inst *other = m->open[i]->members[0].access;
        if (merges && !home && admits(m->open[i], &own, &one)) {
            home = m->open[i];
        } else if ((other->op == TWIN_IR_STORE || one.access->op == TWIN_IR_STORE) &&
                   twin_accesses_may_alias(other, one.access)) {
            close_family(m, i);
        }
    }
    if (merges && !home) {
        if (m->open_count == MOST_OPEN_FAMILIES) {
            close_all(m);
        }
        home = m->open[m->open_count++] = twin_arena_copy(m->arena, &own, sizeof own);
    }
    if (home) {
        TWIN_PUSH(m->arena, home->members, home->count, one);
    }
}

static void survey(merger *m, const twin_ir_block *block)
{
    uint32_t order = 0;
    for (twin_ir_inst *inst = block->first; inst; inst = inst->next) {
        if (twin_inst_is_access(inst) && !(inst->flags & TWIN_IR_VOLATILE)) {
            survey_access(m, (member){.access = inst, .order = order++});
        } else if (!twin_ir_op_is(inst->op, TWIN_OP_PURE) && inst->op != TWIN_IR_GET &&
                   inst->op != TWIN_IR_SET) {
            close_all(m);
            survey(m, &inst->body);
            survey(m, &inst->otherwise);
        }
    }
    close_all(m);
}

static twin_ir_type integer_type(unsigned size)
{
    static const twin_ir_type types[] = {[1] = TWIN_IR_I8,
                                         [2] = TWIN_IR_I16,
                                         [3] = TWIN_IR_I32,
                                         [4] = TWIN_IR_I32,
                                         [8] = TWIN_IR_I64};
    return types[size];
}

/* The bytes of each access that the piece is made of. */
static unsigned word_size(const piece *p)
{
    unsigned element = twin_access_size(p->anchor);
    return element > WORD ? element : p->size < WORD ? p->size : WORD;
}

/* Loads or, given a `value`, stores one word of the piece. */
static twin_ir_inst *access_word(twin_ir_builder *b, const piece *p, unsigned index,
                                 twin_ir_inst *value)
{
    unsigned size = word_size(p);
    int64_t displacement = p->displacement + (int64_t)index * size;
    twin_ir_inst *offset = twin_ir_with_const(b, TWIN_IR_ADD, p->base, (uint64_t)displacement);
    twin_ir_inst *address = twin_ir_build2(b, TWIN_IR_PTRADD, TWIN_IR_PTR, p->family->root, offset);
    twin_ir_inst *access = value ? twin_ir_build2(b, TWIN_IR_STORE, TWIN_IR_VOID, address, value)
                                 : twin_ir_build1(b, TWIN_IR_LOAD, integer_type(size), address);
    access->space = p->anchor->space;
    access->bits = p->size;
    access->flags = TWIN_IR_FIELD;
    return access;
}

static void load_piece(twin_ir_builder *b, piece *p)
{
    twin_ir_inst *words[LARGEST_PIECE / WORD];
    unsigned element = twin_access_size(p->anchor);
    unsigned word = word_size(p);
    for (unsigned at = 0; at < p->size; at += word) {
        words[at / word] = access_word(b, p, at / word, NULL);
    }
    for (unsigned at = 0; at < p->size; at += element) {
        twin_ir_inst *moved = twin_ir_shift_bytes(b, TWIN_IR_LSHR, words[at / word], at % word);
        p->values[at / element] = twin_ir_convert(b, TWIN_IR_TRUNC, integer_type(element), moved);
    }
}

static void store_piece(twin_ir_builder *b, const piece *p)
{
    twin_ir_inst *words[LARGEST_PIECE / WORD] = {0};
    unsigned element = twin_access_size(p->anchor);
    unsigned word = word_size(p);
    twin_ir_type type = integer_type(word);
    for (unsigned at = 0; at < p->size; at += element) {
        twin_ir_inst **sum = &words[at / word];
        twin_ir_inst *wide = twin_ir_convert(b, TWIN_IR_ZEXT, type, p->values[at / element]);
        twin_ir_inst *moved = twin_ir_shift_bytes(b, TWIN_IR_SHL, wide, at % word);
        *sum = *sum ? twin_ir_build2(b, TWIN_IR_OR, type, *sum, moved) : moved;
    }
    for (unsigned at = 0; at < p->size; at += word) {
        access_word(b, p, at / word, words[at / word]);
    }
}

static twin_ir_inst *rule(twin_ir_rewriter *rewriter, twin_ir_inst *inst)
{
    twin_ir_builder *b = &rewriter->b;
    share own = ((merger *)rewriter)->shares[inst->id];
    if (!own.piece) {
        return twin_rewrite_keep(rewriter, inst);
    }
    /* What the addresses share may itself be a load that has been merged. */
    own.piece->base = twin_rewrite_current(rewriter, own.piece->family->base);
    if (inst->op == TWIN_IR_LOAD) {
        if (inst == own.piece->anchor) {
            load_piece(b, own.piece);
        }
        return twin_ir_convert(b, TWIN_IR_BITCAST, inst->type, own.piece->values[own.index]);
    }
    own.piece->values[own.index] =
        twin_ir_convert(b, TWIN_IR_BITCAST, integer_type(twin_access_size(inst)), inst->args[1]);
    if (inst == own.piece->anchor) {
        store_piece(b, own.piece);
    }
    return NULL;
}

void twin_pass_merge_accesses(twin_arena *arena, twin_ir_func *func, const twin_warp *warp)
{
    /* Sub-group barriers have been removed, and may have ordered two work-items' stores to one
     * place. */
    merger m = {.arena = arena,
                .merges_stores = !warp->sub_group_size,
                .shares = TWIN_NEW_ARRAY(arena, share, func->inst_count)};
    twin_uniformity_find(&m.uniformity, arena, func, warp);
    survey(&m, &func->body);
    twin_rewrite(&m.base, arena, func, rule, __func__);
}
