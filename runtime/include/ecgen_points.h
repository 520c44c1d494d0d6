/* Point arithmetic, on the registers of ecgen_group: the accumulator p, the addend q, t[] and `flag`.

   t[] and `flag` are scratch. Any function may overwrite them, and none needs or gives a value there unless its comment
   says so. Above the formulas, every other register is kept unless the comment gives or overwrites it. */
#ifndef ECGEN_POINTS_H
#define ECGEN_POINTS_H

/* Formulas: the algebra on points. Each is a list of calls with no branch, which `ecgen verify` proves against the
   contract here. They are kept out of line, or the frames could grow beyond the stack that is wiped; only a formula
   of a call or two may be inlined. */

/* Gives t[1] = the right side of the curve's equation at q.x. */
ECGEN_NO_INLINE void ecgen_curve_right(ecgen_group ECGEN_RAM *s);
/* Needs x and y in q. Gives t[0] = the left side less the right. */
ECGEN_NO_INLINE void ecgen_curve_gap(ecgen_group ECGEN_RAM *s);
/* Needs x and y in q. Gives q = -q. */
void ecgen_reflect(ecgen_group ECGEN_RAM *s);
/* Needs x and y in q, and x not 0. Gives t[0] = y / x. */
void ecgen_y_over_x(ecgen_group ECGEN_RAM *s);
/* Needs t[0], and keeps it. Gives q.y = t[0] q.x. */
void ecgen_y_from_ratio(ecgen_group ECGEN_RAM *s);
/* Needs t[1], and q.x not 0. Gives t[1] = t[1] / q.x^2. */
void ecgen_over_x_squared(ecgen_group ECGEN_RAM *s);
/* Gives t[1] = q.x + a. */
void ecgen_x_plus_a(ecgen_group ECGEN_RAM *s);
/* Needs z in t[0]. Gives t[0] = q.y + q.x z. */
void ecgen_y_plus_xz(ecgen_group ECGEN_RAM *s);

#if ECGEN_NEEDS_WEIGHT
/* Needs the weight a p.z^4 in t[3]. Gives p = 2p. */
#else
/* Gives p = 2p. */
#endif
ECGEN_NO_INLINE void ecgen_double(ecgen_group ECGEN_RAM *s);
/* Gives t[3] = the weight of p. */
ECGEN_NO_INLINE void ecgen_weigh(ecgen_group ECGEN_RAM *s);
/* The same, but needs t[2] and t[3] as ecgen_double or ecgen_factor_weight left them. */
ECGEN_NO_INLINE void ecgen_reweigh(ecgen_group ECGEN_RAM *s);
/* Gives t[2] and t[3], whose product is the weight of p. */
ECGEN_NO_INLINE void ecgen_factor_weight(ecgen_group ECGEN_RAM *s);
/* ecgen_reweigh, then ecgen_double. */
ECGEN_NO_INLINE void ecgen_reweigh_and_double(ecgen_group ECGEN_RAM *s);
#if ECGEN_EDWARDS
/* Needs x and y in q. Gives p = p + q, whatever the two points are. */
#else
/* Needs a finite p, and q in table form. Gives p = p + q. If their x agree it gives p.z = 0 instead, and t[0] = 0 just
   if they were equal. */
#endif
ECGEN_NO_INLINE void ecgen_add_affine(ecgen_group ECGEN_RAM *s);
#if ECGEN_EDWARDS
/* As ecgen_add_affine, for an entry of a table made at run time: q with its own z, and `dt`. */
#else
/* As ecgen_add_affine, for a q with its own z. In Jacobian coordinates it needs zz and zzz too. */
#endif
ECGEN_NO_INLINE void ecgen_add_chudnovsky(ecgen_group ECGEN_RAM *s);
/* Need a finite p, and q as for the additions of these names. Give p = 2p + q, but p.z = 0 if p is q or -q.
   Where p.z = 0, t[1] is not 0 just if p was -q, and otherwise t[0] = 0 just if p was q. */
ECGEN_NO_INLINE void ecgen_double_add_affine(ecgen_group ECGEN_RAM *s);
ECGEN_NO_INLINE void ecgen_double_add_chudnovsky(ecgen_group ECGEN_RAM *s);
/* Needs x and y in q, and those of a point with another x in zz and zzz. Gives q = their sum, with its own z, zz and
   zzz. */
ECGEN_NO_INLINE void ecgen_couple(ecgen_group ECGEN_RAM *s);
/* Needs the same. Gives q = their sum, as x and y. */
ECGEN_NO_INLINE void ecgen_couple_affine(ecgen_group ECGEN_RAM *s);
/* Needs a finite p, and x and y in q. Gives q.x and q.y for the same point over p.z. */
ECGEN_NO_INLINE void ecgen_share_z(ecgen_group ECGEN_RAM *s);
/* Needs a finite p, and q.x and q.y over p.z, with another x. Gives p over a new z, and q = p + q over that. */
ECGEN_NO_INLINE void ecgen_add_co_z(ecgen_group ECGEN_RAM *s);
/* Gives zz = q.z^2 and zzz = q.z^3. */
void ecgen_powers_of_z(ecgen_group ECGEN_RAM *s);
/* Gives p = tau p. */
ECGEN_NO_INLINE void ecgen_frobenius(ecgen_group ECGEN_RAM *s);
/* Gives p = tau^4 p. */
ECGEN_NO_INLINE void ecgen_frobenius_fourth(ecgen_group ECGEN_RAM *s);
/* Needs an entry of a table made at run time in q. Gives q = lambda q, with the same z. */
ECGEN_NO_INLINE void ecgen_endomorphism(ecgen_group ECGEN_RAM *s);
/* Needs q in table form. Gives t[0] = the q.y of -q. */
ECGEN_NO_INLINE void ecgen_negate(ecgen_group ECGEN_RAM *s);
/* Needs a finite p. Gives t[0] = 0 just if q.x is its affine x. */
ECGEN_NO_INLINE void ecgen_compare_x(ecgen_group ECGEN_RAM *s);

#if ECGEN_PAIRED
/* The formulas of these names, on both sets of registers. */
ECGEN_NO_INLINE void ecgen_add_affine_twice(ecgen_pair ECGEN_RAM *s);
ECGEN_NO_INLINE void ecgen_add_chudnovsky_twice(ecgen_pair ECGEN_RAM *s);
ECGEN_NO_INLINE void ecgen_tau_window_twice(ecgen_pair ECGEN_RAM *s);
#endif

/* Needs t[0] = 1 / p.z. Gives p.x and p.y in table form, and keeps t[2] and t[3]. */
ECGEN_NO_INLINE void ecgen_unscale(ecgen_group ECGEN_RAM *s);
/* Needs a finite p. Gives p.x and p.y in table form. */
ECGEN_NO_INLINE void ecgen_divide_by_z(ecgen_group ECGEN_RAM *s);
/* Needs t[2]. Gives t[2] = t[2] p.z. */
void ecgen_batch_gather(ecgen_group ECGEN_RAM *s);
/* Needs t[2] not 0. Gives t[2] = 1 / t[2]. */
void ecgen_batch_invert(ecgen_group ECGEN_RAM *s);
/* Needs some c in t[0], and t[2] = 1 / (c p.z). Gives t[0] = 1 / p.z and t[2] = 1 / c. */
void ecgen_batch_split(ecgen_group ECGEN_RAM *s);

#if ECGEN_LAMBDA
/* Table form is x and x + y/x. Needs x and y in q, and gives q in table form. */
ECGEN_NO_INLINE void ecgen_to_table_form(ecgen_group ECGEN_RAM *s);
/* Needs p in table form, and gives x and y there. */
ECGEN_NO_INLINE void ecgen_from_table_form(ecgen_group ECGEN_RAM *s);
#else
/* Table form is plain x and y. */
#define ecgen_to_table_form(s)   ((void)0)
#define ecgen_from_table_form(s) ((void)0)
#endif

#if ECGEN_SEED_HAS_Z
/* A table is made at run time from seed form, which has a z as p has. Needs x and y in q, and gives q in seed form. */
ECGEN_NO_INLINE void ecgen_to_seed_form(ecgen_group ECGEN_RAM *s);
/* Needs q with its own z. Gives t[0] = the q.y of -q. */
ECGEN_NO_INLINE void ecgen_negate_multiple(ecgen_group ECGEN_RAM *s);
#else
/* A table is made at run time from seed form, which is table form. */
#define ecgen_to_seed_form ecgen_to_table_form
#endif

#if ECGEN_BINARY_WEIERSTRASS || ECGEN_CLAMPED_KEYS
/* The ladder's state for m is m * base in p, (m + 1) * base in q, and t[2] and t[3]. This gives that for m = 0. */
#else
/* The ladder's state for m is m * base in p, -(m + 1) * base in q, and t[1] and t[2]. This gives that for m = 1. */
#endif
ECGEN_NO_INLINE void ecgen_ladder_start(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base);
/* Needs the state that ecgen_ladder_start gave. Gives that for m = 1 + flag, all but t[2], which a step renews. */
ECGEN_NO_INLINE void ecgen_ladder_start_at_two(ecgen_group ECGEN_RAM *s);
/* Needs the state for m. Gives that for 2m if `doubled` is p and `sum` is q, or for 2m + 1 the other way round. */
ECGEN_NO_INLINE void ecgen_ladder_step(ecgen_group ECGEN_RAM *ECGEN_ARG s, ecgen_point ECGEN_RAM *ECGEN_ARG sum,
                                       ecgen_point ECGEN_RAM *ECGEN_ARG doubled);
/* Exchanges the ladder's two points if `flag` is set, and keeps t[]. */
void ecgen_ladder_swap(ecgen_group ECGEN_RAM *s);
/* A step at fixed addresses: exchanges the two points if `flag` is set, and then doubles p. */
ECGEN_NO_INLINE void ecgen_ladder_rung(ecgen_group ECGEN_RAM *s);
/* Gives t[0] = 3 base.x, by which ecgen_ladder_recover divides. Keeps the state. */
void ecgen_ladder_divisor(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base);
/* Needs the state for m, with both points finite. Gives m * base as x and y in p. Overwrites the state. */
ECGEN_NO_INLINE void ecgen_ladder_recover(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base);
/* The same where the divisor is 0. */
ECGEN_NO_INLINE void ecgen_ladder_recover_at_zero(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base);
/* Needs x and y in p. Gives t[0] = the y of -p. */
void ecgen_ladder_negate(ecgen_group ECGEN_RAM *s);

/* Operations made of the formulas. */

/* A `source` says where q came from, and so whether it has a z: table form, seed form, a finished table's entry,
   or the sum of two entries of a comb. */
#define ECGEN_FROM_AFFINE    0
#define ECGEN_FROM_SEED      ECGEN_SEED_HAS_Z
#define ECGEN_FROM_MULTIPLES ECGEN_CHUDNOVSKY
#define ECGEN_FROM_COUPLE    1

/* As ecgen_add_affine, for q in the form of its `source`. */
#if ECGEN_ADDS_WITH_Z
#define ecgen_add(s, source) ((source) ? ecgen_add_chudnovsky(s) : ecgen_add_affine(s))
#else
#define ecgen_add(s, source) ecgen_add_affine(s)
#endif

/* Adds q to the sum of a verification, which may owe a doubling first. */
#if ECGEN_DOUBLE_ADDS
ECGEN_NO_INLINE void ecgen_add_term_var(ecgen_workspace ECGEN_RAM *w, uint8_t source) ECGEN_STACKED;
#else
#define ecgen_add_term_var(w, source) ecgen_add_var(&(w)->phase.group, source)
#endif

/* Needs x and y in q. Gives them in zz and zzz, where they wait for ecgen_couple. */
#define ecgen_hold(s) (ecgen_fe_copy(&(s)->zz, &(s)->q.x), ecgen_fe_copy(&(s)->zzz, &(s)->q.y))

/* Needs a finite p. Gives p.x and p.y in table form. */
#if ECGEN_AFFINE
#define ecgen_normalize(s) ((void)0)
#else
#define ecgen_normalize(s) (ECGEN_TICK(), ecgen_divide_by_z(s))
#endif

/* As ecgen_fe_copy, from a table's entry to a register. */
#if ECGEN_X86_VECTORS && ECGEN_SHORT_WEIERSTRASS
void ecgen_fe_fetch(ecgen_fe *to, const ecgen_fe *from);
#else
#define ecgen_fe_fetch ecgen_fe_copy
#endif

/* As ecgen_get, from ROM. */
#ifdef __SDCC
#define ecgen_get_constant(s, entry) ecgen_load(&(s)->q, entry, sizeof(ecgen_affine))
#elif defined(ECGEN_TARGET_AVR)
#define ecgen_get_constant(s, entry) ecgen_load(&(s)->q, entry, sizeof(ecgen_affine))
#else
#define ecgen_get_constant ecgen_get
#endif

#if ECGEN_COMB_NIELS
typedef ecgen_point ecgen_comb_entry;
#else
typedef ecgen_affine ecgen_comb_entry;
#endif

/* Has the cache fetch an entry at a public address, so that all those of a column arrive together. */
#define ecgen_prefetch(entry) (__builtin_prefetch(entry), __builtin_prefetch((const char *)((entry) + 1) - 1))

/* Whether a signed digit of a recoded number is -1. */
#define ECGEN_IS_MINUS(number, digit) ((uint8_t)(ECGEN_SECRET_BIT(number, (digit) + 1) ^ 1))

#define ECGEN_WINDOW_ENTRIES (1u << (ECGEN_WINDOW_TEETH - 1))
/* Only the windows of these lowest digits can meet infinity or an equal x. */
#define ECGEN_GUARDED_DIGITS (ECGEN_WINDOW_GUARDED * ECGEN_WINDOW_TEETH)

/* Gives q.y = q.y + unit if `chosen`, which may be secret. With 1 for the unit, or with z, that negates q.
   It works by words: here the calls of a formula and a selection would take longer than the work. */
static inline void ecgen_add_to_slope_if(ecgen_group *s, const ecgen_fe *unit, uint8_t chosen)
{
    ecgen_word mask = (ecgen_word)0 - chosen;
    unsigned i;
    ECGEN_HIDE(ecgen_word, mask);
    for (i = 0; i < ECGEN_FE_WORDS; i++)
        s->q.y.word[i] ^= unit->word[i] & mask;
}

ECGEN_NO_INLINE uint8_t ecgen_is_zero(ecgen_group ECGEN_RAM *s, const ecgen_fe ECGEN_RAM *a) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_point_select(ecgen_group ECGEN_RAM *s, ecgen_point ECGEN_RAM *to,
                                        const ecgen_point ECGEN_RAM *from, uint8_t chosen) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_get(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_put(const ecgen_group ECGEN_RAM *s, ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_set_infinity(ecgen_group ECGEN_RAM *s) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_take(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_negate_if_var(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_double_times(ecgen_group ECGEN_RAM *s, unsigned count) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_add_guarded(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_add_var(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_add_coupled_var(ecgen_workspace ECGEN_RAM *w, unsigned i, unsigned count) ECGEN_STACKED;

#if ECGEN_PAIRED
void ecgen_copy_point(ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_RAM *from) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_join_pair(ecgen_pair ECGEN_RAM *pair) ECGEN_STACKED;
#endif

ECGEN_NO_INLINE void ecgen_recode_signs(uint8_t ECGEN_RAM *number, const ecgen_sc ECGEN_RAM *k, unsigned count)
    ECGEN_STACKED;
ECGEN_ELSE_NO_INLINE uint8_t ecgen_signed_index(const uint8_t ECGEN_RAM *number, unsigned top, uint8_t teeth,
                                                unsigned stride) ECGEN_STACKED;
#if ECGEN_FIXED_WIDE_PRODUCT || defined(ECGEN_TARGET_MCS51)
#define ecgen_entry_offset(index) ((size_t)(index) * sizeof(ecgen_comb_entry))
#else
ECGEN_NO_INLINE size_t ecgen_entry_offset(uint8_t index) ECGEN_STACKED;
#endif
ECGEN_ELSE_NO_INLINE void ecgen_scan(ecgen_fe ECGEN_RAM *x, ecgen_fe ECGEN_RAM *y, const ecgen_affine ECGEN_ANY *table,
                                     unsigned count, uint8_t index) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_scan_points(ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_ANY *table, unsigned count,
                                       uint8_t index) ECGEN_STACKED;

#if ECGEN_MULTIPLES
ECGEN_NO_INLINE void ecgen_multiples_load(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i)
    ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiples_store(const ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t i)
    ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiples_start(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiples_seed(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table)
    ECGEN_STACKED;
#if ECGEN_SEED_HAS_Z || ECGEN_EDWARDS
ECGEN_NO_INLINE void ecgen_multiple_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED;
#else
#define ecgen_multiple_negate_if ecgen_negate_if
#endif
ECGEN_NO_INLINE void ecgen_multiples_offset(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t to,
                                            uint8_t negative) ECGEN_STACKED;
#if ECGEN_AFFINE
#define ecgen_multiples_normalize(s, table, count) ((void)0)
#else
ECGEN_NO_INLINE void ecgen_multiples_normalize(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table,
                                               uint8_t count) ECGEN_STACKED;
#endif
#if ECGEN_CHUDNOVSKY
ECGEN_NO_INLINE void ecgen_multiples_finish(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count)
    ECGEN_STACKED;
#else
#define ecgen_multiples_finish ecgen_multiples_normalize
#endif
ECGEN_NO_INLINE void ecgen_odd_multiples(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count)
    ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiples_get_var(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table,
                                             uint8_t i) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_window_get(ecgen_workspace ECGEN_RAM *w, unsigned top) ECGEN_STACKED;
#endif

ECGEN_NO_INLINE void ecgen_double_and_add_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_ladder_run(ecgen_workspace ECGEN_RAM *w, unsigned bits) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_split(ecgen_workspace ECGEN_RAM *w, const ecgen_sc ECGEN_RAM *k) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_tau_sum(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_comb_column_var(ecgen_workspace ECGEN_RAM *w, unsigned column) ECGEN_STACKED;

#endif
