/* A libFuzzer target for everything that reads bytes from outside. The first byte chooses the parser. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "e_handshake.c" /* for its static functions */

enum { MESSAGES = 4 };

static e_workspace w;
static e_handshake readers[MESSAGES]; /* each waits for its message */
static uint8_t genuine[MESSAGES][E_HANDSHAKE_MESSAGE_BYTES];
static size_t lengths[MESSAGES];
static e_session session;
static uint8_t keys[3][E_SCALAR_BYTES], points[3][E_PUBLIC_KEY_BYTES], certificates[3][E_CERTIFICATE_BYTES];

int LLVMFuzzerInitialize(int *count, char ***words)
{
    static const uint8_t time[8] = {0};
    e_handshake sides[3];
    uint8_t random[E_RANDOM_BYTES] = {1, 2, 3};
    int role, i;
    (void)count, (void)words;
    for (role = 0; role < 3; role++, random[3]++)
        assert(!e_keygen(&w, keys[role], points[role], random));
    for (role = E_USER; role <= E_SERVER; role++, random[3]++) {
        const e_credentials mine = {keys[role], points[role], certificates[role], points[0]};
        assert(!e_certify(&w, certificates[role], keys[0], points[role], role, time, time));
        assert(!e_handshake_start(&sides[role], role, &mine, NULL, time, random));
    }
    for (i = 0; i < MESSAGES; i++) {
        lengths[i] = sizeof genuine[i];
        assert(!e_handshake_write(&w, &sides[i & 1 ? E_USER : E_SERVER], genuine[i], &lengths[i]));
        readers[i] = sides[i & 1 ? E_SERVER : E_USER];
        assert(!e_handshake_read(&w, &sides[i & 1 ? E_SERVER : E_USER], genuine[i], lengths[i]));
    }
    assert(!e_handshake_finish(&sides[E_USER], &session, NULL));
    return 0;
}

/* The input is laid over the original, so that short inputs reach deep; the copy has just the length that is read. */
static uint8_t *altered(const uint8_t *original, size_t length, const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(length);
    for (size_t i = 0; i < length; i++)
        copy[i] = original[i] ^ (i < size ? data[i] : 0);
    return copy;
}

static void read_message(int number, const uint8_t *data, size_t size)
{
    e_handshake h = readers[number];
    uint8_t *message = altered(genuine[number], lengths[number], data, size);
    const int status = e_handshake_read(&w, &h, message, lengths[number]);
    /* From the third on, messages are authenticated. */
    assert(number < 2 || !status == !memcmp(message, genuine[number], lengths[number]));
    assert(!status || !e_bytes_any((const uint8_t *)&h, sizeof h));
    free(message);
    h = readers[number];
    assert(e_handshake_read(&w, &h, data, size) || size == lengths[number]);
}

/* Sealed under the right key, as a peer that has a key but no certificate could. */
static void read_certificate(const uint8_t *data, size_t size)
{
    e_handshake h = readers[MESSAGES - 1], peer = h;
    uint8_t sealed[E_CERTIFICATE_BYTES + E_TAG_BYTES];
    uint8_t *certificate = altered(certificates[E_USER], E_CERTIFICATE_BYTES, data, size);
    memcpy(h.peer_static + 1, points[E_USER] + 1, E_FIELD_BYTES);
    encrypt_and_hash(&w, &peer, sealed, certificate, E_CERTIFICATE_BYTES);
    if (!accept_certificate(&w, &h, sealed))
        assert(!memcmp(certificate, certificates[E_USER], 17 + E_SCALAR_BYTES)); /* s may be negated */
    free(certificate);
}

static void read_der(const uint8_t *data, size_t size)
{
    uint8_t sig[E_SIGNATURE_BYTES], again[E_DER_MAX_BYTES];
    size_t length = sizeof again;
    if (!e_sig_from_der(sig, data, size))
        assert(!e_sig_to_der(again, &length, sig) && length == size && !memcmp(again, data, size));
}

static void read_record(const uint8_t *data, size_t size)
{
    e_session copy = session;
    uint8_t *text = malloc(size > E_TAG_BYTES ? size - E_TAG_BYTES : 0);
    assert(e_open(&copy, text, data, size));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int choice = size ? *data % 8 : -1;
    uint8_t key[E_PUBLIC_KEY_BYTES];
    if (choice == 4)
        read_certificate(data + 1, size - 1);
    else if (choice == 5)
        read_der(data + 1, size - 1);
    else if (choice == 6)
        read_record(data + 1, size - 1);
    else if (choice == 7)
        assert(e_expand_public_key(&w, key, data + 1, size - 1) || !e_check_public_key(&w, key, sizeof key));
    else if (size)
        read_message(choice, data + 1, size - 1);
    return 0;
}
