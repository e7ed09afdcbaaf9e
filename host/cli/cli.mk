CRADLE := $(B)/bin/cradle

all: $(CRADLE)
$(CRADLE): $(call objects,$(sort $(wildcard host/cli/*.c))) $(EVAL_ARCHIVE) $(LIB_OBJECTS)
	$(call link,$(LIB_LIBS) $(EVAL_LIBS))

$(CHIP_BUILD)/tests/fuzz/fuzz_npy: $(call objects,host/cli/npy.c)
fuzz-npy: FUZZ_SEEDS = tests/fuzz/npy -dict=tests/fuzz/npy.dict
