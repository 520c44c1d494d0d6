/* What every method of multiplication is made of: moves between registers, and sums with no exception. */
#include "ecgen_internal.h"

/* Operations on the registers. */

/* Whether a is 0. Overwrites only `flag`. */
uint8_t ecgen_is_zero(ecgen_group ECGEN_RAM *s, const ecgen_fe ECGEN_RAM *a) ECGEN_STACKED
{
    ecgen_fe_is_zero(&s->flag, a);
    return (uint8_t)s->flag;
}

/* Gives to = from if `chosen`, which may be secret. */
void ecgen_point_select(ecgen_group ECGEN_RAM *s, ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_RAM *from,
                        uint8_t chosen) ECGEN_STACKED
{
    s->flag = chosen;
    ecgen_fe_select(&to->x, &to->x, &from->x, &s->flag);
    ecgen_fe_select(&to->y, &to->y, &from->y, &s->flag);
    ecgen_fe_select(&to->z, &to->z, &from->z, &s->flag);
}

#if ECGEN_X86_VECTORS && ECGEN_SHORT_WEIERSTRASS
/* Gives to = from. The call of a kernel would take as long as the copy. */
ECGEN_INLINE void ecgen_fe_fetch(ecgen_fe *to, const ecgen_fe *from)
{
    unsigned i;
    ECGEN_UNROLL
    for (i = 0; i < ECGEN_FE_WORDS; i++)
        ((volatile ecgen_word *)to->word)[i] = from->word[i];
}
#endif

/* Gives q.x and q.y = the entry. */
void ecgen_get(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_fe_fetch(&s->q.x, &entry->x);
    ecgen_fe_fetch(&s->q.y, &entry->y);
}

/* Gives the entry = p.x and p.y. */
void ecgen_put(const ecgen_group ECGEN_RAM *s, ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_fe_copy(&entry->x, &s->p.x);
    ecgen_fe_copy(&entry->y, &s->p.y);
}

#if !ECGEN_EDWARDS /* edwards.c has these, and those that are left out below */

/* Gives p = infinity. */
void ecgen_set_infinity(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_wipe(&s->p, sizeof s->p);
}

/* Needs q in the form of its `source`. Gives p = q. */
void ecgen_take(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ecgen_fe_copy(&s->p.x, &s->q.x);
    ecgen_fe_copy(&s->p.y, &s->q.y);
    ecgen_fe_load(&s->p.z, &ecgen_one);
#if ECGEN_ADDS_WITH_Z
    if (source)
        ecgen_fe_copy(&s->p.z, &s->q.z);
#else
    (void)source;
#endif
}

/* Needs q in table form. Gives q = -q if `negative`, which may be secret. */
void ecgen_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
#if ECGEN_LAMBDA && ECGEN_WORD_BITS == 64
    ecgen_add_to_slope_if(s, &ecgen_one, negative);
#else
    ecgen_negate(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.y, &s->q.y, &s->t[0], &s->flag);
#endif
}

/* Needs q in table form. Gives q = -q if `negative`. */
void ecgen_negate_if_var(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    if (negative) {
        ecgen_negate(s);
        ecgen_fe_copy(&s->q.y, &s->t[0]);
    }
}

#endif

#if ECGEN_MODIFIED && defined(ECGEN_TARGET_X86_64)

/* Fused, the weight's product runs beside the doubling's first squares. */
void ecgen_reweigh_and_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_reweigh(s);
    ecgen_double(s);
}

/* Gives p = 2^count p. Infinity stays so. */
void ecgen_double_times(ecgen_group ECGEN_RAM *s, unsigned count) ECGEN_STACKED
{
    if (count)
        ecgen_factor_weight(s);
    /* Invariant: the result is 2^count p, and while a doubling is to come, t[2] t[3] is the weight of p. */
    while (count--) {
        ECGEN_TICK();
        ecgen_reweigh_and_double(s);
    }
}

#else

/* Gives p = 2^count p. Infinity stays so. */
void ecgen_double_times(ecgen_group ECGEN_RAM *s, unsigned count) ECGEN_STACKED
{
#if ECGEN_MODIFIED
    if (count)
        ecgen_weigh(s);
    /* Invariant: the result is 2^count p, and while a doubling is to come, t[3] is the weight of p. */
#else
    /* Invariant: the result is 2^count p. */
#endif
    while (count--) {
        ECGEN_TICK();
#if ECGEN_NEEDS_WEIGHT && !ECGEN_MODIFIED
        ecgen_weigh(s);
#endif
        ecgen_double(s);
#if ECGEN_MODIFIED
        if (count)
            ecgen_reweigh(s);
#endif
    }
}

#endif

#if !ECGEN_EDWARDS

/* Needs a finite q in the form of its `source`. Gives p = p + q for every p, in constant time. Overwrites q.
   Methods use it only for the last few additions of a sum: the generator works out that the earlier ones cannot meet
   infinity or an equal x. */
void ecgen_add_guarded(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    uint8_t infinite = ecgen_is_zero(s, &s->p.z), equal;
    ecgen_add(s, source);
    equal = ecgen_is_zero(s, &s->p.z);
    equal &= ecgen_is_zero(s, &s->t[0]);
    equal &= infinite ^ 1;
    if (source == ECGEN_FROM_AFFINE)
        ecgen_fe_load(&s->q.z, &ecgen_one);
    ecgen_point_select(s, &s->p, &s->q, infinite | equal);

    /* p is now the sum, or half of it if the points were equal. */
    ecgen_point_select(s, &s->q, &s->p, 1);
    ecgen_double_times(s, 1);
    ecgen_point_select(s, &s->p, &s->q, equal ^ 1);
}

/* Needs a finite q in the form of its `source`. Gives p = p + q for every p. */
void ecgen_add_var(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ECGEN_TICK();
    if (ecgen_is_zero(s, &s->p.z)) {
        ecgen_take(s, source);
        return;
    }
    ecgen_add(s, source);
    if (ecgen_is_zero(s, &s->t[0]) && ecgen_is_zero(s, &s->p.z)) { /* they were equal */
        ecgen_take(s, source);
        ecgen_double_times(s, 1);
    }
}

#endif

#if ECGEN_DOUBLE_ADDS
/* Needs a finite q in the form of its `source`. Gives p = p + q, or 2p + q if verifier.owes_doubling, for every p.
   Then none is owed. Overwrites q. */
void ecgen_add_term_var(ecgen_workspace ECGEN_RAM *w, uint8_t source) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const ecgen_word owes_doubling = w->verifier.owes_doubling;
    w->verifier.owes_doubling = 0;
    if (!owes_doubling || ecgen_is_zero(s, &s->p.z)) {
        ecgen_add_var(s, source);
        return;
    }
    ECGEN_TICK();
#if ECGEN_ADDS_WITH_Z
    if (source)
        ecgen_double_add_chudnovsky(s);
    else
        ecgen_double_add_affine(s);
#else
    ecgen_double_add_affine(s);
#endif
    if (!ecgen_is_zero(s, &s->p.z))
        return;
    if (!ecgen_is_zero(s, &s->t[1])) { /* they were opposite */
        ecgen_negate_if(s, 1);
        ecgen_take(s, source);
    } else if (ecgen_is_zero(s, &s->t[0])) { /* they were equal */
        ecgen_take(s, source);
        ecgen_double_times(s, 1);
        ecgen_add_var(s, source);
    }
}
#endif

/* Needs q = entry i of the `count` in a comb's column, which are added two at a time. The first of each two waits in
   zz and zzz, unless it is the last. Overwrites q. */
void ecgen_add_coupled_var(ecgen_workspace ECGEN_RAM *w, unsigned i, unsigned count) ECGEN_STACKED
{
    if (i & 1) {
        ecgen_couple(&w->phase.group);
        ecgen_add_term_var(w, ECGEN_FROM_COUPLE);
    } else if (i + 1 == count) {
        ecgen_add_term_var(w, ECGEN_FROM_AFFINE);
    } else {
        ecgen_hold(&w->phase.group);
    }
}
