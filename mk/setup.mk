# `make setup GOAL...` installs what is missing, and only then reads the other fragments, in a
# second make, since they ask the tools that it installs.
.PHONY: setup
setup:
	@mk/setup.sh

ifneq ($(filter setup,$(MAKECMDGOALS)),)
AFTER_SETUP := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: after-setup $(AFTER_SETUP)
$(AFTER_SETUP): after-setup ; @:
after-setup: setup
	@$(MAKE) $(AFTER_SETUP)
endif
