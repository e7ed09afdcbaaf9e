# The max_pool2d package, and the tests that `make test` has no time for.
POOL_PACKAGE := $(OPS_DIRECTORY)/max_pool2d
$(eval $(call program_elfs,$(POOL_PACKAGE),ckernels/pool))

# Between blocks the unpack thread has no time for a frame that only names a fault's line.
$(POOL_PACKAGE)/%.elf: private KERNEL_FLAGS += -foptimize-sibling-calls

$(POOL_PACKAGE)/op.json: ckernels/pool/op.json $(call program_files,$(POOL_PACKAGE),ckernels/pool)
	$(Q)cp $< $@

all: $(POOL_PACKAGE)/op.json

tidy/ckernels/pool/compute/%: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_TRISC0

SEEDS ?= 3000
.PHONY: test-pool
test-pool: all
	$(TEST_ENV) POOL_SEEDS=$(SEEDS) $(PYTHON) -m pytest -n auto tests/ops/test_pool.py $(PYTEST)
