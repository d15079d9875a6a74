/* htslib's hash tables, on allocation that cannot fail. Include this in place of khash.h. */
#ifndef COALPIPE_BASE_HASH_H
#define COALPIPE_BASE_HASH_H

#include "base/memory.h"

#define kcalloc(count, size) xcalloc(count, size)
#define kmalloc(size) xrealloc(NULL, size, 1)
#define krealloc(old, size) xrealloc(old, size, 1)
#include <htslib/khash.h>
#include <htslib/khash_str2int.h>

#endif
