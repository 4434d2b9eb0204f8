// Cases bound by 32-bit integer arithmetic. All results are exact.
#include "cases.h"

#include <math.h>
#include <string.h>

enum {
    STATE_WORDS = 8,
    ROUNDS = 64
};

static bool is_prime(int number)
{
    for (int divisor = 2; divisor * divisor <= number; divisor++) {
        if (number % divisor == 0)
            return false;
    }
    return true;
}

static uint32_t fraction_bits(double value)
{
    return (uint32_t)ldexp(value - floor(value), 32);
}

// FIPS 180-4, sections 4.2.2 and 5.3.3.
static void sha256_constants(uint32_t constants[STATE_WORDS + ROUNDS])
{
    for (int i = 0, number = 2; i < ROUNDS; number++) {
        if (!is_prime(number))
            continue;
        if (i < STATE_WORDS)
            constants[i] = fraction_bits(sqrt(number));
        constants[STATE_WORDS + i++] = fraction_bits(cbrt(number));
    }
}

static uint32_t rotate_right(uint32_t value, int bits)
{
    return value >> bits | value << (32 - bits);
}

static void sha256_digest(uint32_t *digest, const uint32_t *message, const uint32_t *constants)
{
    uint32_t w[ROUNDS] = {[8] = 0x80000000, [15] = 256};
    memcpy(w, message, STATE_WORDS * sizeof *w);
    for (int i = 16; i < ROUNDS; i++) {
        uint32_t x = w[i - 15], y = w[i - 2];
        w[i] = w[i - 16] + (rotate_right(x, 7) ^ rotate_right(x, 18) ^ x >> 3) + w[i - 7] +
               (rotate_right(y, 17) ^ rotate_right(y, 19) ^ y >> 10);
    }

    // The working variables a to h are a window that slides down by one word each round.
    uint32_t history[ROUNDS + STATE_WORDS];
    uint32_t *v = memcpy(&history[ROUNDS], constants, STATE_WORDS * sizeof *v);
    for (int i = 0; i < ROUNDS; i++, v--) {
        uint32_t choice = (v[4] & v[5]) ^ (~v[4] & v[6]),
                 majority = (v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]);
        uint32_t t = v[7] + (rotate_right(v[4], 6) ^ rotate_right(v[4], 11) ^ rotate_right(v[4], 25)) +
                     choice + constants[STATE_WORDS + i] + w[i];
        v[3] += t;
        v[-1] = t + (rotate_right(v[0], 2) ^ rotate_right(v[0], 13) ^ rotate_right(v[0], 22)) + majority;
    }
    for (int i = 0; i < STATE_WORDS; i++)
        digest[i] = constants[i] + v[i];
}

static void sha256(struct plan *plan)
{
    size_t count = scaled(plan, 1 << 17, 64), words = count * STATE_WORDS;
    uint32_t *constants = plan_input(plan, (STATE_WORDS + ROUNDS) * sizeof *constants);
    sha256_constants(constants);
    uint32_t *messages = random_bytes(plan, words * sizeof *messages);
    uint32_t *digests = expect_words(plan, words);
    FOR_SHARED (plan, size_t, i, count)
        sha256_digest(&digests[i * STATE_WORDS], &messages[i * STATE_WORDS], constants);
    LAUNCH("sha256", {count}, {64}, {BUFFER(digests), BUFFER(messages), BUFFER(constants)});
}

static bool sample_is_inside(uint32_t x, uint32_t y, uint32_t key)
{
    for (int i = 0; i < 10; i++, key += 0x9E3779B9) {
        uint64_t product = (uint64_t)0xD256D193 * x;
        x = (uint32_t)(product >> 32) ^ key ^ y;
        y = (uint32_t)product;
    }
    return (x >> 17) * (x >> 17) + (y >> 17) * (y >> 17) < 1u << 30;
}

static void monte_carlo(struct plan *plan)
{
    enum {
        SEED = 2011,
        SAMPLES = 128
    };
    int count = scaled(plan, 1 << 14, 256);
    uint32_t *hits = expect_words(plan, count);
    FOR_SHARED (plan, int, i, count) {
        for (int sample = 0; sample < SAMPLES; sample++)
            hits[i] += sample_is_inside(i, sample, SEED);
    }
    LAUNCH("monte_carlo", {count}, {256}, {BUFFER(hits), INT(SEED), INT(SAMPLES)});
}

const struct bench_case hash_cases[] = {
    {"sha256", "hashing, private array", sha256},
    {"monte_carlo", "hashing as random numbers", monte_carlo},
    {0},
};
