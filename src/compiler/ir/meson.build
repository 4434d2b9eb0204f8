compiler_sources += files(
  'map.c',
  'memory.c',
  'pipeline.c',
)
