test('piglit', python,
  args: [files('run_piglit.py'), meson.current_build_dir() / 'results'],
  suite: 'long',
  is_parallel: false,
  kwargs: test_defaults + {'timeout': 3600},
)
