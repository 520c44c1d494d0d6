/* Reaches the complete additions, which no public function lets a test aim.
   It converts points by itself, since a build holds only the formulas that its own methods reach. */
#include "e_internal.h"

#define FROM_AFFINE 0 /* a build that adds no table entry lacks the macro */

#if E_HAS_VERIFY && E_HAS_SIGN
static void load_point(e_group *s, const uint8_t *key)
{
    if (e_fe_from_bytes(&s->q.x, key + 1) || e_fe_from_bytes(&s->q.y, key + 1 + E_FIELD_BYTES))
        return;
#if E_LAMBDA
    e_fe_inv(&s->t[0], &s->q.x);
    e_fe_mul(&s->q.y, &s->q.y, &s->t[0]);
    e_fe_add(&s->q.y, &s->q.y, &s->q.x);
#endif
}

static void to_x_and_y(e_group *s)
{
#if !E_AFFINE
    e_fe_inv(&s->t[0], &s->p.z);
    e_fe_mul(&s->p.x, &s->p.x, &s->t[0]);
    e_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
#if E_LAMBDA
    e_fe_add(&s->p.y, &s->p.y, &s->p.x);
    e_fe_mul(&s->p.y, &s->p.y, &s->p.x);
#else
    e_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
#endif
#if E_SHORT_WEIERSTRASS
    e_fe_mul(&s->p.x, &s->p.x, &s->t[0]);
    e_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
#endif
#endif
}

/* Writes 2 first + second, with a null `first` for infinity. Returns 1 if that is infinity. */
int e_test_sum(e_workspace *w, uint8_t *sum, const uint8_t *first, const uint8_t *second, size_t guarded)
{
    e_group *s = &w->phase.group;
    e_wipe(&s->p, sizeof s->p); /* infinity */
    if (first) {
        load_point(s, first);
        e_take(s, FROM_AFFINE);
    }
    e_double_times(s, 1);
    load_point(s, second);
#if E_COMB_GUARDED || E_WINDOW_TEETH
    if (guarded)
        e_add_guarded(s, FROM_AFFINE);
    else
#endif
        e_add_var(s, FROM_AFFINE);
    if (e_is_zero(s, &s->p.z))
        return 1;
    to_x_and_y(s);
    sum[0] = 4;
    e_fe_to_bytes(sum + 1, &s->p.x);
    e_fe_to_bytes(sum + 1 + E_FIELD_BYTES, &s->p.y);
    return 0;
}
#endif
