/*
 * libFuzzer harnesses for the functions that read bytes from outside. The environment variable
 * PARSER names one. Every buffer is a heap block of its exact size, so that AddressSanitizer sees
 * an access one byte past it.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ec.h"

static void *blocks[16];
static size_t block_count;
static unsigned long accepted;

/* It starts out as other than zero, so that a missing write shows. */
static void *block(size_t size)
{
    assert(block_count < sizeof blocks / sizeof *blocks);
    return blocks[block_count++] = memset(malloc(size), 0xa5, size);
}

static int is_zero(const void *buffer, size_t size)
{
    return memcmp(buffer, memset(block(size), 0, size), size) == 0;
}

static int signature_from_der(const uint8_t *data, size_t len)
{
    uint8_t *sig = block(EC_SIGNATURE_BYTES);
    /* AddressSanitizer gives an empty block one byte. */
    const int status = ec_signature_from_der(sig, len ? data : NULL, len);

    uint8_t *shared = memcpy(block(len > EC_SIGNATURE_BYTES ? len : EC_SIGNATURE_BYTES), data, len);
    assert(ec_signature_from_der(shared, shared, len) == status);
    assert(memcmp(shared, sig, EC_SIGNATURE_BYTES) == 0);
    if (status != 0) {
        assert(status == EC_ERROR_ENCODING || status == EC_ERROR_SIGNATURE);
        assert(is_zero(sig, EC_SIGNATURE_BYTES));
        return status;
    }
    uint8_t *der = block(EC_DER_MAX_BYTES);
    size_t written;
    assert(ec_signature_to_der(der, &written, sig) == 0);
    assert(written == len && memcmp(der, data, len) == 0);
    return 0;
}

#ifndef DER_ALONE
/* The next `size` bytes of the input, and zeros where it has run out. */
static uint8_t *take(const uint8_t **data, size_t *len, size_t size)
{
    const size_t count = size < *len ? size : *len;
    uint8_t *taken = memcpy(memset(block(size), 0, size), *data, count);
    *data += count;
    *len -= count;
    return taken;
}

static int fe_from_bytes(const uint8_t *data, size_t len)
{
    const uint8_t *in = take(&data, &len, EC_FE_BYTES);
    ec_fe *element = block(sizeof *element);
    uint8_t *out = block(EC_FE_BYTES);
    const int status = ec_fe_from_bytes(element, in);
    if (status != 0) {
        assert(status == EC_ERROR_ENCODING && is_zero(element, sizeof *element));
        return status;
    }
    ec_fe_to_bytes(out, element);
    assert(memcmp(out, in, EC_FE_BYTES) == 0);
    return 0;
}

static int point_check(const uint8_t *data, size_t len)
{
    const uint8_t *point = take(&data, &len, EC_POINT_BYTES);
    uint8_t *compressed = block(EC_COMPRESSED_BYTES), *again = block(EC_POINT_BYTES);
    const int status = ec_point_check(point);
    assert(ec_point_compress(compressed, point) == status);
    if (status != 0) {
        assert(is_zero(compressed, EC_COMPRESSED_BYTES));
        return status;
    }
    assert(ec_point_decompress(again, compressed) == 0);
    assert(memcmp(again, point, EC_POINT_BYTES) == 0);
    return 0;
}

static int point_decompress(const uint8_t *data, size_t len)
{
    const uint8_t *compressed = take(&data, &len, EC_COMPRESSED_BYTES);
    uint8_t *point = block(EC_POINT_BYTES), *again = block(EC_COMPRESSED_BYTES);
    const int status = ec_point_decompress(point, compressed);
    if (status != 0) {
        assert(is_zero(point, EC_POINT_BYTES));
        return status;
    }
    assert(ec_point_check(point) == 0);
    assert(ec_point_compress(again, point) == 0);
    assert(memcmp(again, compressed, EC_COMPRESSED_BYTES) == 0);
    return 0;
}

/* Many points carry one message, so it is the message that must come back. */
static int point_extract(const uint8_t *data, size_t len)
{
    const uint8_t *point = take(&data, &len, EC_POINT_BYTES);
    uint8_t *message = block(EC_MESSAGE_BYTES), *again = block(EC_MESSAGE_BYTES);
    uint8_t *carrier = block(EC_POINT_BYTES);
    const int status = ec_point_extract(message, point), bad_point = ec_point_check(point);
    assert(bad_point == 0 || status == bad_point);
    if (status != 0) {
        assert(is_zero(message, EC_MESSAGE_BYTES));
        return status;
    }
    assert(ec_point_embed(carrier, message) == 0);
    assert(ec_point_extract(again, carrier) == 0);
    assert(memcmp(again, message, EC_MESSAGE_BYTES) == 0);
    return 0;
}

/* The input is a signature, a key, and then a digest of any length. */
static int ecdsa_verify(const uint8_t *data, size_t len)
{
    const uint8_t *sig = take(&data, &len, EC_SIGNATURE_BYTES);
    uint8_t *point = take(&data, &len, EC_POINT_BYTES);
    size_t written;
    const int status = ec_ecdsa_verify(sig, point, data, len);
    const int bad_point = ec_point_check(point);
    const int bad_sig = ec_signature_to_der(block(EC_DER_MAX_BYTES), &written, sig);
    if (bad_point != 0 || bad_sig != 0)
        assert(status != 0 && (status == bad_point || status == bad_sig));
    else
        assert(status == 0 || status == EC_ERROR_SIGNATURE);

    /* Mutation seldom finds a true signature, so r also serves as a key that makes one. */
    if (ec_public_key(point, sig) == 0) {
        uint8_t *made = block(EC_SIGNATURE_BYTES);
        assert(ec_ecdsa_sign(made, sig, data, len) == 0);
        assert(ec_ecdsa_verify(made, point, data, len) == 0);
    }
    return status;
}
#endif

static const struct {
    const char *name;
    int (*run)(const uint8_t *data, size_t len);
} parsers[] = {
    {"signature_from_der", signature_from_der},
#ifndef DER_ALONE
    {"fe_from_bytes", fe_from_bytes},
    {"point_check", point_check},
    {"point_decompress", point_decompress},
    {"point_extract", point_extract},
    {"ecdsa_verify", ecdsa_verify},
#endif
};

static int (*parser)(const uint8_t *data, size_t len);

static void report(void)
{
    fprintf(stderr, "accepted: %lu\n", accepted);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("PARSER");
    (void)argc, (void)argv;
    for (size_t i = 0; name && i < sizeof parsers / sizeof *parsers; i++) {
        if (strcmp(name, parsers[i].name) == 0)
            parser = parsers[i].run;
    }
    assert(parser && "PARSER must name a parser");
    return atexit(report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t len)
{
    accepted += parser(data, len) == 0;
    while (block_count)
        free(blocks[--block_count]);
    return 0;
}
