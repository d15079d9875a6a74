/* htslib's map from strings to numbers, without the warnings that its header raises. */
#ifndef COALPIPE_VIEW_NAMES_H
#define COALPIPE_VIEW_NAMES_H

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#include <htslib/khash_str2int.h>
#pragma GCC diagnostic pop

#endif
