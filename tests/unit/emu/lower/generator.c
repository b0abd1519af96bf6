/* Random kernels, grown from the templates of a grammar. In a template:
 *
 *   $T $S $U  the present type, its scalar, and the unsigned type that computes for it
 *   $e $s $x  an expression of that type, of its scalar, and of any type of its width
 *   $c $i $u  a condition, an expression of uint, and one that a whole group agrees on
 *   $v $k $n  a variable and a constant of the type, and a number from 1 to 7
 *   $l $L     the counter of the loop being written, and that of any loop around it
 *   $b $B     statements that work-items may run apart, and that a group runs together
 *   $r $R     the same as the body of a loop;  $w, of a switch
 */
#include "tests/unit/emu/lower/generator.h"

#include <inttypes.h>
#include <string.h>

enum {
    VARIABLES = 3, /* of each type in use */
    MOST_TYPES = 6,
    LARGEST_SCALE = 3,
    DEEPEST_STATEMENT = 4
};

typedef struct data_type {
    const char *name, *scalar, *computed;
    unsigned width;
    bool is_float;
} data_type;

/* The first is always in use. */
static const data_type types[] = {
    {"uint", "uint", "uint", 1, false},    {"int", "int", "uint", 1, false},
    {"char", "char", "uint", 1, false},    {"uchar", "uchar", "uint", 1, false},
    {"short", "short", "uint", 1, false},  {"ushort", "ushort", "uint", 1, false},
    {"long", "long", "ulong", 1, false},   {"ulong", "ulong", "ulong", 1, false},
    {"float", "float", "", 1, true},       {"double", "double", "", 1, true},
    {"char4", "char", "uchar4", 4, false}, {"int4", "int", "uint4", 4, false},
    {"float4", "float", "", 4, true},      {"ushort3", "ushort", "ushort3", 3, false},
    {"float3", "float", "", 3, true},      {"long2", "long", "ulong2", 2, false},
    {"double2", "double", "", 2, true},
};

/* Where the text being written stands. */
typedef struct context {
    const data_type *type;
    unsigned statement_depth, expression_depth, loops;
    unsigned helpers; /* how many may be called */
    bool together;    /* every work-item of the group comes here */
    bool may_break, may_continue, may_return, in_helper;
} context;

typedef struct generator {
    twin_text *out;
    uint64_t state;
    const data_type *in_use[MOST_TYPES];
    size_t type_count;
    unsigned scale; /* from 1: lanes runs a small kernel several vectors and rows at a time */
    int statements_left;
} generator;

/* clang-format off */
static const char *const any_leaves[] = {
    "$v", "$v", "$v", "$k", "($T)(($S)(id + $n))", "($T)(($S)(lid & 127))", "($T)(($S)($u & 127))",
    "($T)(($S)(in[id * $n + $n] >> 25))", "($T)(($S)($L & 127))", "($T)(($S)get_global_id(1))"};
static const char *const scalar_integers[] = {
    "($T)(($U)$e + ($U)$e)", "($T)(($U)$e - ($U)$e)", "($T)(($U)$e * ($U)$e)", "($T)(($U)$e << $i)",
    "($T)($e >> $i)", "($T)($e >> $n)", "($T)($e / ($T)(($e & 0x7E) + 1))", "($T)($e / $n)",
    "($T)($e % ($T)(($e & 0x7E) + 1))", "($T)($e % $n)", "($c ? $e : $e)", "($T)$c",
    "($T)in[$i % 8192]", "($T)in[id + $L]", "($T)in[4000 - id]", "($T)in[$u % 8192]",
    "($T)((global const char *)in)[id + $n]", "($T)((global const ushort *)in)[(uchar)(id + 200)]",
    "($T)((global const long *)in)[id]", 
    "($T)in[get_global_id(1) * $n]", "($T)in[clamp(id - $n, 0, 40)]", "($T)in[id / 16 + lid % 32]",
    "($T)table[$i % 5]", "($T)table[$L % 5]", "($T)*cell",
    "($T)((get_local_id(0) + 8 * (uint)get_local_id(1)) / $n)", "($T)(lid % (1 << $n) + (lid >> $n))",
    "($T)($i / ($u % 99 + 1))", "($T)in[(id * (n % 3) + $L) & 4095]", "($T)in[id * (n % 7) + $L]",
    "($T)(in[2 * id] - in[2 * id + 1])", "($T)as_uint(vload4(id + $n, (global const uchar *)in))",
    "($T)as_long(vload2($i % 999, in))", "($T)(in[3 * id] - in[3 * id + 1] * in[3 * id + 2])"};
static const char *const vector_integers[] = {
    "as_$T(as_$U($e) + as_$U($e))", "as_$T(as_$U($e) * as_$U($e))", "($e >> $e)",
    "as_$T($e < $e)", "as_$T($e && $e)", "($e ? $e : $e)", "($T)($s)", "($T)($e.y) | $e",
    "((global const $T *)in)[id]", "((global const $T *)in)[$i % 999]",
    "((global const $T *)in)[clamp(id - $n, 0, 40)]"};
static const char *const any_integers[] = {
    "($T)($e ^ $e)", "($T)($e & $e)", "($T)($e | $e)", "($T)~$e", "convert_$T_sat($x)",
    "min($e, $e)", "max($e, $e)", "rotate($e, $e)", "clz($e)", "popcount($e)", "mul_hi($e, $e)",
    "add_sat($e, $e)"};
static const char *const floats[] = {
    "($e + $e)", "($e - $e)", "($e * $e)", "($e * $e + $e)", "($e / $e)", "(-$e)", "fabs($e)",
    "sqrt($e)", "floor($e)", "rint($e)", "fma($e, $e, $e)", "convert_$T($x)", "($e < $e ? $e : $e)",
    "($c ? $e : $e)", "($T)($s)"};
static const char *const conditions[] = {
    "($s < $s)", "($s >= $s)", "($s == $s)", "(($i & $n) != 0)", "(lid < $n)", "(id % $n == 0)",
    "(get_local_id(1) != $n / 2)", "(get_global_id(0) - $n < 20)",
    "(lid < 8 * $n)", "(id + $L > 4 * $n)", "(($u & 1) != 0)", "($L < $n)", "($c && $c)", "($c || $c)", "(!$c)"};
static const char *const uniforms[] = {"n", "group", "(n + group * $n)", "in[group + $n]", "agreed"};

static const char *const simple_statements[] = {
    "$v = $e;", "$v = $e;", "$v = $e;", "$v = $e;", "$v = $k;", "sum = sum * 31 + $i;",
    "table[$i % 5] = $i;", "table[$n % 5] += $i;", "cell = &table[$i % 5];", "*cell ^= $i;",
    "out[$n * items + id] += $i;", "out[($i % 8) * items + id] ^= $i;",
    "((global uchar *)(out + 8 * items))[id] += $i;",
    "((global ushort *)(out + 9 * items))[items - 1 - id] ^= $i;",
    "((global uint *)(out + 10 * items))[2 * id + ($L & 1)] = $i;",
    "vstore2((uint2)($i, $i), id, (global uint *)(out + 10 * items));",
    "vstore3(convert_uchar3((uint3)($i, $i, $i)), 2 * id, (global uchar *)(out + 10 * items) + 2 * id + 1);",
    "atomic_add(&counters[$i % 8], $i);", "atomic_add(&counters[$u % 8], $i);"};
static const char *const compound_statements[] = {
    "if ($c) {$b}", "if ($c) {$b} else {$b}", "if ($c) {$b} else if ($c) {$b} else {$b}",
    "for (int $l = 0; $l < $n; $l++) {$r}", "for (int $l = 0; $l < $u % 5; $l++) {$r}",
    "for (int $l = lid % 4; $l < 6; $l += 2) {$r}", "for (int $l = $i % 5; $l > 0; $l--) {$r}",
    "for (int $l = id % 3, end = $i % 11; $l < end; $l++) sum = sum * 3 + in[id * 7 + $l];",
    "{ int $l = 0; do {$r} while (++$l < 4 && $c); }",
    "switch ($i % 6) { case 0: $w case 1: case 4: $w break; default: $w case 2: $w }",
    "switch ($u % 3) { case 0: $w break; case 1: $w }"};
static const char *const group_statements[] = {
    "shared[lid] = $i; barrier(CLK_LOCAL_MEM_FENCE); sum += shared[$i % size]; "
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "shared[size - 1 - lid] = $i; barrier(CLK_LOCAL_MEM_FENCE); "
    "if (lid + $n < size) sum ^= shared[lid]; barrier(CLK_LOCAL_MEM_FENCE);",
    "if (lid == $u % size) shared[0] = $i; barrier(CLK_LOCAL_MEM_FENCE); agreed = shared[0]; "
    "barrier(CLK_LOCAL_MEM_FENCE);",
    "agreed = agreed * 5 + $u;",
    "if ($u & 1) {$B} else {$B}",
    "for (int $l = 0; $l < 3; $l++) {$R if ($u % 3 == 0) break; $R}",
    "for (int $l = $u % 4; $l > 0; $l--) {$R}"};
/* clang-format on */

/* SplitMix64. */
static uint64_t next(generator *g)
{
    uint64_t z = g->state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

static unsigned below(generator *g, size_t limit)
{
    return (unsigned)(next(g) % limit);
}

#define ONE_OF(g, array) (array)[below(g, TWIN_COUNT(array))]

static void expand(generator *g, context c, const char *template);

static bool is_in_use(const generator *g, const data_type *type)
{
    for (size_t i = 0; i < g->type_count; i++) {
        if (g->in_use[i] == type) {
            return true;
        }
    }
    return false;
}

static void write_expression(generator *g, context c, const data_type *type)
{
    const char *template;
    c.type = type;
    if (c.expression_depth++ >= g->scale || below(g, 4) == 0) {
        template = ONE_OF(g, any_leaves);
    } else if (type->is_float) {
        template = ONE_OF(g, floats);
    } else if (below(g, 3) == 0) {
        template = ONE_OF(g, any_integers);
    } else {
        template = type->width > 1 ? ONE_OF(g, vector_integers) : ONE_OF(g, scalar_integers);
    }
    twin_text_format(g->out, "((%s)(", type->name);
    expand(g, c, template);
    twin_text_add(g->out, "))");
}

static const data_type *scalar_of(const data_type *type)
{
    const data_type *scalar = types;
    while (strcmp(scalar->name, type->scalar) != 0) {
        scalar++;
    }
    return scalar;
}

static const data_type *any_of_width(generator *g, unsigned width)
{
    for (;;) {
        const data_type *type =
            below(g, 4) ? g->in_use[below(g, g->type_count)] : &ONE_OF(g, types);
        if (type->width == width) {
            return type;
        }
    }
}

static void write_condition(generator *g, context c)
{
    c.type = any_of_width(g, 1);
    expand(g, c, c.expression_depth++ > g->scale ? "(id & $n)" : ONE_OF(g, conditions));
}

static const char *choose_jump(generator *g, const context *c)
{
    unsigned kind = below(g, 4);
    if (kind < 2 && c->may_break) {
        return "if ($c) break;";
    }
    if (kind == 2 && c->may_continue) {
        return "if ($c) continue;";
    }
    if (kind == 3 && c->may_return) {
        return c->in_helper ? "if ($c) return sum;" : "if ($c && $c) goto done;";
    }
    return ONE_OF(g, simple_statements);
}

static void write_statement(generator *g, context c)
{
    bool may_nest = c.statement_depth++ < DEEPEST_STATEMENT && g->statements_left > 0;
    unsigned kind = below(g, 16);
    g->statements_left--;
    c.type = g->in_use[below(g, g->type_count)];
    twin_text_format(g->out, "\n%*s", 4 * (int)c.statement_depth, "");
    if (kind < 4 && may_nest) {
        expand(g, c, ONE_OF(g, compound_statements));
    } else if (kind < 7 && may_nest && c.together) {
        expand(g, c, ONE_OF(g, group_statements));
    } else if (kind == 7 && c.helpers) {
        twin_text_format(g->out, "sum ^= helper%u(out, in, counters, n, cell, ",
                         below(g, c.helpers));
        expand(g, c, "$i);");
    } else {
        expand(g, c, kind < 11 ? choose_jump(g, &c) : ONE_OF(g, simple_statements));
    }
}

static void write_statements(generator *g, context c, char kind)
{
    bool is_loop = kind == 'r' || kind == 'R';
    c.together &= kind == 'B' || kind == 'R';
    c.loops += is_loop;
    c.may_break |= kind == 'r' || kind == 'w';
    c.may_continue |= kind == 'r';
    for (unsigned count = 1 + below(g, 3); count > 0; count--) {
        write_statement(g, c);
    }
}

static void write_word(generator *g, context c, char key)
{
    const data_type *type = c.type;
    if (key == 'T' || key == 'S' || key == 'U') {
        twin_text_add(g->out, key == 'T' ? type->name : key == 'S' ? type->scalar : type->computed);
    } else if (key == 'v' && is_in_use(g, type)) {
        twin_text_format(g->out, "%s_%u", type->name, below(g, VARIABLES));
    } else if (key == 'l') {
        twin_text_format(g->out, "i%u", c.loops);
    } else if (key == 'L' && c.loops) {
        twin_text_format(g->out, "i%u", below(g, c.loops));
    } else if (key == 'n' || key == 'L') {
        twin_text_format(g->out, "%u", 1 + below(g, 7));
    } else if (type->is_float) {
        twin_text_format(g->out, "(%s)((%s)%d.3)", type->name, type->scalar,
                         (int)below(g, 41) - 20);
    } else {
        uint64_t bits = next(g);
        twin_text_format(g->out, "(%s)((%s)0x%" PRIx64 "UL)", type->name, type->scalar,
                         bits >> below(g, 64));
    }
}

static void write_placeholder(generator *g, context c, char key)
{
    switch (key) {
    case 'e':
        write_expression(g, c, c.type);
        break;
    case 's':
        write_expression(g, c, scalar_of(c.type));
        break;
    case 'x':
        write_expression(g, c, any_of_width(g, c.type->width));
        break;
    case 'i':
        write_expression(g, c, &types[0]);
        break;
    case 'c':
        write_condition(g, c);
        break;
    case 'u':
        expand(g, c, ONE_OF(g, uniforms));
        break;
    case 'b':
    case 'B':
    case 'r':
    case 'R':
    case 'w':
        write_statements(g, c, key);
        break;
    default:
        write_word(g, c, key);
        break;
    }
}

static void expand(generator *g, context c, const char *template)
{
    for (const char *mark; (mark = strchr(template, '$')); template = mark + 2) {
        twin_text_append(g->out, template, (size_t)(mark - template));
        write_placeholder(g, c, mark[1]);
    }
    twin_text_add(g->out, template);
}

static void write_declarations(generator *g)
{
    static const char *const starts[] = {"$k", "($T)(($S)(id & 127))", "($T)(($S)(n & 127))",
                                         "($T)(($S)(in[id + $n] >> 25))"};
    twin_text_add(g->out,
                  "    const int id = get_global_id(1) * get_global_size(0) + get_global_id(0) -\n"
                  "                   get_global_offset(0);\n"
                  "    const int lid = get_local_id(1) * get_local_size(0) + get_local_id(0);\n"
                  "    const int items = get_global_size(0) * get_global_size(1);\n"
                  "    const uint size = get_local_size(0) * get_local_size(1);\n"
                  "    const uint group = get_group_id(0) + get_group_id(1);\n"
                  "    uint agreed = n, table[5] = {1, id, n};\n");
    for (size_t t = 0; t < g->type_count; t++) {
        for (unsigned i = 0; i < VARIABLES; i++) {
            twin_text_format(g->out, "    %s %s_%u = ", g->in_use[t]->name, g->in_use[t]->name, i);
            expand(g, (context){.type = g->in_use[t]}, ONE_OF(g, starts));
            twin_text_add(g->out, ";\n");
        }
    }
}

static void write_body(generator *g, context c, unsigned statements)
{
    for (g->statements_left = (int)statements; g->statements_left > 0;) {
        write_statement(g, c);
    }
}

static void write_helper(generator *g, unsigned number)
{
    twin_text_format(
        g->out,
        "uint helper%u(global ulong *out, global const uint *in, global uint *counters,"
        " uint n, uint *cell, uint sum)\n{\n",
        number);
    write_declarations(g);
    write_body(g, (context){.helpers = number, .may_return = true, .in_helper = true}, 4);
    twin_text_add(g->out, "\n    return sum + uint_0;\n}\n\n");
}

/* Which NaN an operation gives is left open, so all are written as 1. */
static void write_results(generator *g)
{
    unsigned row = 11;
    twin_text_format(g->out, "\ndone:\n    out[%u * items + id] = sum;\n", row++);
    for (unsigned i = 0; i < 5; i++) {
        twin_text_format(g->out, "    out[%u * items + id] = table[%u];\n", row++, i);
    }
    for (size_t t = 0; t < g->type_count * (size_t)VARIABLES; t++) {
        const data_type *type = g->in_use[t / VARIABLES];
        twin_text_format(g->out, "    out[%u * items + id] = 0", row++);
        for (unsigned i = 0; i < type->width; i++) {
            twin_text_format(g->out, " + %u * %s(%s_%zu%.*s)", 2 * i + 1,
                             type->is_float ? "BITS" : "(ulong)", type->name, t % VARIABLES,
                             type->width > 1 ? 2 : 0, &".x.y.z.w"[2 * (size_t)i]);
        }
        twin_text_add(g->out, ";\n");
    }
}

static void write_kernel(generator *g)
{
    twin_text_add(g->out, "kernel void random(global ulong *out, global const uint *in, "
                          "global uint *counters, uint n)\n{\n"
                          "    local uint shared[256];\n");
    write_declarations(g);
    twin_text_add(g->out, "    uint sum = 0, *cell = table;");
    write_body(g, (context){.helpers = g->scale - 1, .together = below(g, 3) != 0},
               3 * g->scale * g->scale);
    write_body(g, (context){.helpers = g->scale - 1, .may_return = true}, 2 * g->scale);
    write_results(g);
    twin_text_add(g->out, "}\n");
}

static twin_range choose_range(generator *g)
{
    static const unsigned widths[] = {1, 3, 7, 8, 13, 16, 17, 31, 32, 33, 50, 64};
    twin_range range = {.dims = 1 + below(g, 2), .global = {1, 1, 1}, .local = {1, 1, 1}};
    for (unsigned d = 0; d < range.dims; d++) {
        range.local[d] = d ? 1 + below(g, 4) : ONE_OF(g, widths);
        range.global[d] = range.local[d] * (1 + below(g, 2));
    }
    range.offset[0] = below(g, 2) ? below(g, 100) : 0;
    return range;
}

void twin_random_kernel_make(twin_random_kernel *out, uint64_t seed)
{
    generator g = {.out = &out->source, .state = seed, .in_use = {&types[0]}, .type_count = 1};
    out->source = (twin_text){0};
    g.scale = below(&g, 2) ? 1 : 1 + below(&g, LARGEST_SCALE);
    while (g.type_count < g.scale * (size_t)MOST_TYPES / LARGEST_SCALE) {
        const data_type *type = &ONE_OF(&g, types);
        if (!is_in_use(&g, type)) {
            g.in_use[g.type_count++] = type;
        }
    }
    twin_text_add(g.out, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                         "#define BITS(x) (x != x ? 1 : as_ulong((double)x))\n\n");
    for (unsigned i = 0; i + 1 < g.scale; i++) {
        write_helper(&g, i);
    }
    write_kernel(&g);
    out->range = choose_range(&g);
    out->n = (uint32_t)next(&g);
    for (size_t i = 0; i < TWIN_RANDOM_INPUTS; i++) {
        out->in[i] = (uint32_t)next(&g);
    }
}
