harness = declare_dependency(
  link_with: static_library('harness',
    'assertions.c',
    'capture.c',
    'commands.c',
    'devices.c',
    'objects.c',
    c_args: ['-DBUILD_VENDORS="@0@"'.format(test_vendors), '-DBUILD_CACHE="@0@"'.format(test_cache)],
    dependencies: [unit_test, opencl],
  ),
  dependencies: [unit_test, opencl],
)
