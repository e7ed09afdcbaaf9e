#!/bin/sh
# install.sh BUILD DIRECTORY VERSION. Links are relative, so that the directory can be moved.
set -eu
umask 022
build=$1 to=$2 version=$3
doc=$to/share/doc/cradle
python=$to/share/cradle/python

# Copies paths from one directory into another, without what only make needs.
copy() {
    from=$1 into=$2
    shift 2
    mkdir -p "$into"
    tar -C "$from" --exclude=.deps --exclude=__pycache__ --mode=go+rX -c "$@" |
        tar -C "$into" --no-same-owner --no-same-permissions --keep-directory-symlink -x
}

rm -rf "$to/lib/cradle" "$to/include/cradle" "$to/share/cradle" "$doc"
copy "$build" "$to" bin/cradle bin/cradle-build bin/cradle-fit include/cradle include/cradle.h \
    lib/cradle lib/libcradle.so lib/libcradle.so.2 lib/pkgconfig
copy . "$to/share/cradle" --exclude=build examples
mkdir -p "$to/share/man/man1" "$to/lib/python3/dist-packages"
package/manual.sh "$build/bin" "$version" >"$to/share/man/man1/cradle.1"
ln -sf cradle.1 "$to/share/man/man1/cradle-build.1"
ln -sf cradle.1 "$to/share/man/man1/cradle-fit.1"

copy host/python "$python" cradle
copy . "$python" pyproject.toml setup.py
ln -sfn ../../../../lib "$python/cradle/lib"
ln -sfn ../../../share/cradle/python/cradle "$to/lib/python3/dist-packages/cradle"

# The manual's links to the sources lead to their installed copies.
copy . "$doc" README.md CHANGELOG.md docs
install -m 644 LICENSE "$doc/copyright"
ln -s copyright "$doc/LICENSE"
ln -s ../../cradle/examples "$doc/examples"
for part in firmware llk ckernels host; do
    ln -s ../../../include/cradle/$part "$doc/$part"
done
