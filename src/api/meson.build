library_sources += files(
  'buffer_commands.c',
  'context.c',
  'device.c',
  'device_info.c',
  'dispatch.c',
  'enqueue.c',
  'event.c',
  'extension_functions.c',
  'feature_lists.c',
  'image.c',
  'image_commands.c',
  'info.c',
  'kernel.c',
  'kernel_arguments.c',
  'kernel_info.c',
  'launch.c',
  'memory.c',
  'memory_checks.c',
  'platform.c',
  'program.c',
  'program_build.c',
  'program_info.c',
  'queue.c',
  'require.c',
  'sampler.c',
  'spirv_queries.c',
  'svm.c',
  'unsupported.c',
)

library_link_arguments = [
  # The loader exports the same names, and must not take the place of ours.
  '-Wl,-Bsymbolic',
  # Our threads outlive a dlclose, so their code must too.
  '-Wl,-z,nodelete',
]

# All but the list of drivers, so that tests can link a library with drivers of their own.
library_core = static_library('alsike_core', library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
  pic: true,
)

libalsike = shared_library('alsike', driver_list,
  link_whole: library_core,
  include_directories: includes,
  dependencies: library_dependencies,
  link_args: [library_link_arguments, '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  soversion: 0,
  install: true,
)

meson.add_postconf_script(files('write_icd.sh'), meson.project_build_root() / 'vendors', libalsike.full_path())
