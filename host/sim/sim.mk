# libcradlesim, and beside it the description of the chip that Tenstorrent's driver looks for there.
SIM := $(B)/lib/cradle/sim/$(CHIP)

$(SIM)/libcradlesim.so: $$(call plugin_objects,$$(call sources,host/sim)) $$(WHOLE_MODEL)
	$(call link,$(CFLAGS) $(WHOLE_FLAGS) -shared -ljansson -lm)
$(SIM)/soc_descriptor.yaml: firmware/hw/$(CHIP)/soc_descriptor.yaml
	$(copy)

.PHONY: sim
sim: $(SIM)/libcradlesim.so $(SIM)/soc_descriptor.yaml
all: $(if $(ONLY),,sim)
