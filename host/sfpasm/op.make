# The rule from an SFPU op's C file to its package, in this tree and outside it. Set these, then
# include this file after firmware/program.make:
#   SFPASM_ARCHIVE   libsfpasm.a, which holds the built-in ops' functions too
#   SFPASM_FLAGS     for the host's compiler: at least -I for host/sfpasm/ and ckernels/sfpu/
#   SFPASM_WORK      a directory for objects and generators
#
# $(eval $(call sfpu_op,PACKAGE,NAME,SOURCE))   makes PACKAGE/{op.json,NAME.h,NAME.lst}, and the
#                                               target PACKAGE/elfs
# $(eval $(call sfpu_drop_in,DIRECTORY,NAME))   after that, makes DIRECTORY/NAME.h for tt-metal

# A generator is replaced only if it differs, so that a change to one op does not assemble all.
define sfpu_op
$$(SFPASM_WORK)/$(2).linked: $(3) $$(SFPASM_ARCHIVE)
	@mkdir -p $$(@D)
	$$(Q)$$(CC) -std=gnu11 -ffp-contract=off $$(SFPASM_FLAGS) -MMD -MP -MT $$@ -MF $$(@:.linked=.d) \
	    $(3) -Wl,--defsym=sfpasm_op=sfpu_op_$(2) $$(SFPASM_ARCHIVE) -lm -o $$@
	$$(Q)cmp -s $$@ $$(@:.linked=) || cp -f $$@ $$(@:.linked=)
$$(SFPASM_WORK)/$(2): $$(SFPASM_WORK)/$(2).linked ;
$(1)/op.json $(1)/$(2).h $(1)/$(2).lst &: $$(SFPASM_WORK)/$(2)
	$$(call say,SFPASM,$(2))
	@mkdir -p $(1)
	$$(Q)$$< --chip $$(CRADLE_CHIP) $(1)
-include $$(SFPASM_WORK)/$(2).d
$(call op_elfs,$(1),$(2))
endef

define sfpu_drop_in
$(1)/$(2).h: $$(SFPASM_WORK)/$(2)
	$$(call say,SFPASM,'$(2) for tt-metal')
	@mkdir -p $(1)
	$$(Q)$$< --tt-metal $(1)
endef
