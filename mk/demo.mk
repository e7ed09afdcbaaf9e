.PHONY: demo
SHOW = show() { printf '\n$$ cradle %s\n' "$$*" && CRADLE_CHIP=$(CHIP) $(CRADLE) "$$@"; }; show

demo: $$(CRADLE) $$(QEMU_PLUGIN) $(CRADLE_FIRMWARE)/firmware.elf \
    $(call op_packages,identity i0 i1 floor round)
	$(end_dots)
	@$(SHOW) run i0 --values 0.5,-3,14,90,-inf
	@$(SHOW) run i1 --values -0,0.5,88.5,91.5,nan
	@$(SHOW) run floor --values -0,-0.5,2.5,1e30
	@$(SHOW) run round --values 0.5,1.5,-0.25,94.5
	@$(SHOW) ulp i0 i1 floor round
	@$(SHOW) bench --dtype bf16 identity i0 i1 floor round
