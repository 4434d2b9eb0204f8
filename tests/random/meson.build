random_cases = static_library('random_cases',
  'arithmetic.c',
  'device_run.c',
  'edit.c',
  'evaluate.c',
  'generate.c',
  'generate_action.c',
  'generate_control.c',
  'generate_declarations.c',
  'generate_expression.c',
  'generate_index.c',
  'memory_model.c',
  'print.c',
  'print_expression.c',
  'reference.c',
  'syntax.c',
  c_args: '-ffp-contract=off',
  dependencies: harness,
)

random_kernels = executable('random_kernels', 'main.c', 'worker.c', link_with: random_cases, dependencies: harness)

test('random kernel generator',
  executable('self_check', 'self_check.c', link_with: random_cases, dependencies: harness),
  kwargs: test_defaults)
test('random kernels', random_kernels, args: ['--count', '60'], kwargs: test_defaults)
test('more random kernels', random_kernels, args: ['--first', '60', '--count', '340'],
  suite: 'long', kwargs: test_defaults)
# Its shuffles once kept LLVM's code generator busy for ever.
test('random kernel with awkward shuffles', random_kernels, args: ['--first', '30442', '--count', '1'],
  kwargs: test_defaults + {'env': test_environment + {'ALSIKE_CPU_FEATURES': 'avx512'}})
