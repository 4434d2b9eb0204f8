// The buffer through which kernels print: a header, then one record for each call to printf.
// A record holds its format and its strings, so the host needs nothing of the program to print it.
#pragma once

#include <stdint.h>

#define ALS_PRINTF_BUFFER_BYTES (16u << 20)
#define ALS_PRINTF_ALIGNMENT 4 // of records and items

// Offsets count from the end of this header. Whole records fill the bytes below both `reserved` and `limit`.
struct als_printf_header {
    uint32_t capacity;
    uint32_t reserved; // starts at 0; each call adds the size of its record
    uint32_t limit;    // starts at the capacity; a call that does not fit lowers it to its own offset
};

// A record is its size as a uint32_t, which counts itself, then an item for the format and each argument.

enum als_printf_kind {
    ALS_PRINTF_INTEGER = 1, // pointers too
    ALS_PRINTF_FLOAT = 2,
    ALS_PRINTF_STRING = 3, // bytes, without the NUL
};

// The elements follow, padded to ALS_PRINTF_ALIGNMENT.
struct als_printf_item {
    uint16_t kind;
    uint16_t element_bytes;
    uint32_t element_count;
};
