test('spirv_modules',
  executable('spirv_modules', 'modules.c', '../frontend/compile.c',
    dependencies: [unit_test, compiler_core],
    build_rpath: llvm_libdir,
  ),
  kwargs: test_defaults,
)

foreach name : ['awkward_flow', 'awkward_values']
  program = executable(name, name + '.c', dependencies: harness)
  test(name, program, suite: 'library', kwargs: test_defaults)
  device_tests += {name: program}
endforeach
