/* A hash table with linear probing. */
#include "core/map.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

struct twin_map_entry {
    const void *key; /* NULL in a free entry */
    size_t length;
    uint64_t hash;
    void *value;
};

static struct twin_map_entry *find(const twin_map *map, const void *key, size_t length,
                                   uint64_t hash)
{
    for (uint64_t at = hash;; at++) {
        struct twin_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && entry->length == length &&
                            memcmp(entry->key, key, length) == 0)) {
            return entry;
        }
    }
}

static bool enlarge(twin_map *map, twin_arena *arena)
{
    twin_map larger = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 8};
    larger.entries = TWIN_NEW_ARRAY(arena, struct twin_map_entry, larger.capacity);
    if (!larger.entries) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        const struct twin_map_entry *entry = &map->entries[i];
        if (entry->key) {
            *find(&larger, entry->key, entry->length, entry->hash) = *entry;
        }
    }
    *map = larger;
    return true;
}

void *twin_map_get(const twin_map *map, const void *key, size_t length)
{
    return map->count ? find(map, key, length, XXH3_64bits(key, length))->value : NULL;
}

void **twin_map_slot(twin_map *map, twin_arena *arena, const void *key, size_t length)
{
    if (2 * map->count >= map->capacity && !enlarge(map, arena)) {
        return NULL;
    }
    uint64_t hash = XXH3_64bits(key, length);
    struct twin_map_entry *entry = find(map, key, length, hash);
    if (!entry->key) {
        entry->key = twin_arena_copy(arena, key, length);
        if (!entry->key) {
            return NULL;
        }
        entry->length = length;
        entry->hash = hash;
        map->count++;
    }
    return &entry->value;
}
