/* Adding an affine point in Jacobian coordinates, x = X / Z^2 and y = Y / Z^3: 8M + 3S or 7M + 4S. */
#include "ecgen_internal.h"

void ecgen_add_affine(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[3], &s->p.z);
    ecgen_fe_mul(&s->t[0], &s->p.z, &s->q.y);
    ecgen_fe_mul(&s->t[2], &s->t[3], &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[3]);
    ecgen_fe_sub(&s->t[1], &s->t[2], &s->p.x); /* H */
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->p.y); /* R */
    ecgen_fe_sqr(&s->t[2], &s->t[1]);
#if ECGEN_PREFERS_SQUARES
    ecgen_fe_add(&s->p.z, &s->p.z, &s->t[1]);
    ecgen_fe_sqr(&s->p.z, &s->p.z);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[3]);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[2]);
    ecgen_fe_half(&s->p.z, &s->p.z); /* Z H */
#else
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->t[1]);
#endif
    ecgen_fe_mul(&s->t[3], &s->t[2], &s->t[1]); /* H^3 */
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->p.x);  /* V = X H^2 */
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]); /* R^2 - H^3 - 2V */
    ecgen_fe_sub(&s->t[2], &s->t[2], &s->p.x);
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->p.y);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[2], &s->t[3]); /* R (V - X') - Y H^3 */
}
