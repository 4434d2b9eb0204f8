foreach name : ['group_arithmetic', 'sub_groups']
  program = executable(name, name + '.c', dependencies: harness)
  test('collectives ' + name, program, kwargs: test_defaults)
  device_tests += {'collectives ' + name: program}
endforeach
