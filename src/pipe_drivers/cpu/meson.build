cpu_driver_sources = files(
  'arena.c',
  'arguments.c',
  'call_on_stack.S',
  'context.c',
  'grid.c',
  'host.c',
  'host_limits.c',
  'image.c',
  'kernel.c',
  'launch.c',
  'loader.c',
  'pool.c',
  'resource.c',
  'screen.c',
  'settings.c',
  'transfer.c',
)
library_sources += cpu_driver_sources
