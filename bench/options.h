// The command line.
#pragma once

#include "cases/cases.h"

#include <CL/cl.h>
#include <limits.h>

enum {
    MAX_CONTENDERS = 8,
    MAX_ROUNDS = 1000
};

struct icd {
    char path[PATH_MAX];
    char label[32];
    bool named; // on the command line, so it is an error if it does not load
};

struct options {
    enum {
        MODE_RACE,
        MODE_CHECK,
        MODE_LATENCY,
        MODE_LIST,
        MODE_FIRST_RESULT
    } mode;
    struct icd icds[MAX_CONTENDERS]; // the subject, then its peers
    size_t icd_count;
    char **patterns;
    size_t pattern_count;
    cl_device_type device_type;
    int rounds;
    double scale;
    double warm_up_seconds;
    bool best;
    bool markdown;
};

// Ends the program on a bad command line, and after --help.
void options_parse(struct options *options, int argc, char **argv);
bool options_select(const struct options *options, const struct bench_case *bench_case);
// The word that --device takes for the type.
const char *device_type_name(cl_device_type type);
