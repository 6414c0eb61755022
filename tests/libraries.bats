#!/usr/bin/env bats
# Real libraries, from the system's packages.
load helper

@test "FFTW, from an installed copy that was moved" {
    need libfftw3.a
    make -s -C "$ROOT" install BUILD="$BUILD" DESTDIR="$PWD/stage" PREFIX=/opt/wrapcc
    mv stage/opt/wrapcc "moved ü here"
    PATH="$PWD/moved ü here/bin:${PATH#*:}"
    both --wrap=fftw3 cc -O2 -g "$ROOT/examples/fftw/heat.c" -l:libfftw3.a -lm
    in_every_mode fftw_alloc_real=1 fftw_alloc_complex=1 fftw_plan_dft_r2c_2d=1 fftw_plan_dft_c2r_2d=1 \
        fftw_execute=800 fftw_destroy_plan=2 fftw_free=2
    ./wrapped
    [[ $(wrapprof tree) =~ diffuse.*fftw_execute\ +heat.c:[0-9]+\ +400 ]]
}

@test "FFTW in scope all shows its inner calls" {
    need libfftw3.a
    both --wrap=fftw3 --wrap-scope=all cc -O2 "$ROOT/examples/fftw/heat.c" -l:libfftw3.a -lm
    same
    local least=500
    [ "$(uname -m)" = x86_64 ] || least=300 # FFTW has fewer codelets there
    holds 'f("fftw_execute").calls == 800 and (.functions | length) > '$least' and .notes == []'
}

@test "GMP, with its assembly, its CPU dispatch and its variadic printf" {
    need libgmp.a
    cat >main.c <<'END'
#include <gmp.h>
int main(void)
{
    mpz_t n;
    mpz_init(n);
    mpz_fac_ui(n, 20000);
    for (int i = 0; i < 12; i++)
        mpz_sqrt(n, n);
    gmp_printf("%Zd %f %Lf %s\n", n, 1.5, 2.5L, "end");
}
END
    for scope in api all; do
        both --wrap=gmp --wrap-scope=$scope gcc main.c -l:libgmp.a
        same
        holds 'f("__gmpz_sqrt").calls == 12 and f("__gmp_printf").calls == 1'
    done
}

@test "LAPACK over BLAS from Fortran, with the program's own xerbla, under four linkers" {
    need gfortran liblapack.a libblas.a
    find_linkers
    cat >main.f90 <<'END'
real(8) :: a(3,3) = reshape([4,1,0,1,4,1,0,1,4], [3,3]), b(3) = [1,2,3]
integer :: pivots(3), info
call dgesv(3, 1, a, 3, pivots, b, 3, info)
print *, b, info
call dgesv(-1, 1, a, 3, pivots, b, 3, info)
end
subroutine xerbla(name, argument)
character(*) :: name
integer :: argument
print *, 'caught ', name, argument
end
END
    gfortran -c main.f90
    folder=/usr/lib/$(gcc -print-multiarch) # has the reference libraries, also where OpenBLAS stands in for them
    for linker in bfd "${LINKERS[@]}"; do
        both --wrap=lapack,blas gfortran -fuse-ld="$linker" main.o -L"$folder"/{lapack,blas} -l:liblapack.a -l:libblas.a
        same
        contains "$output" "caught DGESV"
        holds 'f("dgesv_").calls == 2 and f("dtrsm_").library == "blas"'
    done
}

@test "SQLite, which is one large member that keeps pointers to its own functions" {
    need libsqlite3.a
    cat >main.c <<'END'
#include <sqlite3.h>
#include <stdio.h>
static int show(void *unused, int count, char **values, char **names) { return puts(values[0]) < 0; }
int main(void)
{
    sqlite3 *base;
    sqlite3_open(":memory:", &base);
    for (int i = 0; i < 3; i++)
        sqlite3_exec(base, "with recursive n(i) as (values(1) union select i + 1 from n where i < 999) "
                           "select printf('%s', sum(i)) from n", show, NULL, NULL);
    return sqlite3_close(base);
}
END
    both --wrap=sqlite3 gcc main.c -l:libsqlite3.a -lm -ldl -pthread
    same
    equal "${lines[2]}" 499500
    holds 'f("sqlite3_exec").calls == 3'
}

@test "the C++ library itself can be wrapped, and still throws" {
    cat >main.cc <<'END'
#include <iostream>
#include <vector>
int main()
{
    try { std::vector<int>().at(3); } catch (const std::exception &error) { std::cout << error.what() << std::endl; }
}
END
    both --wrap=stdc++ --wrap-scope=all g++ -static-libstdc++ main.cc
    same
    holds 'f("__cxa_throw").calls == 1 and .open_calls == []'
}
