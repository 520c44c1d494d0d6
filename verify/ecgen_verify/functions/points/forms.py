"""How registers hold points.

A register holds an element, as anywhere else. A formula's contract leaves new elements, and records that together they
stand for a point. So a copy of them stands for it too, and an element from anywhere else does not.

On an Edwards curve every form holds any point, the identity included, and says nothing of its order. The scaled form
is the accumulator's five registers with the coefficients, or else an entry's four.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import z3

from ecgen_verify.functions.api import ELEMENT, Call, Context, Description, Place, Term, bits, negation
from ecgen_verify.functions.executor.objects import Pointer
from ecgen_verify.functions.points.algebra import INFINITY, POINT, Point
from ecgen_verify.functions.points.constants import constant_point
from ecgen_verify.functions.points.knowledge import coordinate, is_infinite, note_finite, prove_finite, same
from ecgen_verify.functions.points.registers import accumulator, is_edwards
from ecgen_verify.group.signatures import Form

PLAIN, TABLE, SCALED, NIELS = Form.PLAIN, Form.TABLE, Form.SCALED, Form.NIELS

Element = Term
Where = Place | Sequence[Place]  # a structure with the members x, y and perhaps z; or those registers


@dataclass
class _Records:
    """By the ids of the elements, which the entries keep alive."""

    points: dict[tuple[Form, tuple[int, ...]], tuple[Point, Sequence[Element]]] = field(default_factory=dict)
    by_z: dict[int, Point] = field(default_factory=dict)  # the element is 0 just if the point is infinity
    # In affine coordinates: x and y, which are in table form if the point is finite.
    unscaled: dict[tuple[int, ...], Point] = field(default_factory=dict)


def _records(c: Context) -> _Records:
    return c.note("forms", _Records)


def ids(elements: Sequence[Element]) -> tuple[int, ...]:
    return tuple(each.get_id() for each in elements)


def _meant(c: Context, form: Form) -> Form:
    return PLAIN if form is TABLE and not c.build.setting("LAMBDA") else form


def seed_form(c: Context) -> Form:
    return SCALED if c.build.setting("SEED_HAS_Z") else TABLE


def _places(c: Context, form: Form, where: Where) -> Sequence[Place]:
    if not isinstance(where, Place):
        return where
    if form in (PLAIN, TABLE):
        return where.x, where.y
    if form is NIELS or not is_edwards(c.build):
        return where.x, where.y, where.z
    # It is p, with which its group starts.
    kind, start = c.build.type("group"), where.pointer_.offset
    whole = Pointer(where.pointer_.object, start, start, start + c.build.layout.size(kind))
    s = Place(c.machine, whole, kind, where.name_.removesuffix(".p"), where.owner_)
    return where.x, where.y, where.z, *accumulator(s)[1:]


def any_element(c: Context) -> Element:
    return c.fresh("element", c.build.field.width)


def any_point(c: Context, killed_by_n: bool = True) -> Point:
    return Point.named(c.fresh("point", POINT), killed_by_n and not is_edwards(c.build))


def record(c: Context, form: Form, elements: Sequence[Element], point: Point) -> None:
    """The caller has established that they hold the point. In a form without a z, it is therefore finite."""
    records = _records(c)
    records.points[_meant(c, form), ids(elements)] = point, elements
    if is_edwards(c.build):
        return
    if form is not SCALED:
        note_finite(c, point)
        return
    record_z(c, elements[2], point)
    if c.build.setting("AFFINE"):
        records.unscaled[ids(elements[:2])] = point


def record_z(c: Context, z: Element, point: Point) -> None:
    """The caller has established that z is 0 just if the point is infinity, and keeps the term alive."""
    _records(c).by_z[z.get_id()] = point


def recall_z(c: Context, element: Element) -> None:
    """If it is a point's z, tells the solver when it is 0. Few are ever tested, so it is not told sooner."""
    if z3.is_bv(element) and (point := _records(c).by_z.get(element.get_id())) is not None:
        c.deduce((element == 0) == is_infinite(c, point))


def _elements_for(c: Context, form: Form, places: Sequence[Place], point: Point) -> list[Element]:
    if form in (SCALED, NIELS):
        return [any_element(c) for _ in places]
    return [coordinate(c, "x", point), coordinate(c, "y" if _meant(c, form) is PLAIN else "slope", point)]


def _selected(c: Context, element: Element) -> Element:
    """What a selection has left. The proof forks on its flag."""
    element = bits(element, c.build.field.width)
    while z3.is_app_of(element, z3.Z3_OP_ITE):
        test, then, otherwise = element.children()
        element = then if c.branch(test) else otherwise
    return element


def point_of(c: Context, form: Form, elements: Sequence[Element]) -> Point | None:
    """The point that these elements are known to hold."""
    records, elements = _records(c), [_selected(c, each) for each in elements]
    if found := records.points.get((_meant(c, form), ids(elements))):
        return found[0]
    if is_edwards(c.build):
        return None if form in (SCALED, NIELS) else constant_point(c, PLAIN, elements)
    if form is not SCALED:
        point = records.unscaled.get(ids(elements)) or constant_point(c, _meant(c, form), elements)
        if point is not None:
            prove_finite(c, point, f"a point that is taken to be in {form.value}")
        return point
    z = elements[2]
    recall_z(c, z)
    if c.follows(z == 0):
        return INFINITY
    if c.follows(z != 0 if c.build.setting("AFFINE") else z == 1):
        return point_of(c, TABLE, elements[:2])
    return None


def _required(c: Context, form: Form, places: Sequence[Place], elements: Sequence[Element]) -> Point:
    point = point_of(c, form, elements)
    if point is None:
        c.fail(f"{', '.join(place.name_ for place in places)} are not known to hold a point in {form.value}")
    return point


def read_point(c: Context, form: Form, where: Where) -> Point:
    places = _places(c, form, where)
    return _required(c, form, places, [c.get(place, ELEMENT) for place in places])


def given_point(c: Call, form: Form, where: Where, *, finite: bool = False, any_order: bool = False) -> Point:
    """As `c.given`. Unless `any_order` is set, the point has order n, or is infinity where the form can hold that."""
    places = _places(c, form, where)
    if is_edwards(c.build):
        finite, any_order = False, True
    if c.proving:
        point = any_point(c, killed_by_n=not any_order)
        record(c, form, elements := _elements_for(c, form, places, point), point)
        for place, element in zip(places, elements, strict=True):
            c.holds(place, element, ELEMENT)
        if finite:
            note_finite(c, point)
        return point
    point = _required(c, form, places, [c.given(place, ELEMENT) for place in places])
    if not (any_order or point.killed_by_n):
        c.fail(f"the point that {c.name} is given is not known to have order n")
    if finite and form is SCALED:
        prove_finite(c, point, f"the point that {c.name} is given")
    return point


def gives_point(c: Description, form: Form, where: Where, point: Point, *, kept: Collection[int] = ()) -> None:
    """As `c.gives`. The registers whose positions are in `kept` lie outside the frame, and so stay as they are."""
    places = _places(c, form, where)
    if not c.assuming:
        words = f"{', '.join(place.name_ for place in places)} hold the right point"
        c.ensures(same(c, read_point(c, form, places), point), words)
        return
    elements = _elements_for(c, form, places, point)
    for i, place in enumerate(places):
        if i in kept:
            elements[i] = _selected(c, c.get(place, ELEMENT))
        else:
            c.gives(place, elements[i], ELEMENT)
    record(c, form, elements, point)


def put_point(c: Context, form: Form, where: Where, point: Point) -> None:
    """As `c.put`, for a view that says that the registers hold the point."""
    places = _places(c, form, where)
    record(c, form, elements := _elements_for(c, form, places, point), point)
    for place, element in zip(places, elements, strict=True):
        c.put(place, element, ELEMENT)


def ensures_finite(c: Description, point: Point) -> None:
    """After `c.run()`, or in an invariant."""
    if (infinite := is_infinite(c, point)) is not False:
        c.ensures(negation(infinite), "the point is not infinity")
        note_finite(c, point)
