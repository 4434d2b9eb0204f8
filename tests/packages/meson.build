# For check_packages.sh, which `./dev package --check` runs.
executable('every_platform', 'every_platform.c', dependencies: opencl)
