# `make calibrate` prints how far the timing model is from published measurements on silicon.
$(eval $(call program_elfs,$(B)/calibration,tools/calibration))
test-programs: $(B)/calibration/elfs

.PHONY: calibrate
calibrate: all $(B)/calibration/elfs
	$(Q)$(PYTHON) -B tools/calibration/residuals.py $(B)
