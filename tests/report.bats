#!/usr/bin/env bats
# What wrapprof shows.
load helper

napping_program() {
    member nap.c <<<'int usleep(unsigned); int long_nap(void) { return usleep(90000) + 1; }'
    member many.c <<<'int a_function_with_a_name_that_goes_on_for_longer_than_most_terminals_would_like(void) { return 0; }'
    LIBRARY=other member other.c <<<'int usleep(unsigned); int short_nap(void) { return usleep(1000) + 1; }'
    cat >main.c <<'END'
int long_nap(void), short_nap(void), a_function_with_a_name_that_goes_on_for_longer_than_most_terminals_would_like(void);
static inline __attribute__((always_inline)) int inlined(void) { return short_nap(); }
__attribute__((noinline)) int helper(void) { return inlined() + 1; }
int main(void)
{
    long_nap();
    for (volatile int i = 0; i < 1234; i++)
        a_function_with_a_name_that_goes_on_for_longer_than_most_terminals_would_like();
    return helper() + helper() - 4;
}
END
    both --wrap=demo,other "${1:-gcc}" -O2 -g "${@:2}" main.c libdemo.a libother.a
    same "an argument"
}

@test "the report opens with the run, then the libraries, then the functions" {
    napping_program
    run wrapprof
    equal "${lines[0]}" "Command     ./wrapped 'an argument'"
    equal "${lines[3]}" "Measured    profile mode; demo: scope api; other: scope api"
    [[ ${lines[4]} =~ ^Overhead\ +about\ [0-9.]+\ µs\ .*\ 1,237\ calls$ ]]
    [[ ${lines[6]} =~ ^demo\ +1,235\ +[0-9.]+\ ms\ +[0-9.]+%\ +████ ]]
    contains "$output" "the program's own code"
    [[ ${lines[10]} =~ ^long_nap\ +demo\ +1\  ]]
}

@test "the tree names the caller and its line, inlined ones too, with gcc and clang" {
    need clang
    for variant in "gcc -no-pie" clang; do
        rm -f lib*.a
        # shellcheck disable=SC2086 # a compiler and a flag
        napping_program $variant
        equal "$(wrapprof tree --format=json | jq -r '.nodes[] | select(.calls < 9) | "\(.caller) \(.name) \(.file | sub(".*/"; "")):\(.line)"')" \
            $'main long_nap main.c:6\ninlined short_nap main.c:2'
    done
    [[ $(wrapprof tree | grep -A1 '^main ' | tail -1) =~ ^├─\ long_nap\ +main.c:6\  ]]
}

@test "a rebuilt, stripped or missing program never yields a wrong name or line" {
    for flags in -Wl,--build-id -Wl,--build-id=none; do
        rm -f lib*.a
        napping_program gcc $flags
        callers() { wrapprof tree --format=json run | jq -r '[.nodes[] | .caller | sub("0x.*"; "")] | unique | join(" ")'; }
        equal "$(callers)" "inlined main"
        sed -i 's/helper/renamed/g; 1i int padding(void) { return 1; }' main.c
        wrapcc --wrap=demo,other -O2 -g $flags main.c libdemo.a libother.a -o wrapped
        equal "$(callers)" "inlined main"
        rm run/sites.names
        equal "$(callers)" "wrapped+"
        contains "$(wrapprof tree run)" "wrapped has changed since the run"
    done
    strip wrapped
    same
    equal "$(callers)" "wrapped+"
    rm wrapped run/sites.names
    contains "$(wrapprof tree run)" "wrapped is missing"
    holds 'f("long_nap").calls == 1'
}

@test "it sorts and limits on request" {
    napping_program
    names() { wrapprof --format=csv "$@" | tail -n +2 | cut -d, -f2 | cut -c1-5 | xargs; }
    equal "$(names)" "long_ short a_fun"
    equal "$(names --sort=calls)" "a_fun short long_"
    equal "$(names --sort=name --limit=2)" "a_fun long_"
    contains "$(wrapprof -n 1)" "and 2 more; --limit=0 shows all"
    contains "$(wrapprof tree --limit=1)" "1 more; see --limit"
}

@test "--depth cuts the tree" {
    demo_program
    both --wrap-scope=all gcc main.c libdemo.a
    same
    equal "$(wrapprof tree --format=csv | wc -l) $(wrapprof tree --format=csv --depth=1 | wc -l)" "4 3"
}

@test "it fits the terminal, and uses colour only on one" {
    napping_program
    for width in 50 80 120; do
        for view in report tree; do
            [ "$(COLUMNS=$width wrapprof $view | wc -L)" -le $width ]
        done
    done
    contains "$(COLUMNS=80 wrapprof)" █
    lacks "$(wrapprof)" $'\e'
    contains "$(TERM=xterm script -qec wrapprof /dev/null)" $'\e[1m'
    lacks "$(TERM=xterm NO_COLOR=1 script -qec wrapprof /dev/null)" $'\e'
    [ "$(TERM=dumb script -qec 'stty cols 60; wrapprof' /dev/null | tr -d '\r' | wc -L)" -le 60 ]
    equal "$(LC_ALL=C wrapprof tree | LC_ALL=C tr -d ' -~\n')" ""
}

@test "CSV and JSON carry the same plain numbers, in any locale" {
    napping_program
    equal "$(wrapprof --format=csv | head -1)" \
        library,symbol,name,calls,inclusive_seconds,exclusive_seconds,shortest_seconds,longest_seconds,inclusive_error_seconds,exclusive_error_seconds
    IFS=, read -r library symbol _ calls inclusive _ < <(LC_ALL=de_DE.UTF-8 wrapprof --format=csv | sed -n 2p)
    holds "f(\"$symbol\") | .library == \"$library\" and .calls == $calls and (.inclusive_seconds - $inclusive | fabs) < 1e-8"
    holds '.schema == 1 and .complete and .processes == 1 and .libraries[0].name == "demo" and .libraries[0].calls == 1235'
}

@test "names stay text on a terminal, in a spreadsheet and in JSON" {
    printf '.globl "=cmd(1,2)\033[31m\377"\n.type "=cmd(1,2)\033[31m\377", @function\n"=cmd(1,2)\033[31m\377": ret\n.data\n.globl pointer\npointer: .quad "=cmd(1,2)\033[31m\377"\n.section .note.GNU-stack,"",@progbits\n' | member odd.s
    program <<<'extern void (*pointer)(void); int main(void) { pointer(); }'
    same $'\e[2J'
    lacks "$(wrapprof; wrapprof tree; wrapgen scan libdemo.a)" $'\e'
    contains "$(wrapprof --format=csv)" "demo,\"'=cmd(1,2)\\x1b[31m\\xff\","
    equal "$(report '.functions[0].name')" '=cmd(1,2)\x1b[31m\xff'
}

@test "with no run named, the newest is read" {
    refuses 1 "wrapprof: .: no run here; run a program that wrapcc has linked, or name a run's folder" wrapprof
    demo_program
    both gcc main.c libdemo.a
    WRAP_OUT=b ./wrapped old
    touch -d '1 hour ago' b
    WRAP_OUT=a ./wrapped new
    mkdir c
    equal "$(wrapprof | sed -n 1p)" "Command     ./wrapped new"
    equal "$(wrapprof tree b/*.wrap | sed -n 1p)" "Command     ./wrapped old"
    refuses 1 "wrapprof: standard output: No space left on device" sh -c 'wrapprof >/dev/full'
}
