# The folders that make up libalsike add their files to library_sources; api links it.
library_sources = []
library_dependencies = [threads, cc.find_library('dl', required: false)]

subdir('util')
subdir('compiler')
subdir('pipe_drivers')
subdir('state_tracker')
subdir('api')
subdir('tools')
