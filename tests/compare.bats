#!/usr/bin/env bats
# wrapprof diff and wrapprof filter.
load helper

# record RUN EDIT FIRST SECOND: builds a program, with EDIT near its top, that naps so many times
# 20 ms at its first site and at its second.
record() {
    [ -f libdemo.a ] || member nap.c <<<'int usleep(int); void nap(void) { usleep(20000); } int quick(int x) { return x + 1; }'
    program <<END
void nap(void); int quick(int);
$2
int main(void)
{
    for (volatile int i = 0; i < $3; i++)
        nap();
    for (volatile int i = 0; i < $4; i++)
        nap();
    return quick(-1);
}
END
    WRAP_OUT=$1 ./wrapped
    wrapprof "$1" >/dev/null
}

@test "diff matches call sites across an edit, with the largest change first" {
    record a '' 2 3
    record b $'\n\nint added(void) { return 7; }' 2 13
    equal "$(wrapprof diff --format=json a b | jq -c '[.libraries[0].name, .functions[0].calls, (.call_sites | length), (.call_sites[0] | .line, .calls)]')" \
        '["demo",[5,15],3,10,[3,13]]'
    [[ $(wrapprof diff a b) =~ nap\ +main.c:10\ [^$'\n']*\+[0-9]+\ ms\ +\+[0-9.]+%\ +3\ +13 ]]
    equal "$(wrapprof diff --format=csv --by=site a b | head -1)" library,symbol,name,caller,file,line,exclusive_seconds.A,exclusive_seconds.B,calls.A,calls.B
    refuses 2 "wrapprof: diff: needs two runs or more; see --help" wrapprof diff a

    rm a/sites.names
    equal "$(wrapprof diff --format=json a b 2>notes | jq -c '[.functions[0].calls, [.call_sites[] | select(.name == "nap")]]')" '[[5,15],[]]'
    contains "$(cat notes)" "a: some call sites are not compared: $PWD/wrapped has changed since the run"
}

@test "a run that was read keeps its sites' names, in a merged file too, and stays as old as it was" {
    record a 'static inline __attribute__((always_inline)) void inner(void) { nap(); } __attribute__((constructor)) void early(void) { inner(); quick(0); }' 1 1
    WRAP_OUT=b ./wrapped
    WRAP_OUT=c ./wrapped
    wrapprof tree --format=csv b >before
    contains "$(cat before)" ,inner,"$PWD"/main.c,2,
    equal "$(wrapprof --format=json | jq -r .run)" c
    wrapprof merge b -o merged
    rm wrapped
    wrapprof merge b -o merged.later
    wrapprof merge merged -o merged.again
    for run in b merged merged.later merged.again "merged --rank=0"; do
        # shellcheck disable=SC2086 # several words
        diff before <(wrapprof tree --format=csv $run)
    done
    for size in $(seq 1 13 "$(wc -c <a/sites.names)"); do
        head -c "$size" a/sites.names >b/sites.names
        wrapprof tree b >/dev/null
        tail -c "$size" a/sites.names >b/sites.names
        wrapprof tree b >/dev/null
    done
}

@test "a threshold sets the exit status, by time or by calls" {
    record a '' 5 0
    record b '' 5 15
    run wrapprof diff --threshold=50 a b
    contains "$status $output" "wrapprof: nap: its time grew by more than 50%"
    equal "$status" 1
    run wrapprof diff --threshold=50% b a # on a busy machine, the program's own code may have grown
    contains "$output" speed-up
    lacks "$output" "nap: its time grew"
    wrapprof diff --threshold=0 a a
    WRAP_MODE=count record c '' 5 1
    wrapprof diff --threshold=25 a c
    run wrapprof diff --threshold=15 a c
    contains "$status $output" "nap: its calls grew by more than 15%"
    refuses 2 "wrapprof: --threshold=some: not a number of 0 or more; give one such as 5" wrapprof diff --threshold=some a b
}

@test "more runs give a scaling table, per rank" {
    for ranks in 1 2 4; do
        for ((rank = 0; rank < ranks; rank++)); do
            ALPS_APP_ID=$ranks ALPS_APP_PE=$rank record "on$ranks" '' $((8 / ranks)) 0
        done
    done
    equal "$(wrapprof diff --format=json on1 on2 on4 | jq -c '.functions[0].calls')" "[8,4,2]"
    [[ $(wrapprof diff on1 on2 on4) =~ speed-up\ +efficiency.*C\ +on4\ +./wrapped\ +4\ .*function\ +A\ +B\ +C\ +change ]]
}

@test "filter leaves out the short, hot functions, and the report suggests it" {
    record unused '' 0 0
    program <<'END'
void nap(void); int quick(int);
int main(void)
{
    for (int i = 0; i < 5000000;)
        i = quick(i);
    nap();
}
END
    same
    contains "$(wrapprof run)" 'wrapprof filter` finds what to leave out'
    wrapprof filter run >found
    grep -E '^# without it +5,000,001 .* [0-9.]+ MB$' found
    grep -E '^# with --wrap-filter=FILE +1 .* [0-9] B$' found
    WRAP_FILTER=found same
    counted nap=1
    lacks "$(wrapprof run)" "wrapprof filter"
    contains "$(wrapprof filter run)" "No function is both short"
    WRAP_MODE=count same
    refuses 1 "wrapprof: run: the run has no times, so it cannot tell which calls are short; run in profile mode" wrapprof filter run
}
