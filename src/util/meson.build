util = declare_dependency(
  link_with: static_library('util',
    files(
      'bytes.c',
      'debug.c',
      'dump.c',
      'printf_directive.c',
      'thread.c',
    ),
    include_directories: includes,
    dependencies: threads,
    pic: true,
  ),
  include_directories: includes,
  dependencies: threads,
)
library_dependencies += util
