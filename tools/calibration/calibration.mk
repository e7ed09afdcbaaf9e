# `make calibrate` prints how far the timing model is from published measurements on silicon.
CALIBRATION := $(B)/calibration/loops/elfs $(B)/calibration/dram/elfs $(B)/calibration/dram/op.json
$(eval $(call program_elfs,$(B)/calibration/loops,tools/calibration/loops))
$(eval $(call program_elfs,$(B)/calibration/dram,tools/calibration/dram))
$(B)/calibration/%.json: tools/calibration/%.json
	$(copy)
test-programs: $(CALIBRATION)

.PHONY: calibrate
calibrate: all $(CALIBRATION)
	$(Q)$(PYTHON) -B tools/calibration/residuals.py $(B)
