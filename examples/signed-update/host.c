/* Plays the bootloader on a PC. */
#include <stdio.h>
#include <stdlib.h>

#include <openssl/sha.h>

#include "update.h"

/* On a part, this calls its hash engine or the SHA-256 of its SDK. */
void ecc_sha256(uint8_t digest[32], const uint8_t *data, size_t len)
{
    SHA256(data, len, digest);
}

static size_t load(uint8_t *buffer, size_t room, const char *path)
{
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(buffer, 1, room, file) : 0;

    if (!file || fgetc(file) != EOF || ferror(file) || fclose(file)) {
        fprintf(stderr, "cannot read %s, or it has over %zu bytes\n", path, room);
        exit(2);
    }
    return size;
}

int main(int argc, char **argv)
{
    static uint8_t image[1 << 20], der[ECC_DER_MAX_BYTES];
    size_t image_bytes, der_bytes;
    int status;

    if (argc != 3) {
        fputs("usage: bootloader IMAGE SIGNATURE\n", stderr);
        return 2;
    }
    image_bytes = load(image, sizeof image, argv[1]);
    der_bytes = load(der, sizeof der, argv[2]);
    status = update_check(image, image_bytes, der, der_bytes);
    printf("%s is %s\n", argv[1], status ? "refused" : "accepted");
    return status != 0;
}
