# `make sweeps` records the full fp32 sweeps that are missing or stale. `make report` writes
# docs/ops.md and the plots. Both take OPS="exp log" for only some.
.PHONY: sweeps report
sweeps: $(B)/bin/cradle $(OPS:%=op-%) $(if $(OPS),,all)
report: all
sweeps report:
	$(Q)CRADLE_CHIP=$(CHIP) PYTHONPATH=host/python $(PYTHON) -B -m report $@ $(B) $(OPS)
