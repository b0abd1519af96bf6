#include "check.h"

typedef struct {
    char tag;
    float2 at;
    short sizes[3];
    bool flag;
} Shape;

typedef struct {
    int count;
    Shape shapes[20];
    long words[100];
} Scene;

typedef union {
    float real;
    uint bits;
    uchar bytes[4];
} Pun;

typedef struct __attribute__((packed)) {
    char first;
    int values[2];
} Packed;

struct outer {
    int kind;
    union {
        int whole;
        struct {
            short low, high;
        };
    };
};

Shape moved(Shape shape, float by)
{
    shape.at += by;
    return shape;
}

Shape pick(int which, Shape a, Shape b)
{
    if (which) {
        return a;
    }
    return b;
}

long total(Scene scene, int at)
{
    scene.words[at]++;
    return scene.words[at] + scene.shapes[19].sizes[2];
}

BEGIN
    /* What an initialiser leaves out is zero. */
    Shape s = {I(1), (float2)(2, 3), {4}};
    CHECK(s.tag == 1 && SAME2(s.at, 2, 3) && s.sizes[0] == 4 && s.sizes[I(2)] == 0 && !s.flag);
    int sparse[200] = {[150] = I(7), 8, [3] = 1, [150] = 9};
    CHECK(sparse[I(150)] == 9 && sparse[151] == 8 && sparse[3] == 1 && sparse[100 + id] == 0);
    int grid[2][3] = {{1, I(2)}, 4, 5, 6};
    CHECK(grid[zero][2] == 0 && grid[I(1)][id % 3] == 4 + id % 3);
    char text[6] = "ab\n";
    CHECK(text[I(2)] == 10 && text[5] == 0 && "xyz"[id % 3] == 'x' + id % 3);

    /* Records are copied when they are assigned, passed and returned. */
    Shape t = moved(s, 10), u;
    u = t = moved(t, 1);
    t.flag = I(4);
    CHECK(SAME2(s.at, 2, 3) && SAME2(u.at, 13, 14) && t.flag == 1 && !u.flag);
    CHECK(pick(id & 1, s, t).at.x == (id & 1 ? 2 : 13) && moved(s, 1).sizes[zero] == 4);
    CHECK((id & 2 ? s : t).at.y == (id & 2 ? 3 : 14) && (zero, s).tag == 1);
    s = (Shape){.tag = s.sizes[0], .sizes = {s.tag}};
    CHECK(s.tag == 4 && s.sizes[0] == 1 && s.at.y == 0 && (int[]){I(6), 7}[id & 1] == 6 + (id & 1));
    Scene scene = {.count = id}, copy;
    scene.words[id] = 41;
    scene.shapes[19].sizes[2] = 100;
    copy = scene;
    CHECK(total(copy, id) == 142 && copy.words[id] == 41 && copy.words[99] == 0 && copy.count == id);

    Pun pun = {F(1)}, again = pun;
    again.bytes[I(3)] |= 0x80;
    CHECK(pun.bits == 0x3F800000 && again.real == -1);
    struct outer nested = {1, {I(0x00020003)}};
    CHECK(nested.low == 3 && nested.high == 2);
    Packed packed[2] = {{1, {2, 3}}, {4, {I(5), 6}}};
    packed[0] = packed[1];
    CHECK(sizeof packed == 18 && packed[zero].values[id & 1] == 5 + (id & 1));

    /* A table that is only read is shared; one that is written starts afresh each time. */
    int sum = 0;
    for (int i = 0; i < I(3); i++) {
        int primes[] = {2, 3, 5, 7};
        int counts[4] = {10, 20};
        int aliased[2] = {1, 2};
        int *alias = aliased;
        counts[id & 3]++;
        alias[1] += i;
        sum += primes[i] + counts[0] + counts[1] + counts[2] + counts[3] + aliased[1];
    }
    CHECK(sum == 10 + 93 + 9);
END
