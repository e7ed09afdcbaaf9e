$(CHIP_BUILD)/tests/device/test_card: $(call chip_objects,$(wildcard tests/device/mock_card/*.c))
$(CHIP_BUILD)/tests/device/test_card: LDFLAGS += -Wl,--wrap=open,--wrap=ioctl,--wrap=mmap
