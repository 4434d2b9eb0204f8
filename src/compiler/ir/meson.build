compiler_sources += files(
  'build.c',
  'call_graph.c',
  'flow.c',
  'map.c',
  'memory.c',
  'pipeline.c',
  'ssa.c',
)
