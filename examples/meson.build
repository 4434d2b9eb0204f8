matrix_product = executable('matrix_product', 'matrix_product.c', dependencies: opencl)

mpi = dependency('ompi-c', required: false, include_type: 'system')
halo_exchange_source = files('halo_exchange.c')
if mpi.found()
  executable('halo_exchange', halo_exchange_source, dependencies: [opencl, mpi])
endif
run_kernel = executable('run_kernel', 'run_kernel.c', dependencies: opencl)
