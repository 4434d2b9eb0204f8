// Spreads heat over a plate whose rows are shared out among MPI ranks. Each rank keeps its band on its own
// OpenCL device, and trades the band's first and last rows with its neighbours while the rows between them
// are computed. Nothing here is particular to Alsike.
//
//     ./dev run mpirun -n 2 --bind-to core build/examples/halo_exchange
#include <CL/cl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS = 600,
    COLUMNS = 512,
    STEPS = 100,
    MOST_GPUS = 64,
};

typedef float row[COLUMNS];

static const char *source =
    "kernel void relax(global const float *before, global float *after, int columns)\n"
    "{\n"
    "    int i = get_global_id(1) * columns + get_global_id(0);\n"
    "    after[i] = (before[i - 1] + before[i + 1] + before[i - columns] + before[i + columns]) / 4;\n"
    "}\n";

// A rank's rows, with a halo row on either side. At the plate's edge that row is fixed.
struct band {
    int first_row, rows;
    int above, below; // ranks
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem before, after;
};

static row plate[ROWS + 2];

static void check(cl_int status, const char *action)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "Could not %s: OpenCL error %d\n", action, status);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// The ranks of a host take turns at the GPUs that they can see, which under a scheduler is often one each.
static cl_device_id choose_device(void)
{
    MPI_Comm host;
    int rank_on_host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank_on_host);
    MPI_Comm_free(&host);

    cl_platform_id platform;
    cl_device_id devices[MOST_GPUS];
    cl_uint count;
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, MOST_GPUS, devices, &count) == CL_SUCCESS)
        return devices[rank_on_host % (count < MOST_GPUS ? count : MOST_GPUS)];
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, devices, NULL), "find a device");
    return devices[0];
}

static void open_band(struct band *band, int rank)
{
    cl_device_id device = choose_device();
    char name[256];
    cl_uint units;
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL), "name the device");
    check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL),
          "size the device");
    printf("Rank %d: %d rows on %s (compute units: %u)\n", rank, band->rows, name, units);

    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "create a context");
    band->queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "create a queue");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    check(status, "create the program");
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
    band->kernel = clCreateKernel(program, "relax", &status);
    check(status, "create the kernel");
    check(clSetKernelArg(band->kernel, 2, sizeof(cl_int), &(cl_int){COLUMNS}), "pass the width");

    size_t size = (band->rows + 2) * sizeof(row);
    band->before = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, plate[band->first_row - 1], &status);
    check(status, "create a buffer");
    band->after = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, plate[band->first_row - 1], &status);
    check(status, "create a buffer");
    clReleaseProgram(program);
    clReleaseContext(context);
}

static void close_band(const struct band *band)
{
    clReleaseMemObject(band->before);
    clReleaseMemObject(band->after);
    clReleaseKernel(band->kernel);
    clReleaseCommandQueue(band->queue);
}

static void relax_rows(const struct band *band, size_t first, size_t count)
{
    const size_t offset[] = {1, first}, size[] = {COLUMNS - 2, count};
    check(clEnqueueNDRangeKernel(band->queue, band->kernel, 2, offset, size, NULL, 0, NULL, NULL),
          "run the kernel");
}

static void read_rows(const struct band *band, size_t first, size_t count, void *rows)
{
    check(clEnqueueReadBuffer(band->queue, band->before, CL_TRUE, first * sizeof(row), count * sizeof(row),
                              rows, 0, NULL, NULL),
          "read rows");
}

static void write_row(const struct band *band, size_t index, const row values)
{
    check(clEnqueueWriteBuffer(band->queue, band->before, CL_TRUE, index * sizeof(row), sizeof(row), values,
                               0, NULL, NULL),
          "write a halo row");
}

static void trade(const row sent, int to, row received, int from)
{
    MPI_Sendrecv(sent, COLUMNS, MPI_FLOAT, to, 0, received, COLUMNS, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

static void step(struct band *band)
{
    row top, bottom, from_above, from_below;
    read_rows(band, 1, 1, top);
    read_rows(band, band->rows, 1, bottom);

    check(clSetKernelArg(band->kernel, 0, sizeof(cl_mem), &band->before), "pass a buffer");
    check(clSetKernelArg(band->kernel, 1, sizeof(cl_mem), &band->after), "pass a buffer");
    relax_rows(band, 2, band->rows - 2);
    check(clFlush(band->queue), "start the kernel");

    trade(top, band->above, from_below, band->below);
    trade(bottom, band->below, from_above, band->above);
    if (band->above != MPI_PROC_NULL)
        write_row(band, 0, from_above);
    if (band->below != MPI_PROC_NULL)
        write_row(band, band->rows + 1, from_below);
    relax_rows(band, 1, 1);
    relax_rows(band, band->rows, 1);

    cl_mem newer = band->after;
    band->after = band->before;
    band->before = newer;
}

// Each rank solves the whole plate on its host, in the kernel's order of operations, so the two agree
// exactly.
static int count_wrong_cells(const struct band *band)
{
    static row next[ROWS + 2];
    memcpy(next, plate, sizeof plate);
    for (int i = 0; i < STEPS; i++) {
        for (int y = 1; y <= ROWS; y++)
            for (int x = 1; x < COLUMNS - 1; x++)
                next[y][x] = (plate[y][x - 1] + plate[y][x + 1] + plate[y - 1][x] + plate[y + 1][x]) / 4;
        memcpy(plate, next, sizeof plate);
    }
    read_rows(band, 1, band->rows, next[band->first_row]);
    int wrong = 0;
    for (int y = band->first_row; y < band->first_row + band->rows; y++)
        for (int x = 0; x < COLUMNS; x++)
            wrong += next[y][x] != plate[y][x];
    return wrong;
}

int main(int count, char **arguments)
{
    int rank, ranks;
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ROWS / ranks < 3) {
        fprintf(stderr, "The plate has rows for at most %d ranks\n", ROWS / 3);
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }

    for (int y = 0; y < ROWS + 2; y++)
        for (int x = 0; x < COLUMNS; x++)
            plate[y][x] = 1 + (x / 16 * 7 + y / 8 * 13) % 100;
    struct band band = {
        .first_row = 1 + ROWS * rank / ranks,
        .rows = ROWS * (rank + 1) / ranks - ROWS * rank / ranks,
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL,
    };
    open_band(&band, rank);
    for (int i = 0; i < STEPS; i++)
        step(&band);

    int wrong = count_wrong_cells(&band);
    close_band(&band);
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("After %d steps on %d ranks, %d of %d cells are wrong.\n", STEPS, ranks, wrong,
               ROWS * COLUMNS);
    MPI_Finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
