if clinfo.found()
  test('feature matrix', python, args: files('feature_matrix.py'), kwargs: test_defaults)
endif
