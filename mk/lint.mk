# `make lint` and `make format` take the whole tree, or FILES="...".
ifneq ($(filter lint% format,$(MAKECMDGOALS)),) # No other goal needs git.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
endif
C_FILES = $(filter %.c %.h %.cpp,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))
TIDY = $(addprefix tidy/,$(filter %.c,$(FILES)))

# A fragment gives its files other flags by: tidy/firmware/%: TIDY_FLAGS = ...
TIDY_FLAGS = $(HOST_FLAGS) -fopenmp
tidy/%.c: | $(HOST_HEADERS)
	$(call say,TIDY,$*.c)
	$(Q)out=$$(clang-tidy --quiet $*.c -- $(TIDY_FLAGS) \
	    $(addprefix -DCRADLE_CHIP=,$(filter $(CHIP_FOLDERS),$(subst /, ,$*))) 2>&1) || { echo "$$out"; exit 1; }

.PHONY: lint lint-text format
lint: lint-text $$(TIDY)
lint-text:
	$(if $(C_FILES),$(Q)clang-format --dry-run --Werror $(C_FILES))
	$(if $(PYTHON_FILES),$(Q)$(PYTHON) -m flake8 $(PYTHON_FILES))
	$(if $(TYPED_FILES),$(Q)$(PYTHON) -m mypy --cache-dir $(B)/mypy $(TYPED_FILES))
format:
	$(if $(C_FILES),$(Q)clang-format -i $(C_FILES))
