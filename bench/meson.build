subdir('kernels')

# The parts that judge results, which have tests of their own.
bench_judging = declare_dependency(
  link_with: static_library('bench_judging', files('plan.c', 'scores.c', 'shares.c', 'verify.c'), dependencies: opencl),
  include_directories: include_directories('.'),
  dependencies: [opencl, cc.find_library('m')],
)

bench_cases = declare_dependency(
  link_with: static_library('bench_cases',
    files(
      'cases/arithmetic.c',
      'cases/cases.c',
      'cases/collectives.c',
      'cases/divergent.c',
      'cases/hashes.c',
      'cases/images.c',
      'cases/matrices.c',
      'cases/pixels.c',
      'cases/searches.c',
      'cases/stencils.c',
      'cases/streaming.c',
    ),
    # A reference that repeats a kernel's roundings must not fuse them.
    c_args: '-ffp-contract=off',
    dependencies: bench_judging,
  ),
  dependencies: bench_judging,
)

bench = executable('alsike-bench',
  files(
    'child.c',
    'descendants.c',
    'latency.c',
    'main.c',
    'options.c',
    'paths.c',
    'race.c',
    'runner.c',
    'table.c',
    'timing.c',
    'worker.c',
  ),
  dependencies: bench_cases,
  link_depends: bench_kernels,
)
