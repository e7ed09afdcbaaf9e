# Host code. $(call objects,SOURCES) names the objects of C files; a fragment links them.
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Werror
# The model and the references depend on every rounding being the one that is written.
HOST_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. -I$(B)/gen -I$(B)/include -ffp-contract=off $(WARNINGS) \
    -DCRADLE_VERSION='"$(VERSION)"'
SANITIZE ?=

# Each step prints a short line, or its commands with V=1, or a dot with DOTS=1.
Q := $(if $(V),,@)
say = $(if $(V),@:,$(if $(DOTS),@printf .,@printf '  %-7s %s\n' $(1) $(2)))
end_dots = $(if $(DOTS),@echo)
objects = $(patsubst %.c,$(B)/obj/%.o,$(1))

define compile
$(call say,CC,$<)
@mkdir -p $(@D)
$(Q)$(CC) $(HOST_FLAGS) -fPIC -fvisibility=hidden $(CPPFLAGS) $(CFLAGS) $(SANITIZE) $(1) \
    $(FILE_FLAGS) -MMD -MP -c $< -o $@
endef

# cradle.h finds this header as it does once installed.
HOST_HEADERS := $(B)/include/cradle/firmware/dtype.h

# One file gets flags of its own by: $(call objects,FILE.c): FILE_FLAGS := -O3
$(B)/obj/%.o: %.c | $(HOST_HEADERS)
	$(compile)

# The model, the back ends and the tests are compiled for a chip, which is $(2) or else $(CHIP).
chip_objects = $(patsubst %.c,$(B)/$(or $(2),$(CHIP))/obj/%.o,$(1))
define chip_rule
$(B)/$(1)/obj/%.o: %.c | $(HOST_HEADERS)
	$$(call compile,-DCRADLE_CHIP=$(1))
endef
$(foreach chip,$(sort $(CHIPS) $(CHIP)),$(eval $(call chip_rule,$(chip))))

# Recipes. $(call link,FLAGS) links the objects and archives among the prerequisites.
define link
$(call say,LINK,$@)
@mkdir -p $(@D)
$(Q)$(CC) $(LDFLAGS) $(SANITIZE) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(1)
endef

copy = $(Q)mkdir -p $(@D) && cp -f $< $@

define archive
$(call say,AR,$@)
@mkdir -p $(@D)
$(Q)rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)
endef

# The C files of folders, and of the folders in them. One that has a chip's name is for that chip.
CHIP_FOLDERS := $(notdir $(patsubst %/,%,$(wildcard firmware/hw/*/)))
for_chip = $(foreach file,$(1),\
    $(if $(filter $(filter-out $(or $(2),$(CHIP)),$(CHIP_FOLDERS)),$(subst /, ,$(file))),,$(file)))
all_sources = $(sort $(wildcard $(foreach folder,$(1),$(folder)/*.c $(folder)/*/*.c $(folder)/*/*/*.c)))
sources = $(call for_chip,$(call all_sources,$(1)),$(2))

# The vector unit takes its chip at run time, since the assembler and the checker link it.
LANE_SOURCES := $(call all_sources,host/model/sfpu)
VECTOR_SOURCES := $(LANE_SOURCES) $(addprefix host/model/tensix/,rwc.c expander.c disasm.c)
MODEL_SOURCES := $(filter-out $(LANE_SOURCES),$(call sources,host/model))
back_end_sources = $(filter-out host/device/qemu/plugin/% host/device/ttsim/server.c host/device/child.c,\
    $(call sources,host/device,$(1)))
LIB_OBJECTS := $(CHIPS:%=$(B)/%/back_ends.o) \
    $(call objects,$(call sources,host/base host/lib host/ops) host/device/child.c host/model/riscv/rv32.c)

# Each layer as an archive, for the tools and tests that link it.
MODEL_ARCHIVE := $(CHIP_BUILD)/libmodel.a
LIB_ARCHIVE := $(B)/obj/libcore.a
EVAL_ARCHIVE := $(B)/obj/libeval.a
LIB_LIBS := -ldw -lelf -ljansson -lm
# Before FLINT 3, Arb was a library of its own.
ARB_LIB := $(if $(filter /%,$(shell $(CC) -print-file-name=libflint-arb.so)),-lflint-arb)
EVAL_LIBS := -fopenmp $(ARB_LIB) -lflint -lmpfr -lgmp -lm

$(MODEL_ARCHIVE): $(call chip_objects,$(MODEL_SOURCES) $(call back_end_sources,$(CHIP))) \
    $(call objects,$(LANE_SOURCES))
	$(archive)
$(LIB_ARCHIVE): $(LIB_OBJECTS)
	$(archive)
$(EVAL_ARCHIVE): $(call objects,$(call sources,host/eval) $(VECTOR_SOURCES))
	$(archive)
