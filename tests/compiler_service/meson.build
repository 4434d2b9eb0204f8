test('program binary',
  executable('program_binary', 'program_binary.c', dependencies: [unit_test, compiler_formats]),
  suite: 'library',
)

mock_compiler = executable('mock_compiler', 'mock_compiler.c', dependencies: compiler_server)
rebuilt_mock_compiler = executable('rebuilt_mock_compiler', 'mock_compiler.c',
  c_args: '-fno-inline',
  dependencies: compiler_server,
)

foreach name : ['process', 'disk_cache']
  test('compiler ' + name.replace('_', ' '),
    executable(name, name + '.c', 'sandbox.c',
      c_args: [
        '-DMOCK_COMPILER="@0@"'.format(mock_compiler.full_path()),
        '-DREBUILT_MOCK_COMPILER="@0@"'.format(rebuilt_mock_compiler.full_path()),
      ],
      dependencies: [unit_test, compiler_client],
    ),
    depends: [mock_compiler, rebuilt_mock_compiler],
    suite: 'library',
    timeout: 600,
  )
endforeach
