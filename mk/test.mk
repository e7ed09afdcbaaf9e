# `make test [TTSIM=path/to/libttsim.so] [PYTEST='-k name']`. pytest runs the cmocka programs too.
# TTSIM is for the first chip that is tested, and TTSIM_NAME for any later one.
UNIT_TESTS := $(patsubst %.c,$(CHIP_BUILD)/%,$(wildcard tests/*/test_*.c))

# A test that needs more objects lists them as prerequisites, in its part's fragment.
$(UNIT_TESTS): $(CHIP_BUILD)/%: $(CHIP_BUILD)/obj/%.o $(MODEL_ARCHIVE) $(EVAL_ARCHIVE) $(LIB_ARCHIVE)
	$(call link,$(MODEL_ARCHIVE) -lcmocka $(LIB_LIBS) $(EVAL_LIBS))

TEST_ENV = CRADLE_CHIP=$(CHIP) CRADLE_BUILD='$(abspath $(B))' CRADLE_PREFIX='$(abspath $(B))' TTSIM='$(if $(TTSIM),$(abspath $(TTSIM)))' \
    PYTHONPYCACHEPREFIX='$(abspath $(B))/pycache'

.PHONY: test test-programs
test-programs: $(UNIT_TESTS)
test: all test-programs
	$(end_dots)
	$(Q)$(TEST_ENV) $(PYTHON) -m pytest -n auto --dist loadgroup $(PYTEST)
	+$(Q)$(foreach chip,$(OTHER_CHIPS),$(MAKE) CHIP=$(chip) TTSIM='$(TTSIM_$(chip))' $@ &&) :

.PHONY: baseline
baseline: all
	$(Q)$(TEST_ENV) PYTHONPATH=tests $(PYTHON) tests/ops/test_speed.py
	+$(Q)$(foreach chip,$(OTHER_CHIPS),$(MAKE) CHIP=$(chip) $@ &&) :
