# `make calibrate` prints how far the timing model is from published measurements on silicon.
CALIBRATION := $(CHIP_BUILD)/calibration/loops/elfs $(CHIP_BUILD)/calibration/dram/elfs $(CHIP_BUILD)/calibration/dram/op.json
$(eval $(call program_elfs,$(CHIP_BUILD)/calibration/loops,tools/calibration/loops))
$(eval $(call program_elfs,$(CHIP_BUILD)/calibration/dram,tools/calibration/dram))
$(CHIP_BUILD)/calibration/%.json: tools/calibration/%.json
	$(copy)
test-programs: $(CALIBRATION)

.PHONY: calibrate
calibrate: all $(CALIBRATION)
	$(Q)CRADLE_CHIP=$(CHIP) $(PYTHON) -B tools/calibration/residuals.py $(B)
