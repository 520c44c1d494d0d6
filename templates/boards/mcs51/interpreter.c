/* An 8052's core with no peripherals and no clock, for runs that would take s51 too long.
 *
 * usage: interpreter IMAGE HALT <request >reply
 * IMAGE is 64 KB of code. The run ends at the address HALT; then the count of instructions follows the reply, in
 * 8 bytes, low first. The last byte of XRAM acts as s51's interface, for the three commands that board.asm gives. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SP = 0x81, DPL, DPH, PSW = 0xd0, ACC = 0xe0, B = 0xf0 };
enum { CARRY = 0x80, HALF_CARRY = 0x40, BANK = 0x18, OVERFLOW = 0x04, PARITY = 0x01 };
enum { INTERFACE = 0xffff };

static uint8_t code[0x10000], xram[0x10000], ram[0x100], special[0x100];
static uint16_t pc;
static uint8_t command;

#define INLINE static inline __attribute__((always_inline))
#define A special[ACC]
#define CY (special[PSW] >> 7)
#define DPTR ((uint16_t)(special[DPH] << 8 | special[DPL]))
#define R(number) ram[(special[PSW] & BANK) + (number)]

static void fail(const char *what) {
    fprintf(stderr, "%s, near %#x\n", what, pc);
    exit(1);
}

static uint8_t fetch(void) { return code[pc++]; }

static uint16_t fetch_word(void) {
    const uint8_t high = fetch();
    return (uint16_t)(high << 8 | fetch());
}

static void set_flag(uint8_t flag, int on) { special[PSW] = (uint8_t)((special[PSW] & ~flag) | (on ? flag : 0)); }

static void set_pointer(uint16_t value) { special[DPH] = (uint8_t)(value >> 8), special[DPL] = (uint8_t)value; }

static uint8_t *direct(uint8_t address) {
    if (address == PSW) {
        set_flag(PARITY, __builtin_parity(A));
    }
    return address < 0x80 ? &ram[address] : &special[address];
}

static uint8_t *byte_of(uint8_t bit) { return direct(bit < 0x80 ? 0x20 + bit / 8 : bit & 0xf8); }

static int get_bit(uint8_t bit) { return *byte_of(bit) >> bit % 8 & 1; }

static void set_bit(uint8_t bit, int on) {
    uint8_t *byte = byte_of(bit);
    *byte = (uint8_t)((*byte & ~(1 << bit % 8)) | on << bit % 8);
}

static void push(uint8_t value) { ram[++special[SP]] = value; }

static uint8_t pop(void) { return ram[special[SP]--]; }

static void call(uint16_t address) {
    push((uint8_t)pc);
    push((uint8_t)(pc >> 8));
    pc = address;
}

static void branch(int taken) {
    const int8_t distance = (int8_t)fetch();
    pc = (uint16_t)(pc + (taken ? distance : 0));
}

static void compare(uint8_t x, uint8_t y) {
    set_flag(CARRY, x < y);
    branch(x != y);
}

/* `exact` is A plus or minus the operand and a carry. Bit i of `carries` is the carry or borrow into bit i. */
static void accumulate(uint8_t operand, int exact) {
    const int carries = exact ^ A ^ operand;
    set_flag(CARRY, carries >> 8 & 1);
    set_flag(HALF_CARRY, carries >> 4 & 1);
    set_flag(OVERFLOW, (carries >> 8 ^ carries >> 7) & 1);
    A = (uint8_t)exact;
}

static uint8_t load(uint16_t address) {
    int next;
    if (address != INTERFACE) {
        return xram[address];
    }
    next = getchar();
    return command == 'f' ? ungetc(next, stdin) != EOF : (uint8_t)next;
}

static void store(uint16_t address, uint8_t value) {
    if (address != INTERFACE) {
        xram[address] = value;
    } else if (command == 'w') {
        putchar(value);
        command = 0;
    } else {
        command = value;
    }
}

/* The opcode table's rows, where the low four bits name the operand. */
INLINE void regular(uint8_t op, uint8_t *operand) {
    uint8_t value = *operand;
    switch (op >> 4) {
    case 0x0: ++*operand; break;
    case 0x1: --*operand; break;
    case 0x2: accumulate(value, A + value); break;
    case 0x3: accumulate(value, A + value + CY); break;
    case 0x4: A |= value; break;
    case 0x5: A &= value; break;
    case 0x6: A ^= value; break;
    case 0x7: *operand = fetch(); break;
    case 0x8: *direct(fetch()) = value; break;
    case 0x9: accumulate(value, A - value - CY); break;
    case 0xa: *operand = *direct(fetch()); break;
    case 0xb: compare(value, fetch()); break;
    case 0xc: *operand = A, A = value; break;
    case 0xd: branch(--*operand); break;
    case 0xe: A = value; break;
    case 0xf: *operand = A; break;
    }
}

INLINE void execute(uint8_t op) {
    uint8_t x, *place;
    unsigned wide;
    switch (op) {
    case 0x00: break;
    case 0x10: x = fetch(), wide = get_bit(x), set_bit(x, 0), branch(wide); break;
    case 0x20: branch(get_bit(fetch())); break;
    case 0x30: branch(!get_bit(fetch())); break;
    case 0x40: branch(CY); break;
    case 0x50: branch(!CY); break;
    case 0x60: branch(!A); break;
    case 0x70: branch(A); break;
    case 0x80: branch(1); break;
    case 0x90: set_pointer(fetch_word()); break;
    case 0xa0: x = !get_bit(fetch()), set_flag(CARRY, CY | x); break;
    case 0xb0: x = !get_bit(fetch()), set_flag(CARRY, CY & x); break;
    case 0xc0: push(*direct(fetch())); break;
    case 0xd0: x = pop(), *direct(fetch()) = x; break;
    case 0xe0: A = load(DPTR); break;
    case 0xf0: store(DPTR, A); break;

    case 0x02: pc = fetch_word(); break;
    case 0x12: call(fetch_word()); break;
    case 0x22: x = pop(), pc = (uint16_t)(x << 8 | pop()); break;
    case 0x42: *direct(fetch()) |= A; break;
    case 0x52: *direct(fetch()) &= A; break;
    case 0x62: *direct(fetch()) ^= A; break;
    case 0x72: x = get_bit(fetch()), set_flag(CARRY, CY | x); break;
    case 0x82: x = get_bit(fetch()), set_flag(CARRY, CY & x); break;
    case 0x92: set_bit(fetch(), CY); break;
    case 0xa2: set_flag(CARRY, get_bit(fetch())); break;
    case 0xb2: x = fetch(), set_bit(x, !get_bit(x)); break;
    case 0xc2: set_bit(fetch(), 0); break;
    case 0xd2: set_bit(fetch(), 1); break;
    case 0xe2: case 0xe3: A = load((uint16_t)(special[0xa0] << 8 | R(op & 1))); break; /* port 2 is the page */
    case 0xf2: case 0xf3: store((uint16_t)(special[0xa0] << 8 | R(op & 1)), A); break;

    case 0x03: A = (uint8_t)(A >> 1 | A << 7); break;
    case 0x13: x = A, A = (uint8_t)(x >> 1 | CY << 7), set_flag(CARRY, x & 1); break;
    case 0x23: A = (uint8_t)(A << 1 | A >> 7); break;
    case 0x33: x = A, A = (uint8_t)(x << 1 | CY), set_flag(CARRY, x >> 7); break;
    case 0x43: place = direct(fetch()), *place |= fetch(); break;
    case 0x53: place = direct(fetch()), *place &= fetch(); break;
    case 0x63: place = direct(fetch()), *place ^= fetch(); break;
    case 0x73: pc = (uint16_t)(DPTR + A); break;
    case 0x83: A = code[(uint16_t)(pc + A)]; break;
    case 0x93: A = code[(uint16_t)(DPTR + A)]; break;
    case 0xa3: set_pointer(DPTR + 1); break;
    case 0xb3: set_flag(CARRY, !CY); break;
    case 0xc3: set_flag(CARRY, 0); break;
    case 0xd3: set_flag(CARRY, 1); break;

    case 0x04: case 0x14: case 0x74: regular(op, &A); break;
    case 0x24: case 0x34: case 0x44: case 0x54: case 0x64: case 0x94: x = fetch(), regular(op, &x); break;
    case 0x84:
        x = special[B], set_flag(CARRY, 0), set_flag(OVERFLOW, !x);
        if (x) {
            special[B] = A % x, A /= x;
        }
        break;
    case 0xa4:
        wide = A * special[B], A = (uint8_t)wide, special[B] = (uint8_t)(wide >> 8);
        set_flag(CARRY, 0), set_flag(OVERFLOW, wide >> 8);
        break;
    case 0xb4: compare(A, fetch()); break;
    case 0xc4: A = (uint8_t)(A << 4 | A >> 4); break;
    case 0xe4: A = 0; break;
    case 0xf4: A = (uint8_t)~A; break;
    case 0xb5: compare(A, *direct(fetch())); break;
    case 0xd6: case 0xd7: place = &ram[R(op & 1)], x = (A ^ *place) & 0xf, A ^= x, *place ^= x; break;
    case 0x32: case 0xa5: case 0xd4: fail("RETI, DA or the reserved opcode"); break;

    default:
        if ((op & 0xf) == 1) {
            wide = (unsigned)(op >> 5 << 8 | fetch());
            wide |= pc & 0xf800u;
            op & 0x10 ? call((uint16_t)wide) : (void)(pc = (uint16_t)wide);
        } else {
            regular(op, op & 8 ? &R(op & 7) : op & 2 ? &ram[R(op & 1)] : direct(fetch()));
        }
    }
}

/* A copy for each opcode, so that each is decoded by the compiler. */
#define CASE(op) case op: execute(op); break;
#define CASES_4(op) CASE(op) CASE(op + 1) CASE(op + 2) CASE(op + 3)
#define CASES_16(op) CASES_4(op) CASES_4(op + 4) CASES_4(op + 8) CASES_4(op + 12)
#define CASES_64(op) CASES_16(op) CASES_16(op + 16) CASES_16(op + 32) CASES_16(op + 48)

INLINE void step(void) {
    switch (fetch()) { CASES_64(0) CASES_64(64) CASES_64(128) CASES_64(192) }
}

int main(int count, char **arguments) {
    FILE *image = count == 3 ? fopen(arguments[1], "rb") : NULL;
    uint64_t instructions = 0;
    if (!image || fread(code, 1, sizeof code, image) != sizeof code) {
        fail("no image");
    }
    /* RAM is not zero at power-up. */
    for (unsigned i = 0; i < sizeof xram; i++) {
        xram[i] = ram[i & 0xff] = (uint8_t)(i * 0x9e3779b1u >> 24);
    }
    special[SP] = 7;
    for (const int halt = atoi(arguments[2]); pc != halt; instructions++) {
        const int before = special[SP];
        step();
        /* A frame is made by adding to SP, which can wrap it without passing through the last byte. */
        if (special[SP] == 0xff || before - special[SP] > 0x80) {
            fail("the stack outgrew the 8051's internal RAM; try a smaller indirect_ram");
        }
    }
    for (unsigned i = 0; i < 8; i++) {
        putchar((uint8_t)(instructions >> 8 * i));
    }
    return 0;
}
