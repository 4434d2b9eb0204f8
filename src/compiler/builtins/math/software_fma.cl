// A correctly rounded fma, which lower_operations.c calls for where the target has no instruction.
#include "overloads.h"

// The product is exact in double. The sum is rounded to odd, which makes rounding it again harmless.
OVERLOAD float __als_software_fma(float a, float b, float c)
{
    double product = (double)a * b, sum = product + c;
    double part = sum - product, error = (product - (sum - part)) + (c - part);
    bool inexact = (error < 0) | (error > 0), too_large = inexact & ((error < 0) != (sum < 0));
    return as_double((as_ulong(sum) - too_large) | inexact);
}

// (high * 2^64 + low) * 2^exponent.
struct wide {
    ulong high, low;
    int exponent;
};

// The magnitude of a finite x other than zero, with 53 bits in the low word.
static struct wide unpack(double x)
{
    ulong bits = as_ulong(x) & LONG_MAX;
    int biased = max((int)(bits >> 52), 1);
    ulong significand = bits - ((ulong)(biased - 1) << 52);
    int shift = clz(significand) - 11;
    return (struct wide){0, significand << shift, biased - 1075 - shift};
}

// Bits that drop off the right set the lowest one.
static struct wide with_exponent(struct wide x, int exponent)
{
    int shift = exponent - x.exponent;
    x.exponent = exponent;
    for (; shift <= -64; shift += 64) {
        x.high = x.low;
        x.low = 0;
    }
    for (shift = min(shift, 128); shift >= 64; shift -= 64) {
        x.low = x.high | (x.low != 0);
        x.high = 0;
    }
    if (shift < 0) {
        x.high = x.high << -shift | x.low >> (64 + shift);
        x.low <<= -shift;
    } else if (shift > 0) {
        x.low = x.high << (64 - shift) | x.low >> shift | (x.low << (64 - shift) != 0);
        x.high >>= shift;
    }
    return x;
}

static struct wide negate(struct wide x)
{
    return (struct wide){~x.high + (x.low == 0), -x.low, x.exponent};
}

OVERLOAD __attribute__((noinline)) double __als_software_fma(double a, double b, double c)
{
    if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b))
        return a * b + c;
    if (!isfinite(c))
        return c;
    if (c == 0)
        return a * b;

    // Both terms get room below, so that a shift loses bits only where too little cancels for them to matter.
    struct wide left = unpack(a), right = unpack(b), addend = unpack(c);
    struct wide product = {mul_hi(left.low, right.low), left.low * right.low, left.exponent + right.exponent};
    int exponent = max(product.exponent - 20, addend.exponent - 72);
    product = with_exponent(product, exponent);
    addend = with_exponent(addend, exponent);

    bool negative = (a < 0) != (b < 0);
    if (negative != (c < 0))
        addend = negate(addend);
    struct wide sum = {product.high + addend.high, product.low + addend.low, exponent};
    sum.high += sum.low < addend.low;
    if ((long)sum.high < 0) {
        sum = negate(sum);
        negative = !negative;
    }
    if (!sum.high && !sum.low)
        return 0;

    // Keeps two bits below the last place, and rounds them off to even.
    int length = sum.high ? 128 - clz(sum.high) : 64 - clz(sum.low);
    int last_place = max(exponent + length - 53, -1074);
    ulong kept = with_exponent(sum, last_place - 2).low;
    double size = ldexp((double)((kept + 1 + (kept >> 2 & 1)) >> 2), last_place);
    return negative ? -size : size;
}
