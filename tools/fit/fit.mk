# cradle-fit, with its package and the model's multiply-add.
FIT_DIRECTORY := $(B)/lib/cradle/fit
FIT := $(B)/bin/cradle-fit $(FIT_DIRECTORY)/libmad.so \
    $(patsubst tools/fit/%,$(FIT_DIRECTORY)/%,$(wildcard tools/fit/*.py))
all: $(FIT)

$(B)/bin/cradle-fit: tools/fit/cradle-fit
	$(copy)
$(FIT_DIRECTORY)/%.py: tools/fit/%.py
	$(copy)
$(FIT_DIRECTORY)/libmad.so: host/model/sfpu/mad.c $(wildcard host/model/sfpu/mad.h host/base/*.h)
	@mkdir -p $(@D)
	$(Q)$(CC) -I. -O2 -shared -fPIC -o $@ $<

# `make fit` regenerates the constants of every kernel, and `make fit OPS="exp log"` of those named.
# A recipe may build on those of the blocks and of other families.
FIT_RECIPES = $(wildcard $(foreach op,$(or $(OPS),*),ckernels/*/$(op)_fit.py ckernels/*/*/$(op)_fit.py \
    llk/*/$(op)_fit.py))

.PHONY: fit
fit: $(FIT)
	$(Q)PYTHONPATH=$$(printf %s: ckernels/sfpu ckernels/sfpu/*/) $(PYTHON) -B $< $(FIT_RECIPES)
	$(Q)clang-format -i $(wildcard $(FIT_RECIPES:_fit.py=.[ch]))
