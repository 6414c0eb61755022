#!/usr/bin/env bats
# What earlier releases wrote still works. Each folder of released/ has that release's rewrite of
# demo_library, and a merged trace of demo_program with WRAP_ARGS=two:1.
load helper

@test "a merged run of each release reads whole, in every command" {
    for release in "$ROOT"/tests/released/*; do
        xz -dc "$release/run.xz" >run
        counted one=1 two=2
        holds '.complete and .mode == "trace" and ([f("two").by_arguments[].calls] | add) == 2'
        for command in tree filter coverage "html -o page.html" "diff run"; do
            # shellcheck disable=SC2086 # several words
            wrapprof $command run >/dev/null
        done
        read_back chrome agrees
    done
}

# bats test_tags=x86_64
@test "an archive of each release links alone, through wrapcc, and beside one of today's" {
    demo_program
    LIBRARY=extra member three.c <<<'int two(void); __attribute__((constructor)) void three(void) { two(); }'
    gcc main.c -u three libextra.a libdemo.a -o plain
    wrapgen rewrite --in-place libextra.a
    for release in "$ROOT"/tests/released/*; do
        xz -dc "$release/libdemo.a.xz" >libold.a
        for line in "libold.a" "libold.a libextra.a libold.a" "libextra.a libold.a"; do
            # shellcheck disable=SC2086 # several words
            wrapcc --wrap=old gcc main.c $line -o wrapped
            in_every_mode one=1 two=2
        done
        gcc main.c -u three libextra.a libold.a -o wrapped
        in_every_mode one=1 two=3 three=1
        gcc main.c libold.a -u three libextra.a -o wrapped
        in_every_mode one=1 two=3 three=1
    done
}
