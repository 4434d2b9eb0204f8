test('program binary',
  executable('program_binary', 'program_binary.c', dependencies: [unit_test, compiler_formats]),
  suite: 'library',
)

mock_compiler = executable('mock_compiler', 'mock_compiler.c', dependencies: compiler_server)
rebuilt_mock_compiler = executable('rebuilt_mock_compiler', 'mock_compiler.c',
  c_args: '-fno-inline',
  dependencies: compiler_server,
)

sandbox = declare_dependency(
  sources: 'sandbox.c',
  compile_args: [
    '-DMOCK_COMPILER="@0@"'.format(mock_compiler.full_path()),
    '-DREBUILT_MOCK_COMPILER="@0@"'.format(rebuilt_mock_compiler.full_path()),
  ],
  dependencies: [unit_test, compiler_client],
)
sandboxed = {'depends': [mock_compiler, rebuilt_mock_compiler], 'timeout': 600}

test('compiler process', executable('process', 'process.c', dependencies: sandbox),
  suite: 'library', kwargs: sandboxed)
test('compiler disk cache',
  executable('disk_cache', 'disk_cache.c', link_args: '-Wl,--wrap=write', dependencies: sandbox),
  suite: 'library',
  kwargs: sandboxed,
)
test('compiler failing allocations',
  executable('allocations', 'allocations.c', failing_allocator, dependencies: sandbox, export_dynamic: true),
  kwargs: sandboxed,
)
