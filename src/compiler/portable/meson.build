compiler_sources += files(
  'choose_inlining.c',
  'guard_division.c',
  'loosen_calls.c',
  'lower_address_space_queries.c',
  'lower_opaque_types.c',
  'lower_printf.c',
  'mark_aliases.c',
  'modules.c',
  'prepare_kernel.c',
  'relax_restrict.c',
  'remove_empty_assembly.c',
  'settle_floats.c',
)
