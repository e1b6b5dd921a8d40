CURVESMITH ?= curvesmith
TARGET ?= c
KEY ?= build/vendor.pem
CFLAGS ?= -O2 -std=c99 -Wall -Wextra -Wpedantic
ECC := build/$(TARGET)

.PHONY: demo sources clean
.DELETE_ON_ERROR:

demo: build/bootloader
	echo "firmware, version 2" > build/image.bin
	openssl dgst -sha256 -sign $(KEY) -out build/image.sig build/image.bin
	build/bootloader build/image.bin build/image.sig
	sed s/2/3/ build/image.bin > build/tampered.bin
	build/bootloader build/tampered.bin build/image.sig; test $$? = 1

build/bootloader: host.c update.c update.h $(ECC)/ecc.c $(ECC)/vendor_key.inc
	$(CC) $(CFLAGS) -I$(ECC) host.c update.c $(ECC)/ecc.c $(ECC)/ecc_asm.S -lcrypto -o $@

sources: $(ECC)/ecc.c $(ECC)/vendor_key.inc

$(ECC)/ecc.c: ecc.curve
	$(CURVESMITH) gen $< --target $(TARGET) -o $(ECC)
	@touch $@

# The point is the last 73 bytes of a public key file.
$(ECC)/vendor_key.inc: $(KEY) $(ECC)/ecc.c
	openssl ec -in $(KEY) -pubout -conv_form uncompressed -outform DER -out build/vendor.der
	tail -c 73 build/vendor.der | od -An -v -tx1 | sed 's/[0-9a-f][0-9a-f]/0x&,/g' > $@

build/vendor.pem:
	mkdir -p build
	openssl ecparam -name sect283k1 -genkey -noout -out $@

clean:
	rm -rf build
