#!/usr/bin/env bats
# An archive is rewritten once for each content and choice of options.
load helper

counting_objcopy() {
    demo_program
    printf '#!/bin/sh\necho >>%s/rewrites\nexec objcopy "$@"\n' "$PWD" >counting
    chmod +x counting
    export WRAP_OBJCOPY=$PWD/counting
}

@test "content and options decide, not the path or the time" {
    counting_objcopy
    wrapcc --wrap=demo main.c libdemo.a
    mkdir elsewhere
    cp libdemo.a elsewhere
    wrapcc --wrap=demo main.c elsewhere/libdemo.a
    equal "$(wc -l <rewrites)" 1
    wrapcc --wrap=demo --wrap-scope=all main.c libdemo.a
    equal "$(wc -l <rewrites)" 2

    for name in one two; do
        echo "SCOREP_REGION_NAMES_BEGIN EXCLUDE $name" >filter
        both --wrap-filter=filter gcc main.c libdemo.a
    done
    same
    counted one=1

    sed -i s/1/3/ one.c
    gcc -O2 -c one.c
    ar rs libdemo.a one.o
    touch -r elsewhere/libdemo.a libdemo.a
    both gcc main.c libdemo.a
    same
    equal "$output" 15
}

@test "a large archive that is changed in place, to the same size and time, is read again" {
    member one.c <<<'char table[1 << 20] = "before"; char *one(void) { return table; }'
    cat >main.c <<<'char *one(void); int puts(const char *); int main(void) { puts(one()); }'
    sleep 4.1 # until its digest is remembered
    both gcc main.c libdemo.a
    grep -qrx --include=answer "$(wrapgen check --format=json wrapped | jq -r '.libraries[0].original')" "$HOME"
    cp -p libdemo.a old.a
    sed s/before/behind/ old.a >libdemo.a
    touch -r old.a libdemo.a
    both gcc main.c libdemo.a
    same
    equal "$output" behind
}

@test "links that run at once share one rewrite" {
    counting_objcopy
    gcc -c main.c
    printf 'app%%:\n\twrapcc --wrap=demo main.o libdemo.a -o $@\n' >Makefile
    make -s -j8 app{1..8}
    equal "$(wc -l <rewrites)" 1
    for i in {2..8}; do cmp app1 "app$i"; done
}

@test "no program depends on the cache, and clearing it touches nothing else" {
    demo_program
    export WRAP_CACHE=$PWD
    both gcc main.c libdemo.a
    entries=(./*.wrapcc)
    # Whether the digests of wrapcc's own files are remembered depends on their size and age.
    equal "$(find "${entries[@]}" -type f ! -name answer -printf '%h\n' | sort -u | wc -l)" 4
    contains "$(wrapgen cache)" "entries  ${#entries[@]}"
    contains "$(wrapgen cache --clear)" "entries  0"
    same
    counted one=1 two=2
}

@test "past its size the cache drops what has long been unused, and only that" {
    counting_objcopy
    export XDG_CACHE_HOME=$PWD/xdg WRAP_CACHE_MIB=0
    archives() { find xdg/wrapcc -name libdemo.a | wc -l; }
    wrapcc --wrap=demo main.c libdemo.a
    wrapcc --wrap=demo --wrap-scope=all main.c libdemo.a
    equal "$(archives)" 2
    touch -d '2 hours ago' xdg/wrapcc/*
    wrapcc --wrap=demo --wrap-exclude=one main.c libdemo.a
    equal "$(archives)" 1
}

@test "a cache that cannot be made is an error that names the way out" {
    demo_program
    refuses 1 "wrapcc: $PWD/main.c/cache: cannot use it as the cache: Not a directory; set WRAP_CACHE to a folder that you can write" \
        env WRAP_CACHE=main.c/cache wrapcc --wrap=demo main.c libdemo.a
}
