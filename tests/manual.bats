#!/usr/bin/env bats
# The README and the guide as a new user follows them, the man pages and the completion.
load helper

# blocks FILE: writes its blocks of commands as block1, block2…
blocks() {
    awk '/^```/ { inside = $0 == "```sh"; count += inside; next } inside { print >("block" count) }' "$1"
}

@test "the README's commands work from a tarball that is then removed, and uninstall leaves no file" {
    need libfftw3.a gmx mpicc
    pkg-config --exists petsc || missing petsc
    git -C "$ROOT" rev-parse || missing "a git checkout"
    tar -xzf "$(make -s -C "$ROOT" dist BUILD="$PWD/out")"
    PATH=$HOME/.local/bin:${PATH#*:}
    blocks wrapcc-*/README.md
    (cd wrapcc-* && MAKEFLAGS=-j2 CFLAGS=-O0 bash -e ../block1 >/dev/null)
    mv wrapcc-* "$TMPDIR/away"

    cp "$ROOT/examples/fftw/heat.c" app.c
    contains "$(bash -e block2)" fftw_execute
    cp "$ROOT"/examples/petsc/{Makefile,bratu.c} .
    "$ROOT/tests/programs/water.sh"
    install -D -m 644 "$(cc -print-file-name=libfftw3.a)" site/lib/libfftw3.a
    DESTDIR=site OMP_NUM_THREADS=1 bash -e block3
    [ ! -e block4 ]
    wrapgen check bratu
    wrapgen check site/lib/libfftw3.a
    contains "$(wrapprof wrap-gmx-*)" fftwf_execute

    touch "$HOME/.local/share/wrapcc/recipes/own.recipe"
    make -s -C "$TMPDIR/away" uninstall PREFIX="$HOME/.local"
    equal "$(find "$HOME/.local" ! -type d)" "$HOME/.local/share/wrapcc/recipes/own.recipe"
    [ ! -e "$HOME/.local/lib/wrapcc" ]
}

@test "a compiler that is too old is refused before it compiles anything, but does not stop an install" {
    printf '#!/bin/sh\nexec gcc -U__GNUC__ -D__GNUC__=15 "$@"\n' >old
    chmod +x old
    run make -s -j2 -C "$ROOT" BUILD="$PWD/out" CC="$PWD/old" OTHER_TARGETS=
    equal "$status" 2
    contains "$output" "wrapcc is built by GCC 16 or clang 22 or later, and $PWD/old is not one; name one with CC="
    equal "$(find . -name '*.o')" ""
    make -s -C "$ROOT" install BUILD="$BUILD" CC="$PWD/old" PREFIX="$PWD/installed"
}

@test "the guide's commands find the cause, and its fix keeps the result and saves time" {
    need libfftw3.so
    blocks "$ROOT/docs/guide.md"
    cp "$ROOT/examples/smooth/smooth.c" .
    cat block? | bash -e >shown
    equal "$(grep -c '^mean peak' shown) $(grep '^mean peak' shown | sort -u | wc -l)" "3 1"
    contains "$(cat shown)" n=20063
    wrapprof diff --format=json before after | jq -e '.libraries[] | select(.name == "fftw3") | .exclusive_seconds | .[1] < .[0]'
}

@test "the manual's links lead to pages and headings that exist" {
    cd "$ROOT"
    for page in README.md docs/*.md; do
        while IFS='#' read -r file heading; do
            target=$(dirname "$page")/${file:-${page##*/}}
            [ -e "$target" ] || fail "$page: $file"
            [ -z "$heading" ] || sed -n 's/^#* //p' "$target" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-' |
                grep -qx -- "$heading" || fail "$page: $file#$heading"
        done < <(grep -oE '\]\([^)]+\)' "$page" | tr -d '()]')
    done
}

@test "each command has a sound man page with all of its options" {
    need mandoc
    for command in wrapcc wrapcxx wrapfc wrapgen wrapprof wraprun; do
        page=$BUILD/share/man/man1/$command.1
        equal "$(mandoc -Tlint -Wwarning "$page" | grep -v 'missing date')" ""
        text=$(mandoc -Tascii -Owidth=200 "$page" | sed 's/.\x08//g')
        for option in $($command --help | grep -oE -- '--[a-z-]+'); do
            contains "$text" "$option"
        done
    done
    contains "$text" WRAP_MODE
}

# completes LINE: prints what the last word can become.
completes() {
    bash -c 'source "$1/share/bash-completion/completions/${2%% *}"; COMP_LINE=$2 COMP_POINT=${#2}
        read -ra COMP_WORDS <<<"$2"; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        "$(complete -p "${2%% *}" | grep -o "_wrap[a-z_]*")"; echo "${COMPREPLY[*]}"' - "$BUILD" "$1"
}

@test "the shell completes commands, options, values and recipes" {
    equal "$(completes 'wrapprof co')" "collect control coverage"
    equal "$(completes 'wrapgen c')" "cache check"
    equal "$(completes 'wrapprof tree --so')" "--sort= --source-path="
    equal "$(completes 'wrapprof export --format=c')" "callgrind chrome csv cube"
    equal "$(completes 'wrapfc --wrap-scope=')" "all api"
    equal "$(completes 'wraprun --wrap=mpi,p')" mpi,petsc
    equal "$(completes 'wrapcc main')" ""
}
