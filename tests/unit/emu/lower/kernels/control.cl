#include "check.h"

int classify(int n)
{
    int r = 0;
    switch (n) {
        int unreached;
    case 0:
        r += 1;
    case 1:
    case 2:
        r += 10;
        break;
    default:
        r += 100;
    case 4 ... 6:
        unreached = 1000;
        r += unreached;
        if (n == 5) {
            break;
        }
        r += 10000;
        break;
    case -1:
        return -1;
    case 7:;
    }
    return r;
}

int find(int wanted)
{
    for (int i = 0; i < 5; i++) {
        for (int j = 0; j < 5; j++) {
            if (i * j == wanted) {
                return 10 * i + j;
            }
        }
    }
    return -1;
}

int sign_of(int n)
{
    if (n < 0) {
        return -1;
    } else if (n > 0) {
        return 1;
    } else {
        return 0;
    }
}

int cleaned_up(int fails_at)
{
    int steps = 0;
    if (fails_at == 0) {
        goto none;
    }
    for (int i = 1; i < 3; i++) {
        if (fails_at == i) {
            goto some;
        }
        steps++;
    }
    steps += 10;
some:
    steps += 100;
none:
    return steps;
}

#define ARM(k) if (n == k) r = k * k; else
#define ARMS(k) ARM(k) ARM((k + 1)) ARM((k + 2)) ARM((k + 3)) ARM((k + 4))
#define PICK(k) n == k ? k * k:
#define PICKS(k) PICK(k) PICK((k + 1)) PICK((k + 2)) PICK((k + 3)) PICK((k + 4))

int long_chain(int n)
{
    int r;
    ARMS(0) ARMS(5) ARMS(10) if (n == 15) return -15; else r = -1;
    return r + (PICKS(0) PICKS(5) PICKS(10) -1);
}

void never_defined(void);

BEGIN
    const int classes[] = {-1, 11, 10, 10, 11100, 11000, 1000, 11000, 0, 11100};
    CHECK(classify(id % 10 - 1) == classes[id % 10]);
    const int found[] = {0, 11, 12, 13, 14, -1, 23, -1};
    CHECK(find(id % 8) == found[id % 8] && sign_of(id % 3 - 1) == id % 3 - 1);
    const int steps[] = {0, 100, 101, 112};
    CHECK(cleaned_up(id % 4) == steps[id % 4]);
    CHECK(long_chain(id) == (id < 15 ? 2 * id * id : id == 15 ? -15 : -2));

    /* `continue` goes to the step, or to the condition of a `do`. */
    int sum = 0, n = 0;
    for (int i = 0;; i++) {
        if (i & 1) {
            continue;
        }
        if (i > 2 * id) {
            break;
        }
        sum += i;
    }
    CHECK(sum == id * (id + 1));
    do {
        if (++n < id) {
            continue;
        }
        sum = n;
    } while (n < id);
    CHECK(n == max(id, 1) && sum == n);
    do {
        sum = 1;
        if (id & 1) {
            continue;
        }
        if (id & 2) {
            break;
        }
        sum = 2;
    } while (0);
    CHECK(sum == (id & 3 ? 1 : 2));
    for (n = id, sum = 0; n--;) {
        switch ((long)n << 32) {
        case 1L << 32:
            continue;
        case 2L << 32:
            break;
        }
        sum++;
    }
    CHECK(n == -1 && sum == id - (id > 1));

    CHECK(1 + ({ int k = id; while (k > 3) k -= 4; k; }) == 1 + id % 4);
    if (sizeof(int) == 2) {
        never_defined();
    }
    if (id & 1) {
        report[id] = failed;
        return;
    }
    CHECK(id % 2 == 0);
END
