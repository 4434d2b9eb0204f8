util = declare_dependency(
  link_with: static_library('util',
    files(
      'bytes.c',
      'debug.c',
      'dump.c',
      'escape.c',
      'printf_directive.c',
      'stream_copy.c',
      'thread.c',
      'trace.c',
      'trace_file.c',
      'trace_summary.c',
    ),
    include_directories: includes,
    dependencies: threads,
    pic: true,
  ),
  include_directories: includes,
  dependencies: threads,
)
library_dependencies += util
