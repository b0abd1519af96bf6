/* Seeded random data and arithmetic series. */
#include "diffcheck/case/series.h"

#include "core/os/parallel.h"

uint64_t twin_random_stream(uint64_t seed, const char *name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *name; name++) {
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001B3);
    }
    return twin_random_mix(seed) ^ hash;
}

static uint64_t integer_at(const twin_series *series, uint64_t index)
{
    uint64_t first = (uint64_t)series->first.integer;
    if (!series->is_random) {
        return first + index * (uint64_t)series->second.integer;
    }
    unsigned __int128 span =
        (unsigned __int128)(series->second.integer - series->first.integer) + 1;
    return first + (uint64_t)(twin_random_bits(series->stream, index) * span >> 64);
}

static double real_at(const twin_series *series, uint64_t index)
{
    if (!series->is_random) {
        return series->first.real + (double)index * series->second.real;
    }
    double low = series->first.real;
    double high = series->second.real;
    double unit = (double)(twin_random_bits(series->stream, index) >> 11) * 0x1p-53;
    twin_datum value = {.real = (1 - unit) * low + unit * high};
    if (series->type == TWIN_SCALAR_FLOAT) {
        value.real = (float)value.real;
    } else if (series->type == TWIN_SCALAR_HALF) {
        twin_datum_fit(&value, TWIN_SCALAR_HALF);
    }
    return value.real >= low && value.real < high ? value.real : low;
}

static void write_run(const twin_series *series, uint64_t index, uint64_t count, void *bytes)
{
    const twin_scalar_info *info = &twin_scalars[series->type];
    twin_datum value = {.is_integer = !info->is_float};
    for (uint64_t i = 0; i < count; i++) {
        if (info->is_float) {
            value.real = real_at(series, index + i);
        } else {
            value.integer = integer_at(series, index + i);
        }
        twin_datum_store(&value, series->type, (char *)bytes + i * info->size);
    }
}

typedef struct shared_run {
    const twin_series *series;
    uint64_t index;
    char *bytes;
} shared_run;

static void write_part(void *context, uint64_t start, uint64_t end)
{
    const shared_run *run = context;
    write_run(run->series, run->index + start, end - start,
              run->bytes + start * twin_scalars[run->series->type].size);
}

void twin_series_write(const twin_series *series, uint64_t index, uint64_t count, void *bytes)
{
    twin_parallel_split(count, write_part, &(shared_run){series, index, bytes});
}
