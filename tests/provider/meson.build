test('example', matrix_product, suite: 'library', kwargs: test_defaults)

test('library linkage', python, args: [files('test_library_linkage.py'), libalsike])

test('relocated install', python,
  args: [files('test_relocated_install.py'), meson.project_build_root(), matrix_product],
  kwargs: test_defaults,
)

if clinfo.found()
  test('clinfo', python, args: files('test_clinfo.py'), kwargs: test_defaults)
endif

test('pyopencl', python, args: files('test_pyopencl.py'), suite: 'long', kwargs: test_defaults)
