// Makes a crash print its call stack, which then reaches the build log.
#pragma once

void install_crash_trace(void);
