matrix_product = executable('matrix_product', 'matrix_product.c', dependencies: opencl)
