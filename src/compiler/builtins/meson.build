# The built-ins written in OpenCL C. Each file sees prelude.h, for OpenCL C 3.0 with every feature.
builtin_files = [
  'async_copy.cl',
  'atomic_c11.cl',
  'atomic_legacy.cl',
  'convert/floating_to_integer.cl',
  'convert/integer_to_integer.cl',
  'convert/to_floating.cl',
  'half_access.cl',
  'synchronization.cl',
  'vector_access.cl',
  'work_item.cl',
]

libclc_folder = get_option('libclc')
if libclc_folder == ''
  libclc = dependency('libclc', required: false)
  libclc_folder = libclc.found() ? libclc.get_variable('libexecdir') : '/usr/lib/clc'
endif
libclc_bitcode = libclc_folder / 'nvptx64--.bc'
if not import('fs').is_file(libclc_bitcode)
  error(libclc_bitcode, 'is missing: unpack libclc 22 and name its folder with -Dlibclc=')
endif

packer = executable('pack-builtins',
  files('packer/import_libclc.c', 'packer/main.c', 'packer/pack_file.c', 'packer/split_module.c'),
  dependencies: llvm,
  build_rpath: llvm_libdir,
  override_options: ['b_sanitize=none'],
)

builtin_packs = [
  custom_target('libclc.pack',
    input: [libclc_bitcode, 'libclc.txt'],
    output: 'libclc.pack',
    command: [packer, 'libclc', '@OUTPUT@', '@INPUT@'],
  ),
]

# The packer runs the few passes that are needed; Clang's own would take several times as long.
builtin_compiler = [
  find_program(llvm_bindir / 'clang', 'clang-22'), '--target=spir64', '-cl-std=CL3.0', '-c', '-emit-llvm',
  '-cl-no-stdinc', '-O1', '-Xclang', '-disable-llvm-passes', '-Xclang', '-no-enable-noundef-analysis',
  '-ffp-contract=off', '-cl-fp32-correctly-rounded-divide-sqrt', '-fno-strict-aliasing',
  '-fomit-frame-pointer', '-fno-ident', get_option('werror') ? ['-Werror'] : [],
  '-I' + meson.current_source_dir(), '-I' + meson.project_source_root() / 'src',
  '-I' + meson.project_source_root() / 'include',
]
prelude = custom_target('prelude.pch',
  input: 'prelude.h',
  output: 'prelude.pch',
  depfile: 'prelude.d',
  command: builtin_compiler + ['-Xclang', '-emit-pch', '-Xclang', '-fno-pch-timestamp',
                               '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '-x', 'cl', '@INPUT@'],
)
foreach file : builtin_files
  name = file.underscorify()
  bitcode = custom_target(name + '.bc',
    input: file,
    output: name + '.bc',
    depfile: name + '.d',
    command: builtin_compiler + ['-Xclang', '-include-pch', '-Xclang', prelude,
                                 '-MMD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@'],
  )
  builtin_packs += custom_target(name + '.pack',
    input: bitcode,
    output: name + '.pack',
    command: [packer, 'ours', '@OUTPUT@', '@INPUT@'],
  )
endforeach

builtin_pack = custom_target('builtins.pack',
  input: builtin_packs,
  output: ['builtins.pack', 'builtin_pack.S'],
  command: [packer, 'merge', '@OUTPUT@', '@INPUT@'],
)

compiler_sources += [files('library.c', 'lower_operations.c'), builtin_pack[1]]
