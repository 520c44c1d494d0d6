/* What the lab needs of simavr's library. */
#include <simavr/sim_avr.h>
#include <stdlib.h>

enum { STOPPED, CRASHED, OVERFLOWED, TIMED_OUT };

static void keep_quiet(avr_t *chip, const int level, const char *format, va_list arguments)
{
    (void)chip, (void)level, (void)format, (void)arguments;
}

/* `ram_end` may lie beyond the chip's own RAM, as with memory on its external bus. */
avr_t *chip_open(const char *name, uint8_t *flash, uint32_t size, uint16_t ram_end)
{
    avr_t *chip;
    avr_global_logger_set(keep_quiet);
    chip = avr_make_mcu_by_name(name);
    if (chip) {
        chip->ramend = ram_end;
        avr_init(chip);
        avr_loadcode(chip, flash, size, 0);
    }
    return chip;
}

void chip_close(avr_t *chip)
{
    avr_terminate(chip);
    free(chip);
}

uint8_t *chip_data(avr_t *chip) { return chip->data; }
uint8_t *chip_flash(avr_t *chip) { return chip->flash; }
uint8_t *chip_flags(avr_t *chip) { return chip->sreg; }
avr_flashaddr_t *chip_pc(avr_t *chip) { return &chip->pc; }
avr_cycle_count_t *chip_cycles(avr_t *chip) { return &chip->cycle; }

/* Runs one instruction, and on until one from `first` to `last` is next. Lowers `*lowest` to the stack pointer. */
int chip_run(avr_t *chip, uint32_t first, uint32_t last, uint16_t stack_limit, uint16_t *lowest, uint64_t most_cycles)
{
    const avr_cycle_count_t deadline = chip->cycle + most_cycles;
    do {
        uint16_t stack_pointer;
        /* A chip has no more bits of RAMPZ than its flash needs. simavr would read beyond its array. */
        if (chip->rampz)
            chip->data[chip->rampz] &= (uint8_t)(chip->flashend >> 16);
        if (avr_run(chip) != cpu_Running || chip->pc > chip->flashend)
            return CRASHED;
        stack_pointer = (uint16_t)(chip->data[R_SPL] | chip->data[R_SPH] << 8);
        /* Before an OUT, only half of a new stack pointer may have been written. */
        if (stack_pointer < *lowest && (chip->flash[chip->pc + 1] & 0xf8) != 0xb8) {
            *lowest = stack_pointer;
            if (*lowest < stack_limit)
                return OVERFLOWED;
        }
        if (chip->cycle > deadline)
            return TIMED_OUT;
    } while (chip->pc < first || chip->pc > last);
    return STOPPED;
}
