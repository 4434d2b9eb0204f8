#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// The density of the Weibull distribution.
__kernel void weibull(__global double *densities, __global const double *samples, double shape, double scale)
{
    size_t i = get_global_id(0);
    double x = samples[i] / scale;
    double power = pow(x, shape - 1.0);
    densities[i] = shape / scale * power * exp(-power * x);
}
