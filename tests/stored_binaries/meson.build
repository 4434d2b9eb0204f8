test('stored binaries',
  executable('stored_binaries', 'stored_binaries.c',
    c_args: '-DSTORED_FOLDER="@0@"'.format(meson.current_source_dir()),
    dependencies: harness),
  suite: 'library', kwargs: test_defaults)
