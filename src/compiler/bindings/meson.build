
compiler_sources += files('control_flow.cpp', 'debug_info.cpp', 'linker.cpp', 'loops.cpp', 'surgery.cpp')
compiler_dependencies += [
  cpp.find_library('lldELF', dirs: llvm_libdir),
  cpp.find_library('lldCommon', dirs: llvm_libdir),
  dependency('zlib'),
  dependency('libzstd'),
]
compiler_sources += files('clang.cpp', 'remap_types.cpp')
compiler_dependencies += cpp.find_library('clang-cpp', dirs: llvm_libdir)
