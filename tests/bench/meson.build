test('bench_judging', executable('judging', 'judging.c', dependencies: [unit_test, bench_judging]))
