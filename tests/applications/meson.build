test('applications', python,
  args: [
    files('run_applications.py'), '--short', '--again',
    '--results', meson.current_build_dir() / 'results',
    '--downloads', meson.project_build_root() / 'applications',
  ],
  suite: 'long',
  kwargs: test_defaults + {'timeout': 1800},
)
