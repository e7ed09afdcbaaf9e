# Completes $(B) as an installation that works where it lies, and installs or packs a copy.
PREFIX ?= /usr/local

DEVICE_SOURCES := $(wildcard $(addsuffix /*.h,firmware firmware/hw firmware/hw/* llk llk/* llk/*/* \
    ckernels/sfpu ckernels/sfpu/*) ckernels/sfpu/*.py ckernels/sfpu/*/*.py \
    firmware/hw/*.def firmware/hw/*/*.def firmware/cxx/* \
    ckernels/eltwise/*.[ch] \
    $(call sources,ckernels/sfpu) host/lib/cradle.h \
    host/base/float_bits.h $(addprefix host/sfpasm/,sfpasm.h record.h raw.h operations.def))

$(B)/include/cradle/%: %
	$(copy)
$(B)/include/cradle/ckernels/sfpu/functions.h: $(B)/gen/ckernels/sfpu/functions.h
	$(copy)
$(B)/include/cradle.h: host/lib/cradle.h
	$(copy)
$(B)/bin/cradle-build: package/cradle-build Makefile
	$(Q)mkdir -p $(@D) && sed 's|@CHIPS@|$(CHIPS)|' $< > $@ && chmod +x $@
$(B)/lib/cradle/user.make $(B)/lib/cradle/messages.sed: $(B)/lib/cradle/%: package/%
	$(copy)

# The default chip's is cradle-llk, and another's cradle-llk-NAME.
LLK_PC := $(B)/lib/pkgconfig/cradle-llk$(filter-out -$(firstword $(CHIPS)),-$(CHIP)).pc
$(B)/lib/pkgconfig/cradle.pc: package/cradle.pc.in
$(LLK_PC): package/cradle-llk.pc.in
$(B)/lib/pkgconfig/cradle.pc $(LLK_PC): firmware/program.make Makefile
	@mkdir -p $(@D)
	$(Q)sed 's|@VERSION@|$(VERSION)|; s|@CHIP@|$(CHIP)|g; s|@RV_CODE_FLAGS@|$(RV_CODE_FLAGS) $(RV_KEEP_CALLS)|' \
	    $(filter %.in,$^) | sed 's|@RV_LIBS@|$(RV_LIBS)|; s|@RV_LINK@|$(RV_LINK_FLAGS)|' > $@

all: $(DEVICE_SOURCES:%=$(B)/include/cradle/%) $(addprefix $(B)/,bin/cradle-build include/cradle.h \
    include/cradle/ckernels/sfpu/functions.h lib/cradle/user.make lib/cradle/messages.sed \
    lib/pkgconfig/cradle.pc) $(LLK_PC)

# Both recipes take the directory and the prefix that it will have. The static library is one
# object, so that only the names of cradle.h can meet a program's own.
define static_library
$(Q)$(CC) $(HOST_FLAGS) $(CFLAGS) -fPIC -fvisibility=hidden -DCRADLE_PREFIX='"$(2)"' -r -nostdlib \
    host/base/paths.c $(filter-out %/paths.o,$(LIB_OBJECTS)) -o '$(1)/lib/cradle.o'
$(Q)cd '$(1)/lib' && objcopy --localize-hidden cradle.o && $(AR) rcs libcradle.a cradle.o && rm cradle.o
endef

define install_to
$(call say,INSTALL,'$(1)')
$(Q)package/install.sh $(B) '$(1)' $(VERSION)
$(call static_library,$(1),$(2))
endef

.PHONY: install deb
install: all
	$(call install_to,$(DESTDIR)$(PREFIX),$(if $(filter /%,$(firstword $(PREFIX))),,$(CURDIR)/)$(PREFIX))

deb: all
	@rm -rf $(B)/deb $(B)/cradle_*.deb
	$(call install_to,$(B)/deb/debian/cradle/usr,/usr)
	$(Q)package/deb.sh $(B)/deb $(VERSION) $(B)/cradle_$(VERSION)_$$(dpkg --print-architecture).deb

tidy/examples/host.c: TIDY_FLAGS += -Ihost/lib
$(patsubst %,tidy/examples/%.c,lerp sincos softcap softplus): | $(B)/gen/ckernels/sfpu/functions.h
tidy/examples/root_floor/compute.c: | ops
