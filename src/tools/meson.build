# alsike-cc finds the compiler from its own place, so that an installed tree can be moved.
library_folder = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'), get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().strip()

alsike_cc = executable('alsike-cc',
  files('cc/devices.c', 'cc/inputs.c', 'cc/main.c', 'cc/options.c'),
  c_args: '-DLIBRARY_FOLDER="@0@"'.format(library_folder),
  link_with: library_core,
  dependencies: library_dependencies,
  install: true,
)
install_man(meson.project_source_root() / 'docs/man/alsike-cc.1')
