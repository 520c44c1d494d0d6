/* SHAKE256 (FIPS 202). Each lane of 64 bits is two words of 32, the low one first: on a narrow machine a compiler may
   call its own library to shift a uint64_t. */
#include "ecgen_internal.h"

/* The permutation. Lane (x, y) is number x + 5y. */

/* The lanes that pi visits from (1, 0), where it takes (x, y) to (y, 2x + 3y). */
const uint8_t ECGEN_ROM ecgen_keccak_path[24] = {10, 7,  11, 17, 18, 3, 5,  16, 8,  21, 24, 4,
                                                 15, 23, 19, 13, 12, 2, 20, 14, 22, 9,  6,  1};

/* Adds to each lane the parities of the columns beside it, the one on the right rotated by one bit. */
static void keccak_theta(uint32_t ECGEN_RAM *lanes)
{
    /* Those of the columns 4, 0, 1, 2, 3, 4 and 0, so that each column's neighbours are beside it. */
    uint32_t ECGEN_RAM parity[14];
    uint8_t i, row;
    for (i = 0; i < 10; i++)
        parity[i + 2] = lanes[i] ^ lanes[i + 10] ^ lanes[i + 20] ^ lanes[i + 30] ^ lanes[i + 40];
    for (i = 0; i < 2; i++) {
        parity[i] = parity[i + 10];
        parity[i + 12] = parity[i + 2];
    }
    for (i = 0; i < 10; i++) {
        /* A half that is rotated gains the top bit of the other half. */
#ifdef ECGEN_TARGET_AVR
        /* If avr-gcc sees the 31, it skips on the bit. */
        const uint32_t effect = parity[i] ^ (parity[i + 4] << 1) ^ (parity[(i ^ 1) + 4] >> ecgen_hidden(31));
#else
        const uint32_t effect = parity[i] ^ (parity[i + 4] << 1) ^ (parity[(i ^ 1) + 4] >> 31);
#endif
        for (row = i; row < 50; row += 10)
            lanes[row] ^= effect;
    }
}

/* Moves each lane one step along the path. The one that makes step t, from 1, is rotated by 1 + 2 + ... + t bits. */
static void keccak_rho_pi(uint32_t ECGEN_RAM *lanes)
{
    uint32_t low = lanes[2], high = lanes[3];
    uint8_t step, rotation = 0;
    /* Invariant: `low` and `high` are the lane that was last displaced. */
    for (step = 0; step < 24; step++) {
        uint32_t ECGEN_RAM *lane = lanes + 2 * ecgen_keccak_path[step];
        const uint32_t next_low = lane[0], next_high = lane[1];
        uint8_t bits, exchange;
        rotation += step + 1;
        bits = rotation & 31; /* never 0 */
        exchange = (rotation >> 5) & 1;
        lane[exchange] = (low << bits) | (high >> (32 - bits));
        lane[exchange ^ 1] = (high << bits) | (low >> (32 - bits));
        low = next_low;
        high = next_high;
    }
}

/* Chi, on the low or the high halves of one row. */
static void keccak_chi(uint32_t ECGEN_RAM *halves)
{
    const uint32_t first = halves[0], second = halves[2];
    halves[0] ^= ~second & halves[4];
    halves[2] ^= ~halves[4] & halves[6];
    halves[4] ^= ~halves[6] & halves[8];
    halves[6] ^= ~halves[8] & first;
    halves[8] ^= ~first & second;
}

/* Adds the next seven bits of the standard's sequence rc at the bits 2^j - 1 of lane 0. Returns the new state of the
   register that makes that sequence. */
static uint8_t keccak_iota(uint32_t ECGEN_RAM *lanes, uint8_t sequence)
{
    uint8_t bit;
    for (bit = 0; bit < 64; bit += bit + 1) {
        lanes[bit >> 5] ^= (uint32_t)(sequence & 1) << (bit & 31);
        sequence = (uint8_t)((sequence << 1) ^ (sequence & 0x80 ? 0x71 : 0));
    }
    return sequence;
}

void ecgen_keccak_permute(uint32_t ECGEN_RAM *lanes)
{
    uint8_t round, row, sequence = 1;
    ECGEN_TICK();
    /* Invariant: the lanes are the standard's after `round` rounds, and bit 0 of `sequence` is rc(7 round). */
    for (round = 0; round < 24; round++) {
        keccak_theta(lanes);
        keccak_rho_pi(lanes);
        for (row = 0; row < 50; row += 10) {
            keccak_chi(lanes + row);
            keccak_chi(lanes + row + 1);
        }
        sequence = keccak_iota(lanes, sequence);
    }
}

/* The sponge. Byte i of a block is byte i mod 4 of word i / 4, counted from the lowest. */

#define SHAKE_BLOCK_BYTES 136

static void keccak_add_byte(uint32_t ECGEN_RAM *lanes, uint8_t position, uint8_t byte)
{
    lanes[position >> 2] ^= (uint32_t)byte << (8 * (position & 3));
}

void ecgen_shake256_init(ecgen_shake256_state ECGEN_RAM *state)
{
    ecgen_wipe(state, sizeof *state);
}

void ecgen_shake256_absorb(ecgen_shake256_state ECGEN_RAM *state, const uint8_t *message, size_t length)
{
    size_t i;
    /* Invariant: the sponge has taken the bytes before i, and state->used of them are in a block that is not full. */
    for (i = 0; i < length; i++) {
        keccak_add_byte(state->lanes, state->used, message[i]);
        if (++state->used == SHAKE_BLOCK_BYTES) {
            ecgen_keccak_permute(state->lanes);
            state->used = 0;
        }
    }
}

/* Pads, writes the output, and wipes the state. */
void ecgen_shake256_close(ecgen_shake256_state ECGEN_RAM *state, uint8_t *out, size_t out_len)
{
    uint8_t taken = SHAKE_BLOCK_BYTES;
    size_t i;
    keccak_add_byte(state->lanes, state->used, 0x1f);
    keccak_add_byte(state->lanes, SHAKE_BLOCK_BYTES - 1, 0x80);
    /* Invariant: the bytes before i are written, and `taken` of them came from the block that the lanes hold. */
    for (i = 0; i < out_len; i++, taken++) {
        if (taken == SHAKE_BLOCK_BYTES) {
            ecgen_keccak_permute(state->lanes);
            taken = 0;
        }
        out[i] = (uint8_t)(state->lanes[taken >> 2] >> (8 * (taken & 3)));
    }
    ecgen_wipe(state, sizeof *state);
}

/* SHAKE256 for the caller. The library's own hashing wipes the stack once, at its end. */

void ecgen_shake256_update(ecgen_shake256_state ECGEN_RAM *state, const uint8_t *message, size_t length)
{
    ecgen_shake256_absorb(state, message, length);
    (void)ecgen_finish_stack(ECGEN_OK);
}

void ecgen_shake256_final(ecgen_shake256_state ECGEN_RAM *state, uint8_t *out, size_t out_len)
{
    ecgen_shake256_close(state, out, out_len);
    (void)ecgen_finish_stack(ECGEN_OK);
}

void ecgen_shake256(ecgen_workspace ECGEN_RAM *w, uint8_t *out, size_t out_len, const uint8_t *message, size_t length)
{
    ecgen_shake256_init(&w->phase.eddsa);
    ecgen_shake256_absorb(&w->phase.eddsa, message, length);
    ecgen_shake256_close(&w->phase.eddsa, out, out_len);
    (void)ecgen_finish(w, ECGEN_OK);
}
