compiler_sources += files(
  'backend.c',
  'build_entry.c',
  'lower_primitives.c',
)
