"""Writes kernels as C++. The text holds shapes and formulas, but no address and no constant."""

import math
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from imitation.compiling.fusing import Kernel, plan_memory
from imitation.compiling.lowering import FORMULAS
from imitation.compiling.recording import C_TYPES
from imitation.compiling.tape import Block, Map, Product, View

HEADERS = [Path(__file__).with_name(name) for name in ("prelude.h", "products.h", "sharing.h")]
LEAST_ROUNDED = 32, 64, 64  # Rows, columns and depth. Smaller products gain nothing by bfloat16.
LANES = 8  # An axis that is shorter fills no vector register.
LEAST_SHARED_PRODUCT, LEAST_SHARED_LOOP = 2**17, 2**12  # Multiplications, and elements.
WHOLE_VECTORS = 64  # Elements. A loop's remainder is scalar, and exp may round differently there.
COMBINATIONS = {  # The starting value, and the formula.
    "sum": ("0", FORMULAS["add"]),
    "amax": ("lowest<{type}>", FORMULAS["maximum"]),
    "amin": ("highest<{type}>", FORMULAS["minimum"]),
}


@dataclass(frozen=True)
class Source:
    """`step(blocks, constants, arena, room, team)` runs the kernels in order."""

    text: str
    blocks: list[Block]
    constants: list[float]
    arena_size: int
    room_size: int
    """For operands that are rounded to bfloat16. Given no room, nothing is rounded."""
    has_halves: bool
    """Whether some kernel is large enough for two threads."""


def write_source(kernels: Sequence[Kernel]) -> Source:
    offsets, arena_size = plan_memory(kernels)
    lasting = list({b: None for k in kernels for b in k.views if b.storage is not None})
    places = {block: f"blocks[{index}]" for index, block in enumerate(lasting)}
    places |= {block: f"(arena + {offset})" for block, offset in offsets.items()}

    def pointer(view: View) -> str:
        return f"({C_TYPES[view.dtype]}*){places[view.block]} + {view.offset}"

    functions: dict[str, str] = {}  # Equal layers share one.
    constants: list[float] = []
    cases, calls, room_size, has_halves = [], [], 0, False
    for number, kernel in enumerate(kernels):
        if isinstance(product := kernel.operations[0], Product):
            room_size, is_halved = max(room_size, 2 * _room(product)), _axis(product) is not None
            call = _multiplication(product, pointer)
        else:
            loop = _Loop([each for each in kernel.operations if isinstance(each, Map)], places)
            name = functions.setdefault(loop.function(), f"loop{len(functions)}")
            call, is_halved = loop.call(name, len(constants), pointer), loop.is_halved
            constants += loop.constants
        cases.append(f"case {number}: {call} break;")
        calls.append(
            f"share(team, kernels, call, {number});"
            if is_halved
            else f"kernels(call, {number}, 0, 1);"
        )
        has_halves |= is_halved
    lines = [header.read_text(encoding="utf-8") for header in HEADERS]
    lines += [f"KERNEL void {name}{text}" for text, name in functions.items()]
    lines += [
        "KERNEL void kernels(const Call& call, long kernel, long half, long halves) {",
        "auto [blocks, constants, arena, room] = call;",
        *("switch (kernel) {", *cases, "}}"),
        'extern "C" void step(char** blocks, double* constants, char* arena, float* room,',
        "Team* team) {",
        *("Call call = {blocks, constants, arena, room};", *calls, "}"),
    ]
    return Source("\n".join(lines), lasting, constants, arena_size, room_size, has_halves)


def _axis(product: Product) -> int | None:
    """Along which it is halved: its matrices or its rows. Neither changes the order of a sum."""
    count, rows, *_ = product.shape
    if math.prod(product.shape) < LEAST_SHARED_PRODUCT:
        return None
    return 0 if count % 2 == 0 else 1 if rows % 32 == 0 else None


def _multiplication(product: Product, pointer: Callable[[View], str]) -> str:
    views, sizes = (product.out, product.left, product.right), [*map(str, product.shape)]
    starts = [pointer(view) for view in views]
    if (axis := _axis(product)) is not None:
        length = product.shape[axis] // 2
        sizes[axis] = f"halves * {length}"
        for index, view in enumerate(views[: 2 if axis else 3]):  # All rows need the right one.
            starts[index] += f" + half * {length * view.strides[axis]}"
    operands = [
        f"{{{at}, {_listed(view.strides)}}}" for at, view in zip(starts, views, strict=True)
    ]
    room = f"room ? room + half * {_room(product) // 4} : 0" if _room(product) else 0
    return f"multiply({_listed([*operands, *sizes, room])});"


def _room(product: Product) -> int:
    """In bytes, or 0 for one that stays in float32. `paired` reads whole vectors of 16."""
    _, rows, columns, depth = product.shape
    operands = (rows, product.left.strides[1:]), (columns, product.right.strides[:0:-1])
    is_whole = all(down == 1 or (across == 1 and not n % 16) for n, (across, down) in operands)
    is_large = all(n >= least for n, least in zip(product.shape[1:], LEAST_ROUNDED, strict=True))
    return 2 * (rows + columns + 32) * depth * (is_whole and is_large and not depth % 32)


class _Loop:
    def __init__(self, maps: Sequence[Map], in_memory: Container[Block]) -> None:
        self.maps, self.in_memory = maps, in_memory
        views = (view for each in maps for view in (*each.reads, each.out))
        self.pointers = list({view: None for view in views if view.block in in_memory})
        self.sizes, self.strides = _nest(maps[0].shape, self.pointers)
        self.is_halved = self._can_be_halved()
        self.sizes[0] //= 1 + self.is_halved
        self.constants: list[float] = []
        self.setup: list[str] = []
        self.row_start: list[str] = []
        self.body: list[str] = []
        self.row_end: list[str] = []
        self.pragma = "#pragma omp simd"
        self.values: dict[View, str] = {}

    def _can_be_halved(self) -> bool:
        """Along its outermost axis, if each half then has its own part of every sum."""
        unit = 2 * (WHOLE_VECTORS if len(self.sizes) == 1 else 1)
        if math.prod(self.sizes) < LEAST_SHARED_LOOP or self.sizes[0] % unit:
            return False
        sums = [each.out for each in self.maps if each.reduction]
        return all(self.strides[view][0] * self.sizes[0] == _count(view) for view in sums)

    def call(self, name: str, first_constant: int, pointer: Callable[[View], str]) -> str:
        starts = [
            f"{pointer(view)} + half * {self.sizes[0] * self.strides[view][0] * self.is_halved}"
            for view in self.pointers
        ]
        call = f"{name}({_listed([f'constants + {first_constant}', *starts])});"
        return f"for (; halves--; half++) {call}" if self.is_halved else call

    def function(self) -> str:
        """Its parameters and its body."""
        for each in self.maps:
            operands = [self._operand(operand, each.dtype) for operand in each.operands]
            formula = each.formula.format(*operands)
            value = self._name(each.out.dtype, f"({formula}) != 0" * _is_flag(each) or formula)
            if each.reduction:
                self._reduce(each, value)
            else:
                self.values[each.out] = value
        for view in {each.out: None for each in self.maps if not each.reduction}:
            if view.block in self.in_memory:
                self.body.append(f"{self._element(view)} = {self.values[view]};")
        *outer, inner = (
            f"for (long i{axis} = 0; i{axis} < {size}; i{axis}++) {{"
            for axis, size in enumerate(self.sizes)
        )
        parameters = [f"{C_TYPES[view.dtype]}* p{n}" for n, view in enumerate(self.pointers)]
        lines = [f"({_listed(['double* constants', *parameters])}) {{", *self.setup, *outer]
        lines += [*self.row_start, self.pragma, inner, *self.body, "}", *self.row_end]
        return "\n".join([*lines, "}" * len(self.sizes)])

    def _operand(self, operand: View | float, dtype: torch.dtype) -> str:
        if not isinstance(operand, View):
            index, kind = len(self.constants), _register_type(dtype)
            self.constants.append(bool(operand) if dtype == torch.bool else operand)
            self.setup.append(f"{kind} c{index} = constants[{index}];")
            return f"c{index}"
        if operand not in self.values:
            self.values[operand] = self._name(operand.dtype, self._element(operand))
        if dtype in (operand.dtype, torch.bool):
            return self.values[operand]
        return f"({_register_type(dtype)}){self.values[operand]}"

    def _name(self, dtype: torch.dtype, formula: str) -> str:
        name = f"v{len(self.body)}"
        self.body.append(f"{_register_type(dtype)} {name} = {formula};")
        return name

    def _reduce(self, each: Map, value: str) -> None:
        start, combine = COMBINATIONS[str(each.reduction)]
        kind, index = C_TYPES[each.out.dtype], self.pointers.index(each.out)
        start, place = start.format(type=kind), self._element(each.out)
        count = _count(each.out) // (1 + self.is_halved)
        self.setup.append(f"fill<{kind}>(p{index}, {count}, {start});")
        if not self.strides[each.out][-1] and each.reduction != "sum":
            self.pragma = "//"  # OpenMP's own maximum would drop a NaN.
        if self.strides[each.out][-1] or each.reduction != "sum":
            self.body.append(f"{place} = {combine.format(place, value)};")
            return
        total = f"total{index}"
        self.row_start.append(f"{kind} {total} = {start};")
        self.pragma += f" reduction(+:{total})"
        self.body.append(f"{total} = {combine.format(total, value)};")
        self.row_end.append(f"{place} = {combine.format(place, total)};")

    def _element(self, view: View) -> str:
        terms = [f"i{axis} * {stride}" for axis, stride in enumerate(self.strides[view]) if stride]
        return f"p{self.pointers.index(view)}[{' + '.join(terms) or 0}]"


def _nest(shape: Sequence[int], views: Sequence[View]) -> tuple[list[int], dict[View, list[int]]]:
    """The loops' lengths, outermost first, and each view's stride in each."""
    axes = [(size, [view.strides[axis] for view in views]) for axis, size in enumerate(shape)]
    axes.sort(key=lambda axis: (sum(stride > 1 for stride in axis[1]), sum(axis[1])), reverse=True)
    joined: list[tuple[int, list[int]]] = []
    for size, strides in axes or [(1, [0] * len(views))]:
        if joined and joined[-1][1] == [size * stride for stride in strides]:
            size *= joined.pop()[0]
        joined.append((size, strides))
    if joined[-1][0] < LANES:
        joined.sort(key=lambda axis: axis[0])
    by_view = {view: [strides[n] for _, strides in joined] for n, view in enumerate(views)}
    return [size for size, _ in joined], by_view


def _count(view: View) -> int:
    return view.block.size // view.dtype.itemsize


def _is_flag(each: Map) -> bool:
    return each.out.dtype == torch.bool


def _register_type(dtype: torch.dtype) -> str:
    return "int" if dtype == torch.bool else C_TYPES[dtype]  # As wide as a float, to vectorise.


def _listed(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))
