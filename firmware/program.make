# Rules for RV32 programs, in this tree and outside it. Set these, then include this file:
#   CRADLE_INCLUDE   the directory that holds firmware/, llk/ and ckernels/
#   CRADLE_FIRMWARE  the directory that holds libcradle-llk.a and the linker scripts, for one chip
#
# $(eval $(call program_elfs,PACKAGE,SOURCES))   from SOURCES/{reader,compute,writer}.c (or .cpp),
#                                                whichever exist, each with the sources in the
#                                                folder of its name; makes the target PACKAGE/elfs
# $(eval $(call op_elfs,PACKAGE,NAME))           the same for the op in sfpasm's PACKAGE/NAME.h
#
# Give a package flags of its own by: PACKAGE/%.elf: KERNEL_FLAGS += ...
# and generated headers by:           $(call program_files,PACKAGE,SOURCES): HEADER

RV_PREFIX ?= riscv64-unknown-elf-
RV_CC = $(RV_PREFIX)gcc
# When GCC 12 moves a store out of a loop, it may repeat a volatile one after it: a word twice pushed.
RV_CODE_FLAGS = -march=rv32im -mabi=ilp32 --specs=picolibc.specs -O2 -g -ffunction-sections \
    -fdata-sections -fno-asynchronous-unwind-tables -fno-move-loop-stores
RV_FLAGS = $(RV_CODE_FLAGS) -Wall -Wextra -DCRADLE_CHIP=$(CRADLE_CHIP) -I$(CRADLE_INCLUDE) \
    -idirafter $(CRADLE_INCLUDE)/firmware/cxx
# Each call in a kernel's own source keeps its own instruction, so that a fault can name its line.
RV_KEEP_CALLS = -fno-optimize-sibling-calls -fno-crossjumping -fno-tree-tail-merge -fno-ipa-icf
RV_LANGUAGE = $(if $(filter %.cpp,$(1)),-std=gnu++17 -fno-exceptions -fno-rtti,\
    -std=gnu11 -Werror=implicit-function-declaration)
RV_LINK_FLAGS = -nostartfiles -Wl,--gc-sections,--nmagic
# Before the C library, whose assert and abort it replaces, and after it, for its stdout.
RV_LIBS = -lcradle-llk --oslib=cradle-llk

RISCS := brisc trisc0 trisc1 trisc2 ncrisc
risc_macro = -DRISC=RISC_$(subst brisc,BRISC,$(subst ncrisc,NCRISC,$(subst trisc,TRISC,$(1))))
risc_source = $(if $(filter brisc,$(1)),writer,$(if $(filter ncrisc,$(1)),reader,compute))
source_for = $(firstword $(wildcard $(addprefix $(2)/$(call risc_source,$(1)),.c .cpp)))
sources_for = $(call source_for,$(1),$(2)) \
    $(sort $(wildcard $(addprefix $(2)/$(call risc_source,$(1))/*,.c .cpp)))
program_riscs = $(foreach r,$(RISCS),$(if $(call source_for,$(r),$(1)),$(r)))
program_files = $(patsubst %,$(1)/%.elf,$(call program_riscs,$(2)))

# PACKAGE, RISC, SOURCES. Objects lie beside their lists of headers.
kernel_objects = $(foreach source,$(3),\
    $(1)/.deps/$(2)-$(notdir $(patsubst %/,%,$(dir $(source))))-$(notdir $(source)).o)

# PACKAGE, RISC, SOURCE, FLAGS
kernel_compile = $(RV_CC) $(call RV_LANGUAGE,$(3)) $(RV_FLAGS) $(call risc_macro,$(2)) $(4) \
    $(RV_KEEP_CALLS) $(KERNEL_FLAGS) -MMD -MP -MT $@ -c $(3) \
    -o $(strip $(call kernel_objects,$(1),$(2),$(3)))

# PACKAGE, RISC, SOURCES, FLAGS
define kernel_rule
$(1)/$(2).elf: $(3) $$(addprefix $$(CRADLE_FIRMWARE)/,libcradle-llk.a $(2).ld stack.awk)
	$$(call say,RV32,$$@)
	@mkdir -p $$(@D)/.deps
	$$(Q)$(foreach source,$(3),$$(call kernel_compile,$(1),$(2),$(source),$(4)) &&) \
	    $$(RV_CC) $$(RV_FLAGS) $$(KERNEL_FLAGS) $(call kernel_objects,$(1),$(2),$(3)) \
	    $$(RV_LINK_FLAGS) -T $$(CRADLE_FIRMWARE)/$(2).ld -L$$(CRADLE_FIRMWARE) $$(RV_LIBS) -o $$@
	$$(Q)$$(RV_PREFIX)objdump -dt --no-show-raw-insn $$@ | \
	    awk -v elf=$$@ -f $$(CRADLE_FIRMWARE)/stack.awk || { rm $$@; exit 1; }
-include $(patsubst %.o,%.d,$(call kernel_objects,$(1),$(2),$(3)))

endef

define program_elfs
$(foreach r,$(call program_riscs,$(2)),$(call kernel_rule,$(1),$(r),$(call sources_for,$(r),$(2))))
.PHONY: $(1)/elfs
$(1)/elfs: $(call program_files,$(1),$(2))
endef

# Only TRISC1 differs between ops. The rest come ready made, TRISC0's and TRISC2's by the op's shape:
# its header's NAME_SHAPE, which ckernels/eltwise/any_op.h explains.
ELTWISE_SOURCE = $(CRADLE_INCLUDE)/ckernels/eltwise
ELTWISE_SHAPES := 0 1 2 3
op_flags = -DOP=$(2) -DSHAPE=$(2)_SHAPE -include $(1)
op_shape = $$(echo $(2)_SHAPE | $(RV_CC) $(RV_FLAGS) $(call risc_macro,trisc0) $(KERNEL_FLAGS) \
    -imacros $(1) -E -P - | tail -n 1)

define op_elfs
$(call kernel_rule,$(1),trisc1,$(ELTWISE_SOURCE)/compute.c,$$(call op_flags,$(1)/$(2).h,$(2)))
$(call kernel_rule,$(1)/macro,trisc1,$(ELTWISE_SOURCE)/compute.c,-DSFPU_MACRO_SCHEDULE \
    $$(call op_flags,$(1)/$(2).h,$(2)))
$(1)/trisc1.elf $(1)/macro/trisc1.elf: $(1)/$(2).h
$(1)/brisc.elf $(1)/ncrisc.elf: $(1)/%: $$(CRADLE_FIRMWARE)/eltwise/% $(1)/$(2).h
	$$(Q)cp $$< $$@
$(1)/trisc0.elf $(1)/trisc2.elf: $(1)/%: $(1)/$(2).h \
    $$(foreach shape,$$(ELTWISE_SHAPES),$$(CRADLE_FIRMWARE)/eltwise/$$(shape)/%)
	$$(Q)cp $$(CRADLE_FIRMWARE)/eltwise/$$(call op_shape,$$<,$(2))/$$* $$@
.PHONY: $(1)/elfs
$(1)/elfs: $(RISCS:%=$(1)/%.elf) $(1)/macro/trisc1.elf
endef
