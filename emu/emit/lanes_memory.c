/* Loads and stores in lanes: scalar, consecutive, strided or gathered, as the offset's shape
 * allows. */
#include "emu/emit/lanes.h"

#include "emu/passes/rewrite.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* The most lane-by-lane accesses to write inline, in all and outside loops. Any more become
     * calls. */
    MOST_INLINE_ACCESSES = 128,
    MOST_BULK_OUTSIDE_LOOPS = 64
};

/* An access, or the fields of a record, whose root pointer is one value in each row. */
typedef struct transfer {
    const twin_ir_inst *const *fields;
    uint32_t count;
    const twin_ir_inst *address;
    twin_lane_shape shape;
    unsigned size;
    const char *element; /* its kind in support/lanes_elements.h */
    bool consecutive;
    bool by_call; /* a lane-by-lane access is a call, and not inline */
} transfer;

const char *twin_lanes_address(twin_lanes_emitter *l, const twin_ir_inst *address, const char *root,
                               const char *offset)
{
    const twin_ir_inst *term = address->args[1];
    const char *code = root;
    if (offset && !(term->op == TWIN_IR_CONST && term->bits == 0)) {
        code = twin_string(l->w, "%s + (i32)%s", code, offset);
    }
    if (address->bits) {
        code = twin_string(l->w, "%s + %" PRId64, code, (int64_t)address->bits);
    }
    return code == root ? code : twin_string(l->w, "(%s)", code);
}

static const char *row_address(twin_lanes_emitter *l, const twin_ir_inst *address, uint32_t row)
{
    return twin_lanes_address(l, address, twin_lanes_name(l, address->args[0], row),
                              twin_lanes_name(l, address->args[1], row));
}

/* Writes one scalar access for the warp, or one for each row that has an active lane. */
static void write_scalar(twin_lanes_emitter *l, const twin_ir_inst *access, bool by_row)
{
    for (uint32_t row = 0; row < (by_row ? l->warp.rows : 1); row++) {
        const char *args[2] = {row_address(l, access->args[0], row)};
        const char *on =
            by_row && !l->full ? twin_lanes_any(l, row * l->warp.columns, l->warp.columns) : NULL;
        if (access->op == TWIN_IR_LOAD) {
            const char *code = twin_scalar_code(l->w, access, args);
            twin_lanes_define(l, access, row,
                              on ? twin_string(l->w, "%s ? %s : 0", on, code) : code);
        } else {
            args[1] = twin_lanes_name(l, access->args[1], row);
            twin_write(l->w, "%s%s;", on ? twin_string(l->w, "if (%s) ", on) : "",
                       twin_scalar_code(l->w, access, args));
        }
    }
}

/* The patterns for a transfer: $a is its kind of element, $b its address, $c its stride or its
 * vector of offsets, $d the mask, and $e the value to store. */

static const char *gather_pattern(const twin_lanes_emitter *l, const transfer *t)
{
    bool small = t->size <= 8;
    if (small && t->consecutive) {
        return l->full ? "tw_load_near_$a($b, $c, $d, 1)" : "tw_load_near_$a($b, $c, $d, 0)";
    }
    if (small && t->shape.kind == TWIN_LANES_NEAR && t->shape.stride == 0 && !t->by_call) {
        return "tw_load_alike_$a($b, $c, $d)";
    }
    return l->full && !t->by_call && t->size != 4 ? "tw_gather_all_$a($b, $c)"
                                                  : "tw_gather_$a($b, $c, $d)";
}

static bool is_integer(const transfer *t)
{
    return t->count == 1 && t->size != 3;
}

static const char *load_pattern(const twin_lanes_emitter *l, const transfer *t)
{
    if (twin_lane_shape_is_vector(t->shape)) {
        return gather_pattern(l, t);
    }
    if (t->consecutive && t->size <= 8) {
        if (l->partial) {
            return is_integer(t) && t->size >= 4 ? "tw_load_some_$a($b, $d)"
                                                 : "tw_load_any_$a($b, $c, $d)";
        }
        return l->full ? "tw_load_$a($b)" : "tw_load_masked_$a($b, $d)";
    }
    if (t->by_call) {
        return "tw_load_any_$a($b, $c, $d)";
    }
    return l->full ? "tw_load_strided_$a($b, $c)"
                   : "(tw_all($d) ? tw_load_strided_$a($b, $c) : tw_load_any_$a($b, $c, $d))";
}

static const char *store_pattern(const twin_lanes_emitter *l, const transfer *t)
{
    if (twin_lane_shape_is_vector(t->shape)) {
        return t->consecutive && t->size <= 8 ? "tw_store_near_$a($b, $c, $e, $d)"
               : l->full && !t->by_call       ? "tw_scatter_all_$a($b, $c, $e)"
                                              : "tw_scatter_$a($b, $c, $e, $d)";
    }
    if (t->consecutive && is_integer(t) && !l->full) {
        bool owned =
            t->fields[0]->space == TWIN_SPACE_LOCAL || twin_inst_private(t->address->args[0]);
        return owned ? "tw_store_masked_$a($b, $e, $d, 1)" : "tw_store_masked_$a($b, $e, $d, 0)";
    }
    if (t->by_call) {
        return "tw_store_any_$a($b, $c, $e, $d)";
    }
    if (t->consecutive) {
        return l->full ? "tw_store_$a($b, $e)"
                       : "tw_all($d) ? (void)tw_store_$a($b, $e) : tw_store_any_$a($b, $c, $e, $d)";
    }
    return l->full
               ? "tw_store_strided_$a($b, $c, $e)"
               : "tw_all($d) ? tw_store_strided_$a($b, $c, $e) : tw_store_any_$a($b, $c, $e, $d)";
}

/* One part's code. With a scalar offset, the address is that of the part's first lane. */
static const char *expand(twin_lanes_emitter *l, const transfer *t, const char *pattern,
                          uint32_t part, const char *value)
{
    uint32_t row = part / l->warp.columns;
    const char *args[] = {t->element, NULL, NULL, twin_lanes_mask(l, part), value};
    if (twin_lane_shape_is_vector(t->shape)) {
        args[1] =
            twin_lanes_address(l, t->address, twin_lanes_name(l, t->address->args[0], row), NULL);
        args[2] = twin_lanes_vector(l, t->address->args[1], part);
    } else {
        int64_t skipped = t->shape.stride * (part % l->warp.columns) * l->warp.lanes;
        args[1] = row_address(l, t->address, row);
        args[1] = skipped ? twin_string(l->w, "%s + %" PRId64, args[1], skipped) : args[1];
        args[2] = twin_string(l->w, "%" PRId64, t->shape.stride);
    }
    return twin_expand(l->w, pattern, NULL, args);
}

static void write_load(twin_lanes_emitter *l, const transfer *t, uint32_t part)
{
    twin_c_writer *w = l->w;
    const twin_ir_inst *first = t->fields[0];
    const char *code = expand(l, t, load_pattern(l, t), part, NULL);
    if (t->count == 1) {
        const char *cast = first->type == TWIN_IR_F32   ? "(vf32)"
                           : first->type == TWIN_IR_F64 ? "tw_vf64_of_bits"
                                                        : "";
        twin_lanes_define(l, first, part, twin_string(w, "%s(%s)", cast, code));
        return;
    }
    const char *record = twin_lanes_part(l, twin_string(w, "record%u", first->id), part, l->parts);
    twin_write(w, "v%s %s = %s;", t->element, record, code);
    for (uint32_t i = 0; i < t->count; i++) {
        twin_lanes_define(l, t->fields[i], part, twin_string(w, "%s.field[%u]", record, i));
    }
}

static void write_store(twin_lanes_emitter *l, const transfer *t, uint32_t part)
{
    twin_c_writer *w = l->w;
    twin_ir_type type = twin_access_type(t->fields[0]);
    const char *value = twin_lanes_vector(l, t->fields[0]->args[1], part);
    if (type == TWIN_IR_F32 || type == TWIN_IR_F64) {
        value = twin_string(w, type == TWIN_IR_F32 ? "(vu32)%s" : "tw_bits_of_vf64(%s)", value);
    }
    for (uint32_t i = 1; i < t->count; i++) {
        value = twin_string(w, "%s, %s", value, twin_lanes_vector(l, t->fields[i]->args[1], part));
    }
    if (t->count > 1) {
        value = twin_string(w, "((v%s){{%s}})", t->element, value);
    }
    twin_write(w, "%s;", expand(l, t, store_pattern(l, t), part, value));
}

static const char *use_element(twin_c_writer *w, uint32_t count, unsigned size)
{
    const char *element = count == 1 ? twin_string(w, "u%u", 8 * size)
                                     : twin_string(w, "u%ux%u", 8 * size / count, count);
    for (size_t i = 0; i < w->element_count; i++) {
        if (strcmp(w->elements[i], element) == 0) {
            return element;
        }
    }
    TWIN_PUSH(w->arena, w->elements, w->element_count, element);
    return element;
}

static bool goes_by_call(twin_lanes_emitter *l, const transfer *t)
{
    if (l->partial || (t->consecutive && t->size <= 8)) {
        return l->partial;
    }
    bool over = l->inline_accesses >= (l->loop ? MOST_INLINE_ACCESSES : MOST_BULK_OUTSIDE_LOOPS);
    l->inline_accesses += over ? 0 : l->parts;
    return over;
}

static void remark_on(twin_lanes_emitter *l, const transfer *t)
{
    bool loads = t->fields[0]->op == TWIN_IR_LOAD;
    const char *kind = loads ? "load" : "store";
    const char *text;
    if (!l->w->remarks || (t->consecutive && !twin_lane_shape_is_vector(t->shape))) {
        return;
    }
    if (!twin_lane_shape_is_vector(t->shape)) {
        text = twin_string(l->w,
                           "a %s of %u byte%s is made lane by lane: neighbouring work-items' "
                           "addresses are %" PRId64 " bytes apart",
                           kind, t->size, t->size == 1 ? "" : "s", t->shape.stride);
    } else if (t->shape.guessed) {
        text = twin_string(l->w, "a %s is a %s unless the step by which the id is multiplied is 1",
                           kind, loads ? "gather" : "scatter");
    } else if (t->consecutive && t->size <= 8) {
        text = twin_string(
            l->w, "a %s is checked first, and is a %s where its index is clamped, wraps or jumps",
            kind, loads ? "gather" : "scatter");
    } else {
        text = twin_string(
            l->w,
            "a %s is a %s: its address does not rise by a constant from one work-item to the next",
            kind, loads ? "gather" : "scatter");
    }
    twin_write_remark(l->w, t->fields[0], text);
}

static void write_transfer(twin_lanes_emitter *l, const twin_ir_inst *const *fields, uint32_t count,
                           unsigned size)
{
    transfer t = {.fields = fields,
                  .count = count,
                  .address = fields[0]->args[0],
                  .shape = twin_lanes_shape(l, fields[0]->args[0]),
                  .size = size,
                  .element = use_element(l->w, count, size)};
    t.consecutive = t.shape.stride == size;
    t.by_call = goes_by_call(l, &t);
    remark_on(l, &t);
    twin_lanes_prefetch(l, fields[0], size);
    for (uint32_t part = 0; part < l->parts; part++) {
        (fields[0]->op == TWIN_IR_LOAD ? write_load : write_store)(l, &t, part);
    }
}

static void take_field(twin_lanes_emitter *l, const twin_ir_inst *access)
{
    l->fields[l->field_count++] = access;
    if (l->field_count * twin_access_size(access) < access->bits) {
        return;
    }
    write_transfer(l, l->fields, l->field_count, (unsigned)access->bits);
    for (uint32_t i = 0; i < l->field_count; i++) {
        twin_lanes_keep(l, l->fields[i]);
    }
    l->field_count = 0;
}

void twin_lanes_access(twin_lanes_emitter *l, const twin_ir_inst *access)
{
    const twin_ir_inst *address = access->args[0];
    twin_lane_shape shape = twin_lanes_shape(l, address);
    twin_lane_shape value = twin_lanes_shape(l, access->args[access->arg_count - 1]);
    if (access->flags & TWIN_IR_FIELD) {
        take_field(l, access);
        return;
    }
    if (twin_lane_shape_is_flat(shape) && twin_lane_shape_is_flat(value)) {
        write_scalar(l, access, shape.by_row || value.by_row);
    } else if (twin_lane_shape_is_vector(shape) &&
               !twin_lane_shape_is_flat(twin_lanes_shape(l, address->args[0]))) {
        twin_lanes_serial(l, access);
    } else {
        write_transfer(l, &access, 1, twin_access_size(access));
    }
    twin_lanes_keep(l, access);
}
