/* cmocka, with the headers that it needs. Include it after the project's headers. */
#ifndef COALPIPE_TESTS_UNIT_H
#define COALPIPE_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/report.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

#endif
