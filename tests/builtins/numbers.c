#include "numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

_Static_assert(LDBL_MANT_DIG >= 64, "the references need a type wider than double");

const struct number_type number_types[TYPE_COUNT] = {
    {"char", 1, true},
    {"uchar", 1, false},
    {"short", 2, true},
    {"ushort", 2, false},
    {"int", 4, true},
    {"uint", 4, false},
    {"long", 8, true},
    {"ulong", 8, false},
    {"half", 2, true, 11, 15},
    {"float", 4, true, 24, 127},
    {"double", 8, true, 53, 1023},
};

bool long_run;

void read_arguments(int count, char **arguments)
{
    long_run = count > 1 && strcmp(arguments[1], "--long") == 0;
}

bool device_has_type(const struct harness *cl, const struct number_type *type)
{
    if (type == &number_types[HALF])
        return harness_supports(cl, "cl_khr_fp16");
    return type != &number_types[DOUBLE] || harness_supports(cl, "cl_khr_fp64");
}

static long double from_half_bits(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    long double size = exponent ? ldexpl(1024 + fraction, exponent - 25) : ldexpl(fraction, -24);
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 15 ? -size : size;
}

static uint16_t to_half_bits(long double value)
{
    unsigned sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = fabsl(value) < 0x1p-14 ? -14 : ilogbl(value);
    return sign | (((exponent + 14) << 10) + (unsigned)ldexpl(fabsl(value), 10 - exponent));
}

long double load_number(const struct number_type *type, const void *array, size_t index)
{
    if (type == &number_types[HALF])
        return from_half_bits(((const uint16_t *)array)[index]);
    if (type->precision)
        return type == &number_types[FLOAT] ? ((const float *)array)[index] : ((const double *)array)[index];
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + index * type->size, type->size);
    unsigned spare = 64 - 8 * type->size;
    return type->is_signed ? (long double)((int64_t)(bits << spare) >> spare) : (long double)bits;
}

void store_number(const struct number_type *type, void *array, size_t index, long double value)
{
    if (type == &number_types[HALF]) {
        ((uint16_t *)array)[index] = to_half_bits(value);
    } else if (type == &number_types[FLOAT]) {
        ((float *)array)[index] = (float)value;
    } else if (type == &number_types[DOUBLE]) {
        ((double *)array)[index] = (double)value;
    } else {
        uint64_t bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
        memcpy((char *)array + index * type->size, &bits, type->size);
    }
}

long double round_to_integer(long double value, enum rounding rounding)
{
    static long double (*const functions[])(long double) = {rintl, truncl, ceill, floorl};
    return functions[rounding](value);
}

long double unit_in_last_place(const struct number_type *type, long double value)
{
    int exponent = ilogbl(value);
    if (exponent < 1 - type->max_exponent)
        exponent = 1 - type->max_exponent;
    if (exponent > type->max_exponent)
        exponent = type->max_exponent;
    return ldexpl(1, exponent - type->precision + 1);
}

static long double highest(const struct number_type *type)
{
    if (type->precision)
        return ldexpl(2 - ldexpl(2, -type->precision), type->max_exponent);
    return ldexpl(1, 8 * (int)type->size - type->is_signed) - 1;
}

long double round_to_type(const struct number_type *type, long double value, enum rounding rounding)
{
    if (!type->precision) {
        long double lowest = type->is_signed ? -highest(type) - 1 : 0;
        return isnan(value) ? 0 : fminl(fmaxl(round_to_integer(value, rounding), lowest), highest(type)) + 0;
    }
    if (!isfinite(value))
        return value;
    long double unit = unit_in_last_place(type, value);
    long double rounded = round_to_integer(value / unit, rounding) * unit;
    if (fabsl(rounded) <= highest(type))
        return rounded;
    bool outward = rounding == TO_NEAREST || rounding == (value > 0 ? UPWARD : DOWNWARD);
    return copysignl(outward ? INFINITY : highest(type), value);
}

bool is_same_number(long double a, long double b)
{
    return isnan(a) ? isnan(b) : a == b && !signbit(a) == !signbit(b);
}

static long double step(const struct number_type *type, long double value, int units)
{
    long double unit = type->precision ? unit_in_last_place(type, value) : 1;
    return round_to_type(type, value + units * unit, TO_NEAREST);
}

// Each also comes one step smaller and larger.
static const long double landmarks[] = {0,   0.5,    1,      1.5,    2,      3,     M_PI_2,
                                        128, 0x1p16, 0x1p31, 0x1p32, 0x1p63, 0x1p64};
enum {
    LANDMARK_COUNT = sizeof landmarks / sizeof *landmarks,
    EDGE_COUNT = 9
};

size_t special_count(const struct number_type *type)
{
    return (size_t)(type->is_signed ? 2 : 1) * (3 * LANDMARK_COUNT + EDGE_COUNT);
}

long double special_number(const struct number_type *type, size_t index)
{
    long double sign = type->is_signed && index % 2 ? -1 : 1;
    index /= type->is_signed ? 2 : 1;
    if (index >= EDGE_COUNT) {
        index -= EDGE_COUNT;
        long double value = round_to_type(type, sign * landmarks[index / 3], TO_NEAREST);
        return index % 3 == 1 ? value : step(type, value, (int)(index % 3) - 1);
    }
    long double normal = ldexpl(1, 1 - type->max_exponent), whole = ldexpl(1, type->precision - 1);
    const long double edges[EDGE_COUNT] = {
        INFINITY,    NAN,       highest(type), highest(type) / 2, normal, normal - normal / whole,
        whole - 0.5, whole + 1, 2.5,
    };
    return round_to_type(type, sign * edges[index], TO_NEAREST);
}

// Vigna's SplitMix64.
uint64_t random_bits(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

long double random_number(const struct number_type *type, uint64_t *seed)
{
    uint64_t pattern = random_bits(seed), choice = random_bits(seed);
    long double fraction = ldexpl((int64_t)pattern, -63), value;
    int kind = (int)(choice % 10), spread = (int)(choice >> 8 & 0xffff),
        units = (int)((choice >> 32) % 5) - 2;
    if (kind < 3) {
        union {
            uint16_t half;
            float single;
            double wide;
        } number;
        memcpy(&number, &pattern, sizeof number);
        return load_number(type, &number, 0);
    }
    if (!type->precision) {
        // Numbers of every length, half of them ending in zeros, which makes ties for conversions.
        pattern >>= 64 - 8 * type->size + spread % (8 * type->size);
        if (kind < 7 && pattern)
            pattern &= UINT64_MAX << (choice >> 40) % (64 - __builtin_clzll(pattern));
        value = type->is_signed && choice >> 63 ? -(long double)pattern : (long double)pattern;
        return step(type, value, units / 2);
    }
    if (kind == 3)
        value = ldexpl(fraction, spread % 4);
    else if (kind == 4)
        value = ldexpl(fraction, spread % 44 - 10);
    else if (kind == 5) // all over the range of exp2, and into its subnormal results
        value = fraction * (type->max_exponent + type->precision);
    else if (kind == 6)
        value = 1 + ldexpl(fraction, -(spread % type->precision));
    else if (kind == 7) // ties for rounding to integers and to narrower types
        value = ldexpl(rintl(ldexpl(fraction, spread % 27)), -(spread / 27 % 14));
    else if (kind == 8)
        value = rintl(ldexpl(fraction, spread % 32)) * 1.57079632679489661923132169163975144L;
    else
        value = ldexpl(fraction, 2 - type->max_exponent - spread % type->precision);
    value = round_to_type(type, value, TO_NEAREST);
    return kind == 7 ? step(type, value, units / 2) : value;
}

void begin_source(struct als_bytes *source, const struct harness *cl, const struct number_type *type,
                  unsigned width)
{
    if (device_has_type(cl, &number_types[HALF]))
        als_bytes_printf(source, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    als_bytes_printf(source,
                     "#define JOIN(a, b) PASTE(a, b)\n"
                     "#define PASTE(a, b) a##b\n"
                     "#define SCALAR %s\n"
                     "#define T V(SCALAR)\n",
                     type->name);
    if (width == 1)
        als_bytes_printf(source, "#define V(name) name\n"
                                 "#define LOAD(p) (p)[get_global_id(0)]\n"
                                 "#define STORE(value, p) (p)[get_global_id(0)] = (value)\n");
    else
        als_bytes_printf(source,
                         "#define V(name) JOIN(name, %u)\n"
                         "#define LOAD(p) V(vload)(get_global_id(0), p)\n"
                         "#define STORE(value, p) V(vstore)(value, get_global_id(0), p)\n",
                         width);
}

cl_kernel build_test_kernel(struct harness *cl, struct als_bytes *source)
{
    cl_program program = harness_build(cl, als_bytes_text(source), "-cl-std=CL3.0");
    als_bytes_free(source);
    return harness_kernel(cl, program, "test");
}
