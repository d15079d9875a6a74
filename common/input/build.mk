# Their loops over a record's calls are written for the vectoriser.
$(addprefix $(BUILD)/obj/common/input/,calls.o locus.o locus_finish.o phase.o): TUNING := -O3
