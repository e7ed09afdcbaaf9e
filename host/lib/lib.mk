SOVERSION := 2
SHARED_LIBRARY := $(B)/lib/libcradle.so.$(SOVERSION)

$(call objects,host/base/format.c host/base/host_type.c host/lib/transfer.c): FILE_FLAGS := -O3 -fno-trapping-math

# A chip's back ends, with the little that they need of its model, are one object with one name.
BACK_END_MODEL := $(addprefix host/model/,noc/noc.c noc/calendar.c tensix/disasm.c)
$(B)/%/back_ends.o: $$(call chip_objects,$$(call back_end_sources,$$*) $(BACK_END_MODEL),$$*)
	$(Q)$(LD) -r --force-group-allocation $^ -o $@ && objcopy --keep-global-symbol=chip_$* $@
$(call objects,host/lib/chips.c): FILE_FLAGS := -DCHIPS='$(foreach chip,$(CHIPS),CHIP($(chip)))'
$(call objects,host/lib/chips.c): Makefile
tidy/host/lib/chips.c: TIDY_FLAGS += -DCHIPS='CHIP($(CHIP))'

all: $(B)/lib/libcradle.so
$(SHARED_LIBRARY): $(LIB_OBJECTS)
	$(call link,-shared -Xlinker -soname=$(@F) -Xlinker --no-undefined $(LIB_LIBS))
$(B)/lib/libcradle.so: $(SHARED_LIBRARY)
	$(Q)ln -sf $(<F) $@

fuzz-elf: FUZZ_SEEDS = $(OPS_DIRECTORY)/identity
fuzz-elf: $(OPS_DIRECTORY)/identity/elfs
