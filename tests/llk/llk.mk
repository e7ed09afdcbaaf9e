# The ops whose headers the LLK's test programs include.
op_headers = $(foreach op,$(1),$(OPS_DIRECTORY)/$(op)/$(op).h)

$(call program_files,$(CHIP_BUILD)/tests/kernels/loop,tests/kernels/loop) tidy/tests/kernels/loop/compute.c: \
    $(call op_headers,floor gelu)
$(call program_files,$(CHIP_BUILD)/tests/kernels/operands,tests/kernels/operands): \
    $(call op_headers,floor i0_bw)

# To C++, the function cb_end hides the structure's constructor.
$(CHIP_BUILD)/tests/kernels/operands/%.elf: private KERNEL_FLAGS += -Wno-shadow
