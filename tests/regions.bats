#!/usr/bin/env bats
# wrap.h and wrap.f90.
load helper

napping_library() {
    member nap.c -fPIC <<<'int usleep(int); int nap(int ms) { return usleep(1000 * ms) + 1; } int use(void *p) { return !p; }'
}

# parents: each row of the tree that is measured, after the measured one above it.
parents() {
    wrapprof tree --format=json run | jq -r '.nodes as $all | def up: .parent as $p | first($all[] | select(.id == $p)) // {symbol: ""} | if .symbol then . else up end;
        [$all[] | select(.symbol) | "\(up.symbol)>\(.symbol)"] | unique | join(" ")'
}

phases() {
    napping_library
    cat >main.c <<'END'
#include <stdio.h>
#include <unistd.h>
#include <wrap.h>
int nap(int);
int main(void)
{
    int sum = 0;
    wrap_end("never begun");
    for (volatile int i = 0; i < 3; i++) {
        char name[] = "step";
        wrap_begin(name);
        usleep(20000);
        wrap_begin((sum++, "solve"));
        sum += nap(10);
        wrap_end("solve");
        wrap_end("step");
    }
    wrap_pause();
    sum += nap(1);
    wrap_resume();
    return printf("%d\n", sum) < 0;
}
END
}

has_phases() {
    counted nap=3 solve=3 step=3
    equal "$(parents)" ">step solve>nap step>solve"
    holds 'f("step").inclusive_seconds >= 0.09 and .program_seconds >= 0.06 and [.libraries[].name] == ["demo"]'
}

@test "regions nest with calls, and the program builds and runs without wrapcc" {
    phases
    for flags in "" -static "-no-pie -fno-pie" -flto "-std=c99 -D_GNU_SOURCE -Wall -Wextra -pedantic -Werror"; do
        # shellcheck disable=SC2086 # several flags
        both gcc -O2 -g -I"$BUILD/include" $flags main.c libdemo.a
        same
        has_phases
    done
    holds '.call_sites[] | select(.name == "solve") | .line == 13'
    WRAP_MODE=count same
    counted nap=3 solve=3 step=3
    WRAP_MODE=off same
    WRAP_MODE=trace same
    for format in otf2 chrome cube tau callgrind; do read_back $format agrees; done
}

@test "under wraprun, and from the program's own shared library" {
    phases
    gcc -shared nap.o -o libdemo.so
    gcc -O2 -g -I"$BUILD/include" -Dmain=work -shared -fPIC main.c -L. -ldemo -Wl,-rpath,"$PWD" -o libwork.so
    echo 'int work(void); int main(void) { return work(); }' >outer.c
    both gcc outer.c -L. -lwork -Wl,-rpath,"$PWD"
    same
    has_phases
    same_under_wraprun --wrap=demo
    has_phases
}

@test "a C++ region ends with its block, by an exception too" {
    need g++
    napping_library
    cat >main.cc <<'END'
#include <wrap.h>
extern "C" int nap(int);
int main()
{
    try { WrapRegion region("risky <b>"); throw nap(1); } catch (int) {}
    return nap(1) - 1;
}
END
    both g++ -O2 -Wall -Wextra -Werror -I"$BUILD/include" main.cc libdemo.a
    same
    equal "$(parents)" ">nap >risky <b> risky <b>>nap"
}

@test "a named object goes by its name, also when its address is used again" {
    napping_library
    program -I"$BUILD/include" <<'END'
#include <wrap.h>
int use(void *);
int main(void)
{
    static int object;
    const char *const names[] = {"mass", "stiffness", "stiffness", ""};
    for (volatile int i = 0; i < 4; i++) {
        wrap_name(&object, names[i]);
        use(&object);
    }
}
END
    WRAP_ARGS=use:1p same
    equal "$(report '[.functions[0].by_arguments[] | "\(.values[0] | sub("^0x.*"; "address"))=\(.calls)"] | sort | join(" ")')" "address=1 mass=1 stiffness=2"
}

@test "a pool's work is charged to whatever asked for it" {
    napping_library
    program -I"$BUILD/include" <<'END'
#include <pthread.h>
#include <unistd.h>
#include <wrap.h>
int nap(int);
static WrapContext askers[2];
static void *serve(void *unused)
{
    for (int i = 0; i < 2; i++) {
        wrap_adopt(askers[i]);
        nap(50 + 100 * i);
        wrap_release();
    }
    wrap_release();
    nap(1);
    return unused;
}
int main(void)
{
    for (int i = 0; i < 2; i++) {
        wrap_begin(i ? "large" : "small");
        askers[i] = wrap_context();
        wrap_end(i ? "large" : "small");
    }
    pthread_t thread;
    pthread_create(&thread, 0, serve, 0);
    pthread_join(thread, 0);
    serve(0);
}
END
    for mode in profile trace; do
        WRAP_MODE=$mode same
        counted "adopted work=4" large=1 nap=6 small=1
        equal "$(parents)" ">large >nap >small adopted work>nap large>adopted work small>adopted work"
        holds 'f("small").inclusive_seconds >= 0.1 and f("large").inclusive_seconds >= 0.3 and .open_calls == []'
    done
    read_back otf2 '.functions.nap.calls == 6'
}

@test "past the limit on names, the report says so" {
    napping_library
    program -I"$BUILD/include" <<'END'
#include <stdio.h>
#include <wrap.h>
int use(void *);
int main(void)
{
    for (int i = 0; i < 20000; i++) {
        char name[16];
        sprintf(name, "step %d", i);
        wrap_begin(name), use(name), wrap_end(name);
    }
}
END
    WRAP_OUT=run ./wrapped 2>/dev/null
    holds '(.functions | length) == 16385 and f("use").calls == 20000 and any(.notes[]; startswith("Past 16384 names"))'
}

@test "Fortran, by the module" {
    need gfortran
    napping_library
    cat >main.f90 <<'END'
program phases
  use wrap
  use iso_c_binding
  interface
    integer(c_int) function use(object) bind(c)
      import
      type(c_ptr), value :: object
    end function
  end interface
  character(20) :: name = 'assembly'
  real, target :: field(4)
  type(c_ptr) :: asker
  call wrap_name(c_loc(field), 'field')
  call wrap_begin(name)
  call wrap_context(asker)
  call wrap_end('assembly')
  call wrap_adopt(asker)
  print *, use(c_loc(field))
  call wrap_release()
  call wrap_pause()
  print *, use(c_loc(field))
  call wrap_resume()
end program
END
    read -ra flags < <(PKG_CONFIG_PATH=$BUILD/share/pkgconfig pkg-config --libs wrapcc)
    both gfortran -O2 -g "$BUILD/include/wrap.f90" main.f90 libdemo.a "${flags[@]}"
    WRAP_ARGS=use:1p same
    equal "$(parents)" ">assembly adopted work>use assembly>adopted work"
    holds '(f("use").by_arguments | map([.values, .calls])) == [[["field"], 1]] and (.call_sites[] | select(.name == "assembly") | .line == 14)'
}
