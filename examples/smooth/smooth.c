/* Smooths recordings of a few lengths with a moving average, by way of FFTs. docs/guide.md finds
 * out why it is slow. */
#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>

constexpr int WIDTH = 64;

static double smoothed_peak(int samples, double pitch)
{
    const int length = samples + WIDTH - 1;
    double *signal = fftw_alloc_real(length);
    fftw_complex *spectrum = fftw_alloc_complex(length), *kernel = fftw_alloc_complex(length);
    fftw_plan forward = fftw_plan_dft_r2c_1d(length, signal, spectrum, FFTW_ESTIMATE);
    fftw_plan backward = fftw_plan_dft_c2r_1d(length, spectrum, signal, FFTW_ESTIMATE);
    for (int i = 0; i < length; i++)
        signal[i] = i < WIDTH ? 1.0 / WIDTH : 0;
    fftw_execute_dft_r2c(forward, signal, kernel);
    for (int i = 0; i < length; i++)
        signal[i] = i < samples ? fmod(pitch * i, 1) : 0;
    fftw_execute(forward);
    for (int i = 0; i <= length / 2; i++)
        spectrum[i] *= kernel[i] / length;
    fftw_execute(backward);

    double peak = 0;
    for (int i = 0; i < samples; i++)
        peak = signal[i] > peak ? signal[i] : peak;
    fftw_destroy_plan(forward);
    fftw_destroy_plan(backward);
    fftw_free(signal);
    fftw_free(spectrum);
    fftw_free(kernel);
    return peak;
}

int main()
{
    static const int samples[] = {16321, 20000, 24000};
    double sum = 0;
    for (int i = 0; i < 300; i++)
        sum += smoothed_peak(samples[i % 3], 0.001 + 1e-5 * i);
    printf("mean peak %.6f\n", sum / 300);
    return 0;
}
