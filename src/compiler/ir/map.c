#include "compiler/ir/map.h"

#include "compiler/ir/memory.h"

#include <stdint.h>
#include <stdlib.h>

struct map_entry {
    const void *key;
    void *value;
};

static struct map_entry *find(const struct map *map, const void *key)
{
    size_t index = (uintptr_t)key * 0x9e3779b97f4a7c15u >> 32;
    for (;; index++) {
        struct map_entry *entry = &map->entries[index & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

static void grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? 4 * map->capacity : 32};
    grown.entries = allocate(grown.capacity, sizeof(*grown.entries));
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].key)
            *find(&grown, map->entries[i].key) = map->entries[i];
    }
    free(map->entries);
    *map = grown;
}

void *map_get(const struct map *map, const void *key)
{
    return map->capacity ? find(map, key)->value : NULL;
}

void map_put(struct map *map, const void *key, void *value)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    struct map_entry *entry = find(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}

bool map_add(struct map *map, void *key)
{
    if (map_get(map, key))
        return false;
    map_put(map, key, key);
    return true;
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}
