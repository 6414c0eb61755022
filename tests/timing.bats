#!/usr/bin/env bats
# The times are right. Each test compares with the library's own clock, never with a fixed speed.
load helper

# A library that times itself, and prints its inclusive and exclusive seconds at exit.
self_timing_program() {
    member work.c <<'END'
#include <stdio.h>
#include <time.h>
static double now(void) { struct timespec t; clock_gettime(CLOCK_MONOTONIC, &t); return t.tv_sec + 1e-9 * t.tv_nsec; }
static double total[2], self[2], last;
static int open[2], current = -1;
static void spin(double seconds) { for (double end = now() + seconds; now() < end;) continue; }
static double go_to(int which) { double t = now(); if (current >= 0) self[current] += t - last; current = which; return last = t; }
static void timed(int which, double seconds, void (*callback)(int), int argument)
{
    int outer = current;
    double start = go_to(which);
    open[which]++;
    spin(seconds);
    if (callback)
        callback(argument);
    double end = go_to(outer);
    if (!--open[which])
        total[which] += end - start;
}
void first(double seconds, void (*callback)(int), int argument) { timed(0, seconds, callback, argument); }
void second(double seconds, void (*callback)(int), int argument) { timed(1, seconds, callback, argument); }
__attribute__((destructor)) static void show(void) { printf("[%.9f, %.9f, %.9f, %.9f]\n", total[0], self[0], total[1], self[1]); }
END
    {
        echo 'void first(double, void (*)(int), int), second(double, void (*)(int), int);'
        cat
    } >main.c
    wrapcc --wrap=demo -O1 main.c libdemo.a -o wrapped
}

agrees_within_one_percent() {
    rm -rf run
    holds "$(WRAP_OUT=run ./wrapped)"' as $own | [f("first"), f("second") | .inclusive_seconds, .exclusive_seconds]
        | [., $own] | transpose | all(.[0] / .[1] | . > 0.99 and . < 1.01)'
}

@test "times agree with the library's own clock under mutual recursion and callbacks, on either clock" {
    self_timing_program <<'END'
#include <unistd.h>
static void descend(int depth)
{
    usleep(1000);
    if (depth)
        (depth % 3 ? first : second)(0.002, descend, depth - 1);
}
int main(void) { first(0, 0, 0); for (int i = 0; i < 40; i++) descend(7); }
END
    agrees_within_one_percent
    WRAP_CLOCK=monotonic agrees_within_one_percent
}

@test "the shortest and the longest call are kept, and the program's time is apart from the library's" {
    self_timing_program <<'END'
#include <unistd.h>
int main(void) { first(0.03, 0, 0); usleep(100000); first(0, 0, 0); second(0.01, 0, 0); usleep(100000); }
END
    WRAP_OUT=run ./wrapped
    holds 'f("first") | .shortest_seconds < 0.01 and .longest_seconds >= 0.0299
        and (.shortest_seconds + .longest_seconds - .inclusive_seconds | fabs) < 1e-6'
    holds '.program_seconds > 0.2 and (.program_seconds + .libraries[0].exclusive_seconds - .wall_seconds | fabs) < 1e-4'
}

@test "light mode is unbiased for a function that is mostly short and now and then long" {
    self_timing_program <<'END'
int main(void)
{
    for (int i = 0; i < 100000; i++) {
        first(i % 2500 ? 5e-6 : 0.005, 0, 0);
        second(1e-5, 0, 0);
    }
}
END
    own=$(WRAP_MODE=light WRAP_OUT=run ./wrapped)
    # The short calls are most of the time: missing them, or the long ones, is many errors off.
    holds "$own"' as $own | f("first") | .calls == 100000 and .inclusive_error_seconds < 0.15 * $own[0]
        and (.inclusive_seconds - $own[0] | fabs) < 4 * .inclusive_error_seconds + 0.02 * $own[0]'
    contains "$(wrapprof run)" " error "
}

@test "count mode gives counts and call sites, and no times" {
    demo_program
    both gcc -g main.c libdemo.a
    WRAP_MODE=count same
    holds '.mode == "count" and .libraries[0].exclusive_seconds == 0'
    contains "$(wrapprof tree run)" main.c:7
    lacks "$(wrapprof run)" total
}
