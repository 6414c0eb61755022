/* The Lucas-Lehmer test finds the Mersenne primes up to 2^1300 - 1. */
#include <gmp.h>

static bool is_prime(const mpz_t candidate, unsigned exponent)
{
    mpz_t term;
    mpz_init_set_ui(term, 4);
    for (unsigned i = 2; i < exponent; i++) {
        mpz_mul(term, term, term);
        mpz_sub_ui(term, term, 2);
        mpz_mod(term, term, candidate);
    }
    const bool prime = mpz_sgn(term) == 0;
    mpz_clear(term);
    return prime;
}

int main()
{
    mpz_t candidate;
    mpz_init(candidate);
    for (unsigned exponent = 3; exponent < 1300; exponent += 2) {
        mpz_ui_pow_ui(candidate, 2, exponent);
        mpz_sub_ui(candidate, candidate, 1);
        if (is_prime(candidate, exponent))
            gmp_printf("2^%u - 1 = %Zd (%.1f digits)\n", exponent, candidate, 0.30103 * exponent);
    }
    mpz_clear(candidate);
    return 0;
}
