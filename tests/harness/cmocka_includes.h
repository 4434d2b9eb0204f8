// cmocka.h, after the headers that it expects its user to have included.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#ifdef __clang_analyzer__
// A failed assertion leaves the test by longjmp, which the static analyzer cannot see from cmocka's header.
#include <stdlib.h>
#define _assert_true(result, expression, file, line) ((result) ? (void)0 : abort())
#define _fail(file, line) ((void)(file), (void)(line), abort())
#define _skip(file, line) abort()
#endif
