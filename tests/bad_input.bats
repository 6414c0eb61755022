#!/usr/bin/env bats
# Bad files get a message that names the file and the cause, and earlier output stays.
load helper

# spoil FILE OFFSET BYTE
spoil() {
    printf '%b' "\\x$(printf %02x "$3")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "empty, foreign and cut-off archives are refused, and the output stays" {
    demo_library
    echo earlier >out.a
    bad() { refuses 1 "wrapgen: $1" wrapgen rewrite "${1%%[:(]*}" -o out.a; }
    : >empty.a
    bad "empty.a: the file is empty; rebuild or reinstall it"
    ar qc bare.a
    bad "bare.a: the archive is empty; name the library that holds the code"
    bad "none.a: No such file or directory"
    bad ".: Is a directory"
    mkfifo pipe.a
    bad "pipe.a: not a regular file"
    bad "one.c: not a static archive; name a .a file"
    bad "one.o: an ELF file, not a static archive; name a .a file"
    echo 'GROUP(libdemo.a)' >script.a
    bad "script.a: a linker script, not a static archive; name the archives that it lists"
    head -c -100 libdemo.a >short.a
    bad "short.a: the archive is cut off or damaged (apply.o); rebuild or reinstall it"
    gcc "$NARROW" -c one.c -o old.o
    ar qc foreign.a two.o old.o
    bad "foreign.a(old.o): built for another processor or ABI; wrapcc wraps 64-bit x86-64 and AArch64 code only"
    head -c 300 two.o >half.o
    ar qcS half.a half.o
    bad "half.a(half.o): its section table is cut off or damaged; rebuild or reinstall the archive"
    ar qcT thin.a one.o two.o
    rm two.o
    bad "thin.a: a member of this thin archive is missing; rebuild it"
    equal "$(cat out.a)" earlier
    refuses 1 "wrapgen: libdemo.a: it is the input too; use --in-place, which keeps the original" \
        wrapgen rewrite libdemo.a -o libdemo.a
}

@test "an archive that is cut anywhere is refused" {
    demo_library
    for size in $(seq 1 53 $(($(stat -c %s libdemo.a) - 2))); do
        head -c "$size" libdemo.a >cut.a
        run wrapgen rewrite cut.a -o out.a
        [[ "$status $output" == "1 wrapgen: cut.a"* ]] || fail "cut at $size: $status $output"
    done
}

@test "damage anywhere in an archive never crashes the rewriter" {
    demo_library
    RANDOM=1
    size=$(stat -c %s libdemo.a)
    for _ in {1..120}; do
        cp libdemo.a bad.a
        place=$((RANDOM % size)) byte=$((RANDOM % 256))
        spoil bad.a $place $byte
        run timeout 20 wrapgen rewrite bad.a -o out.a
        [[ $status == 0 || "$status ${lines[-1]}" == "1 wrapgen: bad.a"* ]] || fail "$byte at $place: $status $output"
    done
}

@test "an interrupted or failed rewrite leaves the archive as it was, and no litter" {
    demo_library
    cp libdemo.a before.a
    cat >interrupting <<'END'
#!/bin/sh
kill -TERM $PPID
exec objcopy "$@"
END
    chmod +x interrupting
    listing=$(ls)
    WRAP_OBJCOPY=./interrupting run wrapgen rewrite --in-place libdemo.a
    equal "$status" 143
    refuses 1 "wrapgen: before.a: cannot write: File too large" \
        prlimit --fsize=100000 wrapgen rewrite libdemo.a -o before.a
    cmp libdemo.a before.a
    equal "$(ls)" "$listing"
    equal "$(ls "$TMPDIR")" ""
}

@test "a response file that is binary or includes itself is refused" {
    demo_program
    echo '@second' >first
    echo '@first' >second
    refuses 1 "wrapcc: first: the response file includes itself; remove that @ word" wrapcc --wrap=demo @first
    refuses 1 "wrapcc: one.o: the response file is binary or UTF-16; save it as UTF-8 text" wrapcc --wrap=demo @one.o
    refuses 1 "wrapcc: /dev/zero: larger than the limit of 64 MiB; is it the right file?" \
        wrapcc --wrap=demo --wrap-filter=/dev/zero main.c libdemo.a
}

one_profile() {
    demo_program
    both --wrap-scope=all gcc main.c libdemo.a
    same
    mv run/*.wrap run/good.wrap
    used=$(od -An -tu4 -j16 -N4 run/good.wrap)
}

@test "empty, foreign, cut-off, damaged and newer profiles are refused" {
    one_profile
    : >bad.wrap
    refuses 1 "wrapprof: bad.wrap: the file is empty" wrapprof bad.wrap
    refuses 1 "wrapprof: main.c: not a wrapcc profile" wrapprof main.c
    head -c $((used - 8)) run/good.wrap >bad.wrap
    refuses 1 "wrapprof: bad.wrap: the file is cut off; copy it again" wrapprof bad.wrap
    cp run/good.wrap bad.wrap
    spoil bad.wrap $((used - 64 + 8)) 1
    refuses 1 "wrapprof: bad.wrap: the record at byte $((used - 64)) is damaged" wrapprof bad.wrap
    spoil bad.wrap 8 9
    refuses 1 "wrapprof: bad.wrap: its format is version 9, and this wrapprof reads version 1; use a newer wrapprof" wrapprof bad.wrap
    refuses 1 "wrapprof: none: No such file or directory; name a run's folder, or see --help" wrapprof none
}

@test "one bad file in a run is named, and the others are still reported" {
    one_profile
    : >run/bad.wrap
    refuses 1 "wrapprof: run/bad.wrap: the file is empty" wrapprof run
    contains "$output" "Incomplete  1 of the run's files cannot be read"
    contains "$output" "for 7 calls"
}

@test "damage anywhere in a profile never crashes the reader" {
    one_profile
    RANDOM=2
    views=("tree" "report --format=json")
    for i in {1..150}; do
        cp run/good.wrap bad.wrap
        place=$((RANDOM % used)) byte=$((RANDOM % 256))
        spoil bad.wrap $place $byte
        # shellcheck disable=SC2086 # a command and an option
        run timeout 20 wrapprof ${views[i % 2]} bad.wrap
        [[ $status == 0 || "$status $output" == "1 wrapprof: bad.wrap: "* ]] || fail "$byte at $place: $status $output"
    done
}
