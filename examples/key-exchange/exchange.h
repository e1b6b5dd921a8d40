/* One side of an ephemeral key exchange. */
#ifndef EXCHANGE_H
#define EXCHANGE_H

#include "ecc.h"

struct exchange {
    uint8_t private_key[ECC_SCALAR_BYTES];
};

/* Makes a key from fresh random bytes, which it erases, and the offer to send to the peer. */
int exchange_begin(struct exchange *exchange, uint8_t offer[ECC_COMPRESSED_BYTES],
                   uint8_t random[ECC_SEED_BYTES]);

/* Returns 0 and the secret, or an ECC_ERROR for a bad offer. Either way the key is erased. */
int exchange_finish(struct exchange *exchange, uint8_t secret[ECC_FE_BYTES],
                    const uint8_t peers_offer[ECC_COMPRESSED_BYTES]);

#endif
