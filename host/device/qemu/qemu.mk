# The plugin that runs the model inside QEMU. It carries the monitor's image.
QEMU_PLUGIN := $(CHIP_DATA)/plugin.so
MONITOR := $(CHIP_BUILD)/plugin/monitor

$(MONITOR).bin: host/device/qemu/plugin/monitor.S host/device/qemu/plugin/layout.h
	$(call say,AS,$<)
	@mkdir -p $(@D)
	$(Q)riscv64-unknown-elf-gcc -march=rv32im_zicsr -mabi=ilp32 -nostdlib -I. -DCRADLE_CHIP=$(CHIP) \
	    -Wl,-Ttext=0x80000000 $< -o $(MONITOR).elf
	$(Q)riscv64-unknown-elf-objcopy -O binary $(MONITOR).elf $@

# Each word crosses many small files, so the plugin has its own copy of them, optimised as one.
# The loops over lanes have flags of their own, and are left out of that.
WHOLE_FLAGS := $(if $(findstring clang,$(CC)),,-flto -flto-partition=one \
    --param max-inline-insns-auto=60 --param inline-unit-growth=100)
plugin_objects = $(patsubst %.c,$(CHIP_BUILD)/plugin/%.o,$(filter-out $(ROW_SOURCES),$(1)))
WHOLE_MODEL = $(call plugin_objects,$(MODEL_SOURCES)) $(call chip_objects,$(ROW_SOURCES)) \
    $(call objects,$(LANE_SOURCES))
$(CHIP_BUILD)/plugin/%.o: %.c | $(HOST_HEADERS)
	$(call compile,-DCRADLE_CHIP=$(CHIP) $(WHOLE_FLAGS))

$(call plugin_objects,host/device/qemu/plugin/hart.c): $(MONITOR).bin
$(call plugin_objects,host/device/qemu/plugin/hart.c): FILE_FLAGS := -DMONITOR_IMAGE='"$(MONITOR).bin"'
tidy/host/device/qemu/plugin/hart.c: TIDY_FLAGS += -DMONITOR_IMAGE='""'

$(QEMU_PLUGIN): $(call plugin_objects,$(call sources,host/device/qemu/plugin)) $(WHOLE_MODEL)
	$(call link,$(CFLAGS) $(WHOLE_FLAGS) -shared -lm)

all: $(QEMU_PLUGIN)

# The pipelines under SEEDS schedules of the RISCs and delays of the NoC.
schedules: SEEDS = 1000
.PHONY: schedules
schedules: all
	$(TEST_ENV) CRADLE_SEEDS=$(SEEDS) $(PYTHON) -m pytest -q -n auto tests/model/test_schedules.py

# The model's inputs are lists of actions, so long ones reach further from the start.
fuzz-chip fuzz-tensix: FUZZ_SEEDS = -len_control=0 -max_len=2048
