# The ELFs that elementwise ops share; op_elfs copies them into each op's package.
ELTWISE := $(CRADLE_FIRMWARE)/eltwise
ANY_OP = -DSHAPE=$(1) -include ckernels/eltwise/any_op.h

$(eval $(call kernel_rule,$(ELTWISE),ncrisc,ckernels/eltwise/reader.c))
$(eval $(call kernel_rule,$(ELTWISE),brisc,ckernels/eltwise/writer.c))
$(foreach shape,$(ELTWISE_SHAPES),$(foreach risc,trisc0 trisc2,$(eval \
    $(call kernel_rule,$(ELTWISE)/$(shape),$(risc),ckernels/eltwise/compute.c,$(call ANY_OP,$(shape))))))

tidy/ckernels/eltwise/compute.c: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_TRISC0 $(call ANY_OP,2)
