// Linked into the MPI example, through MPI's profiling interface: holds a rank, with all its threads and its
// compiler still there, until the test has looked at it and closes its input.
#include <mpi.h>
#include <stdio.h>

int MPI_Finalize(void)
{
    puts("paused");
    fflush(stdout);
    getchar();
    return PMPI_Finalize();
}
