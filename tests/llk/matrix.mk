$(call program_files,$(CHIP_BUILD)/tests/kernels/matrix,tests/kernels/matrix): \
    $(OPS_DIRECTORY)/floor/floor.h
$(CHIP_BUILD)/tests/kernels/matrix/%.elf: private KERNEL_FLAGS += -Wno-shadow
