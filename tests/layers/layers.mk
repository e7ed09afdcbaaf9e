# The layers' tests that `make test` has no time for: LAYER_SEEDS cases of each op, and whole layers.
LAYER_SEEDS ?= 500
.PHONY: test-layers
test-layers: all test-programs
	$(TEST_ENV) LAYER_SEEDS=$(LAYER_SEEDS) $(PYTHON) -m pytest -n auto tests/layers $(PYTEST)
