/* Heat spreads over a periodic plate. Each step damps the field's Fourier modes. */
#include <fftw3.h>
#include <math.h>
#include <stdio.h>

enum { SIZE = 256, MODES = SIZE / 2 + 1, STEPS = 400 };

typedef struct {
    double *field;
    fftw_complex *modes;
    fftw_plan forward, backward;
} Plate;

static Plate make_plate()
{
    Plate plate;
    plate.field = fftw_alloc_real((size_t)SIZE * SIZE);
    plate.modes = fftw_alloc_complex((size_t)SIZE * MODES);
    plate.forward = fftw_plan_dft_r2c_2d(SIZE, SIZE, plate.field, plate.modes, FFTW_ESTIMATE);
    plate.backward = fftw_plan_dft_c2r_2d(SIZE, SIZE, plate.modes, plate.field, FFTW_ESTIMATE);
    for (int i = 0; i < SIZE * SIZE; i++)
        plate.field[i] = i / SIZE < SIZE / 4 && i % SIZE < SIZE / 4 ? 100 : 0;
    return plate;
}

static void diffuse(const Plate *plate)
{
    fftw_execute(plate->forward);
    for (int i = 0; i < SIZE * MODES; i++) {
        const int row = i / MODES < SIZE / 2 ? i / MODES : i / MODES - SIZE, column = i % MODES;
        const double damping = exp(-1e-4 * (row * row + column * column)) / (SIZE * SIZE);
        plate->modes[i][0] *= damping;
        plate->modes[i][1] *= damping;
    }
    fftw_execute(plate->backward);
}

int main()
{
    const Plate plate = make_plate();
    for (int step = 0; step < STEPS; step++)
        diffuse(&plate);
    printf("temperature at the corner after %d steps: %.12f\n", STEPS, plate.field[0]);
    fftw_destroy_plan(plate.forward);
    fftw_destroy_plan(plate.backward);
    fftw_free(plate.field);
    fftw_free(plate.modes);
    return 0;
}
