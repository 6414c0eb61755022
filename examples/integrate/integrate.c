/* GSL integrates a function of the program's own. Whose time is it? */
#include <gsl/gsl_integration.h>
#include <math.h>
#include <stdio.h>

static double series(double x, int terms)
{
    double sum = 0;
    for (int k = 1; k <= terms; k++)
        sum += sin(k * x) * exp(-k / 20.0);
    return sum;
}

static double integrand(double x, void *terms)
{
    return series(x, *(const int *)terms) * sqrt(1 + x);
}

int main(int count, char **)
{
    gsl_integration_workspace *workspace = gsl_integration_workspace_alloc(1000);
    for (int terms = 500; terms <= 5000; terms += 500) {
        const gsl_function function = {integrand, &terms};
        double result = 0, error = 0;
        size_t points = 0;
        if (count > 1) /* with any argument: quick and rough */
            gsl_integration_qng(&function, 0, 3, 1e-2, 0, &result, &error, &points);
        else
            gsl_integration_qag(&function, 0, 3, 0, 1e-6, 1000, GSL_INTEG_GAUSS61, workspace,
                                &result, &error);
        printf("%d terms: %.6f\n", terms, result);
    }
    gsl_integration_workspace_free(workspace);
    return 0;
}
