# `make calibrate` prints how far the timing model is from published measurements on silicon.
CALIBRATION := $(addprefix $(CHIP_BUILD)/calibration/dram/,elfs op.json)
ifneq ($(wildcard tools/calibration/$(CHIP)/loops),)
CALIBRATION += $(CHIP_BUILD)/calibration/loops/elfs
$(eval $(call program_elfs,$(CHIP_BUILD)/calibration/loops,tools/calibration/$(CHIP)/loops))
endif
$(eval $(call program_elfs,$(CHIP_BUILD)/calibration/dram,tools/calibration/dram))
$(CHIP_BUILD)/calibration/%.json: tools/calibration/%.json
	$(copy)
test-programs: $(CALIBRATION)

.PHONY: calibrate
calibrate: all $(CALIBRATION)
	$(Q)CRADLE_CHIP=$(CHIP) $(PYTHON) -B tools/calibration/residuals.py $(B)
