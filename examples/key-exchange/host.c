/* Plays the device on a PC: the peer's offer comes on stdin, and its own goes to stdout. */
#include <stdio.h>

#include "exchange.h"

static int fail(const char *why)
{
    fprintf(stderr, "%s\n", why);
    return 1;
}

int main(int argc, char **argv)
{
    struct exchange exchange;
    uint8_t random[ECC_SEED_BYTES], secret[ECC_FE_BYTES];
    uint8_t offer[ECC_COMPRESSED_BYTES], peers_offer[ECC_COMPRESSED_BYTES];
    FILE *generator = fopen("/dev/urandom", "rb"), *kept;

    if (argc != 2)
        return fail("usage: device SECRET_FILE < peers_offer > offer");
    if (ecc_self_test())
        return fail("the self-test failed");
    if (!generator || fread(random, sizeof random, 1, generator) != 1)
        return fail("there are no random bytes");
    if (exchange_begin(&exchange, offer, random) || fwrite(offer, sizeof offer, 1, stdout) != 1)
        return fail("cannot make an offer");
    if (fread(peers_offer, sizeof peers_offer, 1, stdin) != 1
        || exchange_finish(&exchange, secret, peers_offer))
        return fail("the peer's offer is refused");
    /* A device would derive its session keys from the secret here. */
    if (!(kept = fopen(argv[1], "wb")) || fwrite(secret, sizeof secret, 1, kept) != 1 || fclose(kept))
        return fail("cannot write the secret");
    return 0;
}
