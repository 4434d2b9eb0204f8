foreach name : ['bounds', 'timeouts']
  test(name, executable(name, name + '.c', 'failures.c', dependencies: harness), kwargs: test_defaults)
endforeach

# Sub-groups need checked code in lanes, and this puts every kernel there.
test('bounds in lanes', executable('bounds_in_lanes', 'bounds.c', 'failures.c',
    c_args: '-DWIDTH="8"',
    dependencies: harness,
  ),
  kwargs: test_defaults,
)

foreach name : ['alsike_cc', 'report', 'running']
  test(name.replace('_', '-'), python,
    args: [files('test_' + name + '.py'), alsike_cc, run_kernel],
    kwargs: test_defaults,
  )
endforeach
