#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Kilometres from one place to each of many, given as latitude and longitude in radians.
__kernel void haversine(__global double *distances, __global const double2 *places, double latitude,
                        double longitude, int count)
{
    int i = get_global_id(0);
    if (i < count) {
        double2 place = places[i];
        double north = sin(0.5 * (place.x - latitude));
        double east = sin(0.5 * (place.y - longitude));
        double a = north * north + cos(latitude) * cos(place.x) * east * east;
        distances[i] = 2.0 * 6371.0 * asin(sqrt(a));
    }
}
