subdir('cpu')

library_sources += files('drivers.c')
