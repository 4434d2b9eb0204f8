#include "api/info.h"

#include <string.h>

cl_int reply_size(const struct info_reply *reply, size_t size)
{
    REQUIRE(!reply->value || reply->capacity >= size, CL_INVALID_VALUE,
            "the answer takes %zu bytes, and there is room for %zu", size, reply->capacity);
    if (reply->size)
        *reply->size = size;
    return CL_SUCCESS;
}

cl_int reply_bytes(const struct info_reply *reply, const void *data, size_t size)
{
    TRY(reply_size(reply, size));
    if (reply->value && size)
        memcpy(reply->value, data, size);
    return CL_SUCCESS;
}

cl_int reply_string(const struct info_reply *reply, const char *text)
{
    return reply_bytes(reply, text, strlen(text) + 1);
}

cl_int reply_unknown(cl_uint name)
{
    explain_refusal(__func__, CL_INVALID_VALUE, "0x%x is not a query that this object answers", name);
    return CL_INVALID_VALUE;
}
