# The installed library is one object, in which all names but coalpipe.h's are local.
OBJCOPY ?= objcopy
PUBLIC := $(filter $(BUILD)/obj/common/public/%,$(OBJECTS))
OBJECTS := $(filter-out $(PUBLIC),$(OBJECTS))
all: $(BUILD)/lib/libcoalpipe.a

$(BUILD)/obj/coalpipe.o: $(PUBLIC) $(LIBRARY)
ifdef DARWIN
	$(CC) -r -nostdlib -Wl,-exported_symbol,'_coalpipe_*' $^ -o $@
else
	$(CC) -r -nostdlib $^ -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='coalpipe_*' $@
endif

$(BUILD)/lib/libcoalpipe.a: $(BUILD)/obj/coalpipe.o
	@mkdir -p $(@D)
	$(AR) rcs $@ $<
