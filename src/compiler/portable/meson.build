compiler_sources += files('lower_printf.c')
