// Counts the places where the pattern occurs, and finds the last.
__kernel void string_search(volatile __global uint *found, __global const char *text,
                            __constant char *pattern, uint text_length, uint pattern_length)
{
    uint start = get_global_id(0);
    if (start + pattern_length > text_length)
        return;

    for (uint i = 0; i < pattern_length; i++) {
        if (text[start + i] != pattern[i])
            return;
    }
    atomic_inc(&found[0]);
    atomic_max(&found[1], start);
}
