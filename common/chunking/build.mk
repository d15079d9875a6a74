# Their loops over a record's calls are written for the vectoriser.
$(addprefix $(BUILD)/obj/common/,chunking/locus.o chunking/locus_finish.o chunking/evidence/phase.o \
	formats/vcf/variant_decode.o): TUNING := -O3
