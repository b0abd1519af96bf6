/* Describes a .sim file's arguments as a case does, so that the kernel gets the same bytes. */
#include "diffcheck/case/oclgrind/sim.h"

#include "core/shape.h"
#include "diffcheck/case/format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    /* Of a fill or a range that a case can describe only by writing it out. */
    MOST_WRITTEN_OUT = 1 << 24
};

/* The state of converting one argument. */
typedef struct conversion {
    const twin_sim *sim;
    const twin_sim_argument *given;
    const twin_param *param;
    const twin_layout *element; /* the parameter's */
    twin_scalar type;           /* of the file's numbers */
    uint64_t count;             /* of those */
    twin_datum start, step;     /* of a fill or a range */
} conversion;

#define REFUSE(self, line, format, ...)                                                            \
    twin_sim_refuse((self)->sim, line, "argument %s: " format, (self)->param->name, __VA_ARGS__)

static bool is_float(const conversion *self)
{
    return twin_scalars[self->type].is_float;
}

static twin_datum as_stored(twin_datum number, twin_scalar type)
{
    uint64_t bytes = 0;
    twin_datum_store(&number, type, &bytes);
    return twin_datum_load(type, &bytes);
}

/* A negative number wraps in an unsigned type, as it does in Oclgrind. */
static twin_datum read_number(const conversion *self, twin_sim_word word)
{
    const char *text = word.text;
    if (self->given->is_hexadecimal && !is_float(self) && !strpbrk(text, "xX")) {
        bool negative = *text == '-';
        text = twin_arena_format(self->sim->arena, "%s0x%s", negative ? "-" : "", text + negative);
    }
    const twin_scalar_info *type = &twin_scalars[self->type];
    twin_datum number;
    bool valid = twin_datum_parse(text, &number) && (number.is_integer || type->is_float);
    if (valid && !type->is_float && !type->is_signed && number.integer < 0) {
        number = twin_datum_of_integer(number.integer + ((twin_wide)1 << 8 * type->size));
    }
    if (!valid || !twin_datum_fit(&number, self->type)) {
        REFUSE(self, word.line, "\"%.80s\" is no %s", word.text, type->name);
    }
    return number;
}

/* The next number of a fill or range. Oclgrind adds the step again and again, rounding each sum. */
static twin_datum successor(const conversion *self, twin_datum number)
{
    if (!self->given->range) {
        return number;
    }
    return as_stored(is_float(self) ? twin_datum_of_real(number.real + self->step.real)
                                    : twin_datum_of_integer(number.integer + self->step.integer),
                     self->type);
}

/* range: START ':' STEP ':' END */
static void read_range(conversion *self)
{
    const char *at = self->given->range;
    uint32_t line = self->given->line;
    twin_datum end;
    twin_datum *const parts[] = {&self->start, &self->step, &end};
    for (size_t i = 0; i < TWIN_COUNT(parts); i++) {
        size_t length = strcspn(at, ":");
        if ((at[length] == ':') != (i + 1 < TWIN_COUNT(parts))) {
            REFUSE(self, line, "expected range=START:STEP:END, not range=%.80s",
                   self->given->range);
        }
        twin_sim_word word = {twin_arena_string(self->sim->arena, at, length), line};
        *parts[i] = read_number(self, word);
        at += length + (at[length] != '\0');
    }
    double span =
        is_float(self) ? end.real - self->start.real : (double)(end.integer - self->start.integer);
    double steps = span / self->step.real;
    if ((is_float(self) ? round(steps) : steps) + 1 != (double)self->count) {
        REFUSE(self, line, "range=%.80s does not give the %" PRIu64 " values of its size",
               self->given->range, self->count);
    }
}

/* Whether a case's "range", which multiplies, gives the same numbers. */
static bool range_is_exact(const conversion *self)
{
    twin_datum number = self->start;
    for (uint64_t i = 0; is_float(self) && i < self->count; i++) {
        twin_datum product = twin_datum_of_real(self->start.real + (double)i * self->step.real);
        if (i == MOST_WRITTEN_OUT || as_stored(product, self->type).real != number.real) {
            return false;
        }
        number = successor(self, number);
    }
    return true;
}

static const uint8_t *make_bytes(const conversion *self)
{
    const twin_sim_argument *given = self->given;
    if (!given->value_count && self->count > MOST_WRITTEN_OUT) {
        REFUSE(self, given->line, "a case would have to list these values, and lists at most %d",
               MOST_WRITTEN_OUT);
    }
    uint8_t *bytes = twin_arena_alloc(self->sim->arena, given->size, 1);
    twin_datum number = self->start;
    for (uint64_t i = 0; i < self->count; i++, number = successor(self, number)) {
        number = given->value_count ? read_number(self, given->values[i]) : number;
        twin_datum_store(&number, self->type, bytes + i * twin_scalars[self->type].size);
    }
    return bytes;
}

static json_t *number_list(const conversion *self, const uint8_t *bytes)
{
    json_t *list = json_array();
    for (uint64_t at = 0; at < self->given->size; at += twin_scalars[self->type].size) {
        json_array_append_new(
            list, twin_json_number(twin_datum_load(self->type, bytes + at), self->type));
    }
    return list;
}

static bool is_numeric(const twin_layout *layout)
{
    return layout->kind == TWIN_LAYOUT_SCALAR || layout->kind == TWIN_LAYOUT_VECTOR;
}

static bool has_own_type(const conversion *self)
{
    return is_numeric(self->element) && self->element->scalar == self->type;
}

static json_t *convert_value(const conversion *self)
{
    /* A struct of the wrong size is for the checker to report. */
    if (self->given->size != self->element->size && is_numeric(self->element)) {
        REFUSE(self, self->given->line, "%s takes %" PRIu64 " bytes, not %" PRIu64,
               self->element->name, self->element->size, self->given->size);
    }
    const uint8_t *bytes = make_bytes(self);
    if (!has_own_type(self)) {
        return json_pack("{s:o}", "bytes", twin_json_hexadecimal(bytes, self->given->size));
    }
    return self->count > 1 ? number_list(self, bytes)
                           : twin_json_number(twin_datum_load(self->type, bytes), self->type);
}

/* The parameter's own elements are kept where they can be, since they decide how the results are
 * compared. Otherwise "type" names the file's. */
static json_t *convert_buffer(const conversion *self)
{
    const twin_sim_argument *given = self->given;
    bool is_whole = given->size % self->element->size == 0;
    bool is_zero =
        !given->value_count && !given->range && self->start.real == 0 && !signbit(self->start.real);
    bool is_untyped = is_numeric(self->element) && self->element->size == 1;
    bool retypes = !is_whole || (is_untyped && !has_own_type(self));
    bool as_numbers = retypes || has_own_type(self);
    const char *type = retypes ? twin_scalars[self->type].name : NULL;
    json_int_t count = (json_int_t)(retypes ? self->count : given->size / self->element->size);
    if (is_zero) {
        return json_pack("{s:s*,s:I,s:o*}", "type", type, "count", count, "unset",
                         given->is_unset ? json_true() : NULL);
    }
    if (as_numbers && given->fill) {
        return json_pack("{s:s*,s:I,s:o}", "type", type, "count", count, "fill",
                         twin_json_number(self->start, self->type));
    }
    if (as_numbers && given->range && range_is_exact(self)) {
        return json_pack("{s:s*,s:I,s:[o,o]}", "type", type, "count", count, "range",
                         twin_json_number(self->start, TWIN_SCALAR_DOUBLE),
                         twin_json_number(self->step, TWIN_SCALAR_DOUBLE));
    }
    const uint8_t *bytes = make_bytes(self);
    return as_numbers
               ? json_pack("{s:s*,s:o}", "type", type, "values", number_list(self, bytes))
               : json_pack("{s:o}", "bytes", twin_json_hexadecimal(bytes, self->given->size));
}

/* Settles the type and number of the file's values, and reads a fill or a range. */
static void read_contents(conversion *self, bool has_contents)
{
    const twin_sim_argument *given = self->given;
    if (self->type == TWIN_SCALAR_COUNT && has_contents && !is_numeric(self->element)) {
        REFUSE(self, given->line, "the header must name a scalar type for this %s",
               self->param->type_name);
    }
    if (self->type == TWIN_SCALAR_COUNT) {
        self->type = is_numeric(self->element) ? self->element->scalar : TWIN_SCALAR_UCHAR;
    }
    const twin_scalar_info *type = &twin_scalars[self->type];
    self->count = given->size / type->size;
    if (given->size % type->size) {
        REFUSE(self, given->line, "%" PRIu64 " bytes do not make whole values of type %s",
               given->size, type->name);
    }
    uint64_t wanted = has_contents ? self->count : 0;
    if (given->fill) {
        self->start = read_number(self, (twin_sim_word){given->fill, given->line});
    } else if (given->range) {
        read_range(self);
    } else if (given->value_count != wanted) {
        REFUSE(self, given->line, "expected %" PRIu64 " values of type %s, and there are %zu",
               wanted, type->name, given->value_count);
    }
}

static json_t *convert_argument(conversion *self)
{
    const twin_sim_argument *given = self->given;
    twin_param_kind kind = self->param->kind;
    if (kind == TWIN_PARAM_IMAGE || kind == TWIN_PARAM_SAMPLER) {
        REFUSE(self, given->line, "a .sim file cannot describe this %s", self->param->type_name);
    }
    if (given->is_null && kind != TWIN_PARAM_BUFFER) {
        REFUSE(self, given->line, "only a buffer can be null, and this is %s",
               kind == TWIN_PARAM_LOCAL ? "local memory" : "a value");
    }
    if (!given->is_null) {
        read_contents(self, kind != TWIN_PARAM_LOCAL && !given->is_unset);
    }
    /* OpenCL has no empty memory. In what stands in for it, every access is still out of bounds. */
    if (kind == TWIN_PARAM_BUFFER && given->size == 0) {
        return json_null();
    }
    if (kind == TWIN_PARAM_LOCAL && given->size == 0) {
        if (self->element->size <= 1) {
            REFUSE(self, given->line, "OpenCL needs at least 1 byte for this local %s",
                   self->param->type_name);
        }
        return json_pack("{s:s,s:i}", "type", "uchar", "count", 1);
    }
    if (kind == TWIN_PARAM_LOCAL) {
        conversion room = *self;
        room.given = &(twin_sim_argument){.size = given->size};
        room.start = twin_datum_of_integer(0);
        return convert_buffer(&room);
    }
    return kind == TWIN_PARAM_VALUE ? convert_value(self) : convert_buffer(self);
}

void twin_sim_convert(const twin_node *root, const twin_sim *sim, const twin_signature *signature)
{
    const size_t count = signature->param_count;
    if (sim->argument_count != count) {
        twin_sim_refuse(sim,
                        sim->argument_count > count ? sim->arguments[count].line : sim->last_line,
                        "kernel %s has %zu parameter%s, and the file gives %zu", signature->name,
                        count, count == 1 ? "" : "s", sim->argument_count);
    }
    const twin_node args = twin_case_put_call(root, signature->name, &sim->range);
    for (size_t i = 0; i < count; i++) {
        const twin_param *param = &signature->params[i];
        const twin_sim_argument *given = &sim->arguments[i];
        conversion self = {sim,         given,
                           param,       twin_layout_or_byte(param->layout),
                           given->type, .start = twin_datum_of_integer(0)};
        twin_codec_put(TWIN_KEY(&args, param->name), convert_argument(&self));
    }
}
