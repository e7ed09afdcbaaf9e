# Wall times: make benchmark [OPS="i0 max_pool2d"] [DTYPES=bf16] [SIZES="small medium large"]
#     [TTSIM=path/to/libttsim.so]
$(B)/tests/benchmark/library: $(call objects,tests/benchmark/library.c) $(B)/lib/libcradle.so
	$(call link,-L$(B)/lib -lcradle -Xlinker -rpath='$$ORIGIN/../../lib')
test-programs: $(B)/tests/benchmark/library

.PHONY: benchmark
benchmark: all $(B)/tests/benchmark/library
	$(Q)$(TEST_ENV) PYTHONPATH=host/python $(PYTHON) tests/benchmark/wall.py \
	    $(if $(OPS),--ops $(OPS)) $(if $(DTYPES),--dtypes $(DTYPES)) $(if $(SIZES),--sizes $(SIZES))
