# The libFuzzer targets of tests/fuzz, under ASan and UBSan, in a build tree of their own.
# `make fuzz` runs each for FUZZ_SECONDS, `make fuzz-NAME` one; `make fuzz-quick` is seeded.
# Those of the model run for each chip.
FUZZERS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600
FUZZ_LIMIT = -max_total_time=$(FUZZ_SECONDS)
FUZZ_TREE := $(B)/fuzz
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

$(CHIP_BUILD)/tests/fuzz/%: $(CHIP_BUILD)/obj/tests/fuzz/%.o $(MODEL_ARCHIVE) $(LIB_ARCHIVE)
	$(call link,-fsanitize=fuzzer $(LIB_LIBS))

.PHONY: fuzz fuzz-quick fuzzers
fuzzers:
	$(Q)$(MAKE) B=$(FUZZ_TREE) CC=clang SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
	    $(FUZZERS:%=$(FUZZ_TREE)/$(CHIP)/tests/fuzz/fuzz_%)

# A fragment gives a target first inputs by: fuzz-NAME: FUZZ_SEEDS = DIRECTORY
fuzz-%: fuzzers
	@mkdir -p $(FUZZ_TREE)/$(CHIP)/corpus/$*
	$(FUZZ_TREE)/$(CHIP)/tests/fuzz/fuzz_$* $(FUZZ_LIMIT) -verbosity=0 -print_final_stats=1 \
	    -artifact_prefix=$(FUZZ_TREE)/$(CHIP)/$*- $(FUZZ_TREE)/$(CHIP)/corpus/$* $(FUZZ_SEEDS)

fuzz fuzz-quick: $(FUZZERS:%=fuzz-%)
	+$(Q)$(foreach chip,$(OTHER_CHIPS),$(MAKE) CHIP=$(chip) FUZZERS='chip tensix' $@ &&) :
fuzz-quick: FUZZ_LIMIT = -seed=1 -runs=20000

# The C tests and the command line's, with the program and the library built under both sanitizers.
# QEMU cannot load a plugin built so; the fuzzers and unit tests cover the model instead.
SANITIZED := $(B)/sanitized
.PHONY: sanitize
sanitize: all test-programs
	$(Q)$(MAKE) B=$(SANITIZED) SANITIZE='$(SANITIZERS)' $(SANITIZED)/bin/cradle \
	    $(patsubst $(B)/%,$(SANITIZED)/%,$(UNIT_TESTS))
	$(Q)mkdir -p $(SANITIZED)/lib && ln -sfnr $(B)/lib/cradle $(SANITIZED)/lib/cradle
	$(Q)ln -sfnr $(CHIP_BUILD)/tests/kernels $(SANITIZED)/$(CHIP)/tests/kernels
	$(TEST_ENV) CRADLE_BUILD='$(abspath $(SANITIZED))' $(PYTHON) -m pytest -n auto \
	    -k 'not memory_cap' tests/test_unit.py tests/cli
