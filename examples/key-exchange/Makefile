CURVESMITH ?= curvesmith
TARGET ?= c
CFLAGS ?= -O2 -std=c99 -Wall -Wextra -Wpedantic
ECC := build/$(TARGET)

.PHONY: demo sources clean
.DELETE_ON_ERROR:

# The server is OpenSSL. Its public key file is 23 bytes that name the curve, then the 37 of an offer.
demo: build/device
	openssl ecparam -name sect283k1 -genkey -noout -out build/server.pem
	openssl ec -in build/server.pem -pubout -conv_form compressed -outform DER -out build/server.der
	tail -c 37 build/server.der | build/device build/device.secret > build/device.offer
	head -c 23 build/server.der | cat - build/device.offer > build/device.der
	openssl pkeyutl -derive -inkey build/server.pem -peerform DER -peerkey build/device.der \
		-out build/server.secret
	cmp build/device.secret build/server.secret
	@echo "The device and the server have the same secret."

build/device: host.c exchange.c exchange.h $(ECC)/ecc.c
	$(CC) $(CFLAGS) -I$(ECC) host.c exchange.c $(ECC)/ecc.c $(ECC)/ecc_asm.S -o $@

sources: $(ECC)/ecc.c

$(ECC)/ecc.c: ecc.curve
	$(CURVESMITH) gen $< --target $(TARGET) -o $(ECC)
	@touch $@

clean:
	rm -rf build
