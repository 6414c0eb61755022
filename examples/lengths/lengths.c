/* Three transforms of nearly one length. Regions part planning from work, and the plans' names
 * split fftw_execute's time: the prime length costs several times the others. */
#include <fftw3.h>
#include <stdio.h>
#include <wrap.h>

constexpr int LONGEST = 4096;
constexpr int ROUNDS = 2000;

int main()
{
    static const int lengths[] = {4000, 4093, LONGEST};
    fftw_complex *signal = fftw_alloc_complex(LONGEST), *spectrum = fftw_alloc_complex(LONGEST);
    for (int i = 0; i < LONGEST; i++) {
        signal[i][0] = i % 7;
        signal[i][1] = 0;
    }
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d points", lengths[i]);
        wrap_begin("planning");
        fftw_plan plan =
            fftw_plan_dft_1d(lengths[i], signal, spectrum, FFTW_FORWARD, FFTW_ESTIMATE);
        wrap_name(plan, name);
        wrap_end("planning");

        wrap_begin("transforms");
        for (int round = 0; round < ROUNDS; round++)
            fftw_execute(plan);
        wrap_end("transforms");
        printf("%s: %.9f\n", name, spectrum[1][0]);
        fftw_destroy_plan(plan);
    }
    fftw_free(signal);
    fftw_free(spectrum);
    return 0;
}
