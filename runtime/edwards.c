/* What the methods of multiplication are made of, on an Edwards curve. No sum has an exception, and a point's
   negative differs from it in x. */
#include "ecgen_internal.h"

/* Operations on the registers. */

/* Gives p = the identity. */
void ecgen_set_infinity(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_start_at_identity(s);
}

/* Needs q in the form of its `source`. Gives p = q. Overwrites q.z if q has none. */
void ecgen_take(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    if (source == ECGEN_FROM_AFFINE)
        ecgen_fe_load(&s->q.z, &ecgen_one);
    ecgen_start_at_q(s);
}

/* Gives q = an entry in Niels form. */
void ecgen_get_niels(ecgen_group ECGEN_RAM *s, const ecgen_point ECGEN_ROM *entry) ECGEN_STACKED
{
    ecgen_fe_load(&s->q.x, &entry->x);
    ecgen_fe_load(&s->q.y, &entry->y);
    ecgen_fe_load(&s->q.z, &entry->z);
}

/* Needs x and y in q. Gives q = -q if `negative`, which may be secret. */
void ecgen_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    ecgen_minus_x(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.x, &s->q.x, &s->t[0], &s->flag);
}

/* Needs x and y in q. Gives q = -q if `negative`. */
void ecgen_negate_if_var(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    if (negative) {
        ecgen_minus_x(s);
        ecgen_fe_copy(&s->q.x, &s->t[0]);
    }
}

/* Needs q in the form of its `source`. Gives p = p + q. There is nothing to guard against. */
void ecgen_add_guarded(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ecgen_add(s, source);
}

/* Needs q in the form of its `source`. Gives p = p + q. */
void ecgen_add_var(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_add(s, source);
}

/* Tables made at run time, of multiples of a public point. An entry keeps its z, so none takes an inversion. */

/* Gives entry i = p. */
static void store_entry(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_entry_term(s);
    ecgen_put(s, &table->xy[i]);
    ecgen_fe_copy(&table->zt[i].x, &s->p.z);
    ecgen_fe_copy(&table->zt[i].y, &s->t[0]);
}

/* Gives q = entry i. */
void ecgen_multiples_get_var(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_get(s, &table->xy[i]);
    ecgen_fe_copy(&s->q.z, &table->zt[i].x);
    ecgen_fe_copy(&s->dt, &table->zt[i].y);
}

/* Needs an entry in q. Gives q = -q if `negative`, which may be secret. */
void ecgen_multiple_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    ecgen_minus_x_and_dt(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.x, &s->q.x, &s->t[0], &s->flag);
    ecgen_fe_select(&s->dt, &s->dt, &s->t[1], &s->flag);
}

/* Needs x and y in q. Gives a table whose entry i is (2i + 1) q. Overwrites p and q. */
void ecgen_odd_multiples(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t i;
    ecgen_take(s, ECGEN_FROM_AFFINE);
    ecgen_double_times(s, 1);
    store_entry(s, table, 0); /* on its way to q */
    ecgen_take(s, ECGEN_FROM_AFFINE);
    ecgen_multiples_get_var(s, table, 0);
    store_entry(s, table, 0);
    /* Invariant: the entries below i are made, p is the last of them, and q is twice the first. */
    for (i = 1; i < count; i++) {
        ecgen_add_var(s, ECGEN_FROM_MULTIPLES);
        store_entry(s, table, i);
    }
}

/* Needs secret digits in `number`, and the table of a window in multiples[0].
   Gives q = the sum of the WINDOW_TEETH digits from `top` down, times the table's first point, as an entry. */
void ecgen_window_get(ecgen_workspace ECGEN_RAM *w, unsigned top) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const uint8_t index = ecgen_signed_index(w->number, top, ECGEN_WINDOW_TEETH, 1);
    ecgen_scan(&s->q.x, &s->q.y, w->multiples->xy, ECGEN_WINDOW_ENTRIES, index);
    ecgen_scan(&s->q.z, &s->dt, w->multiples->zt, ECGEN_WINDOW_ENTRIES, index);
    ecgen_multiple_negate_if(s, ECGEN_IS_MINUS(w->number, top));
}
