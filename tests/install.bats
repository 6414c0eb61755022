#!/usr/bin/env bats
# wrapgen rewrite: archives that a site installs, and any compiler links.
load helper

@test "a plain compiler links it, and the program does nothing until it is asked" {
    demo_program
    gcc main.c libdemo.a -o plain
    mkdir site
    wrapgen rewrite libdemo.a -o site/libdemo.a
    gcc main.c -Lsite -ldemo -o wrapped
    equal "$(./wrapped 2>&1)" 5
    equal "$(find . -name '*.wrap')" ""
    same
    counted one=1 two=2
    WRAP_MODE=count ./wrapped
    equal "$(wrapprof --format=json | jq -r .mode)" count
}

@test "--default-mode, or a link by wrapcc, turns it on" {
    demo_program
    wrapgen rewrite libdemo.a -o liblight.a --default-mode=light --scope=all
    gcc main.c liblight.a -o wrapped
    ./wrapped
    equal "$(wrapprof --format=json | jq -c '[.mode, .libraries[0].calls]')" '["light",7]'

    wrapgen rewrite --in-place libdemo.a
    wrapcc --wrap=demo main.c libdemo.a -o again
    ./again
    equal "$(wrapprof --format=json | jq -c '[.mode, .libraries[0].calls]')" '["profile",3]'
    refuses 1 "wrapcc: libdemo.a: it is wrapped already, so its scope and filter are fixed; link its .orig file, or filter at run time with WRAP_FILTER" \
        wrapcc --wrap=demo --wrap-scope=all main.c libdemo.a
}

@test "--in-place keeps the mode, the links and the original, and is harmless to repeat" {
    demo_program
    cp libdemo.a before.a
    chmod 640 libdemo.a
    ln -s libdemo.a liblink.a
    wrapgen rewrite --in-place liblink.a
    [ -L liblink.a ]
    equal "$(stat -c %a libdemo.a libdemo.a.orig | xargs)" "640 640"
    cp libdemo.a first.a
    wrapgen rewrite --in-place --scope=all libdemo.a
    contains "$(wrapgen check libdemo.a)" "scope         all"
    wrapgen rewrite --in-place libdemo.a liblink.a
    cmp libdemo.a first.a
    cmp libdemo.a.orig before.a
    rm libdemo.a.orig
    wrapgen rewrite --in-place libdemo.a
    cmp libdemo.a first.a
}

@test "the same input gives the same bytes, on any number of cores" {
    need libgmp.a
    wrapgen rewrite "$(cc -print-file-name=libgmp.a)" -o one.a
    cp "$(cc -print-file-name=libgmp.a)" .
    taskset 1 wrapgen rewrite libgmp.a -o two.a
    cmp one.a two.a
}

@test "several archives survive strip -g and ranlib, and link whole into one program" {
    find_linkers
    demo_program -g
    LIBRARY=extra member three.c -g <<<'int two(void); __attribute__((constructor)) void three(void) { two(); }'
    gcc main.c -Wl,--whole-archive libextra.a libdemo.a -Wl,--no-whole-archive -o plain
    wrapgen rewrite --in-place libdemo.a libextra.a
    strip -g libdemo.a libextra.a
    ranlib libdemo.a libextra.a
    for linker in bfd "${LINKERS[@]}"; do
        gcc -fuse-ld="$linker" main.c -Wl,--whole-archive libextra.a libdemo.a -Wl,--no-whole-archive -o wrapped
        in_every_mode one=1 two=3 three=1
        holds '.complete and .processes == 1'
    done
}

@test "check tells how an archive or a stripped program was wrapped" {
    demo_program
    refuses 1 "libdemo.a: not wrapped" wrapgen check libdemo.a
    wrapgen rewrite --in-place --exclude=apply libdemo.a
    gcc -s -Wl,--gc-sections main.c libdemo.a -o wrapped
    for file in libdemo.a wrapped; do
        equal "$(wrapgen check --format=json $file | jq -c '.libraries[] | [.name, .scope, .exclude, .release, (.original | length)]')" \
            "[\"demo\",\"api\",\"apply\",\"$(wrapgen --version | cut -d' ' -f2)\",32]"
    done
}

@test "a shared library beside the archive gets a warning" {
    demo_library
    touch libdemo.so
    refuses 0 "wrapgen: libdemo.so: a link with -l picks this over the wrapped archive; link with -l:libdemo.a or -static" \
        wrapgen rewrite --in-place libdemo.a
}

@test "an archive from a release with another hand-over brings its own runtime, and both work" {
    demo_program
    LIBRARY=extra member three.c <<<'int two(void); __attribute__((constructor)) void three(void) { two(); }'
    gcc main.c -u three libextra.a libdemo.a -o plain
    wrapgen rewrite --in-place libdemo.a libextra.a
    nm libextra.a | awk '$NF ~ /^wrapcc1_/ && !seen[$NF]++ { name = $NF; sub(1, 2, name); print $NF, name }' >renames
    objcopy --redefine-syms=renames libextra.a
    gcc main.c -u three libextra.a libdemo.a -o wrapped
    contains "$(nm wrapped)" wrapcc2_entry
    in_every_mode one=1 two=3 three=1
}
