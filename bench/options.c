#include "options.h"

#include "paths.h"

#include <err.h>
#include <fnmatch.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2
};

// Small, and not a round fraction, so that the last work-group of a case with a bounds check is partly idle.
static const double check_scale = 0.0137;

static const char usage[] =
    "Usage: alsike-bench [OPTION]... [CASE]...\n"
    "Races OpenCL implementations, turn about, and checks every result. A CASE is a name or a\n"
    "pattern such as 'gemm*'. An ICD is an .icd file, a folder of them or an installation prefix.\n"
    "\n"
    "  --peer ICD     race against this; may be repeated (default: all in /etc/OpenCL/vendors)\n"
    "  --alone        race against nothing\n"
    "  --subject ICD  measure this in place of the Alsike of this build\n"
    "  --device TYPE  default, cpu or gpu\n"
    "  --rounds N     turns that each implementation gets in each case (default: 5)\n"
    "  --best         report the best turn, not the median\n"
    "  --scale X      multiply each case's work by X, from 0.001 to 128 (default: 1);\n"
    "                 a GPU starts from larger sizes\n"
    "  --warm-up MS   how long the speed must hold steady before timing starts (default: 100)\n"
    "  --markdown     print a Markdown table\n"
    "  --latency      measure launches, transfers, start-up and memory in place of the cases\n"
    "  --check        only check the results: small sizes, no timing, no peers unless named\n"
    "  --list         name the cases\n";

static const struct option long_options[] = {
    {"peer", required_argument, NULL, 'p'},    {"alone", no_argument, NULL, 'a'},
    {"subject", required_argument, NULL, 'u'}, {"device", required_argument, NULL, 'd'},
    {"rounds", required_argument, NULL, 'r'},  {"best", no_argument, NULL, 'b'},
    {"scale", required_argument, NULL, 's'},   {"warm-up", required_argument, NULL, 'w'},
    {"markdown", no_argument, NULL, 'm'},      {"latency", no_argument, NULL, 'l'},
    {"check", no_argument, NULL, 'c'},         {"list", no_argument, NULL, 'i'},
    {"first-result", no_argument, NULL, 'f'}, // the process that --latency starts and times
    {"help", no_argument, NULL, 'h'},          {0},
};

const char *device_type_name(cl_device_type type)
{
    if (type == CL_DEVICE_TYPE_DEFAULT)
        return "default";
    return type == CL_DEVICE_TYPE_CPU ? "cpu" : "gpu";
}

static cl_device_type parse_device_type(const char *text)
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_DEFAULT, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
    for (size_t i = 0; i < sizeof types / sizeof types[0]; i++) {
        if (strcmp(text, device_type_name(types[i])) == 0)
            return types[i];
    }
    errx(EXIT_USAGE, "--device takes default, cpu or gpu, not '%s'", text);
}

static double parse_number(const char *option, const char *text, double low, double high)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || isnan(value) || value < low || value > high)
        errx(EXIT_USAGE, "%s takes a number from %g to %g, not '%s'", option, low, high, text);
    return value;
}

static int parse_rounds(const char *text)
{
    double rounds = parse_number("--rounds", text, 1, MAX_ROUNDS);
    if (rounds != floor(rounds))
        errx(EXIT_USAGE, "--rounds takes a whole number, not '%s'", text);
    return (int)rounds;
}

static void add_icd(struct options *options, const char *path, bool named)
{
    if (options->icd_count == MAX_CONTENDERS)
        errx(EXIT_USAGE, "at most %d implementations can race", MAX_CONTENDERS);
    struct icd *icd = &options->icds[options->icd_count++];
    icd->named = named;
    // The loader looks for a bare file name among the system's.
    snprintf(icd->path, sizeof icd->path, "%s%s", strchr(path, '/') ? "" : "./", path);

    const char *name = basename(path);
    int length = (int)fmin((double)(strlen(name) - strlen(".icd")), 20);
    snprintf(icd->label, sizeof icd->label, "%.*s", length, name);
    for (const struct icd *other = options->icds; other < icd; other++) {
        if (strcmp(other->label, icd->label) == 0)
            snprintf(icd->label, sizeof icd->label, "%.*s-%d", length, name, (int)options->icd_count);
    }
}

static void add_named(struct options *options, const char *place)
{
    glob_t found;
    if (!find_icds(place, &found))
        errx(EXIT_USAGE, "no .icd file at '%s'", place);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add_icd(options, found.gl_pathv[i], true);
    globfree(&found);
}

static void add_subject(struct options *options, const char *place)
{
    char built[PATH_MAX];
    path_beside_program(built, "../vendors/alsike.icd");
    add_named(options, place ? place : built);
    if (options->icd_count > 1)
        errx(EXIT_USAGE, "--subject names more than one .icd file");
}

static void add_installed_peers(struct options *options)
{
    glob_t found;
    if (!find_icds("/etc/OpenCL/vendors", &found))
        return;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        // An installed copy of the subject is not its peer.
        if (strcmp(basename(found.gl_pathv[i]), basename(options->icds[0].path)) != 0)
            add_icd(options, found.gl_pathv[i], false);
    }
    globfree(&found);
}

static void check_patterns(const struct options *options)
{
    if (options->pattern_count && options->mode == MODE_LATENCY)
        errx(EXIT_USAGE, "--latency takes no cases");
    for (size_t i = 0; i < options->pattern_count; i++) {
        size_t index = 0;
        while (case_at(index) && fnmatch(options->patterns[i], case_at(index)->name, 0) != 0)
            index++;
        if (!case_at(index))
            errx(EXIT_USAGE, "no case matches '%s'; --list names them", options->patterns[i]);
    }
}

bool options_select(const struct options *options, const struct bench_case *bench_case)
{
    for (size_t i = 0; i < options->pattern_count; i++) {
        if (fnmatch(options->patterns[i], bench_case->name, 0) == 0)
            return true;
    }
    return options->pattern_count == 0;
}

void options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.device_type = CL_DEVICE_TYPE_DEFAULT, .rounds = 5, .warm_up_seconds = 0.1};
    const char *subject = NULL, *peers[MAX_CONTENDERS - 1];
    size_t peer_count = 0;
    bool alone = false;

    for (int option; (option = getopt_long(argc, argv, "h", long_options, NULL)) != -1;) {
        switch (option) {
        case 'p':
            if (peer_count == MAX_CONTENDERS - 1)
                errx(EXIT_USAGE, "at most %d implementations can race", MAX_CONTENDERS);
            peers[peer_count++] = optarg;
            break;
        case 'a':
            alone = true;
            break;
        case 'u':
            subject = optarg;
            break;
        case 'd':
            options->device_type = parse_device_type(optarg);
            break;
        case 'r':
            options->rounds = parse_rounds(optarg);
            break;
        case 'b':
            options->best = true;
            break;
        case 's':
            options->scale = parse_number("--scale", optarg, 0.001, 128);
            break;
        case 'w':
            options->warm_up_seconds = parse_number("--warm-up", optarg, 0, 10000) / 1000;
            break;
        case 'm':
            options->markdown = true;
            break;
        case 'l':
            options->mode = MODE_LATENCY;
            break;
        case 'c':
            options->mode = MODE_CHECK;
            break;
        case 'i':
            options->mode = MODE_LIST;
            break;
        case 'f':
            options->mode = MODE_FIRST_RESULT;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        default:
            errx(EXIT_USAGE, "--help lists the options");
        }
    }

    options->patterns = argv + optind;
    options->pattern_count = argc - optind;
    check_patterns(options);
    if (options->scale == 0)
        options->scale = options->mode == MODE_CHECK ? check_scale : 1;
    if (alone && peer_count)
        errx(EXIT_USAGE, "--alone and --peer contradict each other");
    if (options->mode == MODE_LIST || options->mode == MODE_FIRST_RESULT)
        return;

    add_subject(options, subject);
    for (size_t i = 0; i < peer_count; i++)
        add_named(options, peers[i]);
    if (!peer_count && !alone && options->mode != MODE_CHECK)
        add_installed_peers(options);
}
