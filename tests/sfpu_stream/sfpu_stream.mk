# The op package through which tests/model/test_sfpu_streams.c runs its random words.
STREAM_PACKAGE := $(CHIP_BUILD)/tests/sfpu_stream

$(STREAM_PACKAGE)/stream.h $(STREAM_PACKAGE)/op.json: $(STREAM_PACKAGE)/%: tests/sfpu_stream/%
	@mkdir -p $(@D)
	$(Q)cp $< $@
$(eval $(call op_elfs,$(STREAM_PACKAGE),stream))

test-programs: $(STREAM_PACKAGE)/op.json $(STREAM_PACKAGE)/elfs
$(CHIP_BUILD)/tests/model/test_sfpu_streams: $(call chip_objects,tests/sfpu_stream/generate.c)
