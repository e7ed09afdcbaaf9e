$(CHIP_BUILD)/tests/device/test_card: $(call chip_objects,$(call sources,tests/device/mock_card))
$(CHIP_BUILD)/tests/device/test_card: LDFLAGS += -Wl,--wrap=open,--wrap=ioctl,--wrap=mmap
