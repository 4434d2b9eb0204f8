// Asks the processor what it is.

#include "pipe_drivers/cpu/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)

#include <cpuid.h>

struct cpuid_leaf {
    unsigned a, b, c, d;
};

static struct cpuid_leaf ask(unsigned number)
{
    struct cpuid_leaf leaf;
    __cpuid_count(number, 0, leaf.a, leaf.b, leaf.c, leaf.d);
    return leaf;
}

static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

// The levels of the x86-64 psABI.
static uint32_t find_features(unsigned last_leaf)
{
    enum {
        SAVES_YMM = 0x06,
        SAVES_ZMM = 0xe6,
    };
    struct cpuid_leaf basic = ask(1);
    struct cpuid_leaf extended = ask(0x80000001);
    if (!has_all(basic.c, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_CMPXCHG16B) ||
        !has_all(extended.c, bit_LAHF_LM))
        return 0;
    if (last_leaf < 7 || !has_all(basic.c, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C | bit_MOVBE) ||
        !has_all(extended.c, bit_LZCNT))
        return ALS_CPU_SSE4_2;

    unsigned saved;
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
    struct cpuid_leaf structured = ask(7);
    if (!has_all(saved, SAVES_YMM) || !has_all(structured.b, bit_AVX2 | bit_BMI | bit_BMI2))
        return ALS_CPU_SSE4_2;
    if (!has_all(saved, SAVES_ZMM) ||
        !has_all(structured.b, bit_AVX512F | bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL))
        return ALS_CPU_SSE4_2 | ALS_CPU_AVX2;
    return ALS_CPU_SSE4_2 | ALS_CPU_AVX2 | ALS_CPU_AVX512;
}

static void find_name(struct host_processor *processor)
{
    struct cpuid_leaf brand[4] = {0};
    if (ask(0x80000000).a >= 0x80000004) {
        for (unsigned i = 0; i < 3; i++)
            brand[i] = ask(0x80000002 + i);
    }
    const char *text = (const char *)brand;
    text += strspn(text, " ");
    int length = (int)strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    if (length)
        snprintf(processor->name, sizeof processor->name, "%.*s", length, text);
}

static void identify(struct host_processor *processor)
{
    *processor = (struct host_processor){ALS_CPU_X86_64, .name = "x86-64 processor", .vendor = "Unknown"};
    struct cpuid_leaf first = ask(0);
    if (first.b == signature_INTEL_ebx) {
        processor->vendor = "GenuineIntel";
        processor->vendor_id = 0x8086;
    } else if (first.b == signature_AMD_ebx) {
        processor->vendor = "AuthenticAMD";
        processor->vendor_id = 0x1022;
    }
    processor->features = find_features(first.a);
    find_name(processor);
}

#elif defined(__aarch64__)

// Code is made for the baseline, which every such processor has.
static void identify(struct host_processor *processor)
{
    *processor = (struct host_processor){ALS_CPU_AARCH64, .name = "AArch64 processor", .vendor = "ARM",
                                         .vendor_id = 0x13b5};
}

#else
#error "The CPU driver runs on x86-64 and AArch64"
#endif

// The first number on the first line that starts with `label`, or 0.
static unsigned long read_labelled_number(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned long number = 0;
    char line[256];
    while (fgets(line, sizeof line, file) && line[0] != '\n') {
        if (strncmp(line, label, strlen(label)) == 0) {
            number = strtoul(line + strcspn(line, "0123456789"), NULL, 10);
            break;
        }
    }
    fclose(file);
    return number;
}

void describe_host_processor(struct host_processor *processor)
{
    identify(processor);

    processor->clock_mhz =
        read_labelled_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "") / 1000;
    if (!processor->clock_mhz)
        processor->clock_mhz = read_labelled_number("/proc/cpuinfo", "cpu MHz");

    long line = sysconf(_SC_LEVEL1_DCACHE_LINESIZE);
    // The C library adds up the caches of all core complexes, though a core reaches only its own.
    long cache = (long)read_labelled_number("/sys/devices/system/cpu/cpu0/cache/index3/size", "") << 10;
    if (cache <= 0)
        cache = sysconf(_SC_LEVEL3_CACHE_SIZE);
    if (cache <= 0)
        cache = sysconf(_SC_LEVEL2_CACHE_SIZE);
    processor->cache_line_bytes = line > 0 ? line : 64;
    processor->cache_bytes = cache > 0 ? cache : 1 << 20;
}
