#include "api/platform.h"

#include <stdio.h>

#define FEATURE_ROW(identifier, name, kind, major, minor) {{CL_MAKE_VERSION(major, minor, 0), name}, kind},

static const struct {
    cl_name_version entry;
    enum als_feature_kind kind;
} features[] = {ALS_FEATURES(FEATURE_ROW)};

static size_t select_features(als_feature_set set, bool wants_extensions, cl_name_version *selected)
{
    size_t count = 0;
    for (enum als_feature feature = 0; feature < ALS_FEATURE_COUNT; feature++)
        if (als_has_feature(set, feature) &&
            (features[feature].kind != ALS_LANGUAGE_FEATURE) == wants_extensions)
            selected[count++] = features[feature].entry;
    return count;
}

cl_int reply_extension_names(const struct info_reply *reply, als_feature_set set)
{
    cl_name_version selected[ALS_FEATURE_COUNT];
    char text[ALS_FEATURE_COUNT * CL_NAME_VERSION_MAX_NAME_SIZE] = "";
    size_t count = select_features(set, true, selected), length = 0;
    for (size_t i = 0; i < count; i++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%s%s", i ? " " : "", selected[i].name);
    return reply_string(reply, text);
}

cl_int reply_extension_versions(const struct info_reply *reply, als_feature_set set)
{
    cl_name_version selected[ALS_FEATURE_COUNT];
    return reply_bytes(reply, selected, select_features(set, true, selected) * sizeof *selected);
}

cl_int reply_language_features(const struct info_reply *reply, als_feature_set set)
{
    cl_name_version selected[ALS_FEATURE_COUNT];
    return reply_bytes(reply, selected, select_features(set, false, selected) * sizeof *selected);
}
