# `make check` builds and runs the example programs against the Cradle that pkg-config finds, and
# `make ops` checks and times the example ops.
ifneq ($(shell pkg-config --exists cradle && echo found),found)
$(error pkg-config does not find Cradle: add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH)
endif

# The shell gets the paths from pkg-config, since make cannot hold one with spaces.
variable = $$(pkg-config --variable=$(1) cradle | tr -d '\\')
CRADLE = "$(call variable,bindir)/cradle"
CRADLE_BUILD = "$(call variable,bindir)/cradle-build"
PYTHON ?= /usr/bin/python3
RUN_PYTHON = PYTHONPATH="$(call variable,pythondir)" $(PYTHON)
OPS := softcap lerp sincos softplus
PORTS := eltwise_binary matmul_single_core
PROGRAMS := $(patsubst %,build/%/op.json,root_floor masked_gelu multicast $(PORTS))
HOSTS := build/host $(patsubst %,build/%/host,masked_gelu $(PORTS))

.PHONY: all check ops clean
all: build/softcap/op.json $(PROGRAMS) $(HOSTS)

$(OPS:%=build/%/op.json): build/%/op.json: %.c
	$(CRADLE_BUILD) $< -o $(@D)

.SECONDEXPANSION:
$(PROGRAMS): build/%/op.json: $$(wildcard $$*/*)
	$(CRADLE_BUILD) $* -o $(@D)

$(HOSTS): build/%: %.c
	mkdir -p $(@D)
	$(CC) -Wall -o $@ $< $(shell pkg-config --cflags --libs cradle) -lm

check: all
	$(CRADLE) ulp build/softcap
	$(CRADLE) bench build/softcap
	$(CRADLE) run build/root_floor --values 2.5,16.9,-0.5
	$(CRADLE) ulp build/root_floor --dtype all --sample 100000
	build/host
	$(RUN_PYTHON) script.py
	build/masked_gelu/host
	$(RUN_PYTHON) masked_gelu/launch.py
	$(RUN_PYTHON) multicast/seeds.py
	build/eltwise_binary/host
	build/matmul_single_core/host
	$(RUN_PYTHON) transformer.py

ops: $(OPS:%=build/%/op.json)
	$(CRADLE) ulp $(OPS:%=build/%) --dtype all --sample 300000
	$(CRADLE) bench $(OPS:%=build/%)

clean:
	rm -rf build
