// The range of each integer type, by its name.
#pragma once

#define IS_SIGNED(type) ((type) - 1 < 0)
#define HIGHEST(type) (ULONG_MAX >> (64 - 8 * sizeof(type) + IS_SIGNED(type)))
#define LOWEST(type) (IS_SIGNED(type) ? -(long)(HIGHEST(type) & LONG_MAX) - 1 : 0)
// HIGHEST + 1, a power of two, in a floating type.
#define BEYOND(type, floating) ((floating)(HIGHEST(type) / 2 + 1) * 2)
