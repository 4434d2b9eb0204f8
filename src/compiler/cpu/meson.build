
compiler_sources += files(
  'backend.c',
  'build_entry.c',
  'choose_inlining.c',
  'context.c',
  'cut_regions.c',
  'divergence.c',
  'expand_transfers.c',
  'keep_across_cuts.c',
  'launch_block.c',
  'linear_rules.c',
  'loosen_calls.c',
  'lower_launch.c',
  'lower_local_atomics.c',
  'machine.c',
  'machine_emit.c',
  'mark_aliases.c',
  'mark_yields.c',
  'pass_context.c',
  'settle_floats.c',
  'shapes.c',
  'stages.c',
)
foreach architecture : ['x86_64', 'aarch64']
  compiler_sources += custom_target(
    input: 'machine_support.c',
    output: 'machine_support_@0@.inc'.format(architecture),
    command: [find_program('machine_support.py'), llvm_bindir / 'clang', architecture + '-linux-gnu', '@INPUT@'],
    capture: true,
  )
endforeach
