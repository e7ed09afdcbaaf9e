# The avg_pool2d package.
AVERAGE_PACKAGE := $(OPS_DIRECTORY)/avg_pool2d
AVERAGE_STEPS := average_add average_carry average_scale
AVERAGE_HEADERS := $(foreach step,$(AVERAGE_STEPS),$(CHIP_BUILD)/gen/$(step)/$(step).h)

$(eval $(call program_elfs,$(AVERAGE_PACKAGE),ckernels/average))
$(foreach step,$(AVERAGE_STEPS),$(eval \
    $(call sfpu_op,$(CHIP_BUILD)/gen/$(step),$(step),$(call objects,ckernels/average/steps.c))))
$(call program_files,$(AVERAGE_PACKAGE),ckernels/average) tidy/ckernels/average/compute.c: \
    $(AVERAGE_HEADERS)

$(AVERAGE_PACKAGE)/op.json: ckernels/average/op.json $(call program_files,$(AVERAGE_PACKAGE),ckernels/average)
	$(copy)
all: $(AVERAGE_PACKAGE)/op.json
