/* Sealed records: Noise's transport messages. */
#include "ecgen_internal.h"

/* Ends the session for good, and returns `status`. */
static int close_session(ecgen_session ECGEN_RAM *session, int status)
{
    ecgen_wipe(session, sizeof *session);
    return status;
}

/* A count stops at 2^63, well before it could repeat. */
static uint8_t is_usable(const ecgen_session ECGEN_RAM *session)
{
    return session->is_open == 1 && !((session->send.count[7] | session->receive.count[7]) & 0x80);
}

/* Records stay below 4 GiB, so that ChaCha20's block counter cannot wrap. One shift by 32 might be undefined. */
static uint8_t is_record_length(size_t length)
{
    return length >= ECGEN_TAG_BYTES && !(length >> 8 >> 8 >> 8 >> 8);
}

int ecgen_seal(ecgen_session ECGEN_RAM *session, uint8_t *out, const uint8_t *in, size_t length)
{
    if (!is_usable(session))
        return close_session(session, ECGEN_ERROR_STATE);
    if (!is_record_length(length + ECGEN_TAG_BYTES))
        return close_session(session, ECGEN_ERROR_MESSAGE);
    ecgen_encrypt(&session->send, NULL, out, in, length);
    return ecgen_finish_stack(ECGEN_OK);
}

int ecgen_open(ecgen_session ECGEN_RAM *session, uint8_t *out, const uint8_t *in, size_t length)
{
    if (!is_usable(session))
        return close_session(session, ECGEN_ERROR_STATE);
    if (!is_record_length(length))
        return close_session(session, ECGEN_ERROR_MESSAGE);
    if (!ecgen_decrypt(&session->receive, NULL, out, in, length - ECGEN_TAG_BYTES))
        return ecgen_finish_stack(close_session(session, ECGEN_ERROR_AUTHENTICATION));
    return ecgen_finish_stack(ECGEN_OK);
}
