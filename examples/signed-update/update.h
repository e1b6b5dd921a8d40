/* The bootloader's check of a new image. */
#ifndef UPDATE_H
#define UPDATE_H

#include "ecc.h"

/* Returns 0 if the vendor signed this image, and an ECC_ERROR otherwise. `der` is the signature. */
int update_check(const uint8_t *image, size_t image_bytes, const uint8_t *der, size_t der_bytes);

#endif
