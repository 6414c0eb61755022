/* Looks for primes of 600 digits until a file named stop.out appears, or for a minute. */
#include <gmp.h>
#include <time.h>
#include <unistd.h>

int main()
{
    mpz_t prime;
    mpz_init(prime);
    mpz_ui_pow_ui(prime, 10, 600);
    for (const time_t start = time(nullptr);
         access("stop.out", F_OK) != 0 && time(nullptr) < start + 60;)
        mpz_nextprime(prime, prime);
    mpz_clear(prime);
    return 0;
}
