# Each part has its own fragment beside it. All output goes under $(B), laid out as it installs.
B ?= build
VERSION := 0.3.0
# Debian's Python modules load only in Debian's own interpreter.
PYTHON ?= /usr/bin/python3

# The first chip is the default. `all` and `test` take each in turn, unless CHIP= names one.
CHIPS := wormhole blackhole
OTHER_CHIPS := $(if $(CHIP),,$(wordlist 2,9,$(CHIPS)))
CHIP ?= $(firstword $(CHIPS))
CHIP_BUILD := $(B)/$(CHIP)
CHIP_DATA := $(B)/lib/cradle/$(CHIP)
OPS_DIRECTORY := $(CHIP_DATA)/ops
CRADLE_FIRMWARE := $(CHIP_DATA)/firmware

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
.DEFAULT_GOAL := all
.PHONY: all clean

include mk/setup.mk

ifeq ($(filter setup,$(MAKECMDGOALS)),)
include mk/host.mk
# A fragment adds what it builds to `all`, and what only the tests need to `test-programs`.
include $(filter-out mk/% $(B)/% examples/%,$(wildcard */*.mk host/*/*.mk host/*/*/*.mk))
include $(wildcard ckernels/*/*.mk tests/*/*.mk tools/*/*.mk)
include $(filter-out mk/setup.mk mk/host.mk,$(wildcard mk/*.mk))
-include $(shell find $(B) -path $(B)/vendor -prune -o -name '*.d' -print 2>/dev/null)

test-programs: | all
all test-programs:
	+$(Q)$(foreach chip,$(OTHER_CHIPS),$(MAKE) CHIP=$(chip) $@ &&) :

clean:
	rm -rf $(B)
endif
