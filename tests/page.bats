#!/usr/bin/env bats
# wrapprof source, and wrapprof html in a real browser.
load helper

inlining_program() {
    demo_library
    mkdir -p src
    printf '\xef\xbb\xbf' >src/main.c
    sed 's/$/\r/' >>src/main.c <<'END'
#include "demo.h"
static inline __attribute__((always_inline)) int helper(void)
{
	return one(); /* </script><img src=x onerror="document.title='owned'"> =1+1  */
}
int main(void)
{
    int sum = helper();
    for (volatile int i = 0; i < 3; i++)
        sum += helper();
    /* far */
    /* from */
    /* any */
    /* call */
    /* at all */
    return two() + sum - 6;
}
END
    sed -i '4s/ \*\//\x1b[2J *\//' src/main.c
    both gcc -g -O1 -I. src/main.c libdemo.a
}

# in_browser <SCRIPT: writes the run's page, runs the script in it, and prints what that returns.
in_browser() {
    need chromium
    wrapprof html run -o page.html
    {
        sed '/<title>/a <script>const errors = []; addEventListener("error", event => errors.push(event.message)); addEventListener("securitypolicyviolation", event => errors.push(event.blockedURI));</script>' page.html
        echo "<script>const all = selector => [...document.querySelectorAll(selector)], texts = selector => all(selector).map(e => e.textContent);
            const pixels = id => document.querySelector('#' + id + ' canvas').toDataURL();
            const point = (id, kind, x, y) => { const canvas = document.querySelector('#' + id + ' canvas'), box = canvas.getBoundingClientRect();
                canvas.dispatchEvent(new PointerEvent(kind, {clientX: box.x + x, clientY: box.y + y})); return tip.textContent; };
            let answer; try { answer = (() => { $(cat) })(); } catch (error) { errors.push(error.stack); }
            document.body.textContent = 'ANSWER' + encodeURIComponent(errors.length ? errors : answer) + ' ';</script>"
    } >test.html
    answer=$(timeout 100 chromium --headless --no-sandbox --disable-background-networking --window-size=1300,900 --dump-dom "file://$PWD/test.html" 2>/dev/null | grep -o 'ANSWER[^ ]* ')
    answer=${answer#ANSWER} answer=${answer% }
    printf '%b' "${answer//%/\\x}"
}

@test "source shows each call beside its line, and an inlined one at its callers too" {
    inlining_program
    same
    run wrapprof source run
    [[ $output =~ one\ +4\ [^$'\n']*\ 4\ {10}return\ one\(\)\;[^$'\n']*\\x1b\[2J\ \*/$'\n' ]]
    [[ $output =~ in\ helper\ +3\ [^$'\n']*\ 10\ +sum\ \+=\ helper ]]
    contains "$output" "..."
    lacks "$output" "/* any */"
    contains "$(wrapprof source --context=9 run)" '1  #include "demo.h"'
    equal "$(wrapprof source --format=json run | jq -c '[.lines[] | [.line, .name, .calls]]')" '[[4,"one",4],[8,"helper",1],[10,"helper",3],[16,"two",1]]'
}

@test "source says when a file has moved or changed, and can be pointed to it" {
    inlining_program
    same
    mkdir elsewhere && mv src elsewhere
    contains "$(wrapprof source run)" "src/main.c: No such file or directory; --source-path=FOLDER says where it has gone"
    contains "$(wrapprof source --source-path=elsewhere run)" "return two()"
    touch -d tomorrow elsewhere/src/main.c
    contains "$(wrapprof source --source-path=elsewhere/src run)" "is newer than the run"
    both gcc -I. elsewhere/src/main.c libdemo.a
    same
    contains "$(wrapprof source run)" "compile the program with -g"
}

@test "the page sorts, searches and zooms, and its filter file works" {
    demo_program
    both gcc -g main.c libdemo.a
    WRAP_MODE=count same
    in_browser >answer <<'END'
const names = () => texts('#functions td.name').join(), seen = [names()];
all('#functions th button').find(button => button.textContent === 'Function').click();
seen.push(names());
Object.assign(all('#functions [type=search]')[0], {value: 'TW'}).dispatchEvent(new Event('input'));
seen.push(names());
const before = pixels('flame');
point('flame', 'click', 5, 60);
seen.push(pixels('flame') !== before, point('flame', 'pointermove', 1100, 60).split('\n')[0], all('#tree tbody tr').length);
all('#tree .twist')[0].click();
seen.push(all('#tree tbody tr').length);
all('#functions [type=checkbox]')[0].click();
return seen.join(' ') + '\n' + decodeURIComponent(all('#filter a')[0].href.split(',')[1]);
END
    equal "$(head -1 answer)" "two,one one,two two true two 3 1"
    tail -n +2 answer >wrap.filter
    WRAP_FILTER=wrap.filter same
    counted one=1
}

@test "the page has a table for each function that is split by arguments" {
    member say.c <<<'int say(const char *text) { return *text; }'
    program <<<'int say(const char *); int main(void) { return say("<b>") + say("<b>") + say("") - 120; }'
    WRAP_MODE=count WRAP_ARGS=say:text=1s same
    equal "$(in_browser <<<'return texts("#arguments th, #arguments td");')" "say,calls,share,text=<b>,2,66.7%,text=,1,33.3%"
}

@test "the page's time per call leaves out the threads that helped" {
    member solve.c -fopenmp <<<'int usleep(int); void solve(int n) { _Pragma("omp parallel num_threads(n)") usleep(100000); }'
    echo 'void solve(int); int main(void) { solve(4); }' >main.c
    both --wrap=demo,openmp gcc -fopenmp main.c libdemo.a
    WRAP_ARGS=solve:1 same
    equal "$(in_browser <<<'const longest = seconds(data.functions.find(row => row.name === "solve").longest_seconds);
        const row = all("#functions tr").find(row => row.children[1].textContent === "solve");
        return [row.children[4].textContent, texts("#arguments td")[2]].map(text => text === longest);')" true,true
}

@test "the page needs no network, and keeps names and source as text" {
    inlining_program
    same '</title><!--<script>' "</script><b>"
    equal "$(in_browser <<<'return [all("img, h1 *").length, document.title, texts("h1")[0].includes("<b>"), texts("#source .text")[3].includes("<img src=x")];')" \
        "0,wrapped: wrapcc report,true,true"
    equal "$(grep -cE 'https?://|<link|@import|src="' page.html)" 0
}

@test "a traced MPI run has ranks, the matrix and a timeline, and stays light" {
    use_mpi mpich 2
    both --wrap=mpi "$MPICC" -g -O2 -w "$ROOT/tests/bench/pingpong.c"
    WRAP_MODE=trace WRAP_OUT=run timeout 300 "${LAUNCH[@]}" ./wrapped 2000
    equal "$(in_browser <<'END'
const before = pixels('timeline');
point('timeline', 'pointerdown', 600, 10), point('timeline', 'pointerup', 700, 10);
return [texts('nav a').join(' '), point('messages', 'pointermove', 120, 50), point('ranks', 'pointermove', 200, 80).split('\n')[0],
        pixels('timeline') !== before, /^(MPI_|the program)/.test(point('timeline', 'pointermove', 600, 10))];
END
)" "Libraries Flame graph Functions Timeline Ranks Messages Call tree Source,rank 0 → rank 1
80,000 messages, 640 kB,rank 1,true,true"
    [ "$(stat -c %s page.html)" -lt 1000000 ]
}
