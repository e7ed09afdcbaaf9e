#!/bin/sh
# deb.sh DIRECTORY VERSION OUTPUT: packs the installation in DIRECTORY/debian/cradle.
set -eu
output=$(realpath -m "$3")
cd "$1"
root=debian/cradle
mkdir -p $root/DEBIAN
cat > debian/control <<END
Source: cradle
Section: devel
Priority: optional
Maintainer: The Cradle authors <cradle@example.invalid>

Package: cradle
Architecture: any
Depends: \${shlibs:Depends}, qemu-system-riscv | qemu-system-misc (<< 1:9.1)
Recommends: make, gcc, libc6-dev, pkg-config, gcc-riscv64-unknown-elf,
 picolibc-riscv64-unknown-elf, python3, python3-numpy, python3-scipy
Suggests: gdb-multiarch, libelf-dev, libdw-dev, libjansson-dev, python3-torch, sollya
Description: kernel runtime and LLK for Tenstorrent's Tensix cores
 Firmware, kernels and a device model for Wormhole and Blackhole, with a
 command line, a C library and a Python module. The built-in ops need only QEMU;
 the recommended packages build kernels and host programs of your own.
END
cat > debian/changelog <<END
cradle ($2) unstable; urgency=medium

  * Built from the source tree.

 -- The Cradle authors <cradle@example.invalid>  $(date -R)
END
echo "activate-noawait ldconfig" > $root/DEBIAN/triggers
echo "libcradle 1 cradle (>= $2)" > $root/DEBIAN/shlibs
dpkg-shlibdeps $root/usr/bin/cradle $root/usr/lib/libcradle.so.2 \
    $root/usr/lib/cradle/cradle-ttsim
dpkg-gencontrol -P$root
dpkg-deb --root-owner-group -Zgzip -z1 --build $root "$output"
