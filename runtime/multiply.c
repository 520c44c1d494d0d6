/* Multiplying any point by a scalar. */
#include "ecgen_internal.h"

/* Needs q in table form, of any order that the coordinates can hold, and `number` < 2^ORDER_BITS.
   Gives p = number * q. */
void ecgen_double_and_add_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned i = ECGEN_ORDER_BITS;
    ecgen_set_infinity(s);
    /* Invariant: p = (number >> i) * q. */
    while (i--) {
#if ECGEN_AFFINE && ECGEN_SHORT_WEIERSTRASS
        if (ecgen_is_zero(s, &s->p.y)) /* order two, which the formula does not cover */
            ecgen_set_infinity(s);
#endif
        if (!ecgen_is_zero(s, &s->p.z))
            ecgen_double_times(s, 1);
        if (ECGEN_BIT(w->number, i))
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
    }
}

/* Needs the ladder's state for m = number >> bits. Gives its state for m = number, which may be secret. */
#if ECGEN_LADDER_BY_ADDRESS
void ecgen_ladder_run(ecgen_workspace ECGEN_RAM *w, unsigned bits) ECGEN_STACKED
{
    /* Invariant: the state is that for m = number >> bits. */
    while (bits--) {
        /* The offset of the point to double: q if the bit is set, else p, which is at 0. */
        size_t doubled = (size_t)0 - ECGEN_SECRET_BIT(w->number, bits);
        uint8_t ECGEN_RAM *registers = (uint8_t ECGEN_RAM *)&w->phase.group;
        doubled &= offsetof(ecgen_group, q);
        ECGEN_TICK();
        ecgen_ladder_step(&w->phase.group, (void ECGEN_RAM *)(registers + (doubled ^ offsetof(ecgen_group, q))),
                          (void ECGEN_RAM *)(registers + doubled));
    }
}
#else
void ecgen_ladder_run(ecgen_workspace ECGEN_RAM *w, unsigned bits) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    uint8_t swapped = 0;
    /* Invariant: the state is that for m = number >> bits, with p and q exchanged if `swapped`. */
    while (bits--) {
        uint8_t bit = ECGEN_SECRET_BIT(w->number, bits);
        s->flag = bit ^ swapped;
        swapped = bit;
        ECGEN_TICK();
        ecgen_ladder_rung(s);
    }
    s->flag = swapped;
    ecgen_ladder_swap(s);
}
#endif

#if ECGEN_LADDER

/* Any point, by a ladder. */

#if ECGEN_HAS_GROUP && ECGEN_SHORT_WEIERSTRASS
/* As ecgen_ladder_recover, for any base. Which of the two formulas suits it is secret, so both are run. */
static void recover_either_way(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_recovery ECGEN_RAM *saved = &w->phase.recovery;
    ecgen_fe_copy(&saved->px, &s->p.x);
    ecgen_fe_copy(&saved->py, &s->p.y);
    ecgen_fe_copy(&saved->qx, &s->q.x);
    ecgen_fe_copy(&saved->qy, &s->q.y);
    ecgen_fe_copy(&saved->t1, &s->t[1]);
    ecgen_fe_copy(&saved->t2, &s->t[2]);
    ecgen_ladder_recover_at_zero(s, &w->base);

    /* That result and the state change places. */
    s->flag = 1;
    ecgen_fe_swap(&s->p.x, &saved->px, &s->flag);
    ecgen_fe_swap(&s->p.y, &saved->py, &s->flag);
    ecgen_fe_copy(&s->q.x, &saved->qx);
    ecgen_fe_copy(&s->q.y, &saved->qy);
    ecgen_fe_copy(&s->t[1], &saved->t1);
    ecgen_fe_copy(&s->t[2], &saved->t2);
    ecgen_ladder_recover(s, &w->base);

    ecgen_ladder_divisor(s, &w->base);
    ecgen_fe_is_zero(&s->flag, &s->t[0]);
    ecgen_fe_select(&s->p.x, &s->p.x, &saved->px, &s->flag);
    ecgen_fe_select(&s->p.y, &s->p.y, &saved->py, &s->flag);
}
#endif

/* Needs `base`, and 0 < number < n/2. Gives number * base as x and y in p. Overwrites q and `number`. */
static void climb_ladder(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
#if ECGEN_BINARY_WEIERSTRASS
    ecgen_ladder_start(s, &w->base);
    ecgen_ladder_run(w, ECGEN_ORDER_BITS - 1);
    ecgen_ladder_recover(s, &w->base);
#else
    /* These formulas cannot hold infinity, so add n. Between n and 3n/2, no prefix m that is stepped from has m,
       m + 1 or 2m + 1 divisible by n. Above its low ORDER_BITS - 1 bits, such a number reads 1 or 2. */
    ecgen_number_adjust(w->number, 0, 1);
    ecgen_ladder_start(s, &w->base);
#if ECGEN_LADDER_MAY_START_AT_TWO
    s->flag = ECGEN_SECRET_BIT(w->number, ECGEN_ORDER_BITS);
    ecgen_ladder_start_at_two(s);
#endif
    ecgen_ladder_run(w, ECGEN_ORDER_BITS - 1);
#if ECGEN_HAS_GROUP
    recover_either_way(w);
#else
    ecgen_ladder_divisor(s, &w->base);
    if (ecgen_is_zero(s, &s->t[0])) /* the base is public */
        ecgen_ladder_recover_at_zero(s, &w->base);
    else
        ecgen_ladder_recover(s, &w->base);
#endif
#endif
}

/* Needs `base` of order n, and 0 < k < n. Gives k * base as x and y in p. Overwrites q and `number`.
   The ladder runs on t = min(k, n - k), so that (t + 1) * base is finite too. */
void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    uint8_t negated;
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
    negated = ecgen_bytes_less(ecgen_half_order, w->number, ECGEN_NUMBER_BYTES);
    ecgen_number_adjust(w->number, negated, negated);
    climb_ladder(w);
    ecgen_ladder_negate(s);
    s->flag = negated;
    ecgen_fe_select(&s->p.y, &s->p.y, &s->t[0], &s->flag);
}

#elif ECGEN_WINDOW_TEETH && !ECGEN_TAU_LIMBS && !ECGEN_WINDOW_SPLITS

/* Any point, by signed windows of a fixed width. */

/* Needs `base` of order n, and 0 < k < n. Gives k * base as x and y in p. Overwrites q, `number` and multiples[0]. */
void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned top = ECGEN_WINDOW_DIGITS - 1;
    ecgen_recode_signs(w->number, &w->k, ECGEN_WINDOW_DIGITS);
    ecgen_get(s, &w->base);
    ecgen_to_seed_form(s);
    ecgen_odd_multiples(s, w->multiples, ECGEN_WINDOW_ENTRIES);
    ecgen_window_get(w, top);
    ecgen_take(s, ECGEN_FROM_MULTIPLES);
    /* Invariant: p = base times the number that the digits spell, down through the window whose highest is `top`. */
    while (top >= ECGEN_WINDOW_TEETH) {
        top -= ECGEN_WINDOW_TEETH;
        ecgen_double_times(s, ECGEN_WINDOW_TEETH);
        ECGEN_TICK();
        ecgen_window_get(w, top);
        if (top + 1 > ECGEN_GUARDED_DIGITS)
            ecgen_add(s, ECGEN_FROM_MULTIPLES);
        else
            ecgen_add_guarded(s, ECGEN_FROM_MULTIPLES);
    }
    ecgen_normalize(s);
    ecgen_from_table_form(s);
}

#elif ECGEN_DOUBLE_AND_ADD

/* Any point, a bit at a time. The time depends on k. */

/* Needs `base` of order n, and 0 < k < n. Gives k * base as x and y in p. Overwrites q and `number`. */
void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
    ecgen_get(&w->phase.group, &w->base);
    ecgen_to_table_form(&w->phase.group);
    ecgen_double_and_add_var(w);
    ecgen_normalize(&w->phase.group);
    ecgen_from_table_form(&w->phase.group);
}

#endif
