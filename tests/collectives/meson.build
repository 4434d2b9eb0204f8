foreach name : ['group_arithmetic', 'sub_groups']
  test('collectives ' + name, executable(name, name + '.c', dependencies: harness), kwargs: test_defaults)
endforeach
