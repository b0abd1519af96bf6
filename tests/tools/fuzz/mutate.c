/* Mutations that tend to keep a program well formed, so that they reach past the parser: one word,
 * operator, bracketed group or statement is copied over another. */
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

typedef enum piece_kind {
    OPERAND,
    OPERATOR,
    STATEMENT,
    KIND_COUNT
} piece_kind;

typedef struct piece {
    size_t start, end;
} piece;

static bool is_in(uint8_t c, const char *set)
{
    return c && strchr(set, c);
}

static bool belongs(uint8_t c, piece_kind kind)
{
    if (kind == OPERAND) {
        return isalnum(c) || c == '_';
    }
    return kind == OPERATOR ? is_in(c, "+-*/%&|^<>=!~") : !is_in(c, ";{}");
}

static size_t end_of_group(const uint8_t *data, size_t size, size_t at)
{
    size_t depth = 0;
    do {
        depth += data[at] == '(';
        depth -= data[at] == ')';
    } while (++at < size && depth > 0);
    return at;
}

/* The first piece of this kind at or after a random place. */
static piece find(const uint8_t *data, size_t size, piece_kind kind, unsigned *seed)
{
    size_t at = (size_t)rand_r(seed) % size;
    for (; at < size && !belongs(data[at], kind); at++) {
        if (kind == OPERAND && data[at] == '(') {
            return (piece){at, end_of_group(data, size, at)};
        }
    }
    piece found = {at, at};
    while (found.start > 0 && belongs(data[found.start - 1], kind)) {
        found.start--;
    }
    while (found.end < size && belongs(data[found.end], kind)) {
        found.end++;
    }
    return found;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    const piece_kind kind = (piece_kind)(rand_r(&seed) % (KIND_COUNT + 1));
    if (size == 0 || kind == KIND_COUNT) {
        return LLVMFuzzerMutate(data, size, room);
    }
    const piece from = find(data, size, kind, &seed), to = find(data, size, kind, &seed);
    uint8_t copy[256];
    const size_t length = from.end - from.start, total = size - (to.end - to.start) + length;
    if (length > sizeof copy || total > room) {
        return LLVMFuzzerMutate(data, size, room);
    }
    memcpy(copy, data + from.start, length);
    memmove(data + to.start + length, data + to.end, size - to.end);
    memcpy(data + to.start, copy, length);
    return total;
}
