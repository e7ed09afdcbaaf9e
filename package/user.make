# cradle-build's rules. _prefix_ and _source_ are links, and _out_ receives the package.
CRADLE_INCLUDE := _prefix_/include/cradle
CRADLE_FIRMWARE := _prefix_/lib/cradle/$(CHIP)/firmware
SFPASM_ARCHIVE := _prefix_/lib/cradle/sfpasm/libsfpasm.a
SFPASM_WORK := work
# An op is nested macros, in which one mistake would be a page of errors.
ONE_LINE := -Wfatal-errors -ftrack-macro-expansion=0 -fno-diagnostics-show-caret
# With these, the op would build, and record some other value than was meant.
ERRORS := implicit-function-declaration return-type uninitialized missing-braces int-conversion \
    infinite-recursion
SFPASM_FLAGS := $(ONE_LINE) -O1 -g -Wall -Wextra $(ERRORS:%=-Werror=%) -I$(CRADLE_INCLUDE) $(FLAGS)

# gdb and assertions then name the files where they really are.
KERNEL_FLAGS := -I_out_ -I_prefix_/lib/cradle/$(CHIP)/ops $(FLAGS) \
    "-fdebug-prefix-map=_prefix_=$$PREFIX" "-fdebug-prefix-map=_out_=$$OUT" \
    "-fdebug-prefix-map=_source_=$$SOURCE" -fmacro-prefix-map=_source_/= \
    -fmacro-prefix-map=$(CRADLE_INCLUDE)/=

all: _out_/elfs
include $(CRADLE_FIRMWARE)/program.make _prefix_/lib/cradle/sfpasm/op.make

# The name of the op that a file declares, from the symbols of its object. A file that does not
# compile gets its own name, so that its rule runs and shows why.
includes_sfpasm = $(filter %/sfpasm.h,$(shell $(CC) $(SFPASM_FLAGS) -MM -MG $(1) 2>/dev/null))
symbols = $(shell $(CC) -std=gnu11 $(SFPASM_FLAGS) -fno-toplevel-reorder -c $(1) -o probe.o \
    2>/dev/null && nm -gpP --defined-only probe.o || echo sfpu_op_$(basename $(notdir $(1))))
op_name = $(patsubst sfpu_op_%,%,$(firstword $(filter sfpu_op_%,$(call symbols,$(1)))))

ifdef FILE
_out_/elfs:
$(foreach name,$(call op_name,_source_/$(FILE)),\
    $(eval $(call sfpu_op,_out_,$(name),_source_/$(FILE)))\
    $(if $(TT_METAL),$(eval $(call sfpu_drop_in,_out_/tt-metal,$(name)))\
        $(eval all: _out_/tt-metal/$(name).h)))
else
$(eval $(call program_elfs,_out_,_source_))
define included_op
$(call sfpu_op,_out_/$(1),$(1),$(2))
$(call program_files,_out_,_source_): _out_/$(1)/$(1).h
endef
$(foreach file,$(wildcard _source_/*.c),$(if $(call includes_sfpasm,$(file)),\
    $(foreach name,$(call op_name,$(file)),$(eval $(call included_op,$(name),$(file))))))
endif
