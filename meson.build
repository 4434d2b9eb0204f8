project('alsike', 'c', 'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c17', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
cpp = meson.get_compiler('cpp')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DCL_TARGET_OPENCL_VERSION=300',
  '-DCL_USE_DEPRECATED_OPENCL_1_0_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_1_1_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_1_2_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_2_0_APIS',
  '-DCL_USE_DEPRECATED_OPENCL_2_2_APIS',
  '-DALSIKE_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

includes = include_directories('include', 'src')
threads = dependency('threads')

subdir('src')

opencl = dependency('OpenCL', required: get_option('tests'))
cmocka = dependency('cmocka', required: get_option('tests'))
if opencl.found() and cmocka.found()
  subdir('examples')
  subdir('bench')
  subdir('tests')
endif
