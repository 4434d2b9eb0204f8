if clinfo.found()
  test('feature matrix', python, args: [files('feature_matrix.py'), '--libcuda', test_libcuda, '--mesa', mesa_folder],
    kwargs: test_defaults)
endif
