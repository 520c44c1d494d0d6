/* Doubling in Jacobian coordinates for a = -3: 4M + 4S or 3M + 5S. Halving the slope saves the small multiples. */
#include "ecgen_internal.h"

void ecgen_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_sqr(&s->t[2], &s->p.y);
#if ECGEN_PREFERS_SQUARES
    ecgen_fe_add(&s->p.z, &s->p.y, &s->p.z);
    ecgen_fe_sqr(&s->p.z, &s->p.z);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[0]);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[2]);
    ecgen_fe_half(&s->p.z, &s->p.z); /* Y Z */
#else
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->p.z);
#endif
    ecgen_fe_sub(&s->t[1], &s->p.x, &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->p.x, &s->t[0]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_mul(&s->t[3], &s->p.x, &s->t[2]); /* T = X Y^2 */
    ecgen_fe_half(&s->t[1], &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]); /* L = 3/2 (X^2 - Z^4) */
    ecgen_fe_sqr(&s->t[2], &s->t[2]);
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]); /* L^2 - 2T */
    ecgen_fe_sub(&s->t[3], &s->t[3], &s->p.x);
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[3], &s->t[2]); /* L (T - X') - Y^4 */
}
