# cradle-build's rules. _prefix_ and _source_ are links, and _out_ receives the package.
CRADLE_INCLUDE := _prefix_/include/cradle
CRADLE_FIRMWARE := _prefix_/lib/cradle/firmware
SFPASM_ARCHIVE := _prefix_/lib/cradle/sfpasm/libsfpasm.a
SFPASM_WORK := work
SFPASM_FLAGS := -O1 -g -Wall -Wextra -Werror=implicit-function-declaration -I$(CRADLE_INCLUDE) $(FLAGS)

# gdb and assertions then name the files where they really are.
KERNEL_FLAGS := -Werror=implicit-function-declaration -I_out_ -I_prefix_/lib/cradle/ops $(FLAGS) \
    "-fdebug-prefix-map=_prefix_=$$PREFIX" "-fdebug-prefix-map=_out_=$$OUT" \
    "-fdebug-prefix-map=_source_=$$SOURCE" -fmacro-prefix-map=_source_/= \
    -fmacro-prefix-map=$(CRADLE_INCLUDE)/=

all: _out_/elfs
include $(CRADLE_FIRMWARE)/program.make _prefix_/lib/cradle/sfpasm/op.make

op_name = $(firstword $(shell sed -nE 's/^\s*SFPU_(RAW_)?OP(_OF)?.\s*(\w+).*/\3/p' $(1)))

ifdef FILE
$(eval $(call sfpu_op,_out_,$(call op_name,_source_/$(FILE)),_source_/$(FILE)))
else
$(eval $(call program_elfs,_out_,_source_))
define included_op
$(call sfpu_op,_out_/$(1),$(1),$(2))
$(call program_files,_out_,_source_): _out_/$(1)/$(1).h
endef
$(foreach file,$(wildcard _source_/*.c),$(foreach name,$(call op_name,$(file)),\
    $(eval $(call included_op,$(name),$(file)))))
endif
