/* Newton's method solves Kepler's equation around a comet's orbit. */
#include <math.h>
#include <stdio.h>

static const double eccentricity = 0.967;

static double eccentric_anomaly(double mean_anomaly)
{
    double angle = M_PI, step = 1;
    while (fabs(step) > 1e-12) {
        step = (angle - eccentricity * sin(angle) - mean_anomaly) / (1 - eccentricity * cos(angle));
        angle -= step;
    }
    return angle;
}

int main()
{
    constexpr int POINTS = 200000;
    double sunlight = 0;
    for (int i = 1; i < POINTS; i++) {
        const double distance = 1 - eccentricity * cos(eccentric_anomaly(2 * M_PI * i / POINTS));
        sunlight += pow(distance, -2.0) * exp(-0.01 * distance) / POINTS;
    }
    printf("mean sunlight %a\n", sunlight);
    return 0;
}
