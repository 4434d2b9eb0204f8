compiler_sources += files(
  'guard_division.c',
  'lower_address_space_queries.c',
  'lower_opaque_types.c',
  'lower_printf.c',
  'modules.c',
  'prepare_kernel.c',
  'relax_restrict.c',
  'remove_empty_assembly.c',
)
