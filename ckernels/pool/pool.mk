# The max_pool2d and avg_pool2d packages, and the tests that `make test` has no time for.
POOL_PACKAGES := $(addprefix $(OPS_DIRECTORY)/,max_pool2d avg_pool2d)
$(foreach package,$(POOL_PACKAGES),$(eval $(call program_elfs,$(package),ckernels/pool)))

# Between blocks the unpack thread has no time for a frame that only names a fault's line.
$(addsuffix /%.elf,$(POOL_PACKAGES)): private KERNEL_FLAGS += -foptimize-sibling-calls
$(OPS_DIRECTORY)/avg_pool2d/%.elf: private KERNEL_FLAGS += -DPOOL_SUMS=1

$(POOL_PACKAGES:%=%/op.json): $(OPS_DIRECTORY)/%/op.json: \
    $(addprefix $(OPS_DIRECTORY)/%/,$(addsuffix .elf,$(RISCS)))
	$(Q)echo '{"name": "$*", "elementwise": false}' > $@

all: $(POOL_PACKAGES:%=%/op.json)

tidy/ckernels/pool/compute/%: TIDY_FLAGS = $(RV_TIDY_FLAGS) -DRISC=RISC_TRISC0

SEEDS ?= 3000
.PHONY: test-pool
test-pool: all
	$(TEST_ENV) POOL_SEEDS=$(SEEDS) $(PYTHON) -m pytest -n auto tests/ops/test_pool.py $(PYTEST)
