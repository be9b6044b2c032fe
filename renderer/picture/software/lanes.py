"""Arithmetic on `WIDTH` numbers at once, written as Python and compiled to the processor's vector instructions.

numba does not vectorise a loop that reads textures. So a function of `Lanes` is run once, while numba compiles, and
each of its operations appends an instruction to LLVM's code. LLVM then chooses AVX-512, AVX2, SSE or NEON.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeAlias, cast

from llvmlite import ir
from numba.core.registry import cpu_target

*_, _FEATURES = cpu_target.target_context.codegen().magic_tuple()
WIDTH = 16 if "+avx512bw" in _FEATURES.split(",") else 8
"""numba's cache is kept apart for each set of processor features, so compiled code always agrees with this."""
FLOAT, WORD = ir.FloatType(), ir.IntType(32)
FLOATS, WORDS, HALF_WORDS = (
    ir.VectorType(FLOAT, WIDTH),
    ir.VectorType(WORD, WIDTH),
    ir.VectorType(ir.IntType(16), 2 * WIDTH),
)

Operand: TypeAlias = "Lanes | float"
Branch = AbstractContextManager[object]

_LOOSE = "contract", "reassoc", "nsz", "arcp"
"""Rounding may differ from the order that is written. Infinity and NaN keep their meaning."""


def _arithmetic(of_floats: str, of_integers: str, swapped: bool = False) -> Callable[["Lanes", Operand], "Lanes"]:
    def operation(self: "Lanes", other: Operand) -> "Lanes":
        operands = (self.value, self.like(other).value)[:: -1 if swapped else 1]
        if self.is_float:
            return self.made(getattr(self.code, of_floats)(*operands, flags=_LOOSE))
        return self.made(getattr(self.code, of_integers)(*operands))

    return operation


def _comparison(sign: str) -> Callable[["Lanes", Operand], "Lanes"]:
    def operation(self: "Lanes", other: Operand) -> "Lanes":
        compare = self.code.fcmp_ordered if self.is_float else self.code.icmp_signed
        return self.made(compare(sign, self.value, self.like(other).value))

    return operation


class Lanes:
    """Floats, integers or truths: a vector of them, or a single one. `code` is where instructions are appended."""

    def __init__(self, code: ir.IRBuilder, value: Any) -> None:
        self.code, self.value = code, value
        self.is_float = bool(getattr(value.type, "element", value.type) == FLOAT)

    __add__, __radd__ = _arithmetic("fadd", "add"), _arithmetic("fadd", "add")
    __sub__, __rsub__ = _arithmetic("fsub", "sub"), _arithmetic("fsub", "sub", swapped=True)
    __mul__, __rmul__ = _arithmetic("fmul", "mul"), _arithmetic("fmul", "mul")
    __truediv__, __rtruediv__ = _arithmetic("fdiv", ""), _arithmetic("fdiv", "", swapped=True)
    __and__, __or__ = _arithmetic("", "and_"), _arithmetic("", "or_")
    __lshift__, __rshift__ = _arithmetic("", "shl"), _arithmetic("", "lshr")
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    equals = _comparison("==")

    def __bool__(self) -> bool:
        raise TypeError("lanes have no value until the code runs. Use `choose` or `only_if`.")

    def __abs__(self) -> "Lanes":
        return self.applied("fabs")

    def made(self, value: Any) -> "Lanes":
        return Lanes(self.code, value)

    def like(self, other: Operand) -> "Lanes":
        """A plain number in every lane, with the type of these."""
        if isinstance(other, Lanes):
            return other
        return self.made(ir.Constant(self.value.type, float(other) if self.is_float else int(other)))

    def applied(self, name: str) -> "Lanes":
        """One of LLVM's functions of floats, such as `floor`, `ceil` or `sqrt`."""
        module, name = self.code.module, f"llvm.{name}.v{WIDTH}f32"
        function = module.globals.get(name) or ir.Function(module, ir.FunctionType(FLOATS, [FLOATS]), name)
        return self.made(self.code.call(function, [self.value]))

    def fraction(self) -> "Lanes":
        return self - self.applied("floor")

    def at_least(self, least: Operand) -> "Lanes":
        """NaN becomes the bound, as it does in `at_most`."""
        return (self > least).choose(self, least)

    def at_most(self, most: Operand) -> "Lanes":
        return (self < most).choose(self, most)

    def below(self, end: "Lanes") -> "Lanes":
        """Integers from 0 to `end` as they are, and `end` for all others."""
        return self.made(self.code.icmp_unsigned("<", self.value, end.value)).choose(self, end)

    def clamped(self, least: Operand = 0, most: Operand = 1) -> "Lanes":
        return self.at_least(least).at_most(most)

    def choose(self, if_true: "Lanes", if_false: Operand) -> "Lanes":
        return self.made(self.code.select(self.value, if_true.value, if_true.like(if_false).value))

    def bits(self) -> "Lanes":
        """Truths as the bits of one integer."""
        return self.made(self.code.zext(self.reread(ir.IntType(WIDTH)).value, WORD))

    def truths(self) -> "Lanes":
        """The inverse of `bits`."""
        return (self.spread() & self.made(ir.Constant(WORDS, [1 << lane for lane in range(WIDTH)]))) > 0

    def whole(self) -> "Lanes":
        """Rounded towards zero. What does not fit becomes some integer, and not LLVM's poison."""
        frozen = ir.Instruction(self.code.block, WORDS, "freeze", [self.code.fptosi(self.value, WORDS)])
        self.code._insert(frozen)
        return self.made(frozen)

    def floats(self) -> "Lanes":
        return self.made(self.code.sitofp(self.value, FLOAT if self.value.type == WORD else FLOATS))

    def reread(self, kind: ir.Type) -> "Lanes":
        """The same bits as another type."""
        return self.made(self.code.bitcast(self.value, kind))

    def spread(self) -> "Lanes":
        """A single number in every lane."""
        return self.gathered([self.value] * WIDTH)

    def gathered(self, values: Sequence[Any]) -> "Lanes":
        vector = ir.Constant(ir.VectorType(values[0].type, len(values)), ir.Undefined)
        for lane, value in enumerate(values):
            vector = self.code.insert_element(vector, value, WORD(lane))
        return self.made(vector)

    def picked(self, lanes: "Lanes") -> "Lanes":
        """These as a table, of which each of `lanes` names an entry below `WIDTH`."""
        each = (self.code.extract_element(lanes.value, WORD(lane)) for lane in range(WIDTH))
        return self.gathered([self.code.extract_element(self.value, lane) for lane in each])

    def shuffled(self, other: "Lanes", order: Sequence[int]) -> "Lanes":
        return self.made(self.code.shuffle_vector(self.value, other.value, ir.Constant(WORDS, list(order))))

    def scaled(self, shares: "Lanes") -> "Lanes":
        """Half words, times shares of 65,536."""
        wide = ir.VectorType(WORD, 2 * WIDTH)
        product = self.made(self.code.zext(self.value, wide)) * self.made(self.code.zext(shares.value, wide))
        return self.made(self.code.trunc((product >> 16).value, HALF_WORDS))

    def counting(self) -> "Lanes":
        """0, 1, 2 and so on, as floats."""
        return self.made(ir.Constant(FLOATS, [float(lane) for lane in range(WIDTH)]))


class Memory:
    """A contiguous array of four-byte numbers, taken as flat. Nothing checks its bounds."""

    def __init__(self, code: ir.IRBuilder, start: Any, length: Any = None) -> None:
        self._code, self._start, self._length = code, start, length

    def __add__(self, offset: Lanes | int) -> "Memory":
        return Memory(self._code, self._address(offset))

    def __getitem__(self, index: Lanes | int) -> Lanes:
        return Lanes(self._code, self._code.load(self._address(index), typ=self._start.type.pointee))

    def load(self, index: Lanes | int) -> Lanes:
        return Lanes(self._code, self._read(self._address(index), ir.VectorType(self._start.type.pointee, WIDTH)))

    def store(self, index: Lanes | int, lanes: Lanes) -> None:
        self._code.store(lanes.value, self._code.bitcast(self._address(index), lanes.value.type.as_pointer()), align=4)

    def store_some(self, index: Lanes, lanes: Lanes, wanted: Lanes) -> None:
        # If LLVM saw the same address twice it would use a masked store, which takes AMD's processors twenty cycles.
        self.store(index, wanted.choose(lanes, self.load(index & (1 << 31) - 1)))

    def aligned(self) -> "Memory":
        """From the first of its next `WIDTH` numbers at which a vector lies within one line of the cache."""
        address = Lanes(self._code, self._code.ptrtoint(self._start, WORD))
        return self + ((0 - address) >> 2 & WIDTH - 1)

    def pairs(self, indexes: Sequence[Lanes]) -> list[Lanes]:
        """The word at each of `WIDTH` single indexes, and the word after it."""
        both = [self._read(self._address(index), ir.DoubleType()) for index in indexes]
        # In this order, no word has to cross from one 128 bits of a register to another.
        fours = range(0, WIDTH, 4)
        one, other = (
            indexes[0].gathered([both[four + at + step] for four in fours for step in (0, 1)]).reread(WORDS)
            for at in (0, 2)
        )
        order = [four + at for four in fours for at in (0, 2, WIDTH, WIDTH + 2)]
        return [one.shuffled(other, [at + word for at in order]) for word in (0, 1)]

    @property
    def size(self) -> Lanes:
        return Lanes(self._code, self._code.trunc(self._length, WORD))

    def _address(self, index: Lanes | int) -> Any:
        return self._code.gep(self._start, [index.value if isinstance(index, Lanes) else WORD(index)])

    def _read(self, address: Any, kind: ir.Type) -> Any:
        return self._code.load(self._code.bitcast(address, kind.as_pointer()), align=4)


class Variable:
    """A value that a loop changes."""

    def __init__(self, first: Lanes) -> None:
        with first.code.goto_entry_block():
            self._code, self._slot = first.code, first.code.alloca(first.value.type)
        self.value = first

    @property
    def value(self) -> Lanes:
        return Lanes(self._code, self._code.load(self._slot))

    @value.setter
    def value(self, lanes: Lanes) -> None:
        self._code.store(lanes.value, self._slot)


@contextmanager
def loop(start: Lanes, stop: Lanes, step: int = 1) -> Iterator[Lanes]:
    """The block's instructions run for each single integer of a range."""
    code, index = start.code, Variable(start)
    test, body, end = (code.append_basic_block() for _ in range(3))
    code.branch(test)
    code.position_at_end(test)
    code.cbranch((index.value < stop).value, body, end)
    code.position_at_end(body)
    yield index.value
    index.value += step
    code.branch(test)
    code.position_at_end(end)


def only_if(truth: Lanes) -> Branch:
    return cast(Branch, truth.code.if_then(truth.value))


def either(truth: Lanes) -> AbstractContextManager[tuple[Branch, Branch]]:
    """Gives a block for when it is true, and one for when it is not."""
    return cast(AbstractContextManager[tuple[Branch, Branch]], truth.code.if_else(truth.value))
