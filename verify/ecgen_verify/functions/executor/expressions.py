"""Turns expressions into closures over a frame, with their types worked out once."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from pycparser import c_ast

from ecgen_verify.functions.executor import integers
from ecgen_verify.functions.executor.builtins import BUILTINS
from ecgen_verify.functions.executor.dispatch import without_dispatch
from ecgen_verify.functions.executor.objects import Object, pointer_to
from ecgen_verify.functions.executor.operators import Operators, Thunk, Typed, integer_type
from ecgen_verify.functions.executor.terms import Truth, all_of, any_of, as_flag, folded, ite, negation
from ecgen_verify.source.c.types import VOID, Array, Integer, PointerTo, Struct, Type, Unmodelled, Vector
from ecgen_verify.source.c.units import Node

if TYPE_CHECKING:
    from ecgen_verify.functions.executor.machine import Machine
    from ecgen_verify.functions.executor.scope import Scope


class Variable(NamedTuple):
    object: Object
    type: Type


@dataclass(slots=True)
class Frame:
    """One call of a function."""

    machine: "Machine"
    function: str = ""
    slots: dict[int, Object] = field(default_factory=dict)
    names: dict[str, Variable] = field(default_factory=dict)  # for invariants, which know no slots


def _is_pure(node: Node) -> bool:
    if isinstance(node, c_ast.FuncCall | c_ast.Assignment) or getattr(node, "op", "")[-2:] in ("++", "--"):
        return False
    return all(map(_is_pure, node))


def _prefetch(frame: Frame, address: Typed) -> None:
    """It changes no value, and never faults."""
    if not frame.machine.hints.may_prefetch:
        raise Unmodelled("a prefetch in a function that may be given a secret")
    address.run(frame)


def _takes_only_constants(declaration: Node) -> bool:
    """Whether all its pointers are to const."""
    kinds = [parameter.type for parameter in declaration.type.args.params]
    pointers = [kind for kind in kinds if isinstance(kind, c_ast.PtrDecl | c_ast.ArrayDecl)]
    return bool(pointers) and all("const" in getattr(kind.type, "quals", ()) for kind in pointers)


class Expressions(Operators):
    def __init__(self, scope: "Scope") -> None:
        super().__init__(scope.model, scope.layout)
        self.scope = scope

    def value(self, node: Node) -> Typed:
        if isinstance(node, c_ast.ID) and (number := self.scope.enumerator(node.name)) is not None:
            return Typed(self.model.plain_int, lambda _: number)
        if not self._is_object(node):
            method = getattr(self, f"_{type(node).__name__.lower()}", None)
            if method is None:
                raise Unmodelled(f"an expression of the kind {type(node).__name__}")
            result: Typed = method(node)
            return result
        kind, place = self.place(node)
        if isinstance(kind, Array):
            self.scope.uses.arrays.add(id(node))
            size = self.layout.size(kind)
            return Typed(PointerTo(kind.element), lambda frame: frame.machine.within(place(frame), 0, size))
        read = self.reader(kind)
        return Typed(kind, lambda frame: read(frame.machine, place(frame)))

    @staticmethod
    def _is_object(node: Node) -> bool:
        is_target = isinstance(node, c_ast.UnaryOp) and node.op == "*"
        return is_target or isinstance(node, c_ast.ID | c_ast.ArrayRef | c_ast.StructRef)

    def truth(self, node: Node) -> Callable[[Frame], Truth]:
        sign = getattr(node, "op", "")
        if sign == "!":
            inner = self.truth(node.expr)
            return lambda frame: negation(inner(frame))
        if sign in ("&&", "||"):
            return self._connective(node)
        if sign in integers.COMPARISONS:
            return self.comparison(sign, self.value(node.left), self.value(node.right))
        return self.comparison("!=", self.value(node), Typed(self.model.plain_int, lambda _: 0))

    def _connective(self, node: Node) -> Callable[[Frame], Truth]:
        first, second, pure = self.truth(node.left), self.truth(node.right), _is_pure(node.right)
        decisive = node.op == "||"

        def run(frame: Frame) -> Truth:
            path, left = frame.machine.path, folded(first(frame))
            if isinstance(left, int) or not pure:
                return decisive if path.branch(left) == decisive else second(frame)
            if path.follows(left if decisive else negation(left)):
                return decisive
            with path.provided(negation(left) if decisive else left):
                return (any_of if decisive else all_of)(left, second(frame))

        return run

    def place(self, node: Node) -> Typed:
        """Its closure gives a pointer to the object."""
        if isinstance(node, c_ast.ID):
            if local := self.scope.local(node.name):
                slot = local[0]
                return Typed(local[1], lambda frame: pointer_to(frame.slots[slot]))
            kind, found = self.scope.program.constant(node.name, self.scope.unit)
            return Typed(kind, lambda _: pointer_to(found))
        if isinstance(node, c_ast.ArrayRef):
            return self._target(self.offset(self.value(node.name), self.value(node.subscript), 1))
        if isinstance(node, c_ast.UnaryOp) and node.op == "*":
            return self._target(self.value(node.expr))
        if not isinstance(node, c_ast.StructRef):
            raise Unmodelled("this expression as an object")
        kind, run = self._target(self.value(node.name)) if node.type == "->" else self.place(node.name)
        offset, member = self._member(kind, node.field)
        size = self.layout.size(member)
        return Typed(member, lambda frame: frame.machine.within(run(frame), offset, size))

    def _member(self, kind: Type, name: Node) -> tuple[int, Type]:
        if not isinstance(kind, Struct) or getattr(name, "name", None) not in self.layout.shape(kind).members:
            raise Unmodelled(f"the member {getattr(name, 'name', '')}")
        return self.layout.shape(kind).members[name.name]

    @staticmethod
    def _target(pointer: Typed) -> Typed:
        if not isinstance(pointer.type, PointerTo):
            raise Unmodelled("indirection through something other than a pointer")
        return Typed(pointer.type.target, pointer.run)

    def _assigned(self, node: Node) -> Typed:
        if isinstance(node, c_ast.ID) and (local := self.scope.local(node.name)):
            self.scope.assigned.append(local[0])
        return self.place(node)

    def _constant(self, node: Node) -> Typed:
        if "int" not in node.type or not node.value[0].isdigit():
            raise Unmodelled(f"the constant {node.value}")
        number, kind = self.model.literal(node.value)
        return Typed(kind, lambda _: number)

    def _cast(self, node: Node) -> Typed:
        kind = self.scope.type(node.to_type)
        return Typed(kind, self.converted(self.value(node.expr), kind))

    def _compoundliteral(self, node: Node) -> Typed:
        kind, contents = self.scope.initialiser(self.scope.type(node.type), node.init)
        if not isinstance(kind, Integer | Vector):
            raise Unmodelled("this compound literal")
        read, shape = self.reader(kind), self.layout.shape(kind)

        def run(frame: Frame) -> Any:
            literal = Object("a literal", shape.size, shape.alignment)
            literal.cells = contents(frame)
            return read(frame.machine, pointer_to(literal))

        return Typed(kind, run)

    def _exprlist(self, node: Node) -> Typed:
        parts = [self.value(part) for part in node.exprs]
        return Typed(parts[-1].type, lambda frame: [part.run(frame) for part in parts][-1])

    def _ternaryop(self, node: Node) -> Typed:
        if (formula := without_dispatch(self.scope.program, node)) is not None:
            return self.value(formula)
        test, arms = self.truth(node.cond), (self.value(node.iftrue), self.value(node.iffalse))
        other = next((arm.type for arm in arms if not isinstance(arm.type, Integer)), None)
        kind = self.model.common(*map(integer_type, arms)) if other is None else other
        then, otherwise = (self.converted(arm, kind) for arm in arms)
        width = kind.bits if isinstance(kind, Integer) and _is_pure(node.iftrue) and _is_pure(node.iffalse) else 0

        def run(frame: Frame) -> Any:
            path, truth = frame.machine.path, folded(test(frame))
            if isinstance(truth, int) or not width or path.follows(truth) or path.follows(negation(truth)):
                return then(frame) if path.branch(truth) else otherwise(frame)
            with path.provided(truth):
                first = then(frame)
            with path.provided(negation(truth)):
                return ite(truth, first, otherwise(frame), width)

        return Typed(kind, run)

    def _flag(self, truth: Callable[[Frame], Truth]) -> Typed:
        kind = self.model.plain_int
        return Typed(kind, lambda frame: as_flag(truth(frame), kind.bits))

    def _binaryop(self, node: Node) -> Typed:
        if node.op in ("&&", "||"):
            return self._flag(self.truth(node))
        left, right = self.value(node.left), self.value(node.right)
        if node.op in integers.COMPARISONS and not isinstance(left.type, Vector):
            return self._flag(self.comparison(node.op, left, right))
        return self.binary(node.op, left, right)

    def _unaryop(self, node: Node) -> Typed:
        if node.op == "&":
            kind, run = self.place(node.expr)
            return Typed(PointerTo(kind), run)
        if node.op == "sizeof":
            if isinstance(node.expr, c_ast.Typename):
                kind = self.scope.type(node.expr)
            else:
                kind = (self.place if self._is_object(node.expr) else self.value)(node.expr).type
            return self._size(self.layout.size(kind))
        if node.op[-2:] in ("++", "--"):
            return self._update(node.expr, node.op[-1], Typed(self.model.plain_int, lambda _: 1), node.op[0] == "p")
        if node.op == "!":
            return self._flag(self.truth(node))
        if node.op not in "~+-":
            raise Unmodelled(f"the operator {node.op}")
        sign, number = ("^", -1) if node.op == "~" else (node.op, 0)
        return self.binary(sign, Typed(self.model.plain_int, lambda _: number), self.value(node.expr))

    def _size(self, size: int) -> Typed:
        return Typed(Integer(self.model.size_bits, False), lambda _: size)

    def _assignment(self, node: Node) -> Typed:
        source = self.value(node.rvalue)
        if node.op != "=":
            return self._update(node.lvalue, node.op[:-1], source, False)
        kind, place = self._assigned(node.lvalue)
        value, write = self.converted(source, kind), self.writer(kind)

        def run(frame: Frame) -> Any:
            new = value(frame)
            write(frame.machine, place(frame), new)
            return new

        return Typed(kind, run)

    def _update(self, target: Node, sign: str, operand: Typed, gives_old: bool) -> Typed:
        kind, place = self._assigned(target)
        read, write = self.reader(kind), self.writer(kind)
        held: list[Any] = [None]  # the left operand is taken first, so no other call comes between
        value = self.converted(self.binary(sign, Typed(kind, lambda _: held[0]), operand), kind)

        def run(frame: Frame) -> Any:
            pointer = place(frame)
            old = held[0] = read(frame.machine, pointer)
            new = value(frame)
            write(frame.machine, pointer, new)
            return old if gives_old else new

        return Typed(kind, run)

    def _funccall(self, node: Node) -> Typed:
        if not isinstance(node.name, c_ast.ID) or self.scope.local(node.name.name):
            raise Unmodelled("a call through a pointer")
        name, given = node.name.name, list(node.args or ())
        if name == "offsetof":
            return self._size(self._member(self.scope.type(given[0]), given[1])[0])
        operands = [self.value(each) for each in given]
        if name == "__builtin_prefetch" and len(operands) == 1:
            return Typed(VOID, lambda frame: _prefetch(frame, operands[0]))
        if name in BUILTINS:
            result, compute = BUILTINS[name]([operand.type for operand in operands])
            return Typed(result, lambda frame: compute([operand.run(frame) for operand in operands]))
        callee = self.scope.program.callee(name, self.scope.unit)
        if len(given) != len(callee.parameters):
            raise Unmodelled(f"a call of {name} that does not match its declaration")
        arguments: list[Thunk] = [self.converted(*each) for each in zip(operands, callee.parameters, strict=True)]
        self.scope.uses.pointers |= {
            id(each) for each, kind in zip(given, callee.parameters, strict=True) if not isinstance(kind, Integer)
        }
        if read_only := _takes_only_constants(callee.declaration) and callee.result != VOID:
            self.scope.uses.read_only.add(id(node))

        def run(frame: Frame) -> Any:
            machine, values = frame.machine, [argument(frame) for argument in arguments]
            if not read_only:
                return machine.call(callee, values, frame)
            with machine.writing_only((), f"{callee.name}, whose pointers are const,"):
                return machine.call(callee, values, frame)

        return Typed(callee.result, run)
