compiler_sources += files(
  'build.c',
  'call_graph.c',
  'diagnostics.c',
  'expand_class_tests.c',
  'expand_transfers.c',
  'flow.c',
  'list_module.c',
  'map.c',
  'memory.c',
  'pipeline.c',
  'source_place.c',
  'ssa.c',
)
