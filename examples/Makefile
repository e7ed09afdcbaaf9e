# `make check` builds and runs every example against the Cradle that pkg-config finds.
ifneq ($(shell pkg-config --exists cradle && echo found),found)
$(error pkg-config does not find Cradle: add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH)
endif

# The shell gets the paths from pkg-config, since make cannot hold one with spaces.
variable = $$(pkg-config --variable=$(1) cradle | tr -d '\\')
CRADLE = "$(call variable,bindir)/cradle"
CRADLE_BUILD = "$(call variable,bindir)/cradle-build"
PYTHON ?= /usr/bin/python3

.PHONY: all check clean
all: build/mish/op.json build/root_floor/op.json build/host

build/mish/op.json: mish.c
	$(CRADLE_BUILD) mish.c -o $(@D)

build/root_floor/op.json: $(wildcard root_floor/*)
	$(CRADLE_BUILD) root_floor -o $(@D)

build/host: host.c
	mkdir -p $(@D)
	$(CC) -Wall -o $@ $< $(shell pkg-config --cflags --libs cradle) -lm

check: all
	$(CRADLE) ulp build/mish
	$(CRADLE) bench build/mish
	$(CRADLE) run build/root_floor --values 2.5,16.9,-0.5
	$(CRADLE) ulp build/root_floor --dtype all --sample 100000
	build/host
	PYTHONPATH="$(call variable,pythondir)" $(PYTHON) script.py

clean:
	rm -rf build
