# One program serves these ops, and each has a copy of it as its package.
REDUCE_OPS := sum mean amax argmax softmax layer_norm rms_norm
REDUCE_PROGRAM := $(CHIP_BUILD)/obj/reduce
$(eval $(call program_elfs,$(REDUCE_PROGRAM),ckernels/reduce))

$(REDUCE_OPS:%=$(OPS_DIRECTORY)/%/op.json): $(OPS_DIRECTORY)/%/op.json: \
    $(call program_files,$(REDUCE_PROGRAM),ckernels/reduce)
	@mkdir -p $(@D)
	$(Q)cp $^ $(@D)
	$(Q)echo '{"name": "$*", "elementwise": false}' > $@

all: $(REDUCE_OPS:%=$(OPS_DIRECTORY)/%/op.json)
