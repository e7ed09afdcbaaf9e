# What the linter needs to read examples/masked_gelu, whose compute kernel includes an op of its own.
$(B)/examples/masked_gelu/op.json: $(wildcard examples/masked_gelu/*) | all
	$(Q)$(B)/bin/cradle-build examples/masked_gelu -o $(@D)

tidy/examples/masked_gelu/compute.c: $(B)/examples/masked_gelu/op.json
tidy/examples/masked_gelu/compute.c: TIDY_FLAGS += -I$(B)/examples/masked_gelu
$(patsubst %,tidy/%,$(wildcard examples/*/host.c)): TIDY_FLAGS += -Ihost/lib
tidy/examples/masked_gelu/times.c: | $(B)/gen/ckernels/sfpu/functions.h
