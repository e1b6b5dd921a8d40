#include "update.h"

static const uint8_t vendor_key[ECC_POINT_BYTES] = {
#include "vendor_key.inc"
};

int update_check(const uint8_t *image, size_t image_bytes, const uint8_t *der, size_t der_bytes)
{
    uint8_t signature[ECC_SIGNATURE_BYTES], digest[32];
    int status = ecc_signature_from_der(signature, der, der_bytes);

    if (status)
        return status;
    ecc_sha256(digest, image, image_bytes);
    return ecc_ecdsa_verify(signature, vendor_key, digest, sizeof digest);
}
