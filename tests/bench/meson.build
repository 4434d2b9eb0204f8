test('bench_judging', executable('judging', 'judging.c', dependencies: [unit_test, bench_judging]))
test('bench_check', bench, args: '--check', kwargs: test_defaults)
