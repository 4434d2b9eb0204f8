# The library's side needs nothing of Mesa, so it is always there, ready for a module installed later.
library_sources += files(
  'context.c',
  'drivers.c',
  'engine.c',
  'kernel.c',
  'launch.c',
  'screen.c',
  'transfer.c',
  'version.c',
)

if get_option('mesa').allowed()
  subdir('module')
endif
