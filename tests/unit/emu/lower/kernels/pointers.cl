#include "check.h"

typedef struct node {
    int value;
    struct node *next;
} Node;

typedef struct {
    char tag;
    global const int *far;
    local int *near;
    constant int *fixed;
} Views;

constant int squares[] = {0, 1, 4, 9, 16};
constant float4 corner = (float4)(1, 2, 3, 4);
constant struct {
    constant int *middle;
    constant char *name;
    short last;
} index = {&squares[2], "four", -2};
constant int *constant chosen[2] = {squares, squares + 1, [0] = 0};

void swap(int *a, int *b)
{
    int kept = *a;
    *a = *b;
    *b = kept;
}

int bumped(int value)
{
    int *own = &value;
    ++*own;
    return value;
}

BEGIN
    local int shared[64];
    CHECK(sizeof(size_t) * 8 == ADDRESS_BITS && sizeof(Views) == 4 * sizeof(void *));
    CHECK((size_t)I(-1) == (ADDRESS_BITS == 32 ? UINT_MAX : ULONG_MAX));

    int a = I(1), b = 2;
    swap(&a, &b);
    CHECK(a == 2 && b == 1 && bumped(a) == 3 && a == 2);
    *(id & 1 ? &a : &b) = 7;
    CHECK(a + b == (id & 1 ? 8 : 9));

    int values[5] = {I(10), 11, 12, 13, 14};
    int *p = values + 4;
    CHECK(*p-- == 14 && p[I(-1)] == 12 && *(p - I(3u)) == 10 && 1[p] == 14 && *(p -= 2) == 11);
    CHECK(p - values == 1 && values - p == -1 && p > values && p <= &values[1] && p != 0 && !!p);
    CHECK(p[(char)I(255)] == 10 && ((uchar *)p)[4] == 12 && (char *)p - (char *)values == 4);
    int (*rows)[2] = (int (*)[2])values;
    CHECK(rows[I(1)][1] == 13);
#if ADDRESS_BITS == 32
    CHECK(p[I(0xFFFFFFFFu)] == 10 && p[I(0x100000001L)] == 12);
#endif

    /* Through integers and memory, in every address space. */
    CHECK(*(int *)((uintptr_t)p + I(4)) == 12 && (uintptr_t)zeros % 4 == 0);
    CHECK((size_t)&((Views *)0)->near == 2 * sizeof(void *) && (uintptr_t)(int *)(size_t)zero == 0);
    Node nodes[3] = {{1, &nodes[2]}, {2, 0}, {I(4), nodes + 1}};
    int digits = 0;
    for (Node *node = &nodes[id % 3]; node; node = node->next) {
        digits = digits * 10 + node->value;
    }
    CHECK(digits == (id % 3 == 0 ? 142 : id % 3 == 1 ? 2 : 42));
    Views views[2] = {{1, zeros + id, &shared[get_local_id(0)], squares}};
    views[I(1)] = views[zero];
    *views[1].near = 5;
    CHECK(views[I(1)].far == zeros + id && *views[1].far == 0 && views[I(1)].fixed[3] == 9);
    CHECK(shared[get_local_id(0)] == 5);
    int **indirect = &p;
    (*indirect)++;
    CHECK(**indirect == 12 && *p == 12);

    /* Program-scope data. */
    CHECK(squares[id % 5] == (id % 5) * (id % 5) && corner[id % 4] == id % 4 + 1);
    CHECK(index.middle[I(-1)] == 1 && index.name[I(3)] == 'r' && index.last == -2);
    CHECK(chosen[zero] == 0 && *chosen[I(1)] == 1);
END
