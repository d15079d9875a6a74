/* The header of a VCF or BCF. */
#ifndef COALPIPE_FORMATS_VCF_VCF_HEADER_H
#define COALPIPE_FORMATS_VCF_VCF_HEADER_H

#include <htslib/vcf.h>

#include "base/lines.h"
#include "base/names.h"

/* A VCF's is taken from `lines`, since htslib would read a header of any length. `name` is for
 * messages. Returns NULL after reporting. */
bcf_hdr_t *vcf_header_read(htsFile *file, struct lines *lines, const char *name);

/* Add the contigs that it declares, and then any others in a VCF's tabix index. */
void vcf_header_contigs(const bcf_hdr_t *header, const htsFile *file, struct names *contigs);

#endif
