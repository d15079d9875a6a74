# Their loops over a record's calls are written for the vectoriser.
$(addprefix $(BUILD)/obj/common/input/,locus.o locus_finish.o phase.o variant_decode.o): TUNING := -O3
