test('piglit', python,
  args: [files('run_piglit.py'), meson.current_build_dir() / 'results'],
  suite: 'long',
  is_parallel: false,
  # Its thousands of kernels stay out of the shared cache, all of which the PTX tests assemble.
  kwargs: test_defaults + {'timeout': 3600, 'env': test_environment + {'XDG_CACHE_HOME': test_cache / 'piglit'}},
)
