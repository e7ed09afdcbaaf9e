# The matmul and transpose packages.
define layer_package
$$(eval $$(call program_elfs,$$(OPS_DIRECTORY)/$(1),ckernels/$(1)))
$$(OPS_DIRECTORY)/$(1)/op.json: ckernels/$(1)/op.json \
    $$(call program_files,$$(OPS_DIRECTORY)/$(1),ckernels/$(1))
	$$(Q)cp $$< $$@
all: $$(OPS_DIRECTORY)/$(1)/op.json
endef
$(foreach op,matmul transpose,$(eval $(call layer_package,$(op))))

tidy/ckernels/matmul/compute/%: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_TRISC1
