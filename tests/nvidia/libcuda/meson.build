# With this folder in LD_LIBRARY_PATH, any program sees the two GPUs that controls.h describes.
test_libcuda_folder = meson.current_build_dir()
test_libcuda = shared_library('cuda',
  'copies.c',
  'devices.c',
  'kernels.c',
  'memory.c',
  'streams.c',
  include_directories: [includes, include_directories('../..')],
  dependencies: threads,
  soversion: 1,
)
