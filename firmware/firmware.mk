# The resident firmware, libcradle-llk.a, the linker scripts and the test programs.
CRADLE_INCLUDE := .
CRADLE_CHIP := $(CHIP)
include firmware/program.make
RV_FLAGS += -Wshadow -Werror -I$(B)/gen -I$(CHIP_BUILD)/gen

rv_objects = $(patsubst %.c,$(CHIP_BUILD)/rv32/%.o,$(1))

# The archive serves all five RISCs, so its sources are told of none.
$(CHIP_BUILD)/rv32/%.o: %.c
	$(call say,RV32,$<)
	@mkdir -p $(@D)
	$(Q)$(RV_CC) -std=gnu11 $(RV_FLAGS) -DRISC=RISC_COUNT -MMD -MP -c $< -o $@

# A kernel is stamped with the release and with a checksum of all that it and the host must agree on.
CONTRACTS := $(addprefix firmware/,launch.h tensor.h dtype.h resident.c) ckernels/eltwise/args.h
$(B)/gen/stamp.h.new: $(CONTRACTS) Makefile
	@mkdir -p $(@D)
	$(Q)printf '#define STAMP_SECTION ".cradle"\n#define STAMP_RELEASE "%s (%.8s)"\n' $(VERSION) \
	    "$$(cat $(CONTRACTS) | sha1sum)" > $@
	$(Q)cmp -s $@ $(@:.new=) || cp $@ $(@:.new=)
$(B)/gen/stamp.h: $(B)/gen/stamp.h.new ;
$(call rv_objects,firmware/crt0.c) $(call objects,host/lib/program.c host/lib/image.c) \
    $(addprefix tidy/,firmware/crt0.c host/lib/program.c host/lib/image.c): $(B)/gen/stamp.h

LLK_SOURCES := $(filter-out firmware/resident.c,$(call sources,firmware llk))
$(call rv_objects,llk/math/convert.c): $(CHIP_BUILD)/gen/llk/conversions.h
$(CRADLE_FIRMWARE)/libcradle-llk.a: private AR = $(RV_PREFIX)ar
$(CRADLE_FIRMWARE)/libcradle-llk.a: $(call rv_objects,$(LLK_SOURCES))
	$(archive)

define linker_script
$(call say,CPP,$@)
@mkdir -p $(@D)
$(Q)$(RV_CC) -E -P -x assembler-with-cpp -I. -DCRADLE_CHIP=$(CHIP) $(1) $< -o $@
endef

MEMORY_MAP := firmware/launch.h firmware/hw/$(CHIP)/memory_map.h
$(RISCS:%=$(CRADLE_FIRMWARE)/%.ld): $(CRADLE_FIRMWARE)/%.ld: linker/kernel.ld $(MEMORY_MAP)
	$(call linker_script,$(call risc_macro,$*))
$(CHIP_BUILD)/rv32/firmware.ld: linker/firmware.ld $(MEMORY_MAP)
	$(linker_script)

$(CRADLE_FIRMWARE)/stack.awk: linker/stack.awk
	$(copy)
$(CRADLE_FIRMWARE)/program.make: firmware/program.make
	$(Q)mkdir -p $(@D) && { echo 'CRADLE_CHIP := $(CHIP)'; cat $<; } > $@

$(CRADLE_FIRMWARE)/firmware.elf: $(CHIP_BUILD)/rv32/firmware.ld $(call rv_objects,firmware/resident.c)
	$(call say,LINK,$@)
	@mkdir -p $(@D)
	$(Q)$(RV_CC) $(RV_FLAGS) $(RV_LINK_FLAGS) -T $^ -o $@

all: $(addprefix $(CRADLE_FIRMWARE)/,firmware.elf program.make)

# The default chip's folders are also found without its name.
$(addprefix $(B)/lib/cradle/,firmware ops): | $(CRADLE_FIRMWARE)/firmware.elf
	$(Q)rm -rf $@ && ln -s $(firstword $(CHIPS))/$(@F) $@
all: $(if $(filter $(CHIP),$(firstword $(CHIPS))),$(addprefix $(B)/lib/cradle/,firmware ops))

# Each directory of tests/kernels is a program. It may include any op's header, as "NAME/NAME.h".
TEST_PROGRAMS := $(patsubst %/,%,$(wildcard tests/kernels/*/))
$(foreach program,$(TEST_PROGRAMS),$(eval $(call program_elfs,$(CHIP_BUILD)/$(program),$(program))))
$(CHIP_BUILD)/tests/kernels/%.elf: private KERNEL_FLAGS += -I$(OPS_DIRECTORY)
$(call program_files,$(CHIP_BUILD)/tests/kernels/chain,tests/kernels/chain) tidy/tests/kernels/chain/compute.c: \
    $(foreach op,ceil floor frac i0_bw sin,$(OPS_DIRECTORY)/$(op)/$(op).h)
$(CHIP_BUILD)/tests/kernels/%.json: tests/kernels/%.json
	$(copy)
test-programs: $(TEST_PROGRAMS:%=$(CHIP_BUILD)/%/elfs) \
    $(addprefix $(CHIP_BUILD)/,$(wildcard tests/kernels/*/op.json))

RV_TIDY_FLAGS = --target=riscv32 -march=rv32im -std=gnu11 -O2 -I. -I$(B)/gen -I$(CHIP_BUILD)/gen \
    -I$(OPS_DIRECTORY) -isystem /usr/lib/picolibc/riscv64-unknown-elf/include
tidy/firmware/% tidy/llk/%: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_COUNT
tidy/llk/math/convert.c: $(CHIP_BUILD)/gen/llk/conversions.h
tidy/%/reader.c: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_NCRISC
tidy/%/writer.c: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_BRISC
tidy/%/compute.c: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_TRISC1
