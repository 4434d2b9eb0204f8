// The assignment step of k-means. Points are stored feature by feature.
__kernel void nearest_centre(__global int *labels, __global const float *points,
                             __global const float *centres, int point_count, int centre_count, int features)
{
    int point = get_global_id(0);
    if (point < point_count) {
        float nearest = FLT_MAX;
        int label = 0;
        for (int centre = 0; centre < centre_count; centre++) {
            float squared = 0.0f;
            for (int f = 0; f < features; f++) {
                float difference = points[f * point_count + point] - centres[centre * features + f];
                squared += difference * difference;
            }
            if (squared < nearest) {
                nearest = squared;
                label = centre;
            }
        }
        labels[point] = label;
    }
}
