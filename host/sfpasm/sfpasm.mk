# The assembler, and a package for each op: ckernels/sfpu/FAMILY/NAME.c declares the op NAME, and
# the files beside those folders are the blocks that ops share.
SFPASM_ARCHIVE := $(B)/lib/cradle/sfpasm/libsfpasm.a
SFPASM_FLAGS = $(LDFLAGS) $(SANITIZE)
SFPASM_WORK := $(B)/obj/generators
include host/sfpasm/op.make

SFPU_SOURCES := $(call sources,ckernels/sfpu)
SFPU_OP_SOURCES := $(wildcard ckernels/sfpu/*/*.c)
SFPU_OPS := $(basename $(notdir $(SFPU_OP_SOURCES)))
SFPU_FUNCTIONS := $(B)/gen/ckernels/sfpu/functions.h

SFPASM_PROGRAMS := $(addprefix host/sfpasm/,main.c conversions.c functions.c)
SFPASM_OBJECTS := $(call objects,$(filter-out $(SFPASM_PROGRAMS),$(call sources,host/sfpasm)) \
    $(VECTOR_SOURCES) $(call sources,host/base/expression) \
    $(addprefix host/base/,config.c error.c format.c host_type.c scalars.c))
$(call objects,host/sfpasm/graph/evaluate.c): FILE_FLAGS := -O3

$(SFPASM_ARCHIVE): $(SFPASM_OBJECTS) $(call objects,host/sfpasm/main.c $(SFPU_SOURCES))
	$(archive)
$(B)/lib/cradle/sfpasm/op.make: host/sfpasm/op.make
	$(copy)

# Ops call one another through functions.h, so that adding one means adding one file. To learn their
# operands, they are first compiled against a draft that gives only their names, and never run.
DRAFT := $(B)/obj/draft
DRAFT_FUNCTIONS := $(DRAFT)/ckernels/sfpu/functions.h
FUNCTIONS_FLAGS := -DBUILT_IN_OPS='$(foreach op,$(SFPU_OPS),OP($(op)))'

$(DRAFT_FUNCTIONS): $(dir $(SFPU_OP_SOURCES))
	@mkdir -p $(@D)
	$(Q){ echo '#include "host/sfpasm/sfpasm.h"'; printf 'vec sfpu_%s();\n' $(SFPU_OPS); } > $@
$(DRAFT)/%.o: %.c $(DRAFT_FUNCTIONS)
	$(call compile,-iquote $(DRAFT) -O0 -w $(FUNCTIONS_FLAGS))
$(DRAFT)/functions: $(patsubst %.c,$(DRAFT)/%.o,host/sfpasm/functions.c $(SFPU_SOURCES)) \
    $(SFPASM_OBJECTS)
	$(call link,-lm)
tidy/host/sfpasm/functions.c: TIDY_FLAGS += $(FUNCTIONS_FLAGS)

$(SFPU_FUNCTIONS).new: $(DRAFT)/functions
	@mkdir -p $(@D)
	$(Q)$< > $@
	$(Q)cmp -s $@ $(SFPU_FUNCTIONS) || cp $@ $(SFPU_FUNCTIONS)
$(SFPU_FUNCTIONS): $(SFPU_FUNCTIONS).new ;
$(call objects,$(SFPU_SOURCES)) $(SFPU_SOURCES:%=tidy/%): | $(SFPU_FUNCTIONS)

$(foreach op,$(SFPU_OPS),$(eval \
    $(call sfpu_op,$(OPS_DIRECTORY)/$(op),$(op),$(call objects,$(filter %/$(op).c,$(SFPU_OP_SOURCES))))))

DROP_IN_DIRECTORY := $(B)/include/cradle/tt-metal
DROP_INS := $(SFPU_OPS:%=$(DROP_IN_DIRECTORY)/%.h)
$(foreach op,$(SFPU_OPS),$(eval $(call sfpu_drop_in,$(DROP_IN_DIRECTORY),$(op))))

$(B)/obj/conversions: $(call objects,host/sfpasm/conversions.c) $(SFPASM_OBJECTS)
	$(call link,-lm)
$(CHIP_BUILD)/gen/llk/conversions.h: $(B)/obj/conversions
	$(call say,SFPASM,conversions)
	@mkdir -p $(@D)
	$(Q)$< --chip $(CHIP) > $@

# `make op-NAME` assembles one op, without its ELFs, and prints its slots.
op-%: $(OPS_DIRECTORY)/%/op.json
	@grep 'slots a row' $(OPS_DIRECTORY)/$*/$*.lst

.PHONY: ops drop-ins
drop-ins: $(DROP_INS)
op_packages = $(foreach op,$(1),$(addprefix $(OPS_DIRECTORY)/$(op)/,op.json elfs))
# ONLY="exp log" makes a quick build, without the other elementwise ops or what serves tt-metal.
ops: $(call op_packages,$(or $(ONLY),$(SFPU_OPS)))
all: ops $(if $(ONLY),,drop-ins) $(B)/lib/cradle/sfpasm/op.make

$(addprefix $(CHIP_BUILD)/tests/sfpasm/test_sfpasm_,graphs macros): $(SFPASM_OBJECTS)

# Every built-in function inside a user's op, where `make test` takes five.
.PHONY: test-functions
test-functions: all
	$(TEST_ENV) EVERY_FUNCTION=1 $(PYTHON) -m pytest -n auto tests/sfpasm/test_numerics.py $(PYTEST)
