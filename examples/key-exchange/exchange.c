#include "exchange.h"

/* A compiler may drop a memset of bytes that are not read again. */
static void erase(volatile uint8_t *bytes, size_t count)
{
    while (count--)
        *bytes++ = 0;
}

int exchange_begin(struct exchange *exchange, uint8_t offer[ECC_COMPRESSED_BYTES],
                   uint8_t random[ECC_SEED_BYTES])
{
    uint8_t point[ECC_POINT_BYTES];
    int status = ecc_keygen(exchange->private_key, point, random);

    erase(random, ECC_SEED_BYTES);
    return status ? status : ecc_point_compress(offer, point);
}

int exchange_finish(struct exchange *exchange, uint8_t secret[ECC_FE_BYTES],
                    const uint8_t peers_offer[ECC_COMPRESSED_BYTES])
{
    uint8_t peer[ECC_POINT_BYTES];
    int status = ecc_point_decompress(peer, peers_offer);

    if (status == 0)
        status = ecc_ecdh(secret, exchange->private_key, peer);
    erase(exchange->private_key, ECC_SCALAR_BYTES);
    return status;
}
