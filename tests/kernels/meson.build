foreach name : ['alignment', 'async_copies', 'atomics', 'bit_selections', 'image_formats', 'image_sampling',
                'kept_calls', 'schedules', 'small_tables', 'structures', 'wide_arithmetic', 'work_items']
  program = executable(name, name + '.c', dependencies: [harness, util])
  test(name, program, suite: 'library', kwargs: test_defaults)
  device_tests += {name: program}
  test(name + '_general_sse2', program, suite: 'long', kwargs: test_defaults + {
    'env': test_environment + {'ALSIKE_CPU_SPECIALISE': '0', 'ALSIKE_CPU_FEATURES': 'sse2'},
  })
  test(name + '_avx2', program, suite: 'long', kwargs: test_defaults + {
    'env': test_environment + {'ALSIKE_CPU_FEATURES': 'avx2'},
  })
endforeach

test('candidates', executable('candidates', 'candidates.c', dependencies: [harness, util]),
  suite: 'library', kwargs: test_defaults)

foreach name : ['alignment', 'kept_calls']
  test(name + '_scalar', device_tests[name], suite: 'library', kwargs: test_defaults + {
    'env': test_environment + {'ALSIKE_CPU_WIDTH': '1'},
  })
endforeach

test('bit_selections_in_one_register', device_tests['bit_selections'], kwargs: test_defaults + {
  'env': test_environment + {'ALSIKE_CPU_WIDTH': '16'},
})
