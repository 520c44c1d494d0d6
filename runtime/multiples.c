/* The multiples of a point that is known only at run time. */
#include "ecgen_internal.h"

#if !ECGEN_EDWARDS

/* Tables made at run time, of multiples of a public point: the seed. An entry is stored in the coordinates of p, and
   can be added once the table is finished. The generator checks that no sum on the way is exceptional. */

/* Gives p = entry i of an unfinished table. */
void ecgen_multiples_load(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_fe_copy(&s->p.x, &table->xy[i].x);
    ecgen_fe_copy(&s->p.y, &table->xy[i].y);
#if !ECGEN_AFFINE
    ecgen_fe_copy(&s->p.z, &table->z[i]);
#endif
}

/* Gives entry i = p. */
void ecgen_multiples_store(const ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_put(s, &table->xy[i]);
#if !ECGEN_AFFINE
    ecgen_fe_copy(&table->z[i], &s->p.z);
#endif
}

/* Needs q in seed form. Gives the seed, entry 0 and p = q. */
void ecgen_multiples_start(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    ecgen_take(s, ECGEN_FROM_SEED);
    ecgen_put(s, &table->seed);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&table->seed_z, &s->p.z);
#endif
    ecgen_multiples_store(s, table, 0);
}

/* Gives q = the seed, in seed form. */
void ecgen_multiples_seed(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    ecgen_get(s, &table->seed);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&s->q.z, &table->seed_z);
#endif
}

#if ECGEN_SEED_HAS_Z
/* Needs the seed or an entry in q. Gives q = -q if `negative`, which may be secret. */
void ecgen_multiple_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
#if ECGEN_WORD_BITS == 64
    ecgen_add_to_slope_if(s, &s->q.z, negative);
#else
    ecgen_negate_multiple(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.y, &s->q.y, &s->t[0], &s->flag);
#endif
}
#endif

/* Needs a finite p with another x than the seed. Gives p and entry `to` = p plus or minus the seed. Overwrites q. */
void ecgen_multiples_offset(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t to, uint8_t negative)
    ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_multiples_seed(s, table);
    if (negative)
        ecgen_multiple_negate_if(s, 1);
    ecgen_add(s, ECGEN_FROM_SEED);
    ecgen_multiples_store(s, table, to);
}

#if !ECGEN_AFFINE
/* Brings `count` finite entries to table form, with one inversion: Montgomery's trick. Overwrites p and table->extra.
 */
void ecgen_multiples_normalize(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t i;
    ecgen_fe_load(&s->t[2], &ecgen_one);
    /* Invariant: t[2] is the product of z over the entries before i, and each of those has its own in `extra`. */
    for (i = 0; i < count; i++) {
        ecgen_fe_copy(&table->extra[i].x, &s->t[2]);
        ecgen_fe_copy(&s->p.z, &table->z[i]);
        ecgen_batch_gather(s);
    }
    ECGEN_TICK();
    ecgen_batch_invert(s);
    /* Invariant: t[2] is the inverse of that product, and the entries from i on are in table form. */
    while (i--) {
        ECGEN_TICK();
        ecgen_multiples_load(s, table, i);
        ecgen_fe_copy(&s->t[0], &table->extra[i].x);
        ecgen_batch_split(s);
        ecgen_unscale(s);
        ecgen_put(s, &table->xy[i]);
    }
}
#endif

#if ECGEN_CHUDNOVSKY
/* Finishes `count` entries, which keep their z: fills table->extra with what else an addition needs. Overwrites q. */
void ecgen_multiples_finish(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
#if ECGEN_LAMBDA
    (void)s;
#endif
    while (count--) {
#if ECGEN_LAMBDA
        ecgen_fe_copy(&table->extra[count].x, &table->z[count]); /* in a shape that ecgen_scan reads */
        ecgen_fe_copy(&table->extra[count].y, &table->z[count]);
#else
        ecgen_fe_copy(&s->q.z, &table->z[count]);
        ecgen_powers_of_z(s);
        ecgen_fe_copy(&table->extra[count].x, &s->zz);
        ecgen_fe_copy(&table->extra[count].y, &s->zzz);
#endif
    }
}
#endif

#if ECGEN_SHORT_WEIERSTRASS && !ECGEN_AFFINE
/* Needs x and y in q. Gives a finished table whose entry i is (2i + 1) q. Overwrites p and q. */
void ecgen_odd_multiples(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t i;
    ecgen_take(s, ECGEN_FROM_AFFINE);
    ecgen_multiples_store(s, table, 0);
    ecgen_double_times(s, 1);
    ecgen_share_z(s);
    /* Invariant: p is twice entry 0, and q is entry i - 1 over the same z. */
    for (i = 1; i < count; i++) {
        ECGEN_TICK();
        ecgen_add_co_z(s);
        ecgen_fe_copy(&table->xy[i].x, &s->q.x);
        ecgen_fe_copy(&table->xy[i].y, &s->q.y);
        ecgen_fe_copy(&table->z[i], &s->p.z);
    }
    ecgen_multiples_finish(s, table, count);
}
#else
/* Needs q in seed form. Gives a finished table whose entry i is (2i + 1) q. Overwrites p and q.
   Twice entry i lies between entries 2i and 2i + 1, so only the seed itself is ever added. */
void ecgen_odd_multiples(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t upper;
    ecgen_multiples_start(s, table);
    /* Invariant: entry 0 and the entries below upper - 1 are made. */
    for (upper = 1; upper < count; upper += 2) {
        ecgen_multiples_load(s, table, upper >> 1);
        ecgen_double_times(s, 1);
        if (upper > 1) {
            ecgen_multiples_store(s, table, upper); /* the double waits here */
            ecgen_multiples_offset(s, table, (uint8_t)(upper - 1), 1);
            ecgen_multiples_load(s, table, upper);
        }
        ecgen_multiples_offset(s, table, upper, 0);
    }
    ecgen_multiples_finish(s, table, count);
}
#endif

/* Gives q = entry i of a finished table. */
void ecgen_multiples_get_var(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_get(s, &table->xy[i]);
#if ECGEN_CHUDNOVSKY
    ecgen_fe_fetch(&s->q.z, &table->z[i]);
#endif
#if ECGEN_CHUDNOVSKY && !ECGEN_LAMBDA
    ecgen_fe_fetch(&s->zz, &table->extra[i].x);
    ecgen_fe_fetch(&s->zzz, &table->extra[i].y);
#endif
}

/* Needs secret digits in `number`, and the finished table of a window in multiples[0].
   Gives q = the sum of the WINDOW_TEETH digits from `top` down, times the seed, as an entry. */
void ecgen_window_get(ecgen_workspace ECGEN_RAM *w, unsigned top) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const ecgen_multiples ECGEN_RAM *table = w->multiples;
    const uint8_t index = ecgen_signed_index(w->number, top, ECGEN_WINDOW_TEETH, 1);
#if ECGEN_INDEX_BY_SECRET && !ECGEN_CHUDNOVSKY
    ecgen_get(s, (const void ECGEN_RAM *)((const uint8_t ECGEN_RAM *)table->xy + ecgen_entry_offset(index)));
#else
    ecgen_scan(&s->q.x, &s->q.y, table->xy, ECGEN_WINDOW_ENTRIES, index);
#endif
#if ECGEN_CHUDNOVSKY && ECGEN_LAMBDA
    ecgen_scan(&s->q.z, &s->t[0], table->extra, ECGEN_WINDOW_ENTRIES, index);
#elif ECGEN_CHUDNOVSKY
    {
        uint8_t i;
        ecgen_scan(&s->zz, &s->zzz, table->extra, ECGEN_WINDOW_ENTRIES, index);
        /* Invariant: q.z is the wanted entry's if index < i. */
        for (i = 0; i < ECGEN_WINDOW_ENTRIES; i++) {
            const ecgen_fe ECGEN_RAM *so_far = i ? (const ecgen_fe ECGEN_RAM *)&s->q.z : &table->z[0];
            s->flag = (uint8_t)(ecgen_is_nonzero(i ^ index) ^ 1);
            ecgen_fe_select(&s->q.z, so_far, &table->z[i], &s->flag);
        }
    }
#endif
    ecgen_multiple_negate_if(s, ECGEN_IS_MINUS(w->number, top));
}

#endif
