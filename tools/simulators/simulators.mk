# `make simulators TTSIM=path/to/libttsim.so [OPS=...]` times the same launches under QEMU and on
# ttsim, for the chip that this ttsim is.
.PHONY: simulators
simulators: all
	$(if $(TTSIM),,$(error set TTSIM to the path of libttsim.so))
	$(Q)$(TEST_ENV) PYTHONPATH=host/python $(PYTHON) tools/simulators/compare.py $(TTSIM) $(OPS)
